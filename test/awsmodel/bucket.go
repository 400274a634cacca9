package awsmodel

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"iter"
	"math"
	"net/http"
	"sync"
	"time"

	"github.com/serac-catalog/serac/internal/objects"
)

// listPage is how many files one call of a listing returns.
const listPage = 1000

// Bucket is an objects.Store for locations of any scheme and bucket.
type Bucket struct {
	meter
	*files
}

type files struct {
	lock sync.RWMutex
	// folders keeps a listing from looking at the files of other folders.
	folders map[objects.Location]map[objects.Location]file
}

type file struct {
	content  []byte
	modified time.Time
}

// NewBucket returns an empty bucket.
func NewBucket() *Bucket {
	return &Bucket{files: &files{folders: map[objects.Location]map[objects.Location]file{}}}
}

// Client returns the same files with a usage and a SetInstant of their own, so that an
// engine's calls are not counted as the catalog's.
func (b *Bucket) Client() *Bucket { return &Bucket{files: b.files} }

func (b *Bucket) find(ctx context.Context, method string, at objects.Location) (_ file, found bool, _ error) {
	due := b.begin(method, GetDelay)
	b.lock.RLock()
	f, found := b.folders[at.Parent()][at]
	b.lock.RUnlock()
	return f, found, b.await(ctx, due)
}

// Get implements objects.Store.
func (b *Bucket) Get(ctx context.Context, at objects.Location, limit int64) ([]byte, error) {
	f, found, err := b.find(ctx, http.MethodGet, at)
	switch {
	case err != nil:
		return nil, err
	case !found:
		return nil, fmt.Errorf("read %s: %w", at, objects.ErrNotFound)
	case int64(len(f.content)) > limit:
		return nil, fmt.Errorf("read %s: %w: the limit is %d bytes", at, objects.ErrTooLarge, limit)
	}
	return bytes.Clone(f.content), nil
}

// Exists implements objects.Store.
func (b *Bucket) Exists(ctx context.Context, at objects.Location) (bool, error) {
	_, found, err := b.find(ctx, http.MethodHead, at)
	return found && err == nil, err
}

// Create implements objects.Store. The file shows at the end of the delay.
func (b *Bucket) Create(ctx context.Context, at objects.Location, content []byte) error {
	if err := b.await(ctx, b.begin(http.MethodPut, PutDelay(int64(len(content))))); err != nil {
		return err
	}
	created, folder := file{bytes.Clone(content), time.Now()}, at.Parent()
	b.lock.Lock()
	defer b.lock.Unlock()
	if _, found := b.folders[folder][at]; found {
		return fmt.Errorf("write %s: %w", at, objects.ErrExists)
	}
	if b.folders[folder] == nil {
		b.folders[folder] = map[objects.Location]file{}
	}
	b.folders[folder][at] = created
	return nil
}

// Download implements objects.Store.
func (b *Bucket) Download(ctx context.Context, at objects.Location, span objects.Span, to io.Writer) error {
	whole, err := b.Get(ctx, at, math.MaxInt64)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, span.Of(bytes.NewReader(whole)))
	return err
}

// Upload implements objects.Store.
func (b *Bucket) Upload(ctx context.Context, at objects.Location, content *io.SectionReader) error {
	whole, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	return b.Create(ctx, at, whole)
}

// Delete implements objects.Store.
func (b *Bucket) Delete(ctx context.Context, at objects.Location) error {
	if err := b.await(ctx, b.begin(http.MethodDelete, GetDelay)); err != nil {
		return err
	}
	b.lock.Lock()
	defer b.lock.Unlock()
	delete(b.folders[at.Parent()], at)
	return nil
}

// List implements objects.Store.
func (b *Bucket) List(ctx context.Context, folder objects.Location) iter.Seq2[objects.Entry, error] {
	return func(yield func(objects.Entry, error) bool) {
		entries := b.below(folder)
		for first := 0; first == 0 || first < len(entries); first += listPage {
			if err := b.await(ctx, b.begin("LIST", GetDelay)); err != nil {
				yield(objects.Entry{}, err)
				return
			}
			for _, e := range entries[first:min(first+listPage, len(entries))] {
				if !yield(e, nil) {
					return
				}
			}
		}
	}
}

func (f *files) below(folder objects.Location) (entries []objects.Entry) {
	f.lock.RLock()
	defer f.lock.RUnlock()
	for parent, children := range f.folders {
		if !folder.Contains(parent) {
			continue
		}
		for at, child := range children {
			entries = append(entries, objects.Entry{At: at, Size: int64(len(child.content)), Modified: child.modified})
		}
	}
	return entries
}
