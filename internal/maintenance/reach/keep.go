package reach

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"sync/atomic"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/walk"
	"github.com/serac-catalog/serac/internal/objects"
)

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
	return w.needed.Has(at) || w.needed.Has(anywhere(at.Path)) || w.needed.Has(w.links.Resolve(at))
}

// anywhere stands for every file of the same name, in whatever folder.
func anywhere(file string) objects.Location { return objects.Location{Path: path.Base(file)} }

func (w *Walk) mark(paths ...string) {
	for _, written := range paths {
		at, own := w.own(written)
		if own {
			w.needed.Add(at)
			w.needed.Add(w.links.Resolve(at))
		} else {
			// A link, an access point or a doubled slash can make this another way to one of the table's files.
			w.needed.Add(anywhere(written))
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
		Readers: readers,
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
			return read(ctx, "reading manifest lists", path, w.manifestsOf)
		},
		ReadManifest: func(ctx context.Context, path string) error {
			files, err := read(ctx, "reading manifests", path, filesOf)
			w.mark(files...)
			return err
		},
	}
	return walker.Walk(ctx, roots)
}
