package planner

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

const (
	position, equality = manifest.PositionDeletes, manifest.EqualityDeletes
	// These stand for a spec without partitions, and for a partition whose value is unknown.
	unpartitioned, unknown = 0, -1
)

// entry returns a file of a table whose column 1 is a string, and is bucketed.
func entry(content int32, path string, sequence, partition int64, more ...func(*file)) *file {
	f := &file{
		Entry:  &manifest.Entry{SequenceNumber: sequence, File: manifest.File{Content: content, Path: path, Format: "PARQUET", Rows: 1}},
		layout: &layout{}, schemas: &schemas{latest: map[int]column{1: {t: iceberg.PrimitiveTypes.String}}},
	}
	if strings.HasPrefix(path, "vector") {
		f.Format = "PUFFIN"
	}
	if content == equality {
		f.EqualityIDs = []int{1}
	}
	if partition != unpartitioned {
		f.layout.spec = metadata.Spec{ID: 1, Fields: []metadata.PartitionField{{Transform: "bucket[4]"}}}
		f.layout.fields = []partitionField{{iceberg.PartitionField{Transform: iceberg.BucketTransform{NumBuckets: 4}}, iceberg.PrimitiveTypes.Int32}}
		f.Partition = manifest.Partition{{Bytes: long(partition)[:4], Unknown: partition == unknown}}
	}
	for _, change := range more {
		change(f)
	}
	return f
}

func bounded(id int, lower, upper string) func(*file) {
	return func(f *file) {
		f.LowerBounds, f.UpperBounds = manifest.ByColumn[string]{{Key: id, Value: lower}}, manifest.ByColumn[string]{{Key: id, Value: upper}}
		f.NullCounts = manifest.ByColumn[int64]{{Key: id}}
	}
}

func indexOf(t *testing.T, files ...*file) *deletes {
	t.Helper()
	index := newDeletes()
	for _, f := range files {
		if err := index.add(f); err != nil {
			t.Fatal(err)
		}
	}
	index.seal()
	return index
}

func wantDeletes(t *testing.T, index *deletes, data *file, want string) {
	t.Helper()
	applying, err := index.applyingTo(data)
	var got []string
	for _, one := range applying {
		var described struct {
			Path string `json:"file-path"`
		}
		if err := json.Unmarshal(one.json, &described); err != nil {
			t.Fatal(err)
		}
		got = append(got, described.Path)
	}
	if err != nil || strings.Join(got, " ") != want {
		t.Errorf("%s at %d: got %q and %v, want %q", data.Path, data.SequenceNumber, got, err, want)
	}
}

func TestADeleteAppliesBySequenceNumberPartitionAndPath(t *testing.T) {
	naming := func(path string) func(*file) { return func(f *file) { f.Referenced = &path } }
	index := indexOf(t,
		entry(equality, "global", 6, unpartitioned, bounded(1, "k", "m")),
		entry(equality, "equal", 5, 1),
		entry(position, "wide", 5, 1, bounded(manifest.DeletedPathID, "a", "d")),
		entry(position, "narrow", 5, 1, bounded(manifest.DeletedPathID, "b.parquet", "b.parquet")),
		entry(position, "vector", 7, 1, naming("c")),
		entry(position, "vector 1", 7, 1, naming("twice")),
		entry(position, "vector 2", 7, 1, naming("twice")),
	)
	wantDeletes(t, index, entry(manifest.Data, "b.parquet", 4, 1), "global equal wide narrow")
	// A commit's position deletes reach its own rows, and its equality deletes do not.
	wantDeletes(t, index, entry(manifest.Data, "b.parquet", 5, 1), "global wide narrow")
	wantDeletes(t, index, entry(manifest.Data, "b.parquet", 6, 1), "")
	wantDeletes(t, index, entry(manifest.Data, "a", 4, 2, bounded(1, "m", "n")), "global")
	wantDeletes(t, index, entry(manifest.Data, "e", 4, 1, bounded(1, "n", "o")), "equal")
	wantDeletes(t, index, entry(manifest.Data, "c", 4, 1), "global equal vector")
	if _, err := index.applyingTo(entry(manifest.Data, "twice", 1, 1)); err == nil {
		t.Error("a file may have only one deletion vector")
	}
}

func TestADeleteWithBoundsThatAreInvertedOrCutStillApplies(t *testing.T) {
	index := indexOf(t,
		entry(position, "inverted", 5, 1, bounded(manifest.DeletedPathID, "z", "a")),
		entry(position, "cut", 5, 1, bounded(manifest.DeletedPathID, "s3://b/t", "s3://b/t")),
		entry(equality, "keys", 6, 1, bounded(1, "z", "a")),
	)
	wantDeletes(t, index, entry(manifest.Data, "s3://b/t/1.parquet", 4, 1, bounded(1, "m", "m")), "keys inverted cut")
	wantDeletes(t, index, entry(manifest.Data, "s3://b/u/1.parquet", 5, 1), "keys inverted")
}

func TestAnUnknownPartitionMakesNoDeleteMissItsData(t *testing.T) {
	index := indexOf(t, entry(position, "one", 5, 1), entry(position, "any", 5, unknown), entry(equality, "global", 5, unpartitioned))
	wantDeletes(t, index, entry(manifest.Data, "a", 4, 2), "global any")
	wantDeletes(t, index, entry(manifest.Data, "a", 4, unknown), "global one any")

	for _, partitions := range [][2]int64{{1, unknown}, {unknown, 1}, {unknown, unknown}} {
		index := indexOf(t, entry(equality, "equal", 5, partitions[0], bounded(1, "k", "m")))
		wantDeletes(t, index, entry(manifest.Data, "later", 5, partitions[1]), "")
		wantDeletes(t, index, entry(manifest.Data, "apart", 4, partitions[1], bounded(1, "n", "o")), "")
		if _, err := index.applyingTo(entry(manifest.Data, "a", 4, partitions[1])); err == nil || !strings.Contains(err.Error(), "a partition value is missing") {
			t.Errorf("%v: got %v", partitions, err)
		}
	}
}
