package parallel

import "context"

// Pipe runs produce in a goroutine of its own, up to depth values ahead of consume, and returns once both have ended.
// An error of consume ends produce's context, and is the one returned. Otherwise consume gets all that was emitted.
func Pipe[T any](ctx context.Context, depth int, produce func(ctx context.Context, emit func(T) error) error, consume func(T) error) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	values := make(chan T, depth)
	var produced error
	go func() {
		defer close(values)
		produced = produce(ctx, func(value T) error {
			select {
			case values <- value:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}()
	defer func() {
		cancel()
		for range values { //nolint:revive // It only waits for produce to end.
		}
	}()
	for value := range values {
		if err := consume(value); err != nil {
			return err
		}
	}
	return produced
}
