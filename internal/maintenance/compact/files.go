package compact

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/serac-catalog/serac/internal/catalog/custody"
	"github.com/serac-catalog/serac/internal/iceberg/icebergio"
	"github.com/serac-catalog/serac/internal/objects"
)

const (
	// parallelReads hides the latency of small reads.
	parallelReads = 16
	// readAheadBytes bounds the files that are held before they are needed.
	readAheadBytes = 32 << 20
)

// readFile fails with unfit unless the storage itself is at fault.
func readFile(ctx context.Context, files objects.Store, path string, limit int64) ([]byte, error) {
	if _, err := objects.ParseFile(path); err != nil {
		return nil, unfit(err.Error())
	}
	content, err := icebergio.New(ctx, files, limit).ReadFile(path)
	switch {
	case errors.Is(err, custody.ErrOutside):
		return nil, unfitf("%q is outside the table's locations", path)
	case errors.Is(err, objects.ErrNotFound):
		return nil, unfitf("%q is missing", path)
	case errors.Is(err, objects.ErrTooLarge):
		return nil, unfitf("%q is longer than %d bytes", path, limit)
	}
	return content, err
}

func writeFile(ctx context.Context, files objects.Store, path string, content []byte) error {
	err := icebergio.New(ctx, files, 0).WriteFile(path, content)
	if errors.Is(err, custody.ErrOutside) {
		return unfitf("%q is outside the table's locations", path)
	}
	return err
}

// readInOrder visits files one by one, and reads ahead. A file's recorded size is also its limit.
// visit is handed the error of a failed read.
func readInOrder[T any](ctx context.Context, files objects.Store, all []T, path func(T) string, size func(T) int64, visit func(T, []byte, error) error) error {
	for _, some := range pack(all, size, readAheadBytes) {
		contents, failures := make([][]byte, len(some)), make([]error, len(some))
		var reads errgroup.Group
		reads.SetLimit(parallelReads)
		for i, item := range some {
			reads.Go(func() error {
				if ctx.Err() == nil {
					contents[i], failures[i] = readFile(ctx, files, path(item), size(item))
				}
				return nil
			})
		}
		_ = reads.Wait() // Each failure is in failures.
		for i, item := range some {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := visit(item, contents[i], failures[i]); err != nil {
				return err
			}
			contents[i] = nil
		}
	}
	return nil
}
