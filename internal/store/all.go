package store

import (
	"context"
	"iter"
)

// All yields all that a query selects, fetching Limit at a time.
func All(ctx context.Context, s Store, q Query) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for {
			page, err := s.Query(ctx, q)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			q.After = page.Next
			if q.After == "" {
				return
			}
		}
	}
}
