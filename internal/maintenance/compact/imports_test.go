package compact_test

import (
	"fmt"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/maintenance/compact"
	"github.com/serac-catalog/serac/test/rig"
)

func TestAbsentPartitionColumnOfEveryTypeIsFilledIn(t *testing.T) {
	for _, sample := range samples {
		t.Run(sample[0], func(t *testing.T) {
			l := newLake(t, rig.Object{"schema": schemaOf(idColumn, column(2, "v", sample[0])), "partition-spec": specOf(2, "v", "identity")})
			whole := l.addRows(`{"id":1,"v":` + sample[1] + `}`)
			row := l.Rows()[0]
			l.commitOne(l.parquet(iceberg.EntryContentData, whole, iceberg.NewSchema(0, l.State.Schema().Field(0)), true, `{"id":1}`))
			equal(t, counts{"removed-data-files": 2, "added-data-files": 1}, l.run(compact.Data{}).Counts)
			equal(t, []string{row, row}, l.Rows())
		})
	}
}

func TestRowsAreCountedByTheFooterNotTheManifest(t *testing.T) {
	for _, listed := range []int64{1, 50} {
		l := newLake(t, nil)
		first := l.add("a", 1)
		stored := l.Write(`{"id":2,"zone":"a"}`, `{"id":3,"zone":"a"}`, `{"id":4,"zone":"a"}`)[0]
		miscounted := l.commitOne(l.describe(iceberg.EntryContentData, first, stored.FilePath(), iceberg.ParquetFile, listed, stored.FileSizeBytes()))
		l.deleteAt(2, miscounted)
		l.deleteAt(1<<60, miscounted)
		equal(t, counts{"removed-data-files": 2, "added-data-files": 1, "removed-delete-files": 2}, l.run(compact.Data{}).Counts)
		equal(t, []string{"1|a", "2|a", "3|a"}, l.Rows())
		l.checkTotals()
	}
}

func TestPositionDeletesWithOtherIDsOrNoneAreReadByName(t *testing.T) {
	duckLake := iceberg.NewSchema(0,
		iceberg.NestedField{ID: 2147483645, Name: "pos", Type: iceberg.PrimitiveTypes.Int64},
		iceberg.NestedField{ID: 2147483646, Name: "file_path", Type: iceberg.PrimitiveTypes.String})
	for _, withIDs := range []bool{true, false} {
		l := newLake(t, nil, "schema.name-mapping.default", `[{"field-id":1,"names":["id","pos"]}]`)
		f := l.add("a", 1, 2)
		l.commitOne(l.parquet(iceberg.EntryContentPosDeletes, f, duckLake, withIDs, fmt.Sprintf(`{"file_path":%q,"pos":0}`, f.FilePath())))
		equal(t, 1, l.run(compact.Data{}).Counts["removed-delete-files"])
		equal(t, []string{"2|a"}, l.Rows())
	}
}

func TestNullInARequiredColumnKeepsOnlyItsOwnFile(t *testing.T) {
	l := newLake(t, nil)
	l.Ruins()
	l.add("a", 1)
	l.addRows(`{"id":null}`)
	l.add("a", 2)
	l.evolve(`{"id":1,"name":"id","type":"int","required":true}`, zoneColumn)
	result := l.run(compact.Data{})
	says(t, result.Skipped, `the required column "id" has a null`)
	equal(t, counts{"removed-data-files": 2, "added-data-files": 1}, result.Counts)
}
