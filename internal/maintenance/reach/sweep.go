package reach

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/deletion"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
	"github.com/serac-catalog/serac/internal/maintenance/target"
	"github.com/serac-catalog/serac/internal/objects"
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
