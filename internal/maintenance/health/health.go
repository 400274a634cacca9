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
	"strconv"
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
	// MetadataLocation is the table's current metadata file.
	MetadataLocation string
	// WhyNotRun stops every job, and WhyKeepFiles those that delete. They are "" if nothing does.
	WhyNotRun, WhyKeepFiles string
}

// Check returns the findings on small files, delete files, old snapshots and metadata files.
func Check(s Subject, now time.Time) []Finding {
	return append(s.files(), s.oldSnapshots(now), s.metadataFiles())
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

// filesPerTarget is how many average files must fit the target. With fewer, merging may save none.
const filesPerTarget = 2

// totals are from a snapshot's summary. A count that its writer left out is negative.
type totals struct{ dataFiles, deleteFiles, bytes, rows, deletes int64 }

func (s Subject) totals() totals {
	id, ok := s.Table.Ref("main")
	if !ok {
		return totals{}
	}
	head, _ := s.Table.Snapshot(id)
	summary := head.Summary()
	count := func(key string) int64 {
		n, err := strconv.ParseInt(summary[key], 10, 63) // so that two can be added
		if err != nil {
			return -1
		}
		return n
	}
	t := totals{
		dataFiles: count("total-data-files"), deleteFiles: count("total-delete-files"), bytes: count("total-files-size"), rows: count("total-records"),
		deletes: max(0, count("total-position-deletes")) + max(0, count("total-equality-deletes")),
	}
	if s.Table.FormatVersion() == 1 {
		t.deleteFiles = 0
	}
	return t
}

// average counts delete files too, since the total size does.
func (t totals) average() int64 { return t.bytes / max(1, t.dataFiles+max(0, t.deleteFiles)) }

func (s Subject) files() []Finding {
	settings, err := policy.ReadCompaction(s.Policy)
	obstacle := policy.WhyNotCompact(s.Table)
	t := s.totals()
	small, deletes := s.finding("small-files", "compact", err, obstacle), deleteFiles(s.finding("delete-files", "compact", err, obstacle), t)
	if err != nil {
		return []Finding{small.says(Unknown, "A setting of compaction cannot be read, so there is no target to compare with"), deletes}
	}
	return []Finding{s.smallFiles(small, t, settings), deletes}
}

func (s Subject) smallFiles(f Finding, t totals, settings policy.Compaction) Finding {
	switch {
	case t.dataFiles == 0:
		return f.says(OK, "No data files")
	case t.dataFiles < 0 || t.bytes < 0:
		return f.says(Unknown, "The current snapshot's writer did not record the number and size of its files")
	}
	sizes := phrase.Count(t.dataFiles, "data file") + " average " + phrase.Bytes(t.average())
	if t.dataFiles == 1 {
		sizes = "1 data file of " + phrase.Bytes(t.average())
	}
	sizes += "; the target is " + phrase.Bytes(settings.TargetBytes)
	switch {
	case t.average() > settings.TargetBytes/filesPerTarget:
		return f.says(OK, "%s", sizes)
	case t.dataFiles < settings.MinFiles:
		return f.says(OK, "%s, and merging starts at %s", sizes, phrase.Count(settings.MinFiles, "file"))
	case s.Table.HasPartitionedSpec():
		return f.says(Unknown, "%s. Files are merged only within a partition, so it takes a dry run to tell whether compaction would help", sizes)
	case t.dataFiles-t.bytes/policy.SmallLimit(settings.TargetBytes) < settings.MinFiles: // the least that can be small
		return f.says(Unknown, "%s. Merging starts at %s, so it takes a dry run to tell whether compaction would help", sizes, phrase.Count(settings.MinFiles, "small file"))
	}
	return f.says(Attention, "%s", sizes)
}

func deleteFiles(f Finding, t totals) Finding {
	switch {
	case t.deleteFiles == 0:
		return f.says(OK, "No delete files")
	case t.deleteFiles < 0:
		return f.says(Unknown, "The current snapshot's writer did not record the number of its delete files")
	}
	status, text := OK, phrase.Count(t.deleteFiles, "delete file")
	counted := t.deletes > 0 && t.rows > 0
	if counted {
		text += " with " + phrase.Count(t.deletes, "delete") + ", against " + phrase.Count(t.rows, "stored row")
	}
	if t.deleteFiles >= policy.ManyDeleteFiles || counted && float64(t.deletes) >= policy.HeavyDeleteShare*float64(t.rows) {
		status = Attention
	}
	return f.says(status, "%s", text)
}
