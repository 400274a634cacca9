package compact_test

import (
	"testing"
	"time"

	"github.com/serac-catalog/serac/test/rig"
)

// stage leaves main with two files, and a ref one append ahead of it. It returns that snapshot.
func (l *lake) stage(kind string) int64 {
	l.add("a", 1)
	l.add("a", 2)
	main := l.State.CurrentSnapshot().SnapshotID
	l.add("a", 3)
	staged := l.State.CurrentSnapshot().SnapshotID
	l.setRef(kind, "audit", staged)
	l.moveMain(main)
	return staged
}

func TestAScheduledRunWaitsUntilAStagedBranchIsPublished(t *testing.T) {
	for _, job := range bothJobs {
		l := newLake(t, nil)
		staged := l.stage("branch")
		files := &rig.Files{}
		result := l.runWith(job, l.Options(), files.Watch)
		says(t, result.Skipped, `the branch "audit" could still be published`)
		equal(t, time.UnixMilli(l.State.SnapshotByID(staged).TimestampMs).Add(24*time.Hour), result.NotBefore)
		equal(t, nil, files.Created())

		l.moveMain(staged)
		says(t, l.run(job).Skipped, `"audit"`)
		l.Advance(11 * time.Minute)
		equal(t, 2, len(l.run(job).Counts))
		equal(t, []string{"1|a", "2|a", "3|a"}, l.Rows())
	}
}

func TestWhatNoRunWaitsFor(t *testing.T) {
	for name, arrange := range map[string]func(*lake) (requested bool){
		"a tag":                            func(l *lake) bool { l.stage("tag"); return false },
		"a branch that was left a day":     func(l *lake) bool { l.stage("branch"); l.Advance(25 * time.Hour); return false },
		"a branch that main has left":      func(l *lake) bool { l.stage("branch"); l.add("a", 4); return false },
		"any branch, if someone has asked": func(l *lake) bool { l.stage("branch"); return true },
	} {
		for _, job := range bothJobs {
			l := newLake(t, nil)
			requested := arrange(l)
			options := l.Options()
			options.Requested = requested
			if result := l.runWith(job, options); len(result.Counts) != 2 {
				t.Errorf("%s waited for %s: %+v", job.Name(), name, result)
			}
		}
	}
}

func TestABranchThatIsStagedDuringARunStopsItsCommit(t *testing.T) {
	for _, job := range bothJobs {
		l := newLake(t, nil)
		staged := l.stage("tag")
		main := l.State.CurrentSnapshot().SnapshotID
		says(t, l.during(job, func() { l.setRef("branch", "late", staged) }).Skipped, `"late"`)
		equal(t, main, l.Load().CurrentSnapshot().SnapshotID)
	}
}
