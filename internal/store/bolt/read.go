package bolt

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"iter"

	"go.etcd.io/bbolt"

	"github.com/serac-catalog/serac/internal/store"
)

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, key store.Key) (store.Item, error) {
	if err := key.Validate(); err != nil {
		return nil, err
	}
	var found record
	err := s.view(ctx, func(tx *bbolt.Tx) (err error) {
		found, err = load(tx, encodeKey(key))
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("get an item: %w", err)
	}
	return found.item, nil
}

// load returns the record at key, whose item is nil if there is none.
func load(tx *bbolt.Tx, key []byte) (record, error) {
	data := tx.Bucket(itemBucket).Get(key)
	if data == nil {
		return record{}, nil
	}
	return decodeRecord(key, data)
}

// Query implements store.Store.
func (s *Store) Query(ctx context.Context, q store.Query) (store.Page, error) {
	if err := q.Validate(); err != nil {
		return store.Page{}, err
	}
	var page store.Page
	err := s.view(ctx, func(tx *bbolt.Tx) error {
		cursor := tx.Bucket(itemBucket).Cursor()
		step := cursor.Next
		if q.Descending {
			step = cursor.Prev
		}
		prefix := encodeKey(store.Key{Partition: q.Partition, Sort: q.Prefix})
		rows := rowDecoder{names: q.Only}
		size, last := 0, ""
		for key, data := seek(cursor, prefix, q); bytes.HasPrefix(key, prefix); key, data = step() {
			if size >= store.MaxPageBytes || (q.Limit > 0 && len(page.Items)+len(page.Rows) == q.Limit) {
				page.Next = last
				break
			}
			if len(q.Only) > 0 {
				row, err := rows.decode(key, data)
				if err != nil {
					return err
				}
				page.Rows, last = append(page.Rows, row), row.Sort
				size += len(key) + len(data) // as on DynamoDB, what is left out counts too
				continue
			}
			found, err := decodeRecord(key, data)
			if err != nil {
				return err
			}
			page.Items, last = append(page.Items, found.item), found.item.Text(store.SortAttribute)
			size += found.item.Size()
		}
		return nil
	})
	if err != nil {
		return store.Page{}, fmt.Errorf("query items: %w", err)
	}
	return page, nil
}

// seek moves to the first item that the query could return.
func seek(cursor *bbolt.Cursor, prefix []byte, q store.Query) (key, data []byte) {
	after := encodeKey(store.Key{Partition: q.Partition, Sort: q.After})
	if !q.Descending {
		if q.After == "" || q.After < q.Prefix {
			return cursor.Seek(prefix)
		}
		return cursor.Seek(append(after, 0))
	}
	// UTF-8 never holds 0xFF, so this follows every key with the prefix.
	end := append(bytes.Clone(prefix), 0xFF)
	if q.After != "" && bytes.Compare(after, end) < 0 {
		end = after
	}
	if key, _ := cursor.Seek(end); key == nil {
		return cursor.Last()
	}
	return cursor.Prev()
}

// residentScanBytes is how much a scan reads between two releases of pages, so that the whole file is never resident.
const residentScanBytes = 1 << 20

// Scan implements store.Scanner. It is one read transaction, so the items are those
// of one instant. A commit that has to grow the file's mapping waits until the loop
// ends, so its body must not use the store, nor wait for anything slow.
func (s *Store) Scan(ctx context.Context) iter.Seq2[store.Item, error] {
	return func(yield func(store.Item, error) bool) {
		err := s.db.View(func(tx *bbolt.Tx) error {
			s.awaitFlush(tx.ID()) // as in view, but before the first item leaves
			cursor := tx.Bucket(itemBucket).Cursor()
			size := 0
			for key, data := cursor.First(); key != nil && ctx.Err() == nil; key, data = cursor.Next() {
				size += len(data)
				if size > residentScanBytes {
					releasePages(tx)
					size = 0
				}
				found, err := decodeRecord(key, data)
				if err != nil || !yield(found.item, nil) {
					return err
				}
			}
			return ctx.Err()
		})
		if err != nil {
			yield(nil, fmt.Errorf("scan items: %w", err))
		}
	}
}

// Since returns, in the order of their commits, the items after a sequence number
// that were put with both attributes of the time index. An item appears once, at
// its latest Put, and not at all once it is deleted. A positive limit is the most
// items to return; fewer than that means that no more follow yet.
func (s *Store) Since(ctx context.Context, sequence uint64, limit int) ([]store.Sequenced, error) {
	var found []store.Sequenced
	err := s.view(ctx, func(tx *bbolt.Tx) error {
		cursor := tx.Bucket(sequenceBucket).Cursor()
		n, key := cursor.Seek(append(ordered(sequence), 0))
		for ; n != nil && (limit <= 0 || len(found) < limit); n, key = cursor.Next() {
			r, err := load(tx, key)
			if err != nil {
				return err
			}
			found = append(found, store.Sequenced{Sequence: binary.BigEndian.Uint64(n), Item: r.item})
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the commit sequence: %w", err)
	}
	return found, nil
}

// LastSequence returns the highest sequence number given so far.
func (s *Store) LastSequence(ctx context.Context) (last uint64, err error) {
	err = s.view(ctx, func(tx *bbolt.Tx) error {
		last = tx.Bucket(sequenceBucket).Sequence()
		return nil
	})
	return last, err
}

// Changed returns a channel that is closed when the sequence next grows. To miss
// nothing, take it before calling Since.
func (s *Store) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

func (s *Store) announce() {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.changed)
	s.changed = make(chan struct{})
}
