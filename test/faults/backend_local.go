package faults

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/serac-catalog/serac/internal/catalog/journal/feed"
	catalogstate "github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
	"github.com/serac-catalog/serac/internal/store/bolt"
	"github.com/serac-catalog/serac/test/rig"
)

const warehouseFolder = "warehouse"

// stores are one run's state and files. The fields reach them without faults.
type stores struct {
	items interface {
		store.Store
		store.Scanner
	}
	feed      feed.Reader
	files     objects.Store
	warehouse objects.Location
	// connect gives an instance stores that it reaches through transmit.
	connect func(*instance, *catalogstate.Config)
}

type backend struct {
	name string
	// quickSeeds is how many seeds run unless the environment says otherwise.
	quickSeeds uint64
	// prepare runs outside the bubble, and what it returns inside.
	prepare func(*testing.T) func(*testing.T) stores
}

// backends gains DynamoDB and S3 under the integration tag.
var backends = []backend{{"bbolt", 150, func(*testing.T) func(*testing.T) stores { return openLocal }}}

func openLocal(t *testing.T) stores {
	dir := scratchFolder(t)
	items, err := bolt.Open(filepath.Join(dir, "catalog.db"))
	rig.Must(t, err)
	t.Cleanup(func() { rig.Must(t, items.Close()) })
	warehouse, err := objects.FromPath(filepath.Join(dir, warehouseFolder))
	rig.Must(t, err)
	return stores{
		items: items, feed: feed.Sequenced(items), files: objects.Files{}, warehouse: warehouse,
		connect: func(in *instance, config *catalogstate.Config) {
			config.Store, config.Objects = faultyItems{in, items}, faultyFiles{in, objects.Files{}}
			config.Feed = feed.Sequenced(faultySequence{in, items})
		},
	}
}

// folderVariable names another place for the runs' files.
const folderVariable = "SERAC_FAULT_FOLDER"

// scratchFolder is in memory where Linux offers that. These runs cut no power, so a
// sync would only cost time.
func scratchFolder(t *testing.T) string {
	dir, err := os.MkdirTemp(cmp.Or(os.Getenv(folderVariable), "/dev/shm"), "serac-faults-")
	if err != nil {
		return t.TempDir()
	}
	t.Cleanup(func() { rig.Must(t, os.RemoveAll(dir)) })
	return dir
}

// ask is transmit for a call that returns a value and an error.
func ask[T any](ctx context.Context, in *instance, c call, apply func(context.Context) (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	r, err := transmit(ctx, in, c, func(ctx context.Context) (r result) {
		r.value, r.err = apply(ctx)
		return r
	})
	if err != nil {
		var zero T
		return zero, err
	}
	return r.value, r.err
}

type faultyItems struct {
	in   *instance
	real store.Store
}

func (f faultyItems) Get(ctx context.Context, key store.Key) (store.Item, error) {
	return ask(ctx, f.in, call{class: itemRead, subject: key.Partition + " " + key.Sort}, func(ctx context.Context) (store.Item, error) {
		return f.real.Get(ctx, key)
	})
}

func (f faultyItems) Query(ctx context.Context, q store.Query) (store.Page, error) {
	return ask(ctx, f.in, call{class: itemRead, subject: q.Partition}, func(ctx context.Context) (store.Page, error) {
		return f.real.Query(ctx, q)
	})
}

func (f faultyItems) Write(ctx context.Context, tx store.Transaction) error {
	c := call{class: itemWrite, subject: fmt.Sprint(len(tx.Actions), " actions"), contested: true}
	outcome, err := transmit(ctx, f.in, c, func(ctx context.Context) error { return f.real.Write(ctx, tx) })
	switch {
	case err == nil:
		return outcome
	case errors.Is(err, errThrottled), errors.Is(err, errConflict):
		return fmt.Errorf("%w: %w", store.ErrBusy, err)
	}
	return fmt.Errorf("%w: %w", store.ErrInDoubt, err)
}

type faultySequence struct {
	in   *instance
	real feed.Sequence
}

func (f faultySequence) Since(ctx context.Context, sequence uint64, limit int) ([]store.Sequenced, error) {
	return ask(ctx, f.in, call{class: itemRead, subject: "feed"}, func(ctx context.Context) ([]store.Sequenced, error) {
		return f.real.Since(ctx, sequence, limit)
	})
}

func (f faultySequence) LastSequence(ctx context.Context) (uint64, error) {
	return ask(ctx, f.in, call{class: itemRead, subject: "end of the feed"}, f.real.LastSequence)
}

type faultyFiles struct {
	in *instance
	objects.Store
}

func (f faultyFiles) Get(ctx context.Context, at objects.Location, limit int64) ([]byte, error) {
	return ask(ctx, f.in, call{class: fileRead, subject: at.Path}, func(ctx context.Context) ([]byte, error) {
		return f.Store.Get(ctx, at, limit)
	})
}

func (f faultyFiles) Exists(ctx context.Context, at objects.Location) (bool, error) {
	return ask(ctx, f.in, call{class: fileRead, subject: at.Path}, func(ctx context.Context) (bool, error) {
		return f.Store.Exists(ctx, at)
	})
}

func (f faultyFiles) List(ctx context.Context, folder objects.Location) iter.Seq2[objects.Entry, error] {
	return func(yield func(objects.Entry, error) bool) {
		entries, err := ask(ctx, f.in, call{class: fileRead, subject: listing}, func(ctx context.Context) ([]objects.Entry, error) {
			return listAll(ctx, f.Store, folder)
		})
		if err != nil {
			yield(objects.Entry{}, err)
		}
		for _, entry := range entries {
			if !yield(entry, nil) {
				return
			}
		}
	}
}

func (f faultyFiles) Create(ctx context.Context, at objects.Location, content []byte) error {
	return f.change(ctx, call{class: fileWrite, subject: at.Path}, func(ctx context.Context) error { return f.Store.Create(ctx, at, content) })
}

func (f faultyFiles) Download(ctx context.Context, at objects.Location, span objects.Span, to io.Writer) error {
	whole, err := f.Get(ctx, at, math.MaxInt64)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, span.Of(bytes.NewReader(whole)))
	return err
}

func (f faultyFiles) Delete(ctx context.Context, at objects.Location) error {
	return f.change(ctx, call{class: fileErase, subject: at.Path}, func(ctx context.Context) error { return f.Store.Delete(ctx, at) })
}

func (f faultyFiles) change(ctx context.Context, c call, apply func(context.Context) error) error {
	outcome, err := transmit(ctx, f.in, c, apply)
	if err != nil {
		return err
	}
	return outcome
}
