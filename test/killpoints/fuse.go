package killpoints

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

var errKilled = errors.New("the process was killed")

// fuse lets some calls through, and after that none: not even those that would clean up.
type fuse struct {
	mu      sync.Mutex
	left    int
	applied bool
	cancel  func()
	blownAt string
}

func (f *fuse) connect(config *state.Config) {
	config.Store, config.Objects = fusedItems{f, config.Store}, fusedFiles{f, config.Objects}
}

func pass[T any](f *fuse, what string, call func() (T, error)) (none T, _ error) {
	f.mu.Lock()
	f.left--
	left := f.left
	if left == 0 {
		f.blownAt = what
	}
	f.mu.Unlock()
	if left > 0 {
		return call()
	}
	if left == 0 {
		if f.applied {
			_, _ = call() // the reply is lost
		}
		f.cancel()
	}
	return none, errKilled
}

func passError(f *fuse, what string, call func() error) error {
	_, err := pass(f, what, func() (any, error) { return nil, call() })
	return err
}

type fusedItems struct {
	*fuse
	real store.Store
}

func (s fusedItems) Get(ctx context.Context, key store.Key) (store.Item, error) {
	return pass(s.fuse, fmt.Sprint("get ", key), func() (store.Item, error) { return s.real.Get(ctx, key) })
}

func (s fusedItems) Query(ctx context.Context, q store.Query) (store.Page, error) {
	return pass(s.fuse, "query "+q.Partition, func() (store.Page, error) { return s.real.Query(ctx, q) })
}

func (s fusedItems) Write(ctx context.Context, tx store.Transaction) error {
	err := passError(s.fuse, fmt.Sprint("write ", tx.Actions[0].Key), func() error { return s.real.Write(ctx, tx) })
	if errors.Is(err, errKilled) {
		return fmt.Errorf("%w: %w", store.ErrInDoubt, err)
	}
	return err
}

type fusedFiles struct {
	*fuse
	real objects.Store
}

func (s fusedFiles) Get(ctx context.Context, at objects.Location, limit int64) ([]byte, error) {
	return pass(s.fuse, "read "+at.Path, func() ([]byte, error) { return s.real.Get(ctx, at, limit) })
}

func (s fusedFiles) Exists(ctx context.Context, at objects.Location) (bool, error) {
	return pass(s.fuse, "look for "+at.Path, func() (bool, error) { return s.real.Exists(ctx, at) })
}

func (s fusedFiles) Create(ctx context.Context, at objects.Location, content []byte) error {
	return passError(s.fuse, "create "+at.Path, func() error { return s.real.Create(ctx, at, content) })
}

func (s fusedFiles) Download(ctx context.Context, at objects.Location, span objects.Span, to io.Writer) error {
	return passError(s.fuse, "read "+at.Path, func() error { return s.real.Download(ctx, at, span, to) })
}

func (s fusedFiles) Upload(ctx context.Context, at objects.Location, content *io.SectionReader) error {
	return passError(s.fuse, "create "+at.Path, func() error { return s.real.Upload(ctx, at, content) })
}

func (s fusedFiles) Delete(ctx context.Context, at objects.Location) error {
	return passError(s.fuse, "delete "+at.Path, func() error { return s.real.Delete(ctx, at) })
}

// List counts as one call before its first entry, and one after its last.
func (s fusedFiles) List(ctx context.Context, folder objects.Location) iter.Seq2[objects.Entry, error] {
	return func(yield func(objects.Entry, error) bool) {
		page := func() error { return passError(s.fuse, "list "+folder.Path, func() error { return nil }) }
		err := page()
		if err == nil {
			for entry, err := range s.real.List(ctx, folder) {
				if !yield(entry, err) {
					return
				}
			}
			err = page()
		}
		if err != nil {
			yield(objects.Entry{}, err)
		}
	}
}
