package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/semaphore"

	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/objects"
)

const (
	// maxFileBytes bounds a manifest or a manifest list. Writers aim at 8 MiB.
	maxFileBytes = 64 << 20
	// readAheadBytes bounds what is fetched ahead of its turn, to hide S3's latency. A file
	// counts as at least shareBytes, which makes 16 at once.
	readAheadBytes, shareBytes = maxFileBytes, 4 << 20
	// maxDecoding bounds the files that are decoded at once, and itemsAhead what each may have ready before its turn.
	maxDecoding, itemsAhead = 4, 128
)

// source is a file, and its length if that is known.
type source struct {
	path   string
	length int64
}

// weight is what the file counts as while it is held.
func (s source) weight() int64 { return min(max(s.length, shareBytes), maxFileBytes) }

// notTheFile marks an error in a visit that the file is not to blame for.
type notTheFile struct{ error }

func (e notTheFile) Unwrap() error { return e.error }

// decoder turns the content of the file i into items. It returns an error of yield as it is.
type decoder[T any] func(ctx context.Context, i int, content []byte, yield func(T) error) error

// reading is one file on its way from the store to its visits.
type reading[T any] struct {
	// turn is closed when the file may be decoded, and items once err is set.
	turn  chan struct{}
	items chan T
	err   error
}

// readEach fetches and decodes several files at once, and visits their items in order. It returns
// nil only if every item has been visited.
func readEach[T any](ctx context.Context, files objects.Store, sources []source, decode decoder[T], visit func(i int, item T) error) error {
	ahead, stop := context.WithCancel(ctx)
	defer stop()
	room, readings := semaphore.NewWeighted(readAheadBytes), make([]*reading[T], len(sources))
	started, decoding, atOnce := 0, 0, min(runtime.GOMAXPROCS(0)+1, maxDecoding)
	for i, s := range sources {
		for ; started < len(sources) && room.TryAcquire(sources[started].weight()); started++ {
			r, n := &reading[T]{turn: make(chan struct{}), items: make(chan T, itemsAhead)}, started
			readings[n] = r
			go func() {
				defer close(r.items)
				r.err = r.run(ahead, files, sources[n], n, decode)
			}()
		}
		for ; decoding < min(started, i+atOnce); decoding++ {
			close(readings[decoding].turn)
		}
		for item := range readings[i].items {
			if err := visit(i, item); err != nil {
				return blame(s.path, err)
			}
		}
		if err := cmp.Or(ctx.Err(), readings[i].err); err != nil {
			return err
		}
		readings[i] = nil
		room.Release(s.weight())
	}
	return nil
}

func (r *reading[T]) run(ctx context.Context, files objects.Store, s source, i int, decode decoder[T]) (err error) {
	defer func() {
		// Clients write manifests, and one of them must not end a server.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic on %.500s: %v\n%s", s.path, cause, debug.Stack())
		}
	}()
	content, err := read(ctx, files, s.path, s.weight())
	select {
	case <-r.turn:
	case <-ctx.Done():
		return ctx.Err()
	}
	if errors.Is(err, objects.ErrTooLarge) && s.weight() < maxFileBytes {
		content, err = read(ctx, files, s.path, maxFileBytes)
	}
	if err != nil {
		return explain(s.path, err)
	}
	return blame(s.path, decode(ctx, i, content, func(item T) error {
		select {
		case r.items <- item:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}))
}

// blame names a file in an error that its content has caused.
func blame(path string, err error) error {
	if _, innocent := errors.AsType[notTheFile](err); err == nil || innocent || refusal.ReasonOf(err) != "" {
		return err
	}
	return unreadable(path, err)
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
	case errors.Is(err, objects.ErrOutside):
		return refusal.New(refusal.Forbidden, "Cannot plan the scan: %.500s is %v, so only a client can read it", path, objects.ErrOutside)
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
