package compact_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/maintenance/compact"
	"github.com/serac-catalog/serac/test/rig"
)

func TestTableThatCannotBeRewrittenIsSkipped(t *testing.T) {
	set := func(name, value string) func(*lake) { return func(l *lake) { l.Update(rig.SetProperty(name, value)) } }
	for reason, spoil := range map[string]func(*lake){
		"which is no column":   set(setting+"z-order", "id, place"),
		"encrypted":            set("encryption.key-id", "k"),
		"write.format.default": set("write.format.default", "orc"),
		"compression-codec":    set("write.parquet.compression-codec", "lzo"),
		"not a name mapping":   set("schema.name-mapping.default", "{"),
		"cannot be written":    set("write.metadata.metrics.default", "some"),
		"cannot be read":       func(l *lake) { l.Site.Write(l.t, l.Manifests()[0].FilePath(), []byte("junk")) },
		"was dropped": func(l *lake) {
			l.deleteID(l.live()[0].DataFile(), 1)
			l.evolve(zoneColumn)
		},
		"more than 1000000 equality deletes": func(l *lake) {
			l.commitOne(l.describe(iceberg.EntryContentEqDeletes, l.live()[0].DataFile(), l.State.Location()+"/d", iceberg.ParquetFile, 1_000_001, 9).EqualityFieldIDs([]int{1}))
		},
		"is not Parquet": func(l *lake) {
			l.commitOne(l.describe(iceberg.EntryContentPosDeletes, l.live()[0].DataFile(), l.State.Location()+"/d", iceberg.AvroFile, 1, 9))
		},
		"is missing": func(l *lake) {
			l.commitOne(l.describe(iceberg.EntryContentPosDeletes, l.live()[0].DataFile(), l.State.Location()+"/d", iceberg.ParquetFile, 1, 9))
		},
	} {
		t.Run(reason, func(t *testing.T) {
			l := newLake(t, nil)
			l.Ruins()
			l.add("a", 1)
			l.add("a", 2)
			spoil(l)
			files := &rig.Files{}
			result := l.runWith(compact.Data{}, l.Options(), files.Watch)
			says(t, result.Skipped, reason)
			equal(t, nil, result.Counts)
			equal(t, nil, files.Created())
		})
	}
}

func TestFileThatCannotBeRewrittenStaysWhileTheRestIsMerged(t *testing.T) {
	const data = iceberg.EntryContentData
	copied := func(l *lake, f iceberg.DataFile, path string, rows int64) *iceberg.DataFileBuilder {
		rig.Must(l.t, l.IO.WriteFile(path, l.Read(l.t, f.FilePath())))
		return l.describe(data, f, path, iceberg.ParquetFile, rows, f.FileSizeBytes())
	}
	for reason, odd := range map[string]func(*lake, iceberg.DataFile) *iceberg.DataFileBuilder{
		"is not Parquet": func(l *lake, f iceberg.DataFile) *iceberg.DataFileBuilder {
			return l.describe(data, f, l.State.Location()+"/a.orc", iceberg.OrcFile, 1, 9)
		},
		"is encrypted": func(l *lake, f iceberg.DataFile) *iceberg.DataFileBuilder {
			return copied(l, f, f.FilePath()+"2", 1).KeyMetadata([]byte("k"))
		},
		"outside the table's locations": func(l *lake, f iceberg.DataFile) *iceberg.DataFileBuilder {
			return copied(l, f, l.At("other/a.parquet"), 1)
		},
		"its manifest says that it has none": func(l *lake, f iceberg.DataFile) *iceberg.DataFileBuilder {
			b := copied(l, f, f.FilePath()+"2", 1)
			reflect.ValueOf(b.Build()).Elem().FieldByName("RecordCount").SetInt(0) // The builder refuses it.
			return b
		},
		"cannot be read": func(l *lake, f iceberg.DataFile) *iceberg.DataFileBuilder {
			rig.Must(l.t, l.IO.WriteFile(f.FilePath()+"2", []byte("junk")))
			return l.describe(data, f, f.FilePath()+"2", iceberg.ParquetFile, 1, 4)
		},
		"no name mapping": func(l *lake, f iceberg.DataFile) *iceberg.DataFileBuilder {
			return l.parquet(data, f, l.State.Schema(), false, `{"id":3,"zone":"a"}`)
		},
		"other than that of the file's partition": func(l *lake, f iceberg.DataFile) *iceberg.DataFileBuilder {
			// The odd row comes after whole batches have been written.
			rows := append(slices.Repeat([]string{`{"id":3,"zone":"a"}`}, 10_000), `{"id":3,"zone":"b"}`)
			return l.parquet(data, f, l.State.Schema(), true, rows...)
		},
		"cannot promote": func(l *lake, f iceberg.DataFile) *iceberg.DataFileBuilder {
			text := iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.PrimitiveTypes.String}
			return l.parquet(data, f, iceberg.NewSchema(0, text, l.State.Schema().Field(1)), true, `{"id":"3","zone":"a"}`)
		},
	} {
		t.Run(reason, func(t *testing.T) {
			l := newLake(t, byZone())
			l.Ruins()
			stays := l.commitOne(odd(l, l.add("a", 1)))
			l.add("a", 2)
			result := l.run(compact.Data{})
			says(t, result.Skipped, reason)
			equal(t, counts{"removed-data-files": 2, "added-data-files": 1}, result.Counts)
			equal(t, 2, l.live()[0].DataFile().Count())
			equal(t, stays.FilePath(), l.live()[1].DataFile().FilePath())
			files := &rig.Files{}
			equal(t, nil, l.runWith(compact.Data{}, l.Options(), files.Watch).Counts)
			equal(t, nil, files.Created())
		})
	}
}

// A snapshot on top of such a list would make the loss the table's own.
func TestAListThatWasCutBetweenBlocksIsNotBuiltOn(t *testing.T) {
	const kept = 60
	l := newLake(t, nil)
	first := l.Write(`{"id":1,"zone":"a"}`)[0]
	var snapshots [][]iceberg.DataFile
	for n := range kept + 2 {
		path := fmt.Sprintf("%s/data/%d.parquet", l.State.Location(), n)
		snapshots = append(snapshots, []iceberg.DataFile{l.describe(iceberg.EntryContentData, first, path, iceberg.ParquetFile, 1, 9).Build()})
	}
	l.Commit(snapshots...)
	shorten := func(s *table.Snapshot, to int) {
		list, err := manifest.ReadList(l.Read(t, s.ManifestList))
		rig.Must(t, err)
		list.Manifests = list.Manifests[:to]
		content, err := list.Encode(manifest.Owner{ID: s.SnapshotID})
		rig.Must(t, err)
		l.Site.Write(t, s.ManifestList, content)
	}
	head := l.State.CurrentSnapshot()
	shorten(head, kept+1)
	for _, job := range bothJobs {
		result := l.run(job)
		says(t, result.Skipped, "seems to have been cut short")
		equal(t, nil, result.Counts)
	}
	// With a parent that is short too, it is the totals that are wrong.
	shorten(l.State.SnapshotByID(*head.ParentSnapshotID), kept)
	equal(t, counts{"removed-manifests": kept + 1, "added-manifests": 1}, l.run(compact.Manifests{}).Counts)
}
