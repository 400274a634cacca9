package metadata_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// rollBack also checks that the result is valid, and that a repeat changes nothing.
func rollBack(t *testing.T, current, earlier *metadata.Table) *metadata.Table {
	t.Helper()
	back, err := metadata.Rollback(current, earlier, metadata.Omissions{}, change())
	succeed(t, err)
	readsBack(t, back)
	if again, err := metadata.Rollback(back, earlier, metadata.Omissions{}, change()); again != back {
		t.Errorf("a second rollback is a change: %v", err)
	}
	return back
}

// child adds a snapshot whose sequence number is its id.
func child(id, parent int64, schema int) string {
	return snapshotWith(fmt.Sprintf(`"snapshot-id":%d,"parent-snapshot-id":%d,"sequence-number":%[1]d,"timestamp-ms":1,"schema-id":%[3]d`, id, parent, schema))
}

func TestARollbackNeitherRestoresNorRemovesAGuard(t *testing.T) {
	for _, key := range []string{
		"serac.owns-files", "serac.maintenance", "serac.maintenance.expire", "Serac.Protected", "gc.enabled", "gc.enable", "history.expire.max-ref-age-ms",
		"write.metadata.delete-after-commit.enabled", "write.metadata.previous-versions-max",
	} {
		values := []string{"true", "false"}
		if key == "write.metadata.previous-versions-max" {
			values = []string{"1", "2"}
		}
		unset := newTable(t, 2)
		states := []*metadata.Table{unset, commit(t, unset, setProperty(key, values[0])), commit(t, unset, setProperty(key, values[1]))}
		for _, earlier := range states {
			for _, current := range states {
				if got := rollBack(t, commit(t, current, touch), earlier).Properties(); !maps.Equal(got, current.Properties()) {
					t.Errorf("from %v to %v gives %v", current.Properties(), earlier.Properties(), got)
				}
			}
		}
	}
}

func TestARollbackKeepsRefsWithWhatTheyHold(t *testing.T) {
	const retained = `{"action":"set-snapshot-ref","ref-name":"main","type":"branch","snapshot-id":%d,"min-snapshots-to-keep":%d}`
	const statistics = `{"action":"set-partition-statistics","partition-statistics":{"snapshot-id":%d,"statistics-path":"s%[1]d","file-size-in-bytes":1}}`
	earlier := commit(t, newTable(t, 2), child(1, 0, 0), fmt.Sprintf(retained, 1, 2), setRef("moved", "tag", 1), setRef("removed", "tag", 1), setRef("grown", "branch", 1))
	current := commit(t, earlier, child(2, 1, 0), child(3, 2, 0), child(4, 3, 0), child(5, 1, 0), child(6, 5, 0), child(7, 6, 0),
		fmt.Sprintf(retained, 4, 9), setRef("moved", "tag", 3), setRef("grown", "branch", 7), setRef("also", "tag", 6),
		`{"action":"remove-snapshot-ref","ref-name":"removed"}`, fmt.Sprintf(statistics, 3), fmt.Sprintf(statistics, 4))

	back := rollBack(t, current, earlier)
	want := []metadata.Retention{
		{Name: "also", Snapshot: 6}, {Name: "grown", Snapshot: 7, IsBranch: true}, {Name: "main", Snapshot: 1, IsBranch: true, MinSnapshots: 9},
		{Name: "moved", Snapshot: 3}, {Name: "removed", Snapshot: 1},
	}
	var ids []int64
	for _, s := range back.Snapshots() {
		ids = append(ids, s.ID)
	}
	if !slices.Equal(back.Retentions(), want) || !slices.Equal(ids, []int64{1, 3, 5, 6, 7}) || !slices.Equal(back.StatisticsFiles(), []string{"s3"}) {
		t.Errorf("refs %v, snapshots %v, statistics %v", back.Retentions(), ids, back.StatisticsFiles())
	}
	expect(t, back.JSON(), paths{"last-sequence-number": "7", "refs/main/min-snapshots-to-keep": "9"})
}

func TestARollbackRefusesASchemaThatCannotReadABranch(t *testing.T) {
	column := func(kind string, required bool) string {
		return fmt.Sprintf(`{"id":3,"name":"x","required":%t,"type":%q}`, required, kind)
	}
	for _, c := range []struct{ before, after, why string }{
		{column("int", false), column("long", false), "is int and not long"},
		{column("decimal(5, 2)", false), column("decimal(9, 2)", false), "is decimal(5, 2) and not decimal(9, 2)"},
		{column("int", true), column("int", false), "is required"},
		{column("int", true), atColumn, "is required"},
		{column("long", false), column("int", true), ""},
		{column("int", false), atColumn, ""},
	} {
		earlier := commit(t, newTable(t, 2), addSchema(idColumn, c.before), useLastSchema)
		later := commit(t, earlier, addSchema(idColumn, c.after), useLastSchema)
		written, err := strconv.Atoi(at(t, later.JSON(), "current-schema-id"))
		succeed(t, err)
		later = commit(t, later, child(1, 0, written))
		rollBack(t, commit(t, later, setRef("b", "tag", 1)), earlier)
		_, err = metadata.Rollback(commit(t, later, setRef("b", "branch", 1)), earlier, metadata.Omissions{}, change())
		if c.why == "" {
			succeed(t, err)
		} else {
			refused(t, err, 400, c.why)
		}
	}
}

func TestARollbackRefusesAnIDThatMeansTwoThings(t *testing.T) {
	first := newTable(t, 2)
	for one, other := range map[string]string{
		addSchema(idColumn): addSchema(atColumn),
		addSpec(`{"source-id":2,"name":"d","transform":"day"}`): addSpec(`{"source-id":2,"name":"h","transform":"hour"}`),
	} {
		earlier, current := commit(t, first, one), commit(t, first, other, child(1, 0, 1))
		rollBack(t, current, earlier)
		_, err := metadata.Rollback(commit(t, current, setRef("hold", "tag", 1)), earlier, metadata.Omissions{}, change())
		refused(t, err, 400, "meant another")
	}
}

func TestARollbackKeepsTheNameMappingThatALaterSnapshotNeeds(t *testing.T) {
	const key = "schema.name-mapping.default"
	const then = `[{"field-id":1,"names":["a"]},{"field-id":2,"names":["s"],"fields":[{"field-id":3,"names":["x"]}]}]`
	const now = `[{"field-id":1,"names":["b"]},{"field-id":2,"names":["s"],"fields":[{"field-id":4,"names":["y"]}]},{"field-id":5,"names":["a","c"]}]`
	const both = `[{"field-id":1,"names":["a","b"]},{"field-id":2,"names":["s"],"fields":[{"field-id":3,"names":["x"]},{"field-id":4,"names":["y"]}]},{"field-id":5,"names":["c"]}]`
	unmapped := newTable(t, 2)
	mapped := commit(t, unmapped, setProperty(key, then))
	untagged := commit(t, mapped, setProperty(key, now), child(1, 0, 0))
	tagged := commit(t, untagged, setRef("hold", "tag", 1))
	for want, back := range map[string]*metadata.Table{now: rollBack(t, tagged, unmapped), both: rollBack(t, tagged, mapped), then: rollBack(t, untagged, mapped)} {
		if got := back.Properties()[key]; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
