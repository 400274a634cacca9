package backup

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal/feed"
	"github.com/serac-catalog/serac/internal/parallel"
	"github.com/serac-catalog/serac/internal/store"
	"github.com/serac-catalog/serac/internal/store/bolt"
)

// errStopped ends a scan whose reader has had enough.
var errStopped = errors.New("stopped")

// Instant yields a catalog's items as they were at one moment during the call, without
// stopping its writers. Redo items are left out.
//
// bbolt's scan is of one moment already. Any other store is scanned twice: for its state,
// and then, once a cut has been fixed, for the changes up to the cut, which are replayed
// over that state. A change without a redo, or clocks far apart, can spoil the result; an
// integrity check shows that, and Take then tries again. Memory holds the state, and the
// records of the two minutes before the cut.
func Instant(ctx context.Context, s store.Scanner, options Options) iter.Seq2[store.Item, error] {
	return func(yield func(store.Item, error) bool) {
		c := &copier{ctx: ctx, source: s, Options: options.filled(), emit: func(item store.Item) error {
			if !yield(item, nil) {
				return errStopped
			}
			return nil
		}}
		run := c.scanTwice
		if _, atomic := s.(*bolt.Store); atomic {
			run = c.scanOnce
		}
		if err := run(); err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

type copier struct {
	Options
	ctx    context.Context
	source store.Scanner
	emit   func(store.Item) error
}

func (c *copier) scan(stage string, total int, visit func(store.Item) error) (n int, err error) {
	for item, err := range c.source.Scan(c.ctx) {
		if err != nil {
			return n, err
		}
		if err := visit(item); err != nil {
			return n, err
		}
		n++
		c.Progress(stage, n, total)
	}
	return n, nil
}

func (c *copier) scanOnce() error {
	_, err := c.scan("Reading items", 0, func(item store.Item) error {
		if class := classOf(item); class == redoClass || class == transientClass {
			return nil
		}
		return c.emit(item)
	})
	return err
}

func (c *copier) scanTwice() error {
	began := c.Now()
	// What began before this had landed, if at all, when the first scan started.
	log := newLog(began.Add(-feed.Overlap - c.Skew))
	scanned, recent := state{}, 0
	total, err := c.scan("Reading items", 0, func(item store.Item) error {
		switch classOf(item) {
		case stateClass:
			scanned[item.Key()] = item
			// A table's earlier records may all have expired.
			log.know(item.Text("id"), number(item, "version"))
		case looseClass:
			return c.emit(item)
		case recordClass, receiptClass, redoClass:
			e, err := entryOf(item)
			if log.covers(e) {
				recent++
			}
			// It has landed, so it is before the cut whatever its writer's clock says.
			if e.BeganMS > c.Now().UnixMilli() {
				log.landed[e.Attempt] = true
			}
			return err
		}
		return nil
	})
	if err != nil {
		return err
	}

	// All that the scan saw was stamped before the cut. All that is stamped before the
	// cut rests only on what had landed by then, which the second scan is sure to see.
	cut := c.Now().Add(c.Skew).Truncate(time.Millisecond).Add(time.Millisecond)
	if !parallel.Sleep(c.ctx, 2*c.Skew+time.Millisecond) {
		return c.ctx.Err()
	}
	log.cutAt(cut)
	unchanged, changed := 0, false
	_, err = c.scan("Reading changes", total, func(item store.Item) error {
		switch classOf(item) {
		case stateClass:
			unchanged++
			changed = changed || !reflect.DeepEqual(item, scanned[item.Key()])
			return nil
		case looseClass, transientClass:
			return nil
		}
		e, err := entryOf(item)
		if err != nil {
			return err
		}
		if e.class != auditClass && log.covers(e) {
			recent--
		}
		return log.add(e, c.emit)
	})
	if err != nil {
		return err
	}
	if took := c.Now().Sub(began); took > item.RedoLife-2*feed.Overlap {
		return fmt.Errorf("the scans took %s, and changes can be replayed for only %s; use point-in-time recovery, and back up that table", took.Round(time.Minute), item.RedoLife)
	}

	// A catalog that stood still is given as it is, so that a replay cannot hide damage.
	moved := changed || unchanged != len(scanned) || recent != 0
	if err := log.settle(moved, c.emit); err != nil {
		return err
	}
	if moved {
		if err := log.replay(scanned); err != nil {
			return err
		}
	}
	for _, item := range scanned {
		if err := c.emit(item); err != nil {
			return err
		}
	}
	return nil
}
