package purge

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/maintenance/reach"
	"github.com/serac-catalog/serac/internal/objects"
)

// metadataFiles returns the table's own metadata files, in groups of which each is named by a
// file of the next. The last group is the current file. A log holds only the latest files, so
// the oldest of them is read for the log before.
func (r *run) metadataFiles(ctx context.Context, current *metadata.Table) (groups [][]objects.Location, err error) {
	met := map[objects.Location]bool{}
	add := func(paths ...string) (group []objects.Location) {
		for _, path := range paths {
			if at, err := objects.Parse(path); err == nil && r.Owns(at) && !met[at] {
				met[at], group = true, append(group, at)
			}
		}
		groups = append(groups, group)
		return group
	}
	add(r.MetadataLocation)
	for table := current; table != nil && strings.EqualFold(table.UUID(), current.UUID()); {
		group := add(table.MetadataLog()...)
		if len(group) == 0 {
			break
		}
		table, err = r.ReadTable(ctx, group[0].String())
		if err != nil && !errors.Is(err, objects.ErrNotFound) && !errors.Is(err, state.ErrDamagedFile) {
			return nil, err
		}
	}
	notes, err := r.Notes(ctx)
	add(notes...)
	slices.Reverse(groups)
	return groups, err
}

// removeInTurn begins a group only when the one before is gone.
func removeInTurn(ctx context.Context, groups [][]objects.Location, remove func(objects.Location) error) (_ int64, err error) {
	var removed atomic.Int64
	for i := 0; i < len(groups) && err == nil; i++ {
		err = reach.Remove(ctx, groups[i], remove, func(objects.Location) { removed.Add(1) })
	}
	return removed.Load(), err
}
