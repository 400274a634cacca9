// Package orphans deletes old files in a table's location that its metadata does not lead to.
//
// Nothing but its age tells an orphan from a file that is about to be committed, and nothing
// but its surroundings from another table's. In doubt, a file stays.
//
// It may import maintenance, expire, reach, target and the ground.
package orphans

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/expire"
	"github.com/serac-catalog/serac/internal/maintenance/reach"
	"github.com/serac-catalog/serac/internal/maintenance/target"
	"github.com/serac-catalog/serac/internal/objects"
)

const name = "orphans"

// Job is orphan removal.
type Job struct{}

// Name implements maintenance.Job.
func (Job) Name() string { return name }

// Enabled implements maintenance.Job.
func (Job) Enabled(properties map[string]string) (bool, error) {
	return property.Orphans.Bool(properties)
}

// checkpoint is the last run that came to its end. One that did not needs none: what it deleted is gone.
type checkpoint struct {
	FinishedMS int64 `json:"finished"`
}

type run struct {
	maintenance.Options
	table         *target.Table
	age, interval time.Duration
}

// Run implements maintenance.Job.
func (Job) Run(ctx context.Context, table *target.Table, options maintenance.Options) (maintenance.Result, error) {
	r := &run{Options: options, table: table}
	var errs [2]error
	r.age, errs[0] = property.OrphansMinAge.Duration(table.Policy)
	r.interval, errs[1] = property.OrphansInterval.Duration(table.Policy)
	if err := errors.Join(errs[:]...); err != nil {
		return maintenance.Result{}, err
	}
	if why, err := reach.WhyNot(ctx, table, options); why != "" || err != nil {
		return maintenance.Result{Skipped: why}, err
	}
	var last checkpoint
	found, err := table.LoadCheckpoint(ctx, name, &last)
	if err != nil {
		return maintenance.Result{}, err
	}
	if next := time.UnixMilli(last.FinishedMS).Add(r.interval); found && next.After(r.Now()) && !r.Requested && !r.DryRun {
		return maintenance.Result{NotBefore: next}, nil
	}
	if wait, err := r.afterRewind(ctx); wait.Skipped != "" || err != nil {
		return wait, err
	}
	return r.clean(ctx)
}

// afterRewind says to wait while files may be unreferenced only because of a rollback, which can be undone.
func (r *run) afterRewind(ctx context.Context) (maintenance.Result, error) {
	rewound, err := r.table.RewoundAt(ctx)
	if until := rewound.Add(r.age); !rewound.IsZero() && until.After(r.Now()) {
		return maintenance.Result{
			Skipped:   "the table was rolled back or registered over, so its files stay until " + until.UTC().Format(time.RFC3339),
			NotBefore: until,
		}, err
	}
	return maintenance.Result{}, err
}

func (r *run) clean(ctx context.Context) (result maintenance.Result, _ error) {
	cutoff := r.Now().Add(-r.age)
	walk := reach.New(r.table.Files(), r.table.Locations(), r.Progress)
	if err := walk.KeepTable(ctx, r.table.Metadata, r.table.Pointer.MetadataLocation); err != nil {
		return result, err
	}
	found, err := r.survey(ctx, walk, cutoff)
	if err != nil {
		return result, err
	}
	// A sweep would look, and a table without orphans has none.
	if len(found.orphans) == 0 && found.occupied == "" && found.unlogged {
		if why, err := r.table.FindOtherWriter(ctx, r.DryRun); why != "" || err != nil {
			return maintenance.Result{Skipped: why}, err
		}
	}
	var files, bytes atomic.Int64
	result.Skipped = found.occupied
	if len(found.orphans) > 0 {
		err = walk.Sweep(ctx, r.table, r.DryRun, func(ctx context.Context, remove func(objects.Location) error) (err error) {
			result, err = r.afterRewind(ctx)
			if result.Skipped != "" || err != nil {
				return err
			}
			// Files in their grace period are left to expiry.
			if err := expire.KeepAwaiting(ctx, r.table, walk); err != nil {
				return err
			}
			maps.DeleteFunc(found.orphans, func(at objects.Location, _ int64) bool { return needed(walk, at) })
			byPath := func(a, b objects.Location) int { return strings.Compare(a.Path, b.Path) }
			return reach.Remove(ctx, slices.SortedFunc(maps.Keys(found.orphans), byPath), remove, func(at objects.Location) {
				bytes.Add(found.orphans[at])
				r.Progress("deleting files", int(files.Add(1)), len(found.orphans))
			})
		})
	}
	if files.Load() > 0 {
		result.Counts = map[string]int64{"deleted-orphan-files": files.Load(), "deleted-orphan-bytes": bytes.Load()}
	}
	switch {
	case err != nil || r.DryRun || !result.NotBefore.IsZero():
	case found.truncated && files.Load() > 0:
		result.More = true
	default:
		// A table that nobody writes to is looked at again only while it has files to outgrow the age, or a loan.
		if kept, _ := r.table.Kept(); found.spared || kept > 0 {
			result.NotBefore = r.Now().Add(r.interval)
		}
		err = r.table.SaveCheckpoint(ctx, name, checkpoint{r.Now().UnixMilli()})
	}
	return reach.Conclude(r.table, result, err, files.Load(), r.Options)
}
