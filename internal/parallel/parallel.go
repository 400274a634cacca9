// Package parallel works through a list several elements at a time, to hide the latency of storage.
//
// It may import nothing else of Serac.
package parallel

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Each calls do for the elements, up to limit at once. At the first error it cancels the calls
// under way and starts no more. It returns nil only if every call did.
func Each[T any](ctx context.Context, limit int, elements []T, do func(context.Context, T) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for _, element := range elements {
		if inner.Err() == nil {
			group.Go(func() error {
				if err := inner.Err(); err != nil {
					return err
				}
				return do(inner, element)
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// Every calls do for all the elements, and returns the first error. Unlike Each, it cancels and
// skips nothing after an error, so each call runs to its end: it is for writes and clean-ups.
func Every[T any](elements []T, do func(T) error) error {
	if len(elements) == 1 {
		return do(elements[0])
	}
	var group errgroup.Group
	group.SetLimit(everyLimit)
	for _, element := range elements {
		group.Go(func() error { return do(element) })
	}
	return group.Wait()
}

// everyLimit hides S3's latency without opening a connection per file.
const everyLimit = 16
