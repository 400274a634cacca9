// Package health says what maintenance a table needs.
//
// It judges data and delete files by compaction's own choice among the manifests' entries. Where there are too many
// for one request, or the job has found more by opening the files, it goes by the job's last report.
//
// It may import policy, selection and the ground.
package health

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
	"github.com/serac-catalog/serac/internal/maintenance/selection"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/text/phrase"
)

// The statuses.
const (
	OK        = "ok"
	Attention = "attention"
	Unknown   = "unknown"
)

// Finding is the result of one check.
type Finding api.Finding

// Subject is a table, and what only the catalog knows of it.
type Subject struct {
	Table  *metadata.Table
	Policy map[string]string
	// MetadataLocation is the table's current metadata file.
	MetadataLocation string
	// WhyNotRun stops every job, and WhyKeepFiles those that delete. They are "" if nothing does.
	WhyNotRun, WhyKeepFiles string
	// Files is the storage, confined to what the table uses, and Locations are the folders that are its alone.
	Files     objects.Store
	Locations []objects.Location
	// Report is the last compaction's, or zero.
	Report selection.Report
	// ShowsFiles says that the caller may read the table, and so see reasons that quote its manifests.
	ShowsFiles bool
	Log        *slog.Logger
}

// Check returns the findings on small files, delete files, old snapshots and metadata files.
func Check(ctx context.Context, s Subject, now time.Time) []Finding {
	return append(s.files(ctx, now), s.oldSnapshots(now), s.metadataFiles())
}

// finding starts one whose status is Unknown. badSetting is from reading the job's settings.
func (s Subject) finding(check, job string, badSetting error, obstacles ...string) Finding {
	on, badSwitch := property.Switch(job).Bool(s.Policy)
	f := Finding{Check: check, Status: Unknown, Job: job, Enabled: on, Obstacle: cmp.Or(s.WhyNotRun, cmp.Or(obstacles...))}
	if badSetting != nil && f.Obstacle == "" {
		f.Obstacle = strings.ReplaceAll(badSetting.Error(), "\n", "; ")
	}
	if badSwitch != nil && f.Obstacle == "" { // A run that names the job does not look at its switch.
		f.Advice = "The job " + job + " runs only on request: " + badSwitch.Error()
	}
	return f
}

func (f Finding) says(status string, format string, args ...any) Finding {
	f.Status, f.Text = status, fmt.Sprintf(format, args...)
	return f
}

func (s Subject) oldSnapshots(now time.Time) Finding {
	retention, err := policy.ReadRetention(s.Policy)
	f := s.finding("old-snapshots", "expire", err, policy.WhyNotWalk(s.Table), s.WhyKeepFiles)
	all := phrase.Count(len(s.Table.Snapshots()), "snapshot")
	if err != nil {
		return f.says(Unknown, "%s, and a retention setting that cannot be read", all)
	}
	switch old := retention.Choose(s.Table, now); {
	case len(old.Refs) > 0:
		return f.says(Attention, "%s of %s and %s past retention", phrase.Number(int64(len(old.Snapshots))), all, phrase.Count(len(old.Refs), "ref"))
	case len(old.Snapshots) > 0:
		return f.says(Attention, "%s of %s past retention", phrase.Number(int64(len(old.Snapshots))), all)
	}
	return f.says(OK, "%s, none past retention", all)
}
