package live

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/parallel"
)

const (
	// parallelReads hides the latency of small reads.
	parallelReads = 64
	// readAheadBytes bounds the files that are fetched together. As many again may be in use meanwhile.
	readAheadBytes = 16 << 20
	// MaxBinFiles bounds the time of one bin, which for tiny files is that of their reads.
	MaxBinFiles = 2000
)

// Reach does something with the file at a path from a table's metadata. It fails with Unfit unless the storage itself is at fault.
func Reach(path string, do func(objects.Location) error) error {
	at, err := objects.ParseFile(path)
	if err != nil {
		return Unfit(err.Error())
	}
	err = do(at)
	switch {
	case errors.Is(err, objects.ErrOutside):
		return Unfitf("%q is outside the table's locations", path)
	case errors.Is(err, objects.ErrNotFound):
		return Unfitf("%q is missing", path)
	case errors.Is(err, objects.ErrTooLarge):
		return Unfitf("%q is too long", path)
	}
	return err
}

// ReadFile returns a file of at most limit bytes, as Reach does.
func ReadFile(ctx context.Context, files objects.Store, path string, limit int64) (content []byte, err error) {
	err = Reach(path, func(at objects.Location) error {
		content, err = files.Get(ctx, at, limit)
		return err
	})
	return content, err
}

// WriteFile stores a new file, as Reach does.
func WriteFile(ctx context.Context, files objects.Store, path string, content []byte) error {
	return Reach(path, func(at objects.Location) error { return files.Create(ctx, at, content) })
}

// ReadInOrder visits items one by one, and reads ahead. size bounds what read returns. visit is handed the error of a failed read.
func ReadInOrder[T any](ctx context.Context, all []T, size func(T) int64, read func(context.Context, T) ([]byte, error), visit func(T, []byte, error) error) error {
	type fetched struct {
		item    T
		content []byte
		err     error
	}
	fetch := func(ctx context.Context, emit func([]fetched) error) error {
		for _, some := range Pack(all, size, readAheadBytes, MaxBinFiles) {
			group := make([]fetched, len(some))
			var reads errgroup.Group
			reads.SetLimit(parallelReads)
			for i, item := range some {
				reads.Go(func() error {
					if ctx.Err() == nil {
						content, err := read(ctx, item)
						group[i] = fetched{item, content, err}
					}
					return ctx.Err()
				})
			}
			if err := reads.Wait(); err != nil {
				return err
			}
			if err := emit(group); err != nil {
				return err
			}
		}
		return nil
	}
	return parallel.Pipe(ctx, 0, fetch, func(group []fetched) error {
		for i, f := range group {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := visit(f.item, f.content, f.err); err != nil {
				return err
			}
			group[i] = fetched{}
		}
		return nil
	})
}

// Pack fills bins of up to target bytes and most items. It keeps the order, and so whatever clustering time gave.
func Pack[T any](items []T, size func(T) int64, target int64, most int) (bins [][]T) {
	start, filled := 0, int64(0)
	for i, item := range items {
		if i > start && (filled+size(item) > target || i-start == most) {
			bins, start, filled = append(bins, items[start:i]), i, 0
		}
		filled += size(item)
	}
	if start < len(items) {
		bins = append(bins, items[start:])
	}
	return bins
}
