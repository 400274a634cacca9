// Package parallel works through a list several elements at a time, to hide the latency of storage,
// and has a sleep that a context can end.
//
// It may import nothing else of Serac.
package parallel

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Each calls do for the elements, up to limit at once. At the first error it cancels the calls
// under way and starts no more. It returns nil only if every call did.
func Each[T any](ctx context.Context, limit int, elements []T, do func(context.Context, T) error) error {
	group, inner := errgroup.WithContext(ctx)
	// A goroutine for each element would have to grow its stack each time.
	var started atomic.Int64
	for range min(max(limit, 1), len(elements)) {
		group.Go(func() error {
			for inner.Err() == nil {
				i := int(started.Add(1)) - 1
				if i >= len(elements) {
					break
				}
				if err := do(inner, elements[i]); err != nil {
					return err
				}
			}
			return nil
		})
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

// everyLimit lets all the files of a swap of rebased appends be written at once.
const everyLimit = 64
