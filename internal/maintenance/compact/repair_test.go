package compact_test

import (
	"fmt"
	"testing"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/maintenance/compact"
	"github.com/serac-catalog/serac/internal/recovery/integrity"
	"github.com/serac-catalog/serac/internal/store"
	"github.com/serac-catalog/serac/test/rig"
)

const neverMerge = "1000"

func (l *lake) listOf(ref string) manifest.List {
	list, err := manifest.ReadList(l.Read(l.t, l.Load().SnapshotByName(ref).ManifestList))
	rig.Must(l.t, err)
	return list
}

// bounds returns those of the first partition field in each of a ref's manifests.
func (l *lake) bounds(ref string) (all []string) {
	spell := func(bound *[]byte) string {
		if bound == nil {
			return "null"
		}
		return fmt.Sprintf("%q", *bound)
	}
	for _, m := range l.listOf(ref).Manifests {
		summary := (*m.Partitions)[0]
		all = append(all, spell(summary.Lower)+" "+spell(summary.Upper))
	}
	return all
}

// addDamaged appends rows in one manifest, and writes empty bounds as null, as the first release did.
func (l *lake) addDamaged(rows ...string) int64 {
	l.Commit(l.Write(rows...))
	list, head := l.listOf("main"), l.State.CurrentSnapshot()
	summary := &(*list.Manifests[0].Partitions)[0]
	for _, bound := range []**[]byte{&summary.Lower, &summary.Upper} {
		if *bound != nil && len(**bound) == 0 {
			*bound = nil
		}
	}
	content, err := list.Encode(manifest.Owner{ID: head.SnapshotID, Parent: head.ParentSnapshotID, SequenceNumber: head.SequenceNumber})
	rig.Must(l.t, err)
	l.Site.Write(l.t, head.ManifestList, content)
	return head.SnapshotID
}

func (l *lake) setRef(kind, name string, snapshot int64) {
	l.Update(rig.Object{"action": "set-snapshot-ref", "ref-name": name, "type": kind, "snapshot-id": snapshot, "max-ref-age-ms": 9007199254740993})
}

func (l *lake) violations() (all []string) {
	report, err := integrity.Check(l.t.Context(), l.Store.(store.Scanner).Scan(l.t.Context()), integrity.Options{Objects: l.Objects})
	rig.Must(l.t, err)
	for _, v := range report.Violations {
		all = append(all, v.String())
	}
	return all
}

func TestLostBoundsAreFoundAndRepairedOnEveryRef(t *testing.T) {
	for _, version := range []string{"1", "2"} {
		l := newLake(t, byZone(), "format-version", version, "serac.maintenance.manifests.min-files", neverMerge)
		l.addRows(`{"id":1}`)
		sound := l.State.CurrentSnapshot().SnapshotID
		l.setRef("tag", "sound", sound)
		equal(t, nil, l.violations())
		l.setRef("tag", "release", l.addDamaged(`{"id":2,"zone":""}`, `{"id":3,"zone":"CH"}`))
		tagged := *l.State.CurrentSnapshot()
		l.evolve(idColumn, zoneColumn, column(3, "later", "int"))
		l.addDamaged(`{"id":4,"zone":""}`)
		l.setRef("branch", "audit", l.addDamaged(`{"id":5,"zone":""}`, `{"id":6}`))
		l.add("x", 7) // An engine carries the entries forward.
		l.setRef("branch", "twin", l.State.CurrentSnapshot().SnapshotID)
		rows := l.Rows()

		found := l.violations()
		equal(t, 1, len(found))
		for _, want := range []string{`table "db.t"`, `["audit" "main" "release" "twin"]`, "--job manifests"} {
			says(t, found[0], want)
		}
		dry := l.Options()
		dry.DryRun = true
		equal(t, counts{"repaired-refs": 4}, l.runWith(compact.Manifests{}, dry).Counts)
		equal(t, found, l.violations())

		equal(t, counts{"repaired-refs": 4}, l.run(compact.Manifests{}).Counts)
		equal(t, nil, l.violations())
		want := []string{`"x" "x"`, `"" ""`, `"" ""`, `"" "CH"`, `null null`}
		equal(t, want, l.bounds("main"))
		equal(t, want[1:], l.bounds("audit"))
		equal(t, want[3:], l.bounds("release"))
		equal(t, rows, l.Rows())
		l.checkTotals()
		equal(t, sound, l.State.SnapshotByName("sound").SnapshotID)
		equal(t, l.State.CurrentSnapshot().SnapshotID, l.State.SnapshotByName("twin").SnapshotID)
		moved := l.State.SnapshotByName("release")
		equal(t, []any{tagged.SnapshotID, tagged.TimestampMs, *tagged.SchemaID}, []any{*moved.ParentSnapshotID, moved.TimestampMs, *moved.SchemaID})
		for name, ref := range l.State.Metadata().Refs() {
			if name == "release" {
				equal(t, "tag 9007199254740993", fmt.Sprint(ref.SnapshotRefType, " ", *ref.MaxRefAgeMs))
			}
		}
		equal(t, nil, l.run(compact.Manifests{}).Counts)

		l.moveMain(tagged.SnapshotID)
		equal(t, 1, len(l.violations()))
		equal(t, counts{"repaired-refs": 1}, l.run(compact.Manifests{}).Counts)
	}
}

func TestARepairKeepsDeletesAndACommitThatCameFirst(t *testing.T) {
	l := newLake(t, byZone(), "serac.maintenance.manifests.min-files", neverMerge)
	l.addDamaged(`{"id":1,"zone":""}`, `{"id":2,"zone":""}`)
	l.deleteID(l.live()[0].DataFile(), 1)
	equal(t, counts{"repaired-refs": 1}, l.during(compact.Manifests{}, func() { l.add("a", 3) }).Counts)
	equal(t, []string{"2|", "3|a"}, l.Rows())
	equal(t, nil, l.violations())
}

func TestATableIsRepairedAfterAnUpgradeToFormat3(t *testing.T) {
	l := newLake(t, byZone())
	l.addDamaged(`{"id":1,"zone":""}`, `{"id":2,"zone":"a"}`)
	l.Update(rig.Object{"action": "upgrade-format-version", "format-version": 3})
	result := l.run(compact.Manifests{})
	equal(t, counts{"repaired-refs": 1}, result.Counts)
	equal(t, "", result.Skipped)
	equal(t, []string{`"" "a"`}, l.bounds("main"))
	equal(t, []int64{0, 2}, []int64{*l.listOf("main").Manifests[0].FirstRowID, l.State.Metadata().NextRowID()})
}
