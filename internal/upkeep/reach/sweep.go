package reach

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/upkeep"
	"github.com/serac-catalog/serac/internal/upkeep/rules"
)

// reserve is for the deletions under way and a checkpoint. A deletion that is cut off keeps the lease up.
const reserve = 20 * time.Second

// ErrOutOfTime marks a sweep that stopped before its deadline, with files left to delete.
var ErrOutOfTime = errors.New("the run's time was up before it could finish")

// WhyNot says why a table's files cannot be swept, or "" if they can.
func WhyNot(ctx context.Context, table *catalog.Upkeep) (string, error) {
	if why := rules.WhyNotWalk(table.Table); why != "" {
		return why, nil
	}
	return table.WhyKeepFiles(ctx)
}

// Sweep takes the table's lease, marks all that the table needs by then, and calls do. To
// keep the lease short, call KeepTable first. A dry run takes no lease, and removes nothing.
func (w *Walk) Sweep(ctx context.Context, table *catalog.Upkeep, dryRun bool, do func(context.Context, func(objects.Location) error) error) error {
	sweep := func(leased context.Context, remove func(objects.Location) error) error {
		if err := w.KeepTable(leased, table.Table, table.Pointer.MetadataLocation); err != nil {
			return err
		}
		if err := w.totals.Err(); err != nil {
			return fmt.Errorf("%w: %w", ErrUnreadable, err)
		}
		left := catalog.SweepTime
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
		return sweep(ctx, func(objects.Location) error { return nil })
	}
	return table.Sweep(ctx, sweep)
}

// Conclude turns the ends of a sweep that are no failure into what the runner should do next.
// Running out of time is one if no file was settled, since the next run would do no better.
func Conclude(result upkeep.Result, err error, settled int64, options upkeep.Options) (upkeep.Result, error) {
	switch reason := catalog.ReasonOf(err); {
	case errors.Is(err, ErrOutOfTime) && settled > 0 && !options.DryRun:
		result.More = true
	case reason == catalog.Busy:
		result.Skipped, result.NotBefore = err.Error(), options.Now().Add(catalog.SweepMargin)
	case reason == catalog.Forbidden:
		result.Skipped = err.Error()
	default:
		return result, err
	}
	return result, nil
}
