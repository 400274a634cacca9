package compact_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table/dv"
	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/maintenance/compact"
	"github.com/serac-catalog/serac/internal/maintenance/expire"
	"github.com/serac-catalog/serac/test/killpoints"
	"github.com/serac-catalog/serac/test/rig"
)

func (l *lake) upgradeTo3() {
	l.Update(rig.Object{"action": "upgrade-format-version", "format-version": 3})
}

// positions are those that are deleted in each data file.
type positions map[iceberg.DataFile][]int64

// puffin has iceberg-go write one file of vectors, and returns them by their data files. It commits nothing.
func (l *lake) puffin(deleted positions) map[iceberg.DataFile]manifest.File {
	w := dv.NewDVWriter(l.IO, func(id int32) *iceberg.PartitionSpec { return l.State.Metadata().PartitionSpecByID(int(id)) })
	for f, at := range deleted {
		rig.Must(l.t, w.Add(f.FilePath(), at, f.SpecID(), f.Partition()))
	}
	written, err := w.Flush(l.t.Context(), l.State.Location()+"/data/"+uuid.NewString()+".puffin")
	rig.Must(l.t, err)
	vectors := map[iceberg.DataFile]manifest.File{}
	for f := range deleted {
		v := written[slices.IndexFunc(written, func(v iceberg.DataFile) bool { return *v.ReferencedDataFile() == f.FilePath() })]
		vectors[f] = manifest.File{
			Content: manifest.PositionDeletes, Path: v.FilePath(), Format: "puffin", Rows: v.Count(), Size: v.FileSizeBytes(),
			Referenced: v.ReferencedDataFile(), ContentOffset: v.ContentOffset(), ContentSize: v.ContentSizeInBytes(),
		}
		if zone, ok := f.Partition()[1000].(string); ok {
			vector := vectors[f]
			vector.Partition = manifest.Partition{{Bytes: zone}}
			vectors[f] = vector
		}
	}
	return vectors
}

func (l *lake) vector(f iceberg.DataFile, at ...int64) manifest.File {
	return l.puffin(positions{f: at})[f]
}

// setVectors adds a snapshot of format 3 whose only deletion vectors are these. The first gives row ids to all data.
func (l *lake) setVectors(vectors ...manifest.File) {
	table, err := metadata.ParseTable(l.Read(l.t, l.Client.Get(killpoints.Path).Table().MetadataLocation))
	rig.Must(l.t, err)
	h, err := live.ReadHead(l.t.Context(), l.Objects, table)
	rig.Must(l.t, err)
	id, folder := rand.Int64(), table.Location()+"/metadata/"+uuid.NewString()
	list := manifest.List{FormatVersion: 3, Manifests: slices.DeleteFunc(h.Manifests, func(m manifest.Listed) bool {
		paths, err := manifest.Files(l.Read(l.t, m.Path))
		rig.Must(l.t, err)
		return slices.ContainsFunc(paths, func(path string) bool { return strings.HasSuffix(path, ".puffin") })
	})}
	if len(vectors) > 0 {
		spec, err := table.Spec(0)
		rig.Must(l.t, err)
		w, err := manifest.NewWriter(spec, 3, manifest.PositionDeletes, id)
		rig.Must(l.t, err)
		for _, v := range vectors {
			rig.Must(l.t, w.Add(&manifest.Entry{
				Status: manifest.Added, SnapshotID: id, SequenceNumber: manifest.Unassigned, FileSequenceNumber: manifest.Unassigned, File: v,
			}))
		}
		content, listed, err := w.Finish(folder + "-m0.avro")
		rig.Must(l.t, err)
		l.Site.Write(l.t, listed.Path, content)
		list.Manifests = append(list.Manifests, listed)
	}
	place := table.PlaceAfter(h.Snapshot)
	content, rowIDs, err := list.EncodeAt(id, place)
	rig.Must(l.t, err)
	l.Site.Write(l.t, folder+".avro", content)
	l.Update(rig.Object{"action": "add-snapshot", "snapshot": rig.Object{
		"snapshot-id": id, "parent-snapshot-id": h.Snapshot.ID, "sequence-number": place.SequenceNumber, "timestamp-ms": time.Now().UnixMilli(),
		"manifest-list": folder + ".avro", "summary": rig.Object{"operation": "delete"}, "first-row-id": place.FirstRowID, "added-rows": rowIDs,
	}})
	l.moveMain(id)
}

func TestAVectorThatChangesDuringARunCostsOnlyItsOwnSlice(t *testing.T) {
	for name, c := range map[string]struct {
		next func(l *lake, first, second iceberg.DataFile, applied manifest.File) []manifest.File
		want []string
	}{
		"one arrives": {func(l *lake, _, second iceberg.DataFile, applied manifest.File) []manifest.File {
			return []manifest.File{applied, l.vector(second, 0)}
		}, []string{"4|b", "5|b", "7|b"}},
		"one is replaced": {func(l *lake, first, _ iceberg.DataFile, _ manifest.File) []manifest.File {
			return []manifest.File{l.vector(first, 0, 2)}
		}, []string{"4|b", "6|b", "7|b"}},
		"one is removed": {func(*lake, iceberg.DataFile, iceberg.DataFile, manifest.File) []manifest.File {
			return nil
		}, []string{"3|b", "4|b", "5|b", "6|b", "7|b"}},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLake(t, byZone())
			l.add("a", 1)
			l.add("a", 2)
			first, second := l.add("b", 3, 4, 5), l.add("b", 6, 7)
			l.upgradeTo3()
			applied := l.vector(first, 0)
			l.setVectors(applied)
			next := c.next(l, first, second, applied)
			result := l.during(compact.Data{}, func() { l.setVectors(next...) })
			equal(t, counts{"conflicts": 1, "removed-data-files": 2, "added-data-files": 1}, result.Counts)
			equal(t, append([]string{"1|a", "2|a"}, c.want...), l.Rows())
			equal(t, int64(len(next)), l.run(compact.Data{}).Counts["removed-delete-files"])
			equal(t, append([]string{"1|a", "2|a"}, c.want...), l.Rows())
		})
	}
}

func TestAVectorOfAnotherFileIsNoConflict(t *testing.T) {
	l := newLake(t, nil, "write.target-file-size-bytes", "20000")
	large := l.add(noise(0, 30_000), upTo(100)...)
	l.add("a", 100)
	l.add("a", 101)
	l.upgradeTo3()
	l.setVectors()
	result := l.during(compact.Data{}, func() { l.setVectors(l.vector(large, 7)) })
	equal(t, counts{"removed-data-files": 2, "added-data-files": 1}, result.Counts)
	equal(t, 101, len(l.Rows()))
}

func TestAFileWhoseVectorCannotBeTrustedStays(t *testing.T) {
	flip := func(at func(v *manifest.File) int64) func(*lake, *manifest.File) {
		return func(l *lake, v *manifest.File) {
			content := l.Read(l.t, v.Path)
			content[*v.ContentOffset+at(v)] ^= 1
			l.Site.Write(l.t, v.Path, content)
		}
	}
	for name, c := range map[string]struct {
		spoil  func(*lake, *manifest.File)
		reason string
	}{
		"a damaged length":     {flip(func(*manifest.File) int64 { return 3 }), "no deletion vector where"},
		"a damaged position":   {flip(func(v *manifest.File) int64 { return *v.ContentSize - 6 }), "is damaged"},
		"a damaged checksum":   {flip(func(v *manifest.File) int64 { return *v.ContentSize - 1 }), "is damaged"},
		"too high a count":     {func(_ *lake, v *manifest.File) { v.Rows++ }, "has 2 positions, and its manifest says 3"},
		"too low a count":      {func(_ *lake, v *manifest.File) { v.Rows-- }, "has 2 positions, and its manifest says 1"},
		"another offset":       {func(_ *lake, v *manifest.File) { *v.ContentOffset++ }, "no deletion vector where"},
		"a negative offset":    {func(_ *lake, v *manifest.File) { *v.ContentOffset = -1 }, "place is not known"},
		"a start past the end": {func(_ *lake, v *manifest.File) { *v.ContentOffset = v.Size + 1 }, "no deletion vector where"},
		"an end past the end":  {func(_ *lake, v *manifest.File) { *v.ContentSize = v.Size + 1 }, "no deletion vector where"},
		"a huge length":        {func(_ *lake, v *manifest.File) { *v.ContentSize = 1 << 50 }, "no deletion vector where"},
		"no length":            {func(_ *lake, v *manifest.File) { v.ContentSize = nil }, "is not Parquet"},
		"a missing file":       {func(_ *lake, v *manifest.File) { v.Path += "2.puffin" }, "is missing"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLake(t, nil)
			l.Ruins()
			f := l.add("a", 1, 2, 3)
			l.add("a", 4)
			l.add("a", 5)
			l.upgradeTo3()
			v := l.vector(f, 0, 2)
			c.spoil(l, &v)
			l.setVectors(v)
			result := l.run(compact.Data{})
			says(t, result.Skipped, c.reason)
			equal(t, counts{"removed-data-files": 2, "added-data-files": 1}, result.Counts)
			l.setVectors(l.vector(f, 1))
			equal(t, []string{"1|a", "3|a", "4|a", "5|a"}, l.Rows())
		})
	}
}

func TestADamagedPositionDeleteFileHoldsBackOnlyTheFileThatItNames(t *testing.T) {
	l := newLake(t, nil)
	l.Site.Write(t, l.deleteAt(0, l.add("a", 1, 2)).FilePath(), []byte("junk"))
	l.add("a", 3)
	l.add("a", 4)
	result := l.run(compact.Data{})
	says(t, result.Skipped, "1 of the small files")
	equal(t, counts{"removed-data-files": 2, "added-data-files": 1}, result.Counts)
}

func TestAFileWithTwoVectorsStays(t *testing.T) {
	l := newLake(t, nil)
	f := l.add("a", 1, 2, 3)
	l.add("a", 4)
	l.add("a", 5)
	l.upgradeTo3()
	l.setVectors(l.vector(f, 0), l.vector(f, 1))
	result := l.run(compact.Data{})
	says(t, result.Skipped, "more than one deletion vector")
	equal(t, counts{"removed-data-files": 2, "added-data-files": 1}, result.Counts)
}

func TestAVectorTakesThePlaceOfOlderPositionDeletes(t *testing.T) {
	l := newLake(t, nil)
	a, b := l.add("a", 1, 2, 3), l.add("a", 4, 5, 6)
	l.deleteAt(0, a, b)
	l.upgradeTo3()
	l.setVectors(l.vector(a, 1))
	equal(t, counts{"removed-data-files": 2, "added-data-files": 1, "removed-delete-files": 2}, l.run(compact.Data{}).Counts)
	equal(t, []string{"1|a", "3|a", "5|a", "6|a"}, l.Rows())
	summary := l.State.CurrentSnapshot().Summary.Properties
	equal(t, []string{"1", "1", "3"}, []string{summary["removed-dvs"], summary["removed-position-delete-files"], summary["removed-position-deletes"]})
}

func TestAPuffinFileStaysUntilItsLastVectorGoes(t *testing.T) {
	l := newLake(t, byZone(), "history.expire.max-snapshot-age-ms", "0", "serac.maintenance.expire.grace-ms", "0")
	merged, alone := l.add("a", 1, 2), l.add("b", upTo(100)...)
	l.upgradeTo3()
	vectors := l.puffin(positions{merged: {0}, alone: {0}})
	l.setVectors(vectors[merged], vectors[alone])
	exists := func(path string) bool {
		found, err := l.Objects.Exists(t.Context(), rig.Location(t, path))
		rig.Must(t, err)
		return found
	}
	before := l.Rows()
	compactAndExpire := func() {
		equal(t, counts{"removed-data-files": 1, "added-data-files": 1, "removed-delete-files": 1}, l.run(compact.Data{}).Counts)
		l.Advance(time.Second)
		l.run(expire.Job{})
		equal(t, before, l.Rows())
	}

	l.Update(rig.SetProperty(setting+"min-files", "100"))
	compactAndExpire()
	equal(t, []bool{false, true}, []bool{exists(merged.FilePath()), exists(vectors[alone].Path)})
	l.Update(rig.SetProperty(setting+"min-files", "2"))
	compactAndExpire()
	equal(t, false, exists(vectors[alone].Path))
}
