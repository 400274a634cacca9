package reach

import (
	"context"
	"crypto/sha256"
	"slices"
	"sync"

	"github.com/serac-catalog/serac/internal/iceberg/walk"
	"github.com/serac-catalog/serac/internal/objects"
)

// A Digest is a set of files in a form that can be stored: a hash of each. Two files with
// one hash can only make a file stay.
type Digest []byte

const hashBytes = 8

type hash [hashBytes]byte

func hashOf(at objects.Location) hash {
	sum := sha256.Sum256([]byte(at.String()))
	return hash(sum[:hashBytes])
}

// Digest marks what is left of expired snapshots, as KeepRemains does, and returns the files
// that were not needed before. With it, a later walk need not read those snapshots.
func (w *Walk) Digest(ctx context.Context, roots walk.Roots) (Digest, error) {
	var (
		mu     sync.Mutex
		digest Digest
	)
	w.onNeeded = func(at objects.Location) {
		if h := hashOf(at); !w.hashed[h] {
			mu.Lock()
			defer mu.Unlock()
			digest = append(digest, h[:]...)
		}
	}
	defer func() { w.onNeeded = nil }()
	err := w.KeepRemains(ctx, roots)
	return digest, err
}

// KeepDigest marks the files of a digest.
func (w *Walk) KeepDigest(digest Digest) {
	for h := range slices.Chunk(digest, hashBytes) {
		w.hashed[hash(h)] = true
	}
}

func (w *Walk) need(at objects.Location) {
	if w.needed.Add(at) && w.onNeeded != nil {
		w.onNeeded(at)
	}
}

func (w *Walk) has(at objects.Location) bool {
	return w.needed.Has(at) || len(w.hashed) > 0 && w.hashed[hashOf(at)]
}
