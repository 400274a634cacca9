package awsmodel

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/store"
)

const (
	// pastAll follows every key that has what precedes it as a prefix, since UTF-8 never holds it.
	pastAll = "\xff"
	// The SDK sends a throttled GetItem or Query again, after a pause.
	readAttempts = 3
	readPause    = 50 * time.Millisecond
)

var errThrottled = fmt.Errorf("%w: a partition is throttled", store.ErrBusy)

// Table is a store.Store, a store.Scanner and a feed.Index. Each read returns maps of its own,
// whose values are shared and must not be changed. Expired items stay, as they do for days on AWS.
type Table struct {
	meter
	partitions, index map[string]*partition
	// inFlight holds the items of the transactions that are under way.
	inFlight map[store.Key]bool
	stream   func(store.Item)
}

// NewTable returns an empty table.
func NewTable() *Table {
	return &Table{partitions: map[string]*partition{}, index: map[string]*partition{}, inFlight: map[store.Key]bool{}}
}

// Stream has each later Put of an item in the time index passed to receive, in order, as
// DynamoDB's stream would. receive must be quick, and may neither call the table nor change the item.
func (t *Table) Stream(receive func(store.Item)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stream = receive
}

func partitionIn(partitions map[string]*partition, name string) *partition {
	if partitions[name] == nil {
		partitions[name] = &partition{name: name}
	}
	return partitions[name]
}

// read makes one call. It sees the items as they are when it is sent, which is the stalest that they can be.
func (t *Table) read(ctx context.Context, operation string, attempts int, look func() error) error {
	for attempt := 1; ; attempt++ {
		due := t.begin(operation, ReadDelay)
		t.mu.Lock()
		err := look()
		t.mu.Unlock()
		if err == nil || attempt == attempts {
			return errors.Join(t.await(ctx, due), err)
		}
		if err := t.await(ctx, due.Add(readPause)); err != nil {
			return err
		}
	}
}

// chargeRead bills a read, or throttles it.
func (t *Table) chargeRead(p *partition, bytes int) error {
	n := units(bytes, readUnitBytes)
	if !t.instant.Load() {
		if p.reads.full(maxReadUnits) {
			t.usage.Throttles++
			return errThrottled
		}
		p.reads.use(n, p.name, &t.usage.MostRead)
	}
	t.usage.ReadUnits += n
	return nil
}

// Get implements store.Store.
func (t *Table) Get(ctx context.Context, key store.Key) (store.Item, error) {
	items, err := t.get(ctx, "GetItem", readAttempts, key)
	if err != nil {
		return nil, err
	}
	return items[0], nil
}

// GetTogether is Get for several keys, in one call that is not retried.
func (t *Table) GetTogether(ctx context.Context, keys ...store.Key) ([]store.Item, error) {
	return t.get(ctx, "BatchGetItem", 1, keys...)
}

func (t *Table) get(ctx context.Context, operation string, attempts int, keys ...store.Key) ([]store.Item, error) {
	for _, key := range keys {
		if err := key.Validate(); err != nil {
			return nil, err
		}
	}
	items := make([]store.Item, len(keys))
	err := t.read(ctx, operation, attempts, func() error {
		for i, key := range keys {
			p := partitionIn(t.partitions, key.Partition)
			found := p.get(key.Sort)
			if err := t.chargeRead(p, found.size); err != nil {
				return err
			}
			items[i] = maps.Clone(found.item)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return items, nil
}

// Query implements store.Store.
func (t *Table) Query(ctx context.Context, q store.Query) (store.Page, error) {
	if err := q.Validate(); err != nil {
		return store.Page{}, err
	}
	from, before := q.Prefix, q.Prefix+pastAll
	switch {
	case q.After == "":
	case q.Descending:
		before = min(before, q.After)
	default:
		from = max(from, q.After+"\x00")
	}
	return t.query(ctx, t.partitions, q, from, before)
}

// QueryFeed implements feed.Index. Unlike DynamoDB's index, it does not lag.
func (t *Table) QueryFeed(ctx context.Context, shard, from, to string, limit int) (items []store.Item, more bool, err error) {
	page, err := t.query(ctx, t.index, store.Query{Partition: shard, Limit: limit}, from, to+"\x01")
	return page.Items, page.Next != "", err
}

func (t *Table) query(ctx context.Context, partitions map[string]*partition, q store.Query, from, before string) (store.Page, error) {
	order := slices.All[[]entry]
	if q.Descending {
		order = slices.Backward
	}
	var page store.Page
	err := t.read(ctx, "Query", readAttempts, func() error {
		p := partitionIn(partitions, q.Partition)
		page = store.Page{}
		bytes, last := 0, ""
		for _, e := range order(p.between(from, before)) {
			if bytes >= store.MaxPageBytes || (q.Limit > 0 && len(page.Items) == q.Limit) {
				page.Next = last
				break
			}
			page.Items, bytes, last = append(page.Items, e.item), bytes+e.size, e.sort
		}
		return t.chargeRead(p, bytes)
	})
	if err != nil {
		return store.Page{}, err
	}
	for i, item := range page.Items {
		page.Items[i] = maps.Clone(item)
	}
	return page, nil
}

// Scan implements store.Scanner. It yields the items of one instant, and is neither delayed nor counted.
func (t *Table) Scan(ctx context.Context) iter.Seq2[store.Item, error] {
	return func(yield func(store.Item, error) bool) {
		var all []entry
		t.mu.Lock()
		for _, p := range t.partitions {
			all = append(all, p.entries...)
		}
		t.mu.Unlock()
		for i := 0; i < len(all) && ctx.Err() == nil; i++ {
			if !yield(maps.Clone(all[i].item), nil) {
				return
			}
		}
		if err := ctx.Err(); err != nil {
			yield(nil, err)
		}
	}
}
