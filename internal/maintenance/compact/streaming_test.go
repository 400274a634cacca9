package compact_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/compact"
	"github.com/serac-catalog/serac/internal/objects/scratch"
	"github.com/serac-catalog/serac/test/killpoints"
	"github.com/serac-catalog/serac/test/rig"
)

func inOrderOfID() rig.Object {
	return rig.Object{"write-order": rig.Object{"order-id": 1, "fields": []rig.Object{{"source-id": 1, "transform": "identity", "direction": "asc", "null-order": "nulls-first"}}}}
}

// noisyRows returns rows that take about size bytes each, with every step-th id from first on.
func noisyRows(first, step, count, size int) (rows []string) {
	for id := first; len(rows) < count; id += step {
		rows = append(rows, fmt.Sprintf(`{"id":%d,"zone":%q}`, id, noise(id, size)))
	}
	return rows
}

func TestFileThatIsTooLongToHoldIsRewrittenIntoFilesOfTheTargetSize(t *testing.T) {
	const target = 6 << 20
	l := newLake(t, nil)
	long := l.addRows(noisyRows(0, 1, 20, 1<<20)...)
	l.Update(rig.SetProperty("write.target-file-size-bytes", fmt.Sprint(target)))
	l.deleteAt(3, long)
	l.deleteAt(19, long)
	before := l.Rows()
	result := l.run(compact.Data{})
	equal(t, true, slices.Equal(before, l.Rows()))
	files := l.live()
	equal(t, counts{"removed-data-files": 1, "added-data-files": int64(len(files)), "removed-delete-files": 2}, result.Counts)
	for _, entry := range files[:len(files)-1] {
		if size := entry.DataFile().FileSizeBytes(); size < target || size > 2*target {
			t.Errorf("one of %d files has %d bytes", len(files), size)
		}
	}
	equal(t, true, len(files) > 1)
}

func TestFileThatIsLongerThanItsManifestSaysIsRead(t *testing.T) {
	l := newLake(t, nil)
	first, stored := l.add("a", 1), l.Write(`{"id":2,"zone":"a"}`)[0]
	l.commitOne(l.describe(iceberg.EntryContentData, first, stored.FilePath(), iceberg.ParquetFile, 1, 10))
	equal(t, counts{"removed-data-files": 2, "added-data-files": 1}, l.run(compact.Data{}).Counts)
	equal(t, []string{"1|a", "2|a"}, l.Rows())
}

func TestSortedPartitionGetsOneSliceARun(t *testing.T) {
	l := newLake(t, inOrderOfID(), setting+"slice-bytes", "100000")
	for first := range 6 {
		l.addRows(noisyRows(first, 6, 24, 1000)...)
	}
	before := l.Rows()
	equal(t, maintenance.Result{Counts: counts{"removed-data-files": 3, "added-data-files": 1}, More: true}, l.run(compact.Data{}))
	equal(t, maintenance.Result{Counts: counts{"removed-data-files": 3, "added-data-files": 1}}, l.run(compact.Data{}))
	equal(t, before, l.Rows())
}

func TestSliceThatWouldOutlastTheRunIsCutShort(t *testing.T) {
	for _, c := range []struct {
		order rig.Object
		taken int64
	}{{nil, 6}, {inOrderOfID(), 3}} {
		synctest.Test(t, func(t *testing.T) {
			// Arrow pools zstd's encoders, whose channels must not pass between bubbles.
			l := newLake(t, c.order, "write.parquet.compression-codec", "uncompressed")
			for id := range 12 {
				l.add("a", id)
			}
			before, options := l.Rows(), l.Options()
			options.Progress = func(_ string, done, _ int) { time.Sleep(time.Duration(min(done, 1)) * time.Minute) }
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
			defer cancel()
			result, err := killpoints.Maintain(ctx, l.Catalog(), compact.Data{}, "db", "t", options)
			rig.Must(t, err)
			equal(t, maintenance.Result{Counts: counts{"removed-data-files": c.taken, "added-data-files": 1}, More: true}, withoutBytes(result))
			l.compacts(13-c.taken, 1, 0)
			equal(t, before, l.Rows())
		})
	}
}

func TestTemporaryFolderIsLeftEmptyAndItsFailureFailsTheRun(t *testing.T) {
	l, folder := newLake(t, nil), t.TempDir()
	l.add("a", 1)
	l.add("a", 2)
	t.Setenv("TMPDIR", folder+"/missing")
	_, err := killpoints.Maintain(t.Context(), l.Catalog(), compact.Data{}, "db", "t", l.Options())
	equal(t, true, errors.Is(err, scratch.ErrDisk))
	t.Setenv("TMPDIR", folder)
	l.compacts(2, 1, 0)
	left, err := os.ReadDir(folder)
	rig.Must(t, err)
	equal(t, 0, len(left))
}
