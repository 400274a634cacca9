package compact_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/maintenance/compact"
	"github.com/serac-catalog/serac/internal/maintenance/orphans"
	"github.com/serac-catalog/serac/internal/maintenance/purge"
	"github.com/serac-catalog/serac/test/rig"
)

// upgrade gives the table format 3, and these columns.
func (l *lake) upgrade(columns ...string) {
	l.Update(rig.Object{"action": "upgrade-format-version", "format-version": 3})
	l.evolve(columns...)
}

func TestColumnsOfFormat3AreFilledInAndTheirTableIsSweptAndPurged(t *testing.T) {
	l := newLake(t, nil)
	l.add("a", 1)
	l.add("a", 2)
	columns, want := []string{idColumn, zoneColumn}, "a"
	for i, c := range [][3]string{
		{"timestamp_ns", `"1969-12-31T23:59:59.999999999"`, "1969-12-31T23:59:59.999999999"},
		{"timestamptz_ns", `"2262-04-11T23:47:16.854775807+00:00"`, "2262-04-11T23:47:16.854775807Z"},
		{"uuid", `"f79c3e09-677c-4bbd-a479-3f349cb785e7"`, "f79c3e09-677c-4bbd-a479-3f349cb785e7"},
		{"unknown", "null", "(null)"}, {"variant", "null", "(null)"},
	} {
		field := column(3+i, fmt.Sprint("c", i), c[0])
		columns, want = append(columns, strings.Replace(field, "{", `{"initial-default":`+c[1]+",", 1)), want+"|"+c[2]
	}
	l.upgrade(append(columns, column(8, "flat", "geometry(srid:3857)"), column(9, "round", "geography(srid:4269, karney)"))...)
	equal(t, counts{"removed-data-files": 2, "added-data-files": 1}, l.run(compact.Data{}).Counts)
	// Without the defaults, values can come only from the file. The unknown column gets a type.
	// The shapes go, as iceberg-go takes Parquet's annotation for plain binary.
	l.evolve(idColumn, zoneColumn, column(3, "c0", "timestamp_ns"), column(4, "c1", "timestamptz_ns"), column(5, "c2", "uuid"),
		column(6, "c3", "string"), columns[6])
	equal(t, []string{"1|" + want, "2|" + want}, l.Rows())

	output, stray := l.live()[0].DataFile().FilePath(), l.State.Location()+"/data/stray.parquet"
	l.Site.Write(t, stray, []byte("x"))
	l.Advance(state.DefaultDropRetention)
	l.ask(orphans.Job{})
	equal(t, []bool{true, false}, []bool{l.Exists(t, output), l.Exists(t, stray)})

	id := l.EntityID(t, "db", "t")
	l.Client.Delete(rig.TablePath("db", "t") + "?purgeRequested=true").Is(204)
	l.Advance(state.DefaultDropRetention)
	call, err := l.Catalog().BeginMaintenance(t.Context(), item.DefaultWarehouse)
	rig.Must(t, err)
	_, err = purge.Run(t.Context(), call, id, l.Options())
	rig.Must(t, err)
	equal(t, false, l.Exists(t, output))
}

func TestAColumnWithTheNameOfALineageColumnIsAClearSkip(t *testing.T) {
	for _, name := range []string{"_row_id", "_last_updated_sequence_number"} {
		l := newLake(t, nil)
		l.add("a", 1)
		l.add("a", 2)
		l.upgrade(idColumn, column(2, name, "string"))
		result := l.run(compact.Data{})
		says(t, result.Skipped, fmt.Sprintf("the column %q has a name that format 3 reserves", name))
		equal(t, nil, result.Counts)
	}
}
