package bolt

import (
	"context"
	"fmt"
	"iter"

	"go.etcd.io/bbolt"

	"github.com/serac-catalog/serac/internal/store"
)

// Scan implements store.Scanner. It is one read transaction, so the items are those
// of one instant. A commit that has to grow the file's mapping waits until the loop
// ends, so its body must not use the store, nor wait for anything slow.
func (s *Store) Scan(ctx context.Context) iter.Seq2[store.Item, error] {
	return func(yield func(store.Item, error) bool) {
		err := s.db.View(func(tx *bbolt.Tx) error {
			s.awaitFlush(tx.ID()) // as in view, but before the first item leaves
			cursor := tx.Bucket(itemBucket).Cursor()
			for key, data := cursor.First(); key != nil && ctx.Err() == nil; key, data = cursor.Next() {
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
