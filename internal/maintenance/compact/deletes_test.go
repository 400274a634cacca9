package compact_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/maintenance/compact"
	"github.com/serac-catalog/serac/test/rig"
)

func TestPositionDeletesAreAppliedAndDropped(t *testing.T) {
	l := newLake(t, byZone())
	a, b := l.add("a", 1, 2, 3), l.add("a", 4, 5, 6)
	l.deleteAt(1, a)
	l.deleteAt(1, a, b)
	l.deleteAt(99, b)
	l.deleteAt(0, l.add("emptied", 7))
	l.compacts(3, 1, 4)
	equal(t, []string{"1|a", "3|a", "4|a", "6|a"}, l.Rows())
}

func TestPositionsCountAcrossBatchesAndRowGroups(t *testing.T) {
	l := newLake(t, nil, "write.parquet.row-group-limit", "1500")
	ids := make([]int, 5000)
	for i := range ids {
		ids[i] = i
	}
	l.deleteAt(4097, l.add("a", ids...))
	l.compacts(1, 1, 1)
	equal(t, false, slices.Contains(l.Rows(), "4097|a"))
	equal(t, 4, len(l.live()[0].DataFile().SplitOffsets()))
}

func TestDeleteFileStaysWhileALargeFileNeedsIt(t *testing.T) {
	l := newLake(t, nil, "write.target-file-size-bytes", "20000")
	large, small := l.add(noise(0, 30_000), upTo(100)...), l.add("a", 103, 104)
	l.deleteAt(0, large, small)
	l.deleteID(small, 2)
	l.compacts(1, 1, 0)
	equal(t, []any{99, true, false}, []any{len(l.Rows()), slices.Contains(l.Rows(), "104|a"), slices.Contains(l.Rows(), "103|a")})
}

func upTo(end int) (ids []int) {
	for id := range end {
		ids = append(ids, id)
	}
	return ids
}

func TestALargeFileIsRewrittenOnceATenthOfItIsDeleted(t *testing.T) {
	for name, remove := range map[string]func(*lake, iceberg.DataFile, int){
		"by position": func(l *lake, f iceberg.DataFile, row int) { l.deleteAt(row, f) },
		"by equality": func(l *lake, f iceberg.DataFile, row int) { l.deleteID(f, row) },
	} {
		t.Run(name, func(t *testing.T) {
			l := newLake(t, nil, "write.target-file-size-bytes", "20000", setting+"min-files", "5")
			large := l.add(noise(0, 16_000), upTo(20)...)
			remove(l, large, 0)
			equal(t, nil, l.ask(compact.Data{}).Counts)
			remove(l, large, 1)
			l.compacts(1, 1, 2)
			equal(t, 18, len(l.Rows()))
		})
	}
}

func TestARequestClearsManyDeleteFiles(t *testing.T) {
	l := newLake(t, nil, setting+"min-files", "100")
	f := l.add("a", upTo(1000)...)
	for row := range 10 {
		l.deleteAt(row, f)
	}
	equal(t, nil, l.run(compact.Data{}).Counts)
	equal(t, counts{"removed-data-files": 1, "added-data-files": 1, "removed-delete-files": 10}, l.ask(compact.Data{}).Counts)
	equal(t, 990, len(l.Rows()))
}

func TestDeleteFilesThatApplyToNothingLeaveTheTable(t *testing.T) {
	l := newLake(t, byZone(), setting+"min-files", "100")
	stays := l.add("a", upTo(100)...)
	gone := l.Write(`{"id":1,"zone":"a"}`, `{"id":1,"zone":"b"}`)
	l.deleteAt(0, stays)
	l.deleteAt(0, gone[0])
	l.deleteID(l.Write(`{"id":1,"zone":"c"}`)[0], 1)
	l.compacts(0, 0, 2)
	// Only its rows show that this one is spent.
	l.deleteAt(0, l.Write(`{"id":1,"zone":"a"}`)[0], gone[1])
	equal(t, nil, l.run(compact.Data{}).Counts)
	equal(t, counts{"removed-delete-files": 1}, l.ask(compact.Data{}).Counts)
	equal(t, 99, len(l.Rows()))
	l.checkTotals()
}

func TestEqualityDeletesHitOnlyOlderRowsOfTheirPartition(t *testing.T) {
	l := newLake(t, byZone())
	a := l.add("a", 1, 2)
	l.addRows(`{"id":null,"zone":"a"}`, `{"id":0,"zone":"a"}`)
	l.add("b", 1)
	l.deleteID(a, 1)
	l.deleteID(a, "null")
	l.add("a", 1)
	l.evolve(`{"id":1,"name":"id","type":"long","required":false}`, zoneColumn)
	l.compacts(3, 1, 2)
	equal(t, []string{"0|a", "1|a", "1|b", "2|a"}, l.Rows())
}

func TestEqualityDeleteWithoutAPartitionHitsThemAll(t *testing.T) {
	l := newLake(t, nil)
	unpartitioned := l.add("a", 1, 2)
	l.repartition(specOf(2, "zone", "identity"))
	l.add("b", 1, 3)
	l.deleteID(unpartitioned, 1)
	l.compacts(2, 2, 1)
	equal(t, []string{"2|a", "3|b"}, l.Rows())
}

func TestEqualityDeleteByAFieldOfAStruct(t *testing.T) {
	l := newLake(t, rig.Object{"schema": schemaOf(idColumn, `{"id":2,"name":"at","required":false,"type":{"type":"struct","fields":[
		{"id":3,"name":"x","type":"int","required":false},{"id":4,"name":"y","type":"int","required":false}]}}`)})
	f := l.addRows(`{"id":1,"at":{"x":5,"y":6}}`, `{"id":2,"at":{"x":6,"y":5}}`, `{"id":3,"at":null}`)
	y, err := l.State.Schema().Select(true, "at.y")
	rig.Must(t, err)
	l.commitOne(l.parquet(iceberg.EntryContentEqDeletes, f, y, true, `{"at":{"y":5}}`, `{"at":{"y":null}}`).EqualityFieldIDs([]int{4}))
	equal(t, 1, l.run(compact.Data{}).Counts["removed-delete-files"])
	equal(t, []string{`1|{"x":5,"y":6}`}, l.Rows())
}

// The model is a list of rows, each with the file and position that it was appended at.
func TestRandomWritesAndRewritesAgreeWithAModel(t *testing.T) {
	type row struct {
		id, position int
		zone         string
		file         iceberg.DataFile
	}
	for seed := range uint64(4) {
		l, dice := newLake(t, byZone(), setting+"slice-bytes", "2500"), rand.New(rand.NewPCG(seed, 0))
		var model []row
		write := func() {
			switch n := dice.IntN(4); {
			case n < 2 || len(model) == 0:
				zone, ids := fmt.Sprint("z", dice.IntN(2)), []int{dice.IntN(8), dice.IntN(8), dice.IntN(8)}
				file := l.add(zone, ids...)
				for position, id := range ids {
					model = append(model, row{id, position, zone, file})
				}
			case n == 2:
				hit := model[dice.IntN(len(model))]
				l.deleteID(hit.file, hit.id)
				model = slices.DeleteFunc(model, func(r row) bool { return r.id == hit.id && r.zone == hit.zone })
			default:
				i := dice.IntN(len(model))
				if slices.ContainsFunc(l.live(), func(e iceberg.ManifestEntry) bool { return e.DataFile().FilePath() == model[i].file.FilePath() }) {
					l.deleteAt(model[i].position, model[i].file)
					model = slices.Delete(model, i, i+1)
				}
			}
		}
		var rewritten int64
		for range 6 {
			for range 3 {
				write()
			}
			if dice.IntN(3) == 0 {
				l.during(compact.Manifests{}, write)
			}
			rewritten += l.during(compact.Data{}, write).Counts["removed-data-files"]
			var want []string
			for _, r := range model {
				want = append(want, fmt.Sprint(r.id, "|", r.zone))
			}
			equal(t, slices.Sorted(slices.Values(want)), l.Rows())
			l.checkTotals()
		}
		if rewritten == 0 {
			t.Errorf("seed %d rewrote nothing", seed)
		}
	}
}

func TestCompactionCountsTheTotalsThatAWriterLeftOut(t *testing.T) {
	l := newLake(t, nil)
	l.deleteAt(0, l.add("a", 1, 2, 3))
	l.Load()
	parent := l.State.CurrentSnapshot()
	l.Update(rig.Object{"action": "add-snapshot", "snapshot": rig.Object{
		"snapshot-id": 7777, "parent-snapshot-id": parent.SnapshotID, "sequence-number": parent.SequenceNumber + 1, "timestamp-ms": parent.TimestampMs,
		"manifest-list": parent.ManifestList, "summary": rig.Object{"operation": "delete"},
	}}, rig.Object{"action": "set-snapshot-ref", "ref-name": "main", "type": "branch", "snapshot-id": 7777})
	l.compacts(1, 1, 1)
	l.checkTotals()
}

// deleteWithBounds deletes a file's first row by a delete file in the partition of beside, with the same lower and upper bounds.
func (l *lake) deleteWithBounds(f, beside iceberg.DataFile, bounds map[int][]byte) {
	row := fmt.Sprintf(`{"file_path":%q,"pos":0}`, f.FilePath())
	l.commitOne(l.parquet(iceberg.EntryContentPosDeletes, beside, iceberg.PositionalDeleteSchema, true, row).LowerBoundValues(bounds).UpperBoundValues(bounds))
}

// DuckDB lists a delete file under the current spec, whichever its data file has.
func TestADeleteFileUnderAnotherSpecStaysUntilItIsApplied(t *testing.T) {
	l := newLake(t, nil, setting+"min-files", "3")
	old := l.add("a", upTo(20)...)
	l.repartition(specOf(2, "zone", "identity"))
	l.deleteWithBounds(old, l.Write(`{"id":0,"zone":"b"}`)[0], map[int][]byte{2147483646: []byte(old.FilePath())})
	equal(t, nil, l.run(compact.Data{}).Counts)
	l.deleteAt(1, old)
	equal(t, counts{"removed-data-files": 1, "added-data-files": 1, "removed-delete-files": 2}, l.run(compact.Data{}).Counts)
	equal(t, []any{18, false}, []any{len(l.Rows()), slices.Contains(l.Rows(), "0|a")})
}

func TestEqualBoundsThatWereCutShortNameNoDataFile(t *testing.T) {
	l := newLake(t, nil, setting+"min-files", "3")
	f := l.add("a", upTo(20)...)
	l.deleteWithBounds(f, f, map[int][]byte{2147483546: []byte(f.FilePath()[:16])})
	equal(t, nil, l.ask(compact.Data{}).Counts)
	l.add("a", 20)
	equal(t, counts{"removed-data-files": 2, "added-data-files": 1, "removed-delete-files": 1}, l.run(compact.Data{}).Counts)
	equal(t, []any{20, false}, []any{len(l.Rows()), slices.Contains(l.Rows(), "0|a")})
}

func TestADeleteInAnEmptyPartitionGoesOnlyIfItsRowsNameNoLiveFile(t *testing.T) {
	l := newLake(t, byZone(), setting+"min-files", "100")
	live, gone := l.add("a", 1, 2), l.Write(`{"id":1,"zone":"b"}`, `{"id":1,"zone":"c"}`)
	stays := l.deleteAt(0, gone[0], live)
	l.deleteAt(0, gone...)
	equal(t, counts{"removed-delete-files": 1}, l.run(compact.Data{}).Counts)
	equal(t, true, slices.ContainsFunc(l.live(), func(e iceberg.ManifestEntry) bool { return e.DataFile().FilePath() == stays.FilePath() }))
}
