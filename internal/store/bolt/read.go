package bolt

import (
	"bytes"
	"context"
	"fmt"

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
		size := 0
		for key, data := seek(cursor, prefix, q); bytes.HasPrefix(key, prefix); key, data = step() {
			if size >= store.MaxPageBytes || (q.Limit > 0 && len(page.Items) == q.Limit) {
				page.Next = page.Items[len(page.Items)-1].Key().Sort
				break
			}
			found, err := decodeRecord(key, data, q.Only...)
			if err != nil {
				return err
			}
			page.Items = append(page.Items, found.item)
			if q.Only == nil {
				size += found.item.Size()
			} else {
				size += len(key) + len(data) // as on DynamoDB, what is left out counts too
			}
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
