package loans

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/journal/feed"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/parallel"
	"github.com/serac-catalog/serac/internal/store"
)

// Prefix starts the partitions of the index.
const Prefix = "loans#"

const (
	// borrowersPartition has a copy of the entries that a sweep has to look at, so it reads no other.
	borrowersPartition = Prefix + "borrowers"
	feedPage           = 1000
)

var positionKey = store.Key{Partition: Prefix + "position", Sort: "position"}

// Catalog is what the index needs to know of all warehouses.
type Catalog interface {
	// Tables calls visit with every table, live or dropped, some at a time.
	Tables(ctx context.Context, visit func([]Ref) error) error
	// Find returns nil for a table whose files need not stay.
	Find(ctx context.Context, ref Ref) (*Table, error)
	// Changes reads the journal of every warehouse.
	Changes(ctx context.Context, q feed.Query) (feed.Page, error)
}

// Index is one run's access to the index. Any number of runs can work on it at once.
type Index struct {
	Store   store.Store
	Catalog Catalog
	Now     func() time.Time
	// JournalRetention says when the journal no longer reaches back to the index.
	JournalRetention time.Duration
	// DryRun keeps what is learnt in memory.
	DryRun bool

	paths objects.Resolver
	// unsaved holds a dry run's entries, by id.
	unsaved sync.Map
	// position is a dry run's too.
	position position
}

// position says how far the index has followed the journal. It exists once every table has been read.
type position struct {
	Cursor string `dynamodbav:"cursor"`
	// SinceMS is where the journal of a warehouse that the cursor does not know is read from.
	SinceMS int64 `dynamodbav:"since"`
	// AtMS is when it was last at the present.
	AtMS int64 `dynamodbav:"at"`
}

// CatchUp brings the index up to the journal's present. The first time, it reads every table.
func (ix *Index) CatchUp(ctx context.Context) error {
	p, now := ix.position, ix.Now()
	if !ix.DryRun || p.AtMS == 0 {
		if err := ix.get(ctx, positionKey, &p); err != nil {
			return err
		}
	}
	if now.Sub(time.UnixMilli(p.AtMS)) > ix.JournalRetention/2 {
		p = position{SinceMS: now.Add(-feed.Overlap).UnixMilli(), AtMS: now.UnixMilli()}
		if err := ix.Catalog.Tables(ctx, func(refs []Ref) error { return ix.updateAll(ctx, refs) }); err != nil {
			return err
		}
	}
	for first, more := true, true; more; first = false {
		page, err := ix.Catalog.Changes(ctx, feed.Query{Cursor: p.Cursor, Since: time.UnixMilli(p.SinceMS), Recheck: first, Limit: feedPage})
		if err != nil {
			return err
		}
		if err := ix.updateAll(ctx, tablesIn(page.Records)); err != nil {
			return err
		}
		p.Cursor, more = page.Cursor, page.More
		if !more {
			p.AtMS = now.UnixMilli()
		}
		// A run that falls behind another can move it back, which only repeats work.
		if err := ix.savePosition(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

func tablesIn(records []journal.Record) []Ref {
	refs := map[string]Ref{}
	for _, r := range records {
		if r.Kind == journal.Table && r.Action != journal.Maintained {
			refs[r.Entity] = Ref{r.Warehouse, r.Entity, r.Namespace, r.Name}
		}
	}
	return slices.SortedFunc(maps.Values(refs), Ref.compare)
}

func (ix *Index) updateAll(ctx context.Context, refs []Ref) error {
	return parallel.Each(ctx, parallelTables, refs, ix.update)
}

// borrowers returns the entries that have folders. Those that could not be read whole get another try first.
func (ix *Index) borrowers(ctx context.Context) ([]entry, error) {
	entries := map[string]entry{}
	for item, err := range store.All(ctx, ix.Store, store.Query{Partition: borrowersPartition}) {
		if err != nil {
			return nil, err
		}
		var e entry
		if err := item.Decode(&e); err != nil {
			return nil, err
		}
		entries[e.ID] = e
	}
	for _, e := range ix.unsaved.Range {
		entries[e.(entry).ID] = e.(entry)
	}
	for _, id := range slices.Sorted(maps.Keys(entries)) {
		e := entries[id]
		if !e.incomplete() {
			continue
		}
		if err := ix.update(ctx, e.Ref); err != nil {
			return nil, err
		}
		var err error
		entries[id], err = ix.load(ctx, e.Ref)
		if err != nil {
			return nil, err
		}
	}
	return slices.SortedFunc(maps.Values(entries), func(a, b entry) int { return a.compare(b.Ref) }), nil
}

func (ix *Index) get(ctx context.Context, key store.Key, v any) error {
	item, err := ix.Store.Get(ctx, key)
	if item == nil || err != nil {
		return err
	}
	return item.Decode(v)
}

func (ix *Index) savePosition(ctx context.Context, p position) error {
	ix.position = p
	if ix.DryRun {
		return nil
	}
	item, err := store.Encode(p)
	if err != nil {
		return err
	}
	if err := ix.write(ctx, store.Action{Verb: store.Put, Key: positionKey, Item: item}); !errors.Is(err, store.ErrBusy) {
		return err
	}
	return nil // another run is saving its own
}

func (ix *Index) write(ctx context.Context, actions ...store.Action) error {
	return ix.Store.Write(ctx, store.Transaction{Token: uuid.NewString(), Actions: actions})
}
