package reach

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/custody"
	"github.com/serac-catalog/serac/internal/catalog/deletion"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/walk"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
	"github.com/serac-catalog/serac/internal/maintenance/target"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/parallel"
)

// reserve is for the deletions under way and a checkpoint. A deletion that is cut off keeps the lease up.
const reserve = 20 * time.Second

// ErrOutOfTime marks a sweep that stopped before its deadline, with files left to delete.
var ErrOutOfTime = errors.New("the run's time was up before it could finish")

// WhyNot says why a table's files cannot be swept, or "" if they can. Every sweep looks for
// another writer. For a run that someone asked for, this does so even if nothing is to be deleted.
func WhyNot(ctx context.Context, table *target.Table, options maintenance.Options) (string, error) {
	if why := policy.WhyNotWalk(table.Metadata); why != "" {
		return why, nil
	}
	if !options.DryRun {
		if err := table.SettleConsent(ctx); err != nil {
			return "", err
		}
	}
	if why, err := table.WhyKeepFiles(ctx); why != "" || err != nil || !options.Requested {
		return why, err
	}
	return table.FindOtherWriter(ctx, options.DryRun)
}

// Sweep takes the table's lease, marks all that the table needs by then, and calls do. To
// keep the lease short, call KeepTable first. A dry run takes no lease, and removes nothing.
func (w *Walk) Sweep(ctx context.Context, table *target.Table, dryRun bool, do target.Sweeper) error {
	sweep := func(leased context.Context, remove func(objects.Location) error) error {
		if err := w.KeepTable(leased, table.Metadata, table.Pointer.MetadataLocation); err != nil {
			return err
		}
		if err := w.totals.Err(); err != nil {
			return fmt.Errorf("%w: %w", ErrUnreadable, err)
		}
		left := deletion.SweepTime
		if deadline, ok := leased.Deadline(); ok {
			left = time.Until(deadline)
		}
		early, cancel := context.WithTimeout(leased, left-min(reserve, left/4))
		defer cancel()
		err := do(early, remove)
		if early.Err() != nil && errors.Is(err, context.DeadlineExceeded) {
			return ErrOutOfTime
		}
		return err
	}
	if dryRun {
		return table.DryRun(ctx, sweep)
	}
	return table.Sweep(ctx, sweep)
}

// Conclude turns the ends of a sweep that are no failure into what the runner should do next.
// Running out of time is one if no file was settled, since the next run would do no better.
func Conclude(table *target.Table, result maintenance.Result, err error, settled int64, options maintenance.Options) (maintenance.Result, error) {
	result.AddKept(table.Kept())
	switch reason := refusal.ReasonOf(err); {
	case errors.Is(err, ErrOutOfTime) && settled > 0 && !options.DryRun:
		result.More = true
	case reason == refusal.Busy:
		result.Skipped, result.NotBefore = err.Error(), options.Now().Add(deletion.SweepMargin)
	case reason == refusal.Forbidden:
		result.Skipped = err.Error()
	default:
		return result, err
	}
	return result, nil
}

const (
	// removers keep well below S3's 3,500 deletions a second.
	removers = 32
	// stride is how many files are deleted before the manifests that named them follow, at the
	// least. It bounds what a run that was stopped has to do again.
	stride = 1000
)

// Tally counts files by kind.
type Tally struct {
	// Content are data and delete files.
	Content, Manifests, Lists, Statistics int64
	// Outside were left, since they are not in the table's locations.
	Outside int64
}

// Counts returns the tally under the names that runs are recorded with.
func (t Tally) Counts() map[string]int64 {
	return map[string]int64{
		"deleted-content-files": t.Content, "deleted-manifests": t.Manifests, "deleted-manifest-lists": t.Lists,
		"deleted-statistics-files": t.Statistics, "files-outside": t.Outside,
	}
}

// Dispose calls remove, concurrently, for each of the table's own files that roots lead to
// and that is not needed. A file goes only after those that it names, so after an error
// the same roots lead to all that is left; one that is missing counts as dealt with.
// The tally is good after an error too.
func (w *Walk) Dispose(ctx context.Context, roots walk.Roots, remove func(objects.Location) error) (Tally, error) {
	d := &disposal{Walk: w, remove: remove}
	err := d.run(ctx, roots)
	return d.tally, err
}

type disposal struct {
	*Walk
	remove func(objects.Location) error
	met    walk.Set
	tally  Tally
	done   atomic.Int64
}

// opened is a file that exists, with the unneeded ones that it was the first to name.
type opened struct {
	at    objects.Location
	names []objects.Location
}

func (d *disposal) run(ctx context.Context, roots walk.Roots) error {
	lists, err := d.openAll(ctx, d.unneeded(roots.Lists), manifest.Manifests)
	if err != nil {
		return err
	}
	manifests := d.unneeded(roots.Manifests)
	var emptied []objects.Location
	for _, list := range lists {
		manifests, emptied = append(manifests, list.names...), append(emptied, list.at)
	}
	for some := range slices.Chunk(manifests, readers) {
		if err := d.removeManifests(ctx, some); err != nil {
			return err
		}
	}
	if err := d.removeAll(ctx, d.unneeded(roots.Statistics), &d.tally.Statistics); err != nil {
		return err
	}
	return d.removeAll(ctx, emptied, &d.tally.Lists)
}

func (d *disposal) removeManifests(ctx context.Context, files []objects.Location) error {
	manifests, err := d.openAll(ctx, files, manifest.Files)
	if err != nil {
		return err
	}
	var content, emptied []objects.Location
	for i, m := range manifests {
		content, emptied = append(content, m.names...), append(emptied, m.at)
		if len(content) < stride && i+1 < len(manifests) {
			continue
		}
		if err := d.removeAll(ctx, content, &d.tally.Content); err != nil {
			return err
		}
		if err := d.removeAll(ctx, emptied, &d.tally.Manifests); err != nil {
			return err
		}
		content, emptied = nil, nil
	}
	return nil
}

// unneeded returns those of some paths that are to go, and have not been met before.
func (d *disposal) unneeded(paths []string) (files []objects.Location) {
	for _, path := range paths {
		switch at, own := d.own(path); {
		case !own:
			if d.met.Add(objects.Location{Path: path}) {
				atomic.AddInt64(&d.tally.Outside, 1)
			}
		case !d.Needs(at) && d.met.Add(at):
			files = append(files, at)
		}
	}
	return files
}

// openAll returns the files in a fixed order, so that a run can be repeated.
func (d *disposal) openAll(ctx context.Context, files []objects.Location, decode decoder) (all []opened, _ error) {
	for some := range slices.Chunk(files, readers) {
		var named sync.Map
		err := parallel.Each(ctx, readers, some, func(ctx context.Context, at objects.Location) error {
			paths, err := d.open(ctx, at, decode)
			if err == nil {
				named.Store(at, paths)
			} else if !errors.Is(err, objects.ErrNotFound) {
				return err
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		for _, at := range some {
			if paths, exists := named.Load(at); exists {
				all = append(all, opened{at, d.unneeded(paths.([]string))})
			}
		}
	}
	return all, nil
}

func (d *disposal) removeAll(ctx context.Context, files []objects.Location, count *int64) error {
	return Remove(ctx, files, d.remove, func(objects.Location) {
		atomic.AddInt64(count, 1)
		d.progress("deleting files", int(d.done.Add(1)), 0)
	})
}

// Remove calls remove for each file, several at a time, until the first error, and then gone if the
// file went. It passes over one that is borrowed.
func Remove(ctx context.Context, files []objects.Location, remove func(objects.Location) error, gone func(objects.Location)) error {
	return parallel.Each(ctx, removers, files, func(_ context.Context, at objects.Location) error {
		err := remove(at)
		if errors.Is(err, custody.ErrBorrowed) {
			return nil
		}
		if err == nil {
			gone(at)
		}
		return err
	})
}
