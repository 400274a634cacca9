// Package loans finds the files of one table that other tables name, as they do after Spark's
// add_files and snapshot.
//
// A commit reads no manifest, so this is found out later, when something is to be deleted. An
// index says which tables name files outside their own locations, and roughly where. It follows
// the journal, and reads only manifests that it has not seen. Those few tables are then read in
// full. The index is no part of a backup: it can always be built again.
//
// It may import catalog/journal and the ground.
package loans

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/serac-catalog/serac/internal/iceberg/walk"
	"github.com/serac-catalog/serac/internal/objects"
)

// Loans are the files in one table's locations that other tables name. The zero value has none.
type Loans struct {
	paths     *objects.Resolver
	borrowers []*borrower

	mu    sync.Mutex
	kept  walk.Set
	count int64
}

type borrower struct {
	name  string
	files walk.Set
	// folders are kept whole, since not all of the table's manifests could be read.
	folders folders
	// served says that a file was kept for it.
	served bool
}

// Keeps reports whether another table names a file. It is safe for concurrent use.
func (l *Loans) Keeps(at objects.Location) (keeps bool) {
	if len(l.borrowers) == 0 {
		return false
	}
	at = l.paths.Resolve(at)
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, b := range l.borrowers {
		if b.files.Has(at) || b.folders.contain(at) {
			b.served, keeps = true, true
		}
	}
	if keeps && l.kept.Add(at) {
		l.count++
	}
	return keeps
}

// Kept returns for how many files Keeps was true, and the names of the tables that they were kept for.
func (l *Loans) Kept() (files int64, names []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, b := range l.borrowers {
		if b.served {
			names = append(names, b.name)
		}
	}
	slices.Sort(names)
	return l.count, slices.Compact(names)
}

// Of brings the index up to the journal's present, and returns the loans of a table's locations.
func (ix *Index) Of(ctx context.Context, lender Ref, locations []objects.Location) (*Loans, error) {
	if err := ix.CatchUp(ctx); err != nil {
		return nil, err
	}
	entries, err := ix.borrowers(ctx)
	if err != nil {
		return nil, err
	}
	l := &Loans{paths: &ix.paths}
	within := ix.resolve(locations)
	for _, e := range entries {
		if e.ID == lender.ID || !e.Folders.overlap(within) {
			continue
		}
		b, err := ix.readBorrower(ctx, e, lender, within)
		if err != nil {
			return nil, err
		}
		if b != nil {
			l.borrowers = append(l.borrowers, b)
		}
	}
	return l, nil
}

// readBorrower returns nil for a table that is gone for good.
func (ix *Index) readBorrower(ctx context.Context, e entry, lender Ref, within folders) (*borrower, error) {
	b := &borrower{}
	t, whole, err := ix.readSteady(ctx, e.Ref, func(t *Table) (bool, error) {
		visit := func(at objects.Location) {
			if within.contain(at) {
				b.files.Add(at)
			}
		}
		whole, err := ix.newReader(t, visit).readAll(ctx, t.MetadataLocation)
		if err != nil || t.Exported == "" || t.Exported == t.MetadataLocation {
			return whole, err
		}
		wholeThere, err := ix.newReader(t, visit).readAll(ctx, t.Exported)
		return whole && wholeThere, err
	})
	if err != nil {
		return nil, err
	}
	if t == nil {
		return nil, ix.update(ctx, e.Ref)
	}
	// What is missing of a dropped table was purged by an engine, or expired by its next catalog.
	if !whole && !t.Dropped {
		b.folders = e.Folders
	}
	b.name = t.nameFrom(lender.Warehouse)
	return b, nil
}

func (ix *Index) resolve(locations []objects.Location) (resolved folders) {
	for _, at := range locations {
		resolved = append(resolved, ix.paths.Resolve(at))
	}
	return resolved
}

// folders cover files. The zero location stands for everywhere.
type folders []objects.Location

// maxFolders keeps an entry small. More are merged into the folders above them.
const maxFolders = 16

func (fs folders) contain(at objects.Location) bool {
	return slices.ContainsFunc(fs, func(f objects.Location) bool { return f == objects.Location{} || f.Contains(at) })
}

func (fs folders) overlap(others folders) bool {
	return slices.ContainsFunc(fs, others.contain) || slices.ContainsFunc(others, fs.contain)
}

func (fs folders) with(folder objects.Location) folders {
	if fs.contain(folder) {
		return fs
	}
	fs = append(slices.DeleteFunc(fs, folders{folder}.contain), folder)
	if len(fs) <= maxFolders {
		return fs
	}
	longest := slices.MaxFunc(fs, func(a, b objects.Location) int { return cmp.Compare(len(a.Path), len(b.Path)) })
	if longest.Path == "" {
		return folders{{}}
	}
	return fs.with(longest.Parent())
}
