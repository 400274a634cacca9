package reach

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/serac-catalog/serac/internal/catalog/custody"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/walk"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/parallel"
)

const (
	// removers keep below S3's 3,500 deletions a second.
	removers = 64
	// stride is how many files are deleted before the manifests that named them follow, at the
	// least. It bounds what a run that was stopped has to do again.
	stride = 1000
	// groupBytes bounds the manifests whose paths are in memory together. One that no list gives a length counts as usualBytes.
	groupBytes, usualBytes = 64 << 20, 8 << 20
)

// Tally counts files by kind.
type Tally struct {
	// Content are data and delete files.
	Content, Manifests, Lists, Statistics int64
	// Outside were left, since they are not in the table's locations.
	Outside int64
}

// Counts returns the tally under the names that runs are recorded with.
func (t Tally) Counts() map[string]int64 {
	return map[string]int64{
		"deleted-content-files": t.Content, "deleted-manifests": t.Manifests, "deleted-manifest-lists": t.Lists,
		"deleted-statistics-files": t.Statistics, "files-outside": t.Outside,
	}
}

// Dispose calls remove, concurrently, for each of the table's own files that roots lead to
// and that is not needed. A file goes only after those that it names, so after an error
// the same roots lead to all that is left; one that is missing counts as dealt with.
// The tally is good after an error too.
func (w *Walk) Dispose(ctx context.Context, roots walk.Roots, remove func(objects.Location) error) (Tally, error) {
	d := &disposal{Walk: w, remove: remove}
	err := d.run(ctx, roots)
	return d.tally, err
}

type disposal struct {
	*Walk
	remove func(objects.Location) error
	met    walk.Set
	tally  Tally
	done   atomic.Int64
	// listed holds the length, an int64, that a list gives for a manifest. It is only trusted to size groups.
	listed sync.Map
}

// opened is a file that exists, with the unneeded ones that it was the first to name.
type opened struct {
	at    objects.Location
	names []objects.Location
}

func (d *disposal) run(ctx context.Context, roots walk.Roots) error {
	lists, manifests, err := d.openLists(ctx, d.unneeded(roots.Lists))
	if err != nil {
		return err
	}
	for left := append(d.unneeded(roots.Manifests), manifests...); len(left) > 0; {
		size := d.groupSize(left)
		if err := d.removeManifests(ctx, left[:size]); err != nil {
			return err
		}
		left = left[size:]
	}
	if err := d.removeAll(ctx, d.unneeded(roots.Statistics), &d.tally.Statistics); err != nil {
		return err
	}
	return d.removeAll(ctx, lists, &d.tally.Lists)
}

// openLists returns the lists that exist and their unneeded manifests, in a fixed order, so that a run can be repeated.
func (d *disposal) openLists(ctx context.Context, files []objects.Location) (lists, manifests []objects.Location, _ error) {
	var mu sync.Mutex
	err := parallel.Each(ctx, walk.Readers, files, func(ctx context.Context, at objects.Location) error {
		var named []objects.Location
		_, err := d.open(ctx, at, func(list []byte) ([]string, error) {
			all, err := manifest.Names(list)
			for _, m := range all {
				for _, at := range d.unneeded([]string{m.Path}) {
					d.listed.Store(at, m.Length)
					named = append(named, at)
				}
			}
			return nil, err
		})
		if errors.Is(err, objects.ErrNotFound) {
			return nil
		}
		mu.Lock()
		defer mu.Unlock()
		lists, manifests = append(lists, at), append(manifests, named...)
		return err
	})
	slices.SortFunc(lists, byPath)
	slices.SortFunc(manifests, byPath)
	return lists, manifests, err
}

func byPath(a, b objects.Location) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Bucket, b.Bucket))
}

// groupSize returns how many of the first manifests to open together.
func (d *disposal) groupSize(manifests []objects.Location) (size int) {
	for bytes := int64(0); size < min(len(manifests), walk.Readers) && bytes < groupBytes; size++ {
		listed, _ := d.listed.Load(manifests[size])
		if length, _ := listed.(int64); length > 0 {
			bytes += min(length, groupBytes)
		} else {
			bytes += usualBytes
		}
	}
	return size
}

func (d *disposal) removeManifests(ctx context.Context, files []objects.Location) error {
	manifests, err := d.openManifests(ctx, files)
	if err != nil {
		return err
	}
	var content, emptied []objects.Location
	for i, m := range manifests {
		content, emptied = append(content, m.names...), append(emptied, m.at)
		if len(content) < stride && i+1 < len(manifests) {
			continue
		}
		if err := d.removeAll(ctx, content, &d.tally.Content); err != nil {
			return err
		}
		if err := d.removeAll(ctx, emptied, &d.tally.Manifests); err != nil {
			return err
		}
		content, emptied = nil, nil
	}
	return nil
}

// unneeded returns those of some paths that are to go, and have not been met before.
func (d *disposal) unneeded(paths []string) (files []objects.Location) {
	for _, path := range paths {
		switch at, own := d.own(path); {
		case !own:
			if d.met.Add(objects.Location{Path: path}) {
				atomic.AddInt64(&d.tally.Outside, 1)
			}
		case !d.Needs(at) && d.met.Add(at):
			files = append(files, at)
		}
	}
	return files
}

// openManifests returns those that exist, in the order given.
func (d *disposal) openManifests(ctx context.Context, files []objects.Location) (all []opened, _ error) {
	var named sync.Map
	err := parallel.Each(ctx, walk.Readers, files, func(ctx context.Context, at objects.Location) error {
		paths, err := d.open(ctx, at, manifest.Files)
		if err == nil {
			named.Store(at, paths)
		} else if !errors.Is(err, objects.ErrNotFound) {
			return err
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, at := range files {
		if paths, exists := named.Load(at); exists {
			all = append(all, opened{at, d.unneeded(paths.([]string))})
		}
	}
	return all, nil
}

func (d *disposal) removeAll(ctx context.Context, files []objects.Location, count *int64) error {
	return Remove(ctx, files, d.remove, func(objects.Location) {
		atomic.AddInt64(count, 1)
		d.progress("deleting files", int(d.done.Add(1)), 0)
	})
}

// Remove calls remove for each file, several at a time, until the first error, and then gone if the
// file went. It passes over one that is borrowed.
func Remove(ctx context.Context, files []objects.Location, remove func(objects.Location) error, gone func(objects.Location)) error {
	return parallel.Each(ctx, removers, files, func(_ context.Context, at objects.Location) error {
		err := remove(at)
		if errors.Is(err, custody.ErrBorrowed) {
			return nil
		}
		if err == nil {
			gone(at)
		}
		return err
	})
}
