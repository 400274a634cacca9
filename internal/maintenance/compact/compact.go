// Package compact merges a table's small data files and small manifests.
//
// Both jobs add a "replace" snapshot to the main branch, and delete nothing. Neither
// keeps a checkpoint: each commit is progress, and the table says what is left.
//
// It may import maintenance, policy, target, the catalog and the ground.
package compact

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/target"
	"github.com/serac-catalog/serac/internal/objects"
)

const (
	// commitReserve is kept from the end of a run for its last commit.
	commitReserve = 30 * time.Second
	// conflictPause lets the writer that won finish its work.
	conflictPause = time.Minute
)

// unfit says why something cannot be rewritten faithfully. Trying again would not help.
type unfit string

func (u unfit) Error() string { return string(u) }

func unfitf(format string, args ...any) error { return unfit(fmt.Sprintf(format, args...)) }

// errOutrun marks a commit that other writers kept getting ahead of.
var errOutrun = errors.New("other writers kept committing first")

// run is one run of either job.
type run struct {
	maintenance.Options
	table  *target.Table
	result maintenance.Result
}

func newRun(table *target.Table, options maintenance.Options) *run {
	return &run{Options: options, table: table, result: maintenance.Result{Counts: map[string]int64{}}}
}

// outcome turns the errors that are no failure into a result.
func (r *run) outcome(err error) (maintenance.Result, error) {
	if reason, ok := errors.AsType[unfit](err); ok {
		r.result.Skipped = string(reason)
		return r.result, nil
	}
	if branch, ok := errors.AsType[stagedBranch](err); ok {
		r.result.Skipped, r.result.NotBefore, r.result.More = branch.Error(), branch.until, false
		return r.result, nil
	}
	if errors.Is(err, errOutrun) {
		r.giveWay(err.Error())
		return r.result, nil
	}
	return r.result, err
}

// giveWay says why the run yields to another writer, and asks for the next once that has had time to finish.
func (r *run) giveWay(why string) {
	r.result.Skipped = why
	r.result.NotBefore = maintenance.Earliest(r.result.NotBefore, r.Now().Add(conflictPause))
}

// beforeCommit returns a context that ends early enough to commit what was written under it.
func beforeCommit(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, deadline.Add(-min(commitReserve, time.Until(deadline)/4)))
}

// recovered is deferred around Arrow and iceberg-go, which panic on files that they do not expect.
func recovered(err *error) {
	if cause := recover(); cause != nil {
		*err = unfitf("%.300s", fmt.Sprint(cause))
	}
}

const (
	// parallelReads hides the latency of small reads.
	parallelReads = 64
	// readAheadBytes bounds the files that are held before they are needed.
	readAheadBytes = 32 << 20
)

// readFile fails with unfit unless the storage itself is at fault.
func readFile(ctx context.Context, files objects.Store, path string, limit int64) ([]byte, error) {
	at, err := objects.ParseFile(path)
	if err != nil {
		return nil, unfit(err.Error())
	}
	content, err := files.Get(ctx, at, limit)
	switch {
	case errors.Is(err, objects.ErrOutside):
		return nil, unfitf("%q is outside the table's locations", path)
	case errors.Is(err, objects.ErrNotFound):
		return nil, unfitf("%q is missing", path)
	case errors.Is(err, objects.ErrTooLarge):
		return nil, unfitf("%q is longer than %d bytes", path, limit)
	}
	return content, err
}

func writeFile(ctx context.Context, files objects.Store, path string, content []byte) error {
	at, err := objects.ParseFile(path)
	if err == nil {
		err = files.Create(ctx, at, content)
	}
	if errors.Is(err, objects.ErrOutside) {
		return unfitf("%q is outside the table's locations", path)
	}
	return err
}

// readInOrder visits files one by one, and reads ahead. A file's recorded size is also its limit.
// visit is handed the error of a failed read.
func readInOrder[T any](ctx context.Context, files objects.Store, all []T, path func(T) string, size func(T) int64, visit func(T, []byte, error) error) error {
	for _, some := range pack(all, size, readAheadBytes) {
		contents, failures := make([][]byte, len(some)), make([]error, len(some))
		var reads errgroup.Group
		reads.SetLimit(parallelReads)
		for i, item := range some {
			reads.Go(func() error {
				if ctx.Err() == nil {
					contents[i], failures[i] = readFile(ctx, files, path(item), size(item))
				}
				return nil
			})
		}
		_ = reads.Wait() // Each failure is in failures.
		for i, item := range some {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := visit(item, contents[i], failures[i]); err != nil {
				return err
			}
			contents[i] = nil
		}
	}
	return nil
}
