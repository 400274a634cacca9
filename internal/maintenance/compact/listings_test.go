package compact_test

import (
	"slices"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/serac-catalog/serac/internal/maintenance/compact"
	"github.com/serac-catalog/serac/test/rig"
)

func TestAFormat1SnapshotWithoutAListIsBuiltOn(t *testing.T) {
	for _, job := range bothJobs {
		l := newLake(t, nil, "format-version", "1")
		l.add("a", 1)
		l.repartition(specOf(2, "zone", "identity"))
		l.add("b", 2)
		l.add("b", 3)
		l.add("c", 4)
		var paths []string
		for _, m := range l.Manifests() {
			paths = append(paths, m.FilePath())
		}
		l.Update(rig.Object{"action": "add-snapshot", "snapshot": rig.Object{"snapshot-id": 7, "timestamp-ms": time.Now().UnixMilli(), "manifests": paths}})
		l.moveMain(7)
		result := l.run(job)
		equal(t, []any{"", 2}, []any{result.Skipped, len(result.Counts)})
		equal(t, []string{"1|a", "2|b", "3|b", "4|c"}, l.Rows())
		var specs []int32
		for _, m := range l.Manifests() {
			specs = append(specs, m.PartitionSpecID())
		}
		equal(t, []int32{0, 1}, slices.Compact(slices.Sorted(slices.Values(specs))))
		found, err := l.State.Scan(table.WithRowFilter(iceberg.EqualTo(iceberg.Reference("zone"), "c"))).PlanFiles(t.Context())
		rig.Must(t, err)
		equal(t, 1, len(found))
	}
}

// DuckDB applies such a delete, and Java does not. Neither's answer may change.
func TestAFileWhoseDeleteIsListedUnderAnotherSpecWithoutBoundsStays(t *testing.T) {
	for _, when := range []string{"before the run", "during the run"} {
		t.Run(when, func(t *testing.T) {
			l := newLake(t, nil)
			named := l.add("a", 1, 2)
			l.add("a", 3)
			l.add("a", 4)
			l.repartition(specOf(2, "zone", "identity"))
			beside := l.add("b", 5)
			l.add("b", 6)
			misplace := func() { l.deleteWithBounds(named, beside, nil) }
			if when == "during the run" {
				equal(t, counts{"conflicts": 1, "removed-data-files": 2, "added-data-files": 1}, l.during(compact.Data{}, misplace).Counts)
			} else {
				misplace()
			}
			says(t, l.ask(compact.Data{}).Skipped, "listed in another partition")
			entries := l.live()
			equal(t, 4, len(entries))
			equal(t, true, slices.ContainsFunc(entries, func(e iceberg.ManifestEntry) bool { return e.DataFile().FilePath() == named.FilePath() }))
			equal(t, "1", l.State.CurrentSnapshot().Summary.Properties["total-delete-files"])
		})
	}
}
