package rewrite

import (
	"cmp"
	"context"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/serac-catalog/serac/internal/iceberg/datafile"
	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/objects/scratch"
)

// maxReadersBack bounds the memory of reading a file back, which takes a page of every column for each reader.
const maxReadersBack = 4

// writing makes a task's outputs, one after another. Each waits on disk until it is whole.
type writing struct {
	*Rewriter
	// beside is an input, whose partition and folder the outputs get.
	beside *live.File
	// A file ends at endBytes, or at lastBytes if its sort key has not changed by then.
	endBytes, lastBytes int64

	// file and writer are nil between outputs.
	file    *scratch.File
	writer  *datafile.Writer
	written digest
	outputs []manifest.File
}

func (r *Rewriter) newWriting(inputs []*live.File) *writing {
	target := r.options.TargetBytes
	w := &writing{Rewriter: r, beside: inputs[0], endBytes: target, lastBytes: target + target/2}
	if live.TotalSize(inputs) <= target { // An output that compresses worse than its inputs should still be one file.
		w.endBytes = w.lastBytes
	}
	return w
}

// add writes rows, and releases them. continues says that the first has the sort key of the one before.
func (w *writing) add(ctx context.Context, batch arrow.RecordBatch, continues bool) (err error) {
	defer batch.Release()
	if w.writer != nil && (w.writer.Size() >= w.lastBytes || w.writer.Size() >= w.endBytes && !continues) {
		if err := w.store(ctx); err != nil {
			return err
		}
	}
	if w.writer == nil {
		w.file, err = scratch.New()
		if err != nil {
			return err
		}
		w.writer, err = w.format.NewWriter(w.file)
		if err != nil {
			return w.unwritable(err)
		}
	}
	return w.unwritable(w.writer.Write(batch))
}

// unwritable blames the rows for an error of the writer, unless the disk failed.
func (w *writing) unwritable(err error) error {
	if err == nil {
		return nil
	}
	return cmp.Or(w.file.Err(), live.Unfitf("the rows cannot be written: %.300s", err.Error()))
}

// finish stores the last output, and returns all if they hold exactly the rows that were read.
func (w *writing) finish(ctx context.Context, read digest) ([]manifest.File, error) {
	if w.writer != nil {
		if err := w.store(ctx); err != nil {
			return nil, err
		}
	}
	return w.outputs, w.written.check(read)
}

// store ends the current output. One waits for the network and the other for a core, so it is read back while it is stored.
func (w *writing) store(ctx context.Context) error {
	defer w.close()
	described, err := w.writer.Close()
	if err != nil {
		return w.unwritable(err)
	}
	w.writer = nil
	described.Path = w.dataFolder(w.beside.Path) + "serac-" + uuid.NewString() + ".parquet"
	described.Partition, described.SortOrderID = w.beside.Partition.Values, w.claimedOrder()
	w.outputs = append(w.outputs, described)
	var both errgroup.Group
	both.Go(func() error { return w.readBack(ctx) })
	both.Go(func() error {
		return live.Reach(described.Path, func(at objects.Location) error { return w.files.Upload(ctx, at, w.file.From(0)) })
	})
	return both.Wait()
}

// readBack adds the current output's rows to written. Each core takes a share of the row groups.
func (w *writing) readBack(ctx context.Context) error {
	shares := make([]digest, min(runtime.GOMAXPROCS(0), maxReadersBack))
	var readers errgroup.Group
	for i := range shares {
		readers.Go(func() error {
			const name = "the new file"
			reader, err := datafile.OpenShare(w.file.From(0), w.file.Size(), i, len(shares))
			if err != nil {
				return unreadable(name, err)
			}
			batches := reader.Batches(datafile.Projection{Schema: w.stored})
			return (&parquetInput{name, reader}).each(ctx, batches, func(batch arrow.RecordBatch, _ int64) error {
				defer batch.Release()
				shares[i].add(batch)
				return nil
			})
		})
	}
	err := readers.Wait()
	for _, share := range shares {
		w.written.rows, w.written.sum = w.written.rows+share.rows, w.written.sum+share.sum
	}
	return err
}

func (w *writing) close() {
	if w.file != nil {
		w.file.Close()
	}
	w.file, w.writer = nil, nil
}
