package compact_test

import (
	"testing"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/maintenance/compact"
	"github.com/serac-catalog/serac/test/rig"
)

// relist changes every entry of the current manifest list, in place.
func (l *lake) relist(change func(*manifest.Listed)) {
	head := l.Load().CurrentSnapshot()
	list := l.listOf("main")
	for i := range list.Manifests {
		change(&list.Manifests[i])
	}
	content, err := list.Encode(manifest.Owner{ID: head.SnapshotID})
	rig.Must(l.t, err)
	l.Site.Write(l.t, head.ManifestList, content)
}

func TestAListWithWrongOrMissingNumbersIsRewrittenWithoutLoss(t *testing.T) {
	for name, change := range map[string]func(*manifest.Listed){
		"no counts":         func(m *manifest.Listed) { m.AddedFiles, m.ExistingRows = nil, nil },
		"one file in each":  func(m *manifest.Listed) { m.AddedFiles = new(int32(1)) },
		"a length too low":  func(m *manifest.Listed) { m.Length = 10 },
		"a length too high": func(m *manifest.Listed) { m.Length += 10 },
	} {
		for _, job := range bothJobs {
			t.Run(name+", "+job.Name(), func(t *testing.T) {
				l := newLake(t, byZone(), "format-version", "1")
				l.Commit(l.Write(`{"id":1,"zone":"a"}`, `{"id":2,"zone":"b"}`))
				l.Commit(l.Write(`{"id":3,"zone":"a"}`, `{"id":4,"zone":"b"}`))
				l.relist(change)
				result := l.run(job)
				equal(t, []any{"", 2}, []any{result.Skipped, len(result.Counts)})
				equal(t, []string{"1|a", "2|b", "3|a", "4|b"}, l.Rows())
			})
		}
	}
}

// Java passes over such a manifest, and PyIceberg reads it.
func TestAManifestThatItsListCallsEmptyIsNotDropped(t *testing.T) {
	l := newLake(t, nil)
	l.Ruins()
	l.add("a", 1)
	l.relist(func(m *manifest.Listed) { m.AddedFiles = new(int32) })
	l.add("a", 2)
	l.add("a", 3)
	for _, job := range bothJobs {
		result := l.run(job)
		equal(t, nil, result.Counts)
		says(t, result.Skipped, "its list says that it has none")
	}
}

func TestAMergeGivesWayToTheCommitThatGaveItsFilesRowIDs(t *testing.T) {
	l := newLake(t, nil)
	l.add("a", 1)
	l.add("a", 2)
	l.Update(rig.Object{"action": "upgrade-format-version", "format-version": 3})
	numbered := func() {
		l.Client.Post(rig.TablePath("db", "t"), rig.RealAppend(t, l.Objects, l.Client.Get(rig.TablePath("db", "t")).Body, 77, 1).Commit).Is(200)
		l.relist(func(m *manifest.Listed) { m.FirstRowID = new(m.SequenceNumber * 10) })
	}
	equal(t, counts{"conflicts": 1}, l.during(compact.Manifests{}, numbered).Counts)
}
