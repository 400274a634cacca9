package compact_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/apache/iceberg-go/table"

	"github.com/serac-catalog/serac/internal/maintenance/compact"
	"github.com/serac-catalog/serac/test/rig"
)

// lineage returns the _row_id and the _last_updated_sequence_number that iceberg-go reads, by the column id.
func (l *lake) lineage() (rowIDs, sequences map[string]string) {
	rowIDs, sequences = map[string]string{}, map[string]string{}
	_, batches, err := l.Load().Scan(table.WithRowLineage()).ToArrowRecords(l.t.Context())
	rig.Must(l.t, err)
	for batch, err := range batches {
		rig.Must(l.t, err)
		for row := range int(batch.NumRows()) {
			value := func(name string) string { return batch.Column(batch.Schema().FieldIndices(name)[0]).ValueStr(row) }
			rowIDs[value("id")], sequences[value("id")] = value("_row_id"), value("_last_updated_sequence_number")
		}
	}
	return rowIDs, sequences
}

func TestARunGivesWayToTheSnapshotThatGaveItsFilesRowIDs(t *testing.T) {
	l := newLake(t, nil)
	l.add("a", 1, 2)
	l.add("a", 3)
	l.upgradeTo3()
	var given map[string]string
	result := l.during(compact.Data{}, func() {
		l.setVectors()
		given, _ = l.lineage()
	})
	equal(t, counts{"conflicts": 1}, result.Counts)
	l.compacts(2, 1, 0)
	rowIDs, sequences := l.lineage()
	equal(t, map[string]string{"3": "0", "1": "1", "2": "2"}, given)
	equal(t, given, rowIDs)
	equal(t, map[string]string{"1": "1", "2": "1", "3": "2"}, sequences)
}

func TestARunsFirstCommitGivesRowIDsThatItsLaterOnesKeep(t *testing.T) {
	l := newLake(t, byZone(), "write.target-file-size-bytes", "1")
	for i, zone := range []string{"a", "b", "c"} {
		l.deleteAt(0, l.add(zone, -1, i))
	}
	l.upgradeTo3()
	l.compacts(3, 3, 3)
	rowIDs, sequences := l.lineage()
	equal(t, map[string]string{"0": "1", "1": "3", "2": "5"}, sequences)
	equal(t, 3, len(slices.Compact(slices.Sorted(maps.Values(rowIDs)))))

	l.moveMain(*l.State.SnapshotByID(*l.State.CurrentSnapshot().ParentSnapshotID).ParentSnapshotID)
	first, _ := l.lineage()
	maps.DeleteFunc(first, func(id, _ string) bool { return id == "-1" })
	equal(t, first, rowIDs)
}

// Java opens no Parquet file in which two columns have one name.
func TestATableWithAColumnNamedAsLineageIsNotRewritten(t *testing.T) {
	for _, name := range []string{"_row_id", "_last_updated_sequence_number"} {
		l := newLake(t, rig.Object{"schema": schemaOf(idColumn, column(2, name, "long"))})
		l.addRows(`{"id":1,"` + name + `":7}`)
		l.addRows(`{"id":2}`)
		l.upgradeTo3()
		result := l.run(compact.Data{})
		equal(t, nil, result.Counts)
		says(t, result.Skipped, `the column "`+name+`" has a name that format 3 reserves`)
		l.evolve(idColumn, column(2, "mine", "long"))
		l.compacts(2, 1, 0)
	}
}
