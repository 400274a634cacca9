package rebase

import (
	"context"
	"crypto/sha256"
	"errors"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/singleflight"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
)

// maxListsBytes holds a few dozen lists of a thousand manifests each.
const maxListsBytes = 16 << 20

// Lists remembers decoded manifest lists, since racing appends share their parent's. It goes
// by a digest of the content, so every file is still read, and one that was replaced is noticed.
type Lists struct {
	decoding singleflight.Group

	mu      sync.Mutex
	decoded *simplelru.LRU[string, manifest.List]
	size    int
}

// NewLists returns an empty one, which is safe for concurrent use.
func NewLists() *Lists {
	l := &Lists{}
	// The bound is on bytes, not entries, and the only error is for a count below 1.
	l.decoded, _ = simplelru.NewLRU(math.MaxInt, func(_ string, list manifest.List) { l.size -= weight(list) })
	return l
}

// weight counts the entry itself too, or empty lists would pile up.
func weight(list manifest.List) int { return 256 + list.Footprint() }

// decode is manifest.ReadList. The caller must not change the list.
func (l *Lists) decode(content []byte) (manifest.List, error) {
	digest := sha256.Sum256(content)
	key := string(digest[:])
	list, err, _ := l.decoding.Do(key, func() (any, error) {
		if list, ok := l.get(key); ok {
			return list, nil
		}
		list, err := manifest.ReadList(content)
		if err == nil {
			l.put(key, list)
		}
		return list, err
	})
	return list.(manifest.List), err
}

func (l *Lists) get(key string) (manifest.List, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.decoded.Get(key)
}

func (l *Lists) put(key string, list manifest.List) {
	size := weight(list)
	if size > maxListsBytes {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.decoded.Add(key, list)
	for l.size += size; l.size > maxListsBytes; {
		l.decoded.RemoveOldest()
	}
}

// Files reads a table's files.
type Files struct {
	Store objects.Store
	// Within reports whether a location is the table's own.
	Within func(objects.Location) bool
	Lists  *Lists
}

func (f Files) read(ctx context.Context, path string, limit int64) ([]byte, error) {
	at, err := objects.ParseFile(path)
	if err != nil || !f.Within(at) {
		return nil, obstacle("%.300q is outside the table's locations", path)
	}
	content, err := f.Store.Get(ctx, at, limit)
	if errors.Is(err, objects.ErrNotFound) || errors.Is(err, objects.ErrTooLarge) || errors.Is(err, objects.ErrUnusable) {
		return nil, obstacle("%.300q is missing, or longer than %d bytes", path, limit)
	}
	return content, err
}

// sharedList returns the manifest list of a snapshot that is in the table, which other appends
// will want too, or an empty one for nil. The caller must not change it.
func (f Files) sharedList(ctx context.Context, s *metadata.Snapshot) (manifest.List, error) {
	if s == nil {
		return manifest.List{}, nil
	}
	return f.listOf(ctx, s, f.Lists.decode)
}

func (f Files) listOf(ctx context.Context, s *metadata.Snapshot, decode func([]byte) (manifest.List, error)) (manifest.List, error) {
	content, err := f.read(ctx, s.ManifestList(), MaxBytes)
	if err != nil {
		return manifest.List{}, err
	}
	list, err := decode(content)
	if errors.Is(err, manifest.ErrTooLarge) {
		return list, obstacle("%.300q takes over %d bytes once unpacked", s.ManifestList(), manifest.MaxBytes)
	}
	if err != nil {
		return list, obstacle("%.300q is damaged, or has a field that the catalog does not know", s.ManifestList())
	}
	for _, m := range list.Manifests {
		if !m.Counted() || m.KeyMetadata != nil {
			return list, obstacle("%.300q is encrypted, or listed without its counts", m.Path)
		}
	}
	return list, nil
}
