// Package walk follows snapshots to their manifest lists and manifests, and so to their files.
//
// It decides what is read and in which order. What a file that is missing, damaged or someone else's
// means is the caller's to say: maintenance stops, an inventory reports it, and the search for loans goes on.
//
// It may import the ground.
package walk

import (
	"context"
	"errors"
	"hash/maphash"
	"sync"

	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/parallel"
)

// Walker reads all manifest lists first, and then the manifests that they name. It reads no path
// twice, however many snapshots share it, and in however many calls. The first error ends a call.
type Walker struct {
	// Readers is how many files are read at once.
	Readers int
	// Admit, if set, says whether to read a path, as soon as that is met.
	Admit func(path string) (bool, error)
	// Arrange, if set, is given all lists, and later all manifests. It returns those to read, in order.
	Arrange func(paths []string) []string
	// ReadList returns the manifests that a list names.
	ReadList func(ctx context.Context, path string) ([]string, error)
	// ReadManifest does with a manifest's files what the walk is for.
	ReadManifest func(ctx context.Context, path string) error

	mu               sync.Mutex
	lists, manifests queue
}

type queue struct {
	met     map[string]bool
	waiting []string
}

// Walk reads the lists and manifests that roots lead to.
func (w *Walker) Walk(ctx context.Context, roots Roots) error {
	if err := w.readLists(ctx, roots); err != nil {
		return err
	}
	return w.drain(ctx, &w.manifests, w.ReadManifest)
}

// Skip reads only the lists, so that later walks pass over their manifests.
func (w *Walker) Skip(ctx context.Context, roots Roots) error {
	err := w.readLists(ctx, roots)
	w.manifests.waiting = nil
	return err
}

func (w *Walker) readLists(ctx context.Context, roots Roots) error {
	if err := errors.Join(w.enqueue(&w.lists, roots.Lists), w.enqueue(&w.manifests, roots.Manifests)); err != nil {
		return err
	}
	return w.drain(ctx, &w.lists, func(ctx context.Context, path string) error {
		manifests, err := w.ReadList(ctx, path)
		if err != nil {
			return err
		}
		return w.enqueue(&w.manifests, manifests)
	})
}

func (w *Walker) enqueue(q *queue, paths []string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if q.met == nil {
		q.met = map[string]bool{}
	}
	for _, path := range paths {
		if q.met[path] {
			continue
		}
		q.met[path] = true
		if w.Admit != nil {
			if admitted, err := w.Admit(path); err != nil {
				return err
			} else if !admitted {
				continue
			}
		}
		q.waiting = append(q.waiting, path)
	}
	return nil
}

func (w *Walker) drain(ctx context.Context, q *queue, read func(context.Context, string) error) error {
	paths := q.waiting
	q.waiting = nil
	if w.Arrange != nil {
		paths = w.Arrange(paths)
	}
	return parallel.Each(ctx, w.Readers, paths, read)
}

// Set holds the files that a walk has met, as 128-bit digests: paths take ten times the memory.
// It is safe for concurrent use, and the zero value is empty.
type Set struct {
	mu      sync.Mutex
	digests map[[2]uint64]struct{}
}

var seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func digest(at objects.Location) [2]uint64 {
	return [2]uint64{maphash.Comparable(seeds[0], at), maphash.Comparable(seeds[1], at)}
}

// Add reports whether at is new.
func (s *Set) Add(at objects.Location) bool {
	d := digest(at)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.digests == nil {
		s.digests = map[[2]uint64]struct{}{}
	}
	before := len(s.digests)
	s.digests[d] = struct{}{}
	return len(s.digests) > before
}

// Has reports whether at was added.
func (s *Set) Has(at objects.Location) bool {
	d := digest(at)
	s.mu.Lock()
	defer s.mu.Unlock()
	_, found := s.digests[d]
	return found
}
