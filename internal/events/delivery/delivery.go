// Package delivery hands the journal's events to destinations, where no DynamoDB
// stream does.
//
// Each destination has a Follower and a cursor of its own in the catalog's store.
// The cursor passes an event only after the destination has taken it, so delivery is
// at least once, and neither a commit nor another destination ever waits for it.
//
// It may import other packages of events, catalog and the ground.
package delivery

import (
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal/feed"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/store"
)

const (
	// pageSize is also about the most events that an interrupted page repeats.
	pageSize = 100
	// pollInterval is the wait between reads of a store that does not announce
	// changes. A read of DynamoDB is 16 queries for each warehouse.
	pollInterval = time.Second
	// saveInterval keeps the cursor from adding a disk sync to every commit.
	saveInterval = time.Second
	// A failure is retried soon, in case it was a blip, and then often enough that a
	// receiver which has just been repaired does not seem dead.
	// A pause varies by a third either way, so the longest is 30 s.
	firstPause = 75 * time.Millisecond
	maxPause   = 22500 * time.Millisecond
	// lastSaveTimeout bounds how long the cursor can hold up a shutdown.
	lastSaveTimeout = 2 * time.Second
)

// Source is the journal of every warehouse, and of the catalog itself.
type Source struct {
	Feed feed.Reader
	// Warehouses returns those that exist.
	Warehouses func(context.Context) ([]state.Warehouse, error)
	// Store keeps the cursors.
	Store store.Store
	// Changed returns a channel that is closed when the journal next grows. If it is
	// nil, the journal is polled.
	Changed func() <-chan struct{}
	// Poll, if set, replaces the usual second between polls.
	Poll time.Duration
	// Gather, if set, is a wait after Changed, so that the commits of that time share one read.
	Gather time.Duration
	Log    *slog.Logger
}

// pause is the wait for a poll, or with Changed for the next chance to save the cursor.
func (s Source) pause() time.Duration {
	if s.Changed == nil && s.Poll > 0 {
		return s.Poll
	}
	return pollInterval
}

func (s Source) names(ctx context.Context) (names []string, err error) {
	all, err := s.Warehouses(ctx)
	for _, w := range all {
		names = append(names, w.Name)
	}
	return names, err
}

// Destination is a receiver of events, such as a webhook or a bus.
type Destination struct {
	// Identity ties the destination to its cursor. It may hold a secret, since only
	// its digest is kept.
	Identity string
	// Name is what the log calls it.
	Name string
	// Label is what metrics call it, and holds nothing that a user wrote.
	Label string
	// Batch is the most events in one call of Send, and must be positive.
	Batch int
	// Send returns nil once the destination has all of the events. After an error,
	// which is logged, it is called again with the same ones.
	Send func(context.Context, []event.Event) error
}

// Follower delivers one source to one destination.
type Follower struct {
	source Source
	to     Destination
	cursor *cursor
	seen   *Seen
	log    *slog.Logger
	// owedSinceMS is the stamp of the oldest event that is not delivered, or 0 if there is none.
	owedSinceMS atomic.Int64
}

// Open finds where a destination left off. A new one is owed every change from this
// moment, whether or not Run is ever called.
func Open(ctx context.Context, source Source, to Destination) (*Follower, error) {
	c, err := openCursor(ctx, source.Store, to.Identity)
	if err != nil {
		return nil, err
	}
	source.Feed = feed.Across(source.Feed, source.names)
	return &Follower{source: source, to: to, cursor: c, seen: NewSeen(), log: source.Log.With("destination", to.Name)}, nil
}

// Label returns the destination's label, for metrics.
func (f *Follower) Label() string { return f.to.Label }

// Lag returns the age of the oldest event that is not delivered. While the journal cannot
// be read, that is taken to be one made as the reading began.
func (f *Follower) Lag() time.Duration {
	since := f.owedSinceMS.Load()
	if since == 0 {
		return 0
	}
	return max(time.Since(time.UnixMilli(since)), 0)
}

// Run delivers until ctx ends. It never gives up on an event.
func (f *Follower) Run(ctx context.Context) {
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastSaveTimeout)
		defer cancel()
		f.save(ctx)
	}()
	for ctx.Err() == nil {
		var changed <-chan struct{}
		if f.source.Changed != nil {
			changed = f.source.Changed() // before the read, so that no change falls between
		}
		more := f.deliverPage(ctx)
		if time.Since(f.cursor.tried) >= saveInterval {
			f.save(ctx)
		}
		if more {
			continue
		}
		var poll <-chan time.Time
		if changed == nil || f.cursor.unsaved {
			poll = time.After(f.source.pause())
		}
		select {
		case <-changed:
			time.Sleep(f.source.Gather)
		case <-poll:
		case <-ctx.Done():
		}
	}
}

// deliverPage moves the cursor past one page, unless ctx ends first.
func (f *Follower) deliverPage(ctx context.Context) (more bool) {
	var page feed.Page
	read := func() (err error) {
		page, err = f.source.Feed.Read(ctx, feed.Query{
			Warehouse: item.WholeCatalog, Since: time.UnixMilli(f.cursor.SinceMS), Cursor: f.cursor.Feed, Limit: pageSize,
		})
		return err
	}
	f.owedSinceMS.CompareAndSwap(0, time.Now().UnixMilli())
	if !f.retry(ctx, "could not read the journal", read) {
		return false
	}
	events := make([]event.Event, len(page.Records))
	for i, record := range page.Records {
		events[i] = event.From(record)
	}
	for batch := range slices.Chunk(f.seen.Fresh(events), f.to.Batch) {
		f.owedSinceMS.Store(batch[0].Time.UnixMilli())
		if !f.retry(ctx, "could not deliver", func() error { return f.to.Send(ctx, batch) }, "event", batch[0].ID) {
			return false
		}
	}
	f.cursor.advance(page)
	if !page.More {
		f.owedSinceMS.Store(0)
	}
	return page.More
}

// retry calls try until it succeeds, and returns false if ctx ends first.
func (f *Follower) retry(ctx context.Context, failure string, try func() error, about ...any) bool {
	failed := false
	pauses := &backoff.ExponentialBackOff{InitialInterval: firstPause, MaxInterval: maxPause, Multiplier: 2, RandomizationFactor: 1. / 3}
	_, err := backoff.Retry(ctx, func() (any, error) { return nil, try() }, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(err error, wait time.Duration) {
			failed = true
			f.log.With(about...).WarnContext(ctx, failure, "error", err, "retry_in", wait.Round(time.Millisecond))
			f.save(ctx) // the wait may be long
		}))
	if err == nil && failed {
		f.log.InfoContext(ctx, "delivery has resumed", about...)
	}
	return err == nil
}

// save only logs a failure: an old cursor repeats events and loses none.
func (f *Follower) save(ctx context.Context) {
	if err := f.cursor.save(ctx); err != nil && ctx.Err() == nil {
		f.log.WarnContext(ctx, "could not save the cursor, so a restart would repeat events", "error", err)
	}
}
