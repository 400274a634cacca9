package orphans

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/maintenance/reach"
	"github.com/serac-catalog/serac/internal/objects"
)

// maxOrphans bounds a run's memory. The next run finds the rest.
const maxOrphans = 200_000

// formatFolders mark the folder that holds them as a Delta or Hudi table's.
var formatFolders = []string{"_delta_log", ".hoodie"}

// findings are what one listing of the table's location came to.
type findings struct {
	// orphans has their sizes.
	orphans map[objects.Location]int64
	// truncated says that there are more, and spared that some unreferenced files are too young.
	truncated, spared bool
	// unlogged says that there are metadata files beside those in the table's log.
	unlogged bool
	// occupied, if set, says which other table shares the whole location.
	occupied string
}

// foreign maps folders of other tables to a file that shows it.
type foreign map[objects.Location]objects.Location

func (f foreign) covers(root, at objects.Location) bool {
	for ; root.Contains(at) && at.Path != ""; at = at.Parent() {
		if _, found := f[at]; found {
			return true
		}
	}
	return false
}

func (r *run) survey(ctx context.Context, walk *reach.Walk, cutoff time.Time) (findings, error) {
	root, err := objects.Parse(r.table.Metadata.Location())
	if err != nil {
		return findings{}, err
	}
	others := foreign{}
	f, documents, err := r.list(ctx, walk, root, cutoff, others)
	if err == nil {
		err = r.identify(ctx, root, documents, others)
	}
	if err != nil {
		return findings{}, err
	}
	if proof, found := others[root]; found {
		return findings{occupied: fmt.Sprintf("its location seems to hold another table too: %.300q", proof)}, nil
	}
	if f.truncated && len(others) > 0 { // or their files could fill every run's share
		f, _, err = r.list(ctx, walk, root, cutoff, others)
		if err != nil {
			return findings{}, err
		}
	}
	var seen []objects.Location
	for _, d := range documents {
		seen = append(seen, d.At)
	}
	r.table.ReportMetadataFiles(seen)
	f.unlogged = len(seen) > 0
	maps.DeleteFunc(f.orphans, func(at objects.Location, _ int64) bool { return others.covers(root, at) })
	return f, nil
}

// list also returns the metadata files that are not in the table's log, and adds to others.
func (r *run) list(ctx context.Context, walk *reach.Walk, root objects.Location, cutoff time.Time, others foreign) (f findings, documents []objects.Entry, _ error) {
	f.orphans = map[objects.Location]int64{}
	listed := 0
	for entry, err := range r.table.Files().List(ctx, root) {
		if err != nil {
			return f, nil, err
		}
		listed++
		r.Progress("listing files", listed, 0)
		below := strings.Split(strings.TrimPrefix(entry.At.Path, root.Path+"/"), "/")
		if i := slices.IndexFunc(below, func(name string) bool { return slices.Contains(formatFolders, name) }); i >= 0 {
			others[root.Join(below[:i]...)] = entry.At
		}
		if needed(walk, entry.At) || reserved(below) || others.covers(root, entry.At) {
			continue
		}
		// Engines disagree on which file such a path is.
		if _, err := objects.ParseFile(entry.At.String()); err != nil {
			continue
		}
		if metadata.IsFileName(entry.At.Path) {
			documents = append(documents, entry)
		}
		switch {
		case entry.Modified.IsZero() || !entry.Modified.Before(cutoff):
			f.spared = true
		case len(f.orphans) == maxOrphans:
			f.truncated = true
		default:
			f.orphans[entry.At] = entry.Size
		}
	}
	return f, documents, nil
}

// checked returns the name of the file that one of Hadoop's checksums is for, or else name itself.
func checked(name string) string {
	if inner, ok := strings.CutSuffix(name, ".crc"); ok && len(inner) > 1 && inner[0] == '.' {
		return inner[1:]
	}
	return name
}

func needed(walk *reach.Walk, at objects.Location) bool {
	return walk.Needs(at) || walk.Needs(at.Parent().Join(checked(path.Base(at.Path))))
}

// reserved reports whether a path is a version hint, or hidden as Hadoop has it. Such files are
// other programs' state, such as a stream's checkpoint. A partition's folder is never hidden.
func reserved(below []string) bool {
	folders, file := below[:len(below)-1], checked(below[len(below)-1])
	hidden := func(name string) bool { return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") }
	return strings.HasPrefix(file, "version-hint.") || hidden(file) ||
		slices.ContainsFunc(folders, func(name string) bool { return hidden(name) && !strings.Contains(name, "=") })
}

// identify adds to others the folders that hold a metadata file which is not known to be this table's.
// It goes from the newest, whose log vouches for the hundred before it.
func (r *run) identify(ctx context.Context, root objects.Location, documents []objects.Entry, others foreign) error {
	slices.SortFunc(documents, func(a, b objects.Entry) int {
		return cmp.Or(b.Modified.Compare(a.Modified), strings.Compare(b.At.Path, a.At.Path))
	})
	vouched := map[objects.Location]bool{}
	for i, d := range documents {
		if vouched[d.At] || others.covers(root, d.At) {
			continue
		}
		r.Progress("reading old metadata", i, len(documents))
		content, err := r.table.Files().Get(ctx, d.At, metadata.MaxFileBytes)
		if errors.Is(err, objects.ErrNotFound) {
			continue
		} else if err != nil && !errors.Is(err, objects.ErrTooLarge) {
			return err
		}
		if table, err := metadata.ParseTableFile(content); err == nil && table.UUID() != "" && strings.EqualFold(table.UUID(), r.table.Metadata.UUID()) {
			for _, earlier := range table.MetadataLog() {
				if at, err := objects.Parse(earlier); err == nil {
					vouched[at] = true
				}
			}
			continue
		}
		folder := d.At.Parent()
		if folder != root && path.Base(folder.Path) == "metadata" {
			folder = folder.Parent()
		}
		others[folder] = d.At
	}
	return nil
}
