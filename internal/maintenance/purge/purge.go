// Package purge deletes the files of a table that was dropped with a purge, once it can no
// longer be restored.
//
// It deletes what the metadata references, and no other file but Serac's notes. A file goes only after those
// that it names, so what is left after a kill still leads to the rest, and needs no checkpoint.
//
// It may import maintenance, expire, reach, target, the catalog and the ground.
package purge

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/deletion"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/walk"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/expire"
	"github.com/serac-catalog/serac/internal/maintenance/reach"
	"github.com/serac-catalog/serac/internal/maintenance/target"
	"github.com/serac-catalog/serac/internal/objects"
)

const (
	// closingTime is kept free before the deadline, for deletes to return and the run to be recorded.
	closingTime = 30 * time.Second
	// pauseRecheck is how soon to look whether a restore's pause has been lifted.
	pauseRecheck = time.Hour
)

var errOutOfTime = errors.New("the purge ran out of time before it could delete a file")

// Run purges a dropped table, or as much of it as time allows, and records the end itself.
// It does nothing for an id that is live, unknown, or dropped without a purge.
func Run(ctx context.Context, call *catalog.Call, entityID string, options maintenance.Options) (maintenance.Result, error) {
	p, err := target.OpenPurge(ctx, call, entityID)
	if p == nil {
		return maintenance.Result{}, err
	}
	r := &run{Purge: p, options: options, started: options.Now()}
	switch {
	case r.started.Before(p.Due):
		return maintenance.Result{NotBefore: p.Due}, nil
	case options.DryRun:
		err = r.purge(ctx, nil)
	default:
		err = p.Sweep(ctx, r.purgeAndRecord)
	}
	switch {
	case errors.Is(err, target.ErrPaused):
		return maintenance.Result{Skipped: err.Error(), NotBefore: options.Now().Add(pauseRecheck)}, nil
	case refusal.ReasonOf(err) == refusal.Busy:
		return maintenance.Result{NotBefore: options.Now().Add(deletion.SweepMargin)}, nil
	}
	return r.result, err
}

type run struct {
	*target.Purge
	options maintenance.Options
	started time.Time
	result  maintenance.Result
}

func (r *run) purgeAndRecord(ctx context.Context, remove func(objects.Location) error) error {
	deadline, _ := ctx.Deadline() // a lease has one
	last := deadline.Add(-min(closingTime, time.Until(deadline)/3))
	resumed := r.Begun()
	var removed atomic.Bool
	err := r.purge(ctx, func(at objects.Location) error {
		if time.Now().After(last) {
			return errOutOfTime
		}
		removed.Store(true)
		return remove(at)
	})
	switch {
	case err == nil:
		return r.End(ctx, journal.Run{Job: maintenance.PurgeJob, StartedMS: r.started.UnixMilli(), KeptFor: r.result.KeptFor, Skipped: r.result.Skipped})
	case errors.Is(err, errOutOfTime) && (!resumed || removed.Load()): // or else the next run would get no further
		r.result.More = true
		return nil
	}
	return err
}

// purge returns nil once nothing is left to do: the files are gone, or the result says why they stay.
func (r *run) purge(ctx context.Context, remove func(objects.Location) error) error {
	err := r.dispose(ctx, remove)
	for _, lasting := range []error{reach.ErrUnreadable, objects.ErrNotFound, state.ErrDamagedFile, objects.ErrOutside} {
		if errors.Is(err, lasting) {
			r.result.Skipped = err.Error()
			return nil
		}
	}
	return err
}

func (r *run) dispose(ctx context.Context, remove func(objects.Location) error) error {
	table, err := r.ReadTable(ctx, r.MetadataLocation)
	if errors.Is(err, objects.ErrNotFound) && r.Begun() {
		return nil // it is the last to go
	}
	if err != nil {
		return err
	}
	r.result.Skipped, err = r.Open(ctx, table, r.options.DryRun)
	if r.result.Skipped != "" || err != nil {
		return err
	}
	if r.options.DryRun {
		r.result, err = r.rehearse(ctx, table)
		return err
	}
	if !r.Begun() {
		plan, err := r.rehearse(ctx, table)
		if err == nil {
			err = r.Begin(ctx, plan.Counts, plan.KeptFor)
		}
		if err != nil {
			return err
		}
	}
	r.result.Counts, err = r.removeAll(ctx, table, remove)
	r.result.AddKept(r.Kept())
	return err
}

// rehearse counts the files. Once some have been deleted, a manifest that is missing says
// nothing, so before that it insists on every one.
func (r *run) rehearse(ctx context.Context, table *metadata.Table) (plan maintenance.Result, err error) {
	if !r.Begun() {
		if err := r.walk().KeepTable(ctx, table, r.MetadataLocation); err != nil {
			return plan, err
		}
	}
	plan.Counts, err = r.removeAll(ctx, table, r.Check)
	plan.AddKept(r.Kept())
	return plan, err
}

func (r *run) removeAll(ctx context.Context, table *metadata.Table, remove func(objects.Location) error) (map[string]int64, error) {
	groups, err := r.metadataFiles(ctx, table)
	if err != nil {
		return nil, err
	}
	expired, err := expire.Awaiting(ctx, r.Purge)
	if err != nil {
		return nil, err
	}
	tally, err := r.walk().Dispose(ctx, walk.RootsOf(table).With(expired), remove)
	counts := tally.Counts()
	if err != nil {
		return counts, err
	}
	// A group is begun only when the one before is gone.
	var removed atomic.Int64
	for i := 0; i < len(groups) && err == nil; i++ {
		err = reach.Remove(ctx, groups[i], remove, func(objects.Location) { removed.Add(1) })
	}
	counts["deleted-metadata-files"] = removed.Load()
	return counts, err
}

func (r *run) walk() *reach.Walk { return reach.New(r.Files(), r.Locations(), r.options.Progress) }

// metadataFiles returns the table's own metadata files, in groups of which each is named by a
// file of the next. The last group is the current file. A log holds only the latest files, so
// the oldest of them is read for the log before.
func (r *run) metadataFiles(ctx context.Context, current *metadata.Table) (groups [][]objects.Location, err error) {
	met := map[objects.Location]bool{}
	add := func(paths ...string) (group []objects.Location) {
		for _, path := range paths {
			if at, err := objects.Parse(path); err == nil && r.Owns(at) && !met[at] {
				met[at], group = true, append(group, at)
			}
		}
		groups = append(groups, group)
		return group
	}
	add(r.MetadataLocation)
	for table := current; table != nil && strings.EqualFold(table.UUID(), current.UUID()); {
		group := add(table.MetadataLog()...)
		if len(group) == 0 {
			break
		}
		table, err = r.ReadTable(ctx, group[0].String())
		if err != nil && !errors.Is(err, objects.ErrNotFound) && !errors.Is(err, state.ErrDamagedFile) {
			return nil, err
		}
	}
	notes, err := r.Notes(ctx)
	add(notes...)
	slices.Reverse(groups)
	return groups, err
}
