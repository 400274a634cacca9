// Package health says what maintenance a table needs, from its metadata and policy alone.
//
// It reads no manifest, so it knows of files only what writers put in a snapshot's summary.
// Where that does not settle a question, the status is Unknown.
//
// It may import policy and the ground.
package health

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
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
	// WhyNotRun stops every job, and WhyKeepFiles those that delete. They are "" if nothing does.
	WhyNotRun, WhyKeepFiles string
}

// Check returns the findings on small files, delete files and old snapshots.
func Check(s Subject, now time.Time) []Finding {
	return append(s.files(), s.oldSnapshots(now))
}

// finding starts one whose status is Unknown. badSetting is from reading the job's settings.
func (s Subject) finding(check, job string, badSetting error, obstacles ...string) Finding {
	on, badSwitch := property.Switch(job).Bool(s.Policy)
	f := Finding{Check: check, Status: Unknown, Job: job, Enabled: on, Obstacle: cmp.Or(s.WhyNotRun, cmp.Or(obstacles...))}
	if err := cmp.Or(badSetting, badSwitch); err != nil && f.Obstacle == "" {
		f.Obstacle = strings.ReplaceAll(err.Error(), "\n", "; ")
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
