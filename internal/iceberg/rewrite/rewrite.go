// Package rewrite writes the rows of data files into new ones, with their deletes applied and in an order if one is given.
//
// Rows stream through in batches, and a file that is long waits in a temporary file, so memory does not depend on the
// size of the inputs. Every new file is read back before it counts. The API function must not link this package.
//
// It may import the ground.
package rewrite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/serac-catalog/serac/internal/iceberg/datafile"
	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/sorting"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/parallel"
)

// batchesAhead lets reading and writing each have a core.
const batchesAhead = 2

// Options say what new files are to be like, beyond the table's own properties.
type Options struct {
	TargetBytes int64
	// Order is the table's sort order, the columns of a z-order, or empty.
	Order  []metadata.Term
	ZOrder bool
}

// Rewriter rewrites files of one state of a table.
type Rewriter struct {
	*layout
	files   objects.Store
	options Options
	format  *datafile.Format
	// key is nil if rows keep their order.
	key *sorting.Key
	// Named grows by each position delete file that is read.
	Named live.Targets
}

// New fails with live.Unfit if the table's rows cannot be read or written.
func New(files objects.Store, table *metadata.Table, options Options) (*Rewriter, error) {
	l, err := readLayout(table)
	if err != nil {
		return nil, err
	}
	r := &Rewriter{layout: l, files: files, options: options, Named: live.Targets{}}
	r.format, err = datafile.NewFormat(l.stored, table.Properties(), options.TargetBytes)
	switch {
	case err != nil:
	case options.ZOrder:
		r.key, err = sorting.NewZOrder(l.stored, options.Order)
	case len(options.Order) > 0:
		r.key, err = sorting.NewKey(l.stored, options.Order)
	}
	if err != nil {
		return nil, live.Unfitf("data files cannot be written: %.300s", err.Error())
	}
	return r, nil
}

// Task is data files of one partition, and the deletes that may apply to them.
type Task struct {
	Inputs, Deletes []*live.File
	// Worthwhile says whether to finish once it is known which inputs could be read.
	Worthwhile func(read []*live.File) bool
	// Step is called after each input.
	Step func()
}

// Result is what a task came to.
type Result struct {
	// Outputs hold the rows of Read. Both are empty if the task was not worthwhile.
	Read    []*live.File
	Outputs []manifest.File
	// Refused has a reason for each input that could not be read.
	Refused []string
	// Cut says that the last inputs were left out, so that the task could end before ctx does, or within the room on disk.
	Cut bool
}

// errPartlyCopied says that a file was refused after some of its rows had been passed on.
var errPartlyCopied = errors.New("a data file could be read only in part")

// Rewrite stores the outputs. After an error, those that it has stored are orphans.
func (r *Rewriter) Rewrite(ctx context.Context, task Task) (Result, error) {
	m, err := r.readDeletes(ctx, task.Inputs, task.Deletes)
	if err != nil {
		return Result{}, err
	}
	result, err := r.attempt(ctx, task, m)
	if !errors.Is(err, errPartlyCopied) {
		return result, err
	}
	if !task.Worthwhile(result.Read) {
		return Result{Refused: result.Refused, Cut: result.Cut}, nil
	}
	task.Inputs, task.Step = result.Read, func() {}
	again, err := r.attempt(ctx, task, m)
	again.Refused, again.Cut = append(result.Refused, again.Refused...), result.Cut || again.Cut
	return again, err
}

func (r *Rewriter) attempt(ctx context.Context, task Task, m *mask) (Result, error) {
	in, out := &reading{Rewriter: r, Task: task, mask: m}, r.newWriting(task.Inputs)
	defer out.close()
	copyRows := r.copyInOrder
	if r.key != nil {
		copyRows = r.copySorted
	}
	if err := copyRows(ctx, in, out); err != nil {
		return in.result, err
	}
	if !task.Worthwhile(in.result.Read) {
		return Result{Refused: in.result.Refused, Cut: in.result.Cut}, nil
	}
	var err error
	in.result.Outputs, err = out.finish(ctx, in.digest)
	return in.result, err
}

// The parts of the time left after which a task takes no further input. Sorted rows are written only once all are read.
const (
	readingShare       = 0.6
	sortedReadingShare = 0.25
)

// after returns a function that reports whether a share of the time to ctx's deadline has passed.
func after(ctx context.Context, share float64) func() bool {
	deadline, limited := ctx.Deadline()
	at := time.Now().Add(time.Duration(share * float64(time.Until(deadline))))
	return func() bool { return limited && time.Now().After(at) }
}

func (r *Rewriter) copyInOrder(ctx context.Context, in *reading, out *writing) error {
	in.enough = after(ctx, readingShare)
	return parallel.Pipe(ctx, batchesAhead, in.each, func(batch arrow.RecordBatch) error { return out.add(ctx, batch, false) })
}

func (r *Rewriter) copySorted(ctx context.Context, in *reading, out *writing) error {
	sorter, isLate := sorting.New(r.columns, r.key), after(ctx, sortedReadingShare)
	defer sorter.Close()
	in.enough = func() bool { return isLate() || sorter.Full() }
	add := func(batch arrow.RecordBatch) error {
		defer batch.Release()
		return sorter.Add(batch)
	}
	if err := parallel.Pipe(ctx, batchesAhead, in.each, add); err != nil || !in.Worthwhile(in.result.Read) {
		return err
	}
	sorted := func(ctx context.Context, emit func(sorting.Batch) error) (err error) {
		defer recovered(&err)
		return sorter.Sorted(ctx, r.options.TargetBytes/4, emit) // A file ends only between batches.
	}
	return parallel.Pipe(ctx, batchesAhead, sorted, func(batch sorting.Batch) error { return out.add(ctx, batch.RecordBatch, batch.Continues) })
}

// recovered is deferred around Arrow and iceberg-go, which panic on files that they do not expect.
func recovered(err *error) {
	if cause := recover(); cause != nil {
		*err = live.Unfitf("%.300s", fmt.Sprint(cause))
	}
}

// reading is one pass over a task's inputs.
type reading struct {
	*Rewriter
	Task
	mask   *mask
	enough func() bool
	digest digest
	result Result
}

var errEnough = errors.New("enough has been read")

// each emits the rows that are not deleted. It leaves out the inputs that cannot be read.
func (in *reading) each(ctx context.Context, emit func(arrow.RecordBatch) error) error {
	var spoiled error
	err := in.eachFile(ctx, in.Inputs, func(input *live.File, open opener) error {
		if len(in.result.Read) > 1 && in.enough() { // With fewer, nothing might be gained.
			return errEnough
		}
		defer in.Step()
		rowsBefore := in.digest.rows
		err := in.readData(ctx, input, open, in.mask, func(batch arrow.RecordBatch) error {
			if spoiled != nil { // The rest is only checked, so that the second attempt is the last.
				return nil
			}
			in.digest.add(batch)
			return emit(batch)
		})
		if err == nil {
			in.result.Read = append(in.result.Read, input)
		}
		if !live.IsUnfit(err) {
			return err
		}
		if in.digest.rows > rowsBefore {
			spoiled = errPartlyCopied
		}
		in.result.Refused = append(in.result.Refused, err.Error())
		return nil
	})
	if errors.Is(err, errEnough) {
		in.result.Cut, err = true, nil
	}
	return cmp.Or(err, spoiled)
}
