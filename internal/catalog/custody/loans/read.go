package loans

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/walk"
	"github.com/serac-catalog/serac/internal/objects"
)

const (
	// parallelTables is how many tables are read at once.
	parallelTables = 4
	// maxReadings bounds how often a table is read again because it moved while files were missing.
	maxReadings = 3
)

// Ref names a table. The name is the last one known.
type Ref struct {
	Warehouse string   `dynamodbav:"warehouse"`
	ID        string   `dynamodbav:"entity"`
	Namespace []string `dynamodbav:"namespace"`
	Name      string   `dynamodbav:"name"`
}

// compare gives tables a fixed order, so that a run can be repeated.
func (r Ref) compare(other Ref) int { return strings.Compare(r.ID, other.ID) }

// Table is one whose files have to stay.
type Table struct {
	Ref
	MetadataLocation string
	// Exported is the state that another catalog was given, or "". That catalog needs its files,
	// whatever has become of the table here.
	Exported string
	// Locations are its own.
	Locations []objects.Location
	// RewoundAtMS changes when it takes a state that does not follow from the one before.
	RewoundAtMS int64
	Dropped     bool
	// Get reads a file. For one that the catalog has no business with, it returns objects.ErrNotFound.
	Get func(ctx context.Context, at objects.Location, limit int64) ([]byte, error)
}

func (t *Table) nameFrom(warehouse string) string {
	name := strings.Join(t.Namespace, ".") + "." + t.Name
	if t.Warehouse != warehouse {
		name += " in the warehouse " + t.Warehouse
	}
	if t.Dropped {
		name += " (dropped)"
	}
	return name
}

// readSteady calls read for a table's current state. A file can be missing only because the table
// has moved on and expired it, so then it calls read again. It returns nil for a table that is gone.
func (ix *Index) readSteady(ctx context.Context, ref Ref, read func(*Table) (whole bool, _ error)) (_ *Table, whole bool, _ error) {
	last := ""
	for readings := 0; ; readings++ {
		t, err := ix.Catalog.Find(ctx, ref)
		if t == nil || t.MetadataLocation == last || readings == maxReadings {
			return t, false, err
		}
		whole, err := read(t)
		if err != nil {
			return nil, false, fmt.Errorf("cannot tell which files %s uses: %w", t.nameFrom(""), err)
		}
		if whole {
			return t, true, nil
		}
		last = t.MetadataLocation
	}
}

// reader follows one table's snapshots to the files that they name. One damaged table must not
// stop every other's clean-up, so a file that is missing or damaged counts as naming none.
type reader struct {
	walk.Walker
	table  *Table
	paths  *objects.Resolver
	memory walk.Memory
	// visit is called for one file at a time.
	visit func(objects.Location)

	mu      sync.Mutex
	damaged atomic.Bool
	// unreadable are the files that were missing or damaged, and may be put back.
	unreadable []string
}

func (ix *Index) newReader(t *Table, visit func(objects.Location)) *reader {
	r := &reader{table: t, paths: &ix.paths, memory: walk.NewMemory(), visit: visit}
	r.Readers, r.ReadList, r.ReadManifest = walk.Readers, r.readList, r.readManifest
	return r
}

func (r *reader) readList(ctx context.Context, path string) (manifests []string, _ error) {
	err := r.open(ctx, path, manifest.MaxBytes, func(content []byte) (damage error) {
		manifests, damage = manifest.Manifests(content)
		return damage
	})
	return manifests, err
}

func (r *reader) readManifest(ctx context.Context, path string) error {
	return r.open(ctx, path, manifest.MaxBytes, func(content []byte) error {
		files, damage := manifest.Files(content)
		r.name(files)
		return damage
	})
}

// readAll follows one of the table's metadata files to all that it names.
func (r *reader) readAll(ctx context.Context, location string) (whole bool, _ error) {
	table, err := r.metadata(ctx, location)
	if table == nil {
		return false, err
	}
	r.name(table.StatisticsFiles())
	err = r.Walk(ctx, walk.RootsOf(table))
	return !r.damaged.Load(), err
}

// metadata returns nil if the file is missing or damaged.
func (r *reader) metadata(ctx context.Context, location string) (table *metadata.Table, _ error) {
	err := r.open(ctx, location, metadata.MaxFileBytes, func(content []byte) (damage error) {
		table, damage = metadata.ParseTableFile(content)
		return damage
	})
	return table, err
}

func (r *reader) name(paths []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, path := range paths {
		for _, at := range r.paths.Meanings(path) {
			r.visit(at)
		}
	}
}

// open visits a file that exists, and decodes it. It returns an error only if another try could do better.
func (r *reader) open(ctx context.Context, path string, limit int64, decode func([]byte) (damage error)) error {
	at, damage := objects.ParseFile(path)
	if damage != nil {
		r.damaged.Store(true)
		return nil //nolint:nilerr // no reader could open it either
	}
	err := r.memory.Open(ctx, limit, func(limit int64) error {
		content, err := r.table.Get(ctx, at, limit)
		if err == nil {
			damage = decode(content)
		}
		return err
	})
	if err != nil && !errors.Is(err, objects.ErrNotFound) && !errors.Is(err, objects.ErrTooLarge) && !errors.Is(err, objects.ErrUnusable) {
		return err
	}
	if !errors.Is(err, objects.ErrNotFound) {
		r.name([]string{path})
	}
	if err != nil || damage != nil {
		r.damaged.Store(true)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.unreadable = append(r.unreadable, path)
	}
	return nil
}
