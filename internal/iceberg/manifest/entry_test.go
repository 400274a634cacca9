package manifest_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/test/rig"
)

func TestAnEntryThatIsKeptSharesNothingWithTheNext(t *testing.T) {
	spec := metadata.Spec{SchemaJSON: []byte("{}"), Fields: []metadata.PartitionField{{ID: 1000, Name: "p", Transform: "identity", Type: metadata.Primitive{Kind: "binary"}}}}
	w, err := manifest.NewWriter(spec, 2, manifest.Data, 1)
	rig.Must(t, err)
	var want, got []*manifest.Entry
	for n, columns := range []int{3, 1, 0, 4, 2} {
		name := fmt.Sprint("file ", n)
		f := manifest.File{Path: name, Format: "PARQUET", Partition: manifest.Partition{{Null: true}}}
		for id := range columns {
			f.NullCounts = append(f.NullCounts, manifest.Metric[int64]{Key: id + n, Value: int64(n)})
			f.LowerBounds = append(f.LowerBounds, manifest.Metric[string]{Key: id + n, Value: name})
			f.SplitOffsets, f.KeyMetadata, f.SortOrderID = append(f.SplitOffsets, int64(n)), []byte(name), new(n)
			f.Partition[0] = manifest.Value{Bytes: name}
		}
		want = append(want, &manifest.Entry{SnapshotID: int64(n), SequenceNumber: int64(n), FileSequenceNumber: int64(n), File: f})
		rig.Must(t, w.Add(want[n]))
	}
	content, m, err := w.Finish("manifest")
	rig.Must(t, err)
	rig.Must(t, manifest.Read(content, m, spec, manifest.WithStatistics, func(e *manifest.Entry) error {
		got = append(got, e)
		return nil
	}))
	for n := range want {
		if !reflect.DeepEqual(got[n], want[n]) {
			t.Errorf("got %+v, want %+v", got[n], want[n])
		}
	}
}
