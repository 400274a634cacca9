package planner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/sync/semaphore"

	"github.com/serac-catalog/serac/internal/catalog/custody"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/objects"
)

const (
	// maxFileBytes bounds a manifest or a manifest list. Writers aim at 8 MiB.
	maxFileBytes = 64 << 20
	// readAheadBytes bounds what is fetched ahead of its turn, to hide S3's latency. A file
	// counts as at least shareBytes, which makes 16 at once.
	readAheadBytes, shareBytes = maxFileBytes, 4 << 20
)

// source is a file, and its length if that is known.
type source struct {
	path   string
	length int64
}

// notTheFile marks an error in a visit that the file is not to blame for.
type notTheFile struct{ error }

func (e notTheFile) Unwrap() error { return e.error }

// readEach visits files in order. It returns nil only if every visit has ended by itself.
func readEach(ctx context.Context, files objects.Store, sources []source, visit func(i int, content []byte) error) error {
	type fetched struct {
		content []byte
		err     error
	}
	ahead, stop := context.WithCancel(ctx)
	defer stop()
	room, results := semaphore.NewWeighted(readAheadBytes), make([]chan fetched, len(sources))
	weight := func(i int) int64 { return min(max(sources[i].length, shareBytes), maxFileBytes) }
	started := 0
	for i, s := range sources {
		for ; started < len(sources) && room.TryAcquire(weight(started)); started++ {
			result, path, limit := make(chan fetched, 1), sources[started].path, weight(started)
			results[started] = result
			go func() {
				content, err := read(ahead, files, path, limit)
				result <- fetched{content, err}
			}()
		}
		got := <-results[i]
		if errors.Is(got.err, objects.ErrTooLarge) && weight(i) < maxFileBytes {
			got.content, got.err = read(ctx, files, s.path, maxFileBytes)
		}
		if got.err != nil {
			return explain(s.path, got.err)
		}
		err := visit(i, got.content)
		if _, innocent := errors.AsType[notTheFile](err); err != nil && !innocent && refusal.ReasonOf(err) == "" {
			err = unreadable(s.path, err)
		}
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		room.Release(weight(i))
	}
	return nil
}

func read(ctx context.Context, files objects.Store, path string, limit int64) ([]byte, error) {
	at, err := objects.ParseFile(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	return files.Get(ctx, at, limit)
}

// explain turns a failed read into what the caller may be told, if there is anything.
func explain(path string, err error) error {
	switch {
	case errors.Is(err, custody.ErrOutside):
		return refusal.New(refusal.Forbidden, "Cannot plan the scan: %.500s is %v, so only a client can read it", path, custody.ErrOutside)
	case errors.Is(err, objects.ErrNotFound):
		return refusal.New(refusal.NoSuchFile, "Failed to open input stream for file: %.500s", path)
	case errors.Is(err, objects.ErrTooLarge):
		return unreadable(path, fmt.Errorf("it is larger than %d MiB", maxFileBytes>>20))
	case errors.Is(err, fs.ErrPermission):
		return unreadable(path, errors.New("the storage denies it to the catalog"))
	}
	return err
}

func unreadable(path string, cause error) error {
	return refusal.New(refusal.InvalidMetadata, "Cannot plan the scan from %.500s: %.500s", path, cause.Error())
}

func invalid(format string, args ...any) error {
	return refusal.New(refusal.Invalid, format, args...)
}
