// Package reach follows a table's metadata to the files that it references, so that
// maintenance can tell which files are needed and delete the others.
//
// Clients write what it reads. So it opens and deletes nothing outside the table's
// locations, and an error, never a shorter answer, is what comes of a file that it cannot read.
//
// It may import maintenance, policy, target, the catalog and the ground.
package reach

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/walk"
	"github.com/serac-catalog/serac/internal/objects"
)

// ErrUnreadable marks a manifest list or manifest that is missing, damaged or out of
// bounds, as opposed to storage that failed. Trying again does not help.
var ErrUnreadable = errors.New("cannot tell which files the table needs")

// Walk gathers the files that one table needs, with KeepTable, and then deletes others, with
// Dispose. After an error it is incomplete, and must not be used again.
type Walk struct {
	files     objects.Store
	locations []objects.Location
	progress  func(stage string, done, total int)

	// needed holds the files to keep, and followed those of them whose entries it holds too.
	needed, followed walk.Set
	// hashed holds more files to keep, from digests. onNeeded, if set, is told of each new one in needed.
	hashed   map[hash]bool
	onNeeded func(objects.Location)
	// listed holds a manifest.Named for each manifest of a list that was followed.
	listed sync.Map
	// snapshots holds a metadata.Snapshot for each live list that totals has yet to compare with it.
	snapshots sync.Map
	totals    manifest.Totals
	memory    walk.Memory
	links     objects.Resolver
}

// New returns a walk that needs nothing yet. progress may be nil.
func New(files objects.Store, locations []objects.Location, progress func(stage string, done, total int)) *Walk {
	if progress == nil {
		progress = func(string, int, int) {}
	}
	return &Walk{files: files, locations: locations, progress: progress, hashed: map[hash]bool{}, memory: walk.NewMemory()}
}

// own gives a path its one spelling, and reports whether it lies in the table's locations.
func (w *Walk) own(path string) (objects.Location, bool) {
	at, err := objects.ParseFile(path)
	return at, err == nil && slices.ContainsFunc(w.locations, func(l objects.Location) bool { return l.Contains(at) })
}

// A decoder returns the paths that a file names.
type decoder func(content []byte) ([]string, error)

// manifestsOf decodes a manifest list, and notes what shows whether it and its manifests are whole.
func (w *Walk) manifestsOf(path string, list []byte) (paths []string, _ error) {
	at, _ := w.own(path)
	all, err := manifest.Names(list)
	if s, live := w.snapshots.LoadAndDelete(at); live && err == nil {
		w.totals.Compare(at.String(), all, s.(metadata.Snapshot).Summary())
	}
	for _, m := range all {
		if at, own := w.own(m.Path); own {
			w.listed.LoadOrStore(at, m)
		}
		paths = append(paths, m.Path)
	}
	return paths, err
}

// open returns the paths that a manifest list or a manifest names.
func (w *Walk) open(ctx context.Context, at objects.Location, decode decoder) (paths []string, _ error) {
	var damage error
	err := w.memory.Open(ctx, manifest.MaxBytes, func(limit int64) error {
		content, err := w.files.Get(ctx, at, limit)
		if err != nil {
			return err
		}
		paths, damage = decode(content)
		if listed, known := w.listed.Load(at); known && damage == nil {
			damage = listed.(manifest.Named).CheckWhole(content, len(paths))
		}
		return nil
	})
	switch {
	case errors.Is(err, objects.ErrNotFound) || errors.Is(err, objects.ErrTooLarge):
		return nil, fmt.Errorf("%w: %w", ErrUnreadable, err)
	case damage != nil:
		return nil, fmt.Errorf("%w: %s: %w", ErrUnreadable, at, damage)
	}
	return paths, err
}

// KeepTable marks all that a table needs: its metadata file, those in its log, and what its
// snapshots and statistics lead to. A second call, for a later state, reads only what is new.
func (w *Walk) KeepTable(ctx context.Context, table *metadata.Table, metadataLocation string) error {
	w.mark(metadataLocation)
	w.mark(table.MetadataLog()...)
	for _, s := range table.Snapshots() {
		if at, own := w.own(s.ManifestList()); own && !w.followed.Has(at) {
			w.snapshots.Store(at, s)
		}
	}
	return w.keep(ctx, walk.RootsOf(table), false)
}

// KeepRemains marks what is left of snapshots that have expired, and may have lost files already.
func (w *Walk) KeepRemains(ctx context.Context, roots walk.Roots) error {
	return w.keep(ctx, roots, true)
}

// Needs reports whether a file has been marked, under any spelling.
func (w *Walk) Needs(at objects.Location) bool {
	return w.has(at) || w.has(anywhere(at.Path)) || w.has(w.links.Resolve(at))
}

// anywhere stands for every file of the same name, in whatever folder.
func anywhere(file string) objects.Location { return objects.Location{Path: path.Base(file)} }

func (w *Walk) mark(paths ...string) {
	for _, written := range paths {
		at, own := w.own(written)
		if own {
			w.need(at)
			w.need(w.links.Resolve(at))
		} else {
			// A link, an access point or a doubled slash can make this another way to one of the table's files.
			w.need(anywhere(written))
		}
		// Some readers decode a path, and some do not.
		if strings.Contains(written, "%") {
			if decoded, err := url.PathUnescape(written); err == nil {
				w.mark(decoded)
			}
		}
	}
}

func (w *Walk) keep(ctx context.Context, roots walk.Roots, remains bool) error {
	w.mark(roots.Statistics...)
	var (
		queued walk.Set
		done   atomic.Int64
		total  int
	)
	read := func(ctx context.Context, stage, path string, decode decoder) ([]string, error) {
		at, _ := w.own(path)
		paths, err := w.open(ctx, at, decode)
		if err != nil && (!remains || !errors.Is(err, objects.ErrNotFound)) {
			return nil, err
		}
		// Only a walk that forgives nothing vouches for a file, so that a later one reads the others again.
		if !remains {
			w.followed.Add(at)
		}
		w.progress(stage, int(done.Add(1)), total)
		return paths, nil
	}
	walker := walk.Walker{
		Readers: walk.Readers,
		Admit: func(path string) (bool, error) {
			at, own := w.own(path)
			if !own && !remains {
				return false, fmt.Errorf("%w: %.300q is outside its locations", ErrUnreadable, path)
			}
			unread := own && !w.followed.Has(at) && queued.Add(at)
			if unread {
				w.mark(path)
			}
			return unread, nil
		},
		Arrange: func(paths []string) []string {
			total = len(paths)
			done.Store(0)
			return paths
		},
		ReadList: func(ctx context.Context, path string) ([]string, error) {
			return read(ctx, "reading manifest lists", path, func(list []byte) ([]string, error) { return w.manifestsOf(path, list) })
		},
		ReadManifest: func(ctx context.Context, path string) error {
			files, err := read(ctx, "reading manifests", path, manifest.Files)
			w.mark(files...)
			return err
		},
	}
	return walker.Walk(ctx, roots)
}
