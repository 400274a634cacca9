// Package compact merges a table's small data files and small manifests.
//
// Both jobs add a "replace" snapshot to the main branch, and delete nothing. Neither
// resumes from a checkpoint: each commit is progress, and the table says what is left.
//
// It may import maintenance, policy, selection, target, the catalog and the ground.
package compact

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/target"
)

const (
	// commitReserve is kept from the end of a run for its last commit.
	commitReserve = 30 * time.Second
	// conflictPause lets the writer that won finish its work.
	conflictPause = time.Minute
)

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
	if reason, ok := errors.AsType[live.Unfit](err); ok {
		r.result.Skipped = string(reason)
		return r.result, nil
	}
	if branch, ok := errors.AsType[stagedBranch](err); ok {
		r.result.Skipped, r.result.NotBefore, r.result.More = branch.Error(), branch.Until, false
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

// readHead returns nil for a table without a main branch.
func (r *run) readHead(ctx context.Context) (*live.Head, error) {
	return live.ReadHead(ctx, r.table.Files(), r.table.Metadata)
}

func metadataFolder(table *metadata.Table) string {
	return strings.TrimRight(cmp.Or(table.Properties()["write.metadata.path"], strings.TrimRight(table.Location(), "/")+"/metadata"), "/") + "/"
}
