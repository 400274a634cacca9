package rollforward

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/custody"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/iceberg/inventory"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/parallel"
	"github.com/serac-catalog/serac/internal/recovery/backup"
)

// filesAtOnce hides S3's latency, and bounds the metadata that is in memory.
const filesAtOnce = 8

// file is what is remembered of a metadata file.
type file struct {
	at objects.Location
	// location is spelled the way the table spells its own.
	location string
	kind     journal.Kind
	// uuid is in lower case.
	uuid string
	// writtenMS is a table's last-updated-ms. Views and functions have only their file's time.
	writtenMS int64
	// home is the entity's location, and locations are all that it writes to.
	home      objects.Location
	locations []objects.Location
	rows      string
	// damage says why it, or a file that it needs, cannot be read.
	damage string
}

// number is that in a metadata file's name, which each commit raises by one, or -1.
func number(at objects.Location) int { return metadata.FileNumber(at.Path) }

// files is what the warehouses hold.
type files struct {
	listed map[objects.Location]bool
	read   map[objects.Location]*file
	// parents and won are what all metadata logs say, also of files that are gone. won has the pointers' files too.
	parents map[objects.Location]objects.Location
	won     map[objects.Location]bool
	// wonMarks holds the marks of the commits to several tables that have a file in won.
	wonMarks map[string]bool
	// misplaced files are copies, which no commit wrote where they lie.
	misplaced []string
}

func list(ctx context.Context, config Config, folders []objects.Location) (found, notes []objects.Entry, _ error) {
	seen := 0
	for _, folder := range folders {
		for entry, err := range config.Files.List(ctx, folder) {
			if err != nil {
				return nil, nil, err
			}
			if metadata.IsFileName(entry.At.Path) {
				found = append(found, entry)
			} else if _, ok := custody.ReadNote(entry.At.Path); ok {
				notes = append(notes, entry)
			}
			seen++
			config.Progress("Listing the warehouse", seen, 0)
		}
	}
	return found, notes, nil
}

// read opens the files that may be later than their entity's pointer.
func read(ctx context.Context, config Config, s *restored, listed []objects.Entry, also []objects.Location) (*files, error) {
	all := &files{
		listed: map[objects.Location]bool{}, read: map[objects.Location]*file{},
		parents: map[objects.Location]objects.Location{}, won: map[objects.Location]bool{}, wonMarks: map[string]bool{},
	}
	for _, e := range s.entities {
		all.won[e.at] = true
	}
	wanted := listed[:0]
	for _, entry := range listed {
		e, _ := around(s.owners, entry.At)
		if e != nil && entry.At == e.at {
			entry.At = e.at // one copy of the path is enough
		}
		all.listed[entry.At] = true
		past := e != nil && entry.At != e.at && number(entry.At) <= number(e.at) && entry.Modified.UnixMilli() < s.horizon(e)-flightMS
		if !past || slices.Contains(also, entry.At) {
			wanted = append(wanted, entry)
		}
	}
	var mu sync.Mutex
	err := parallel.Each(ctx, filesAtOnce, wanted, func(ctx context.Context, entry objects.Entry) error {
		content, err := config.Files.Get(ctx, entry.At, metadata.MaxFileBytes)
		if errors.Is(err, objects.ErrNotFound) {
			return nil
		}
		if err != nil && !errors.Is(err, objects.ErrTooLarge) {
			return err
		}
		f, log, table := describe(entry, content)
		var whole *backup.Whole
		e, _ := around(s.owners, entry.At)
		if e != nil && e.at == entry.At && table != nil {
			f.shareStrings(e)
			whole = findWhole(ctx, config, e, table)
		}
		mu.Lock()
		defer mu.Unlock()
		if whole != nil {
			config.Whole[e.ID] = *whole
		}
		all.add(f, log)
		config.Progress("Reading metadata files", len(all.read)+len(all.misplaced), len(wanted))
		return nil
	})
	for at := range all.won {
		if mark, tables := catalog.TransactionOf(at.Path); tables > 1 {
			all.wonMarks[mark] = true
		}
	}
	return all, err
}

// findWhole returns nil unless the config asks for it and the table has all its files.
// Whatever is wrong with it, backup.CheckFiles meets that again and reports it.
func findWhole(ctx context.Context, config Config, e *entity, table *metadata.Table) *backup.Whole {
	if config.Whole == nil || e.Kind != journal.Table || !e.uses(e.at) {
		return nil
	}
	gaps, err := inventory.Missing(ctx, config.Files, table, inventory.Options{Within: e.uses})
	if err != nil || len(gaps.Files) > 0 || len(gaps.Snapshots) > 0 {
		return nil
	}
	return &backup.Whole{MetadataLocation: e.MetadataLocation, Checked: gaps.Checked, Unchecked: gaps.Unchecked}
}

// shareStrings saves memory where a file says the same as the entity that points at it.
func (f *file) shareStrings(e *entity) {
	if f.location == e.MetadataLocation && f.uuid == e.UUID && slices.Equal(f.locations, e.locations) && len(e.locations) > 0 {
		f.location, f.uuid, f.home, f.locations = e.MetadataLocation, e.UUID, e.locations[0], e.locations
	}
}

func (all *files) add(f *file, log []objects.Location) {
	if f.location == "" && !all.won[f.at] {
		all.misplaced = append(all.misplaced, f.at.String())
		return
	}
	all.read[f.at] = f
	for i, at := range log {
		all.won[at] = true
		next := f.at
		if i+1 < len(log) {
			next = log[i+1]
		}
		all.parents[next] = at
	}
}

// ancestry returns a file and all that it is known to descend from, the nearest first.
func (all *files) ancestry(at objects.Location) (chain []objects.Location) {
	seen := map[objects.Location]bool{}
	for known := true; known && !seen[at]; at, known = all.parents[at] {
		chain, seen[at] = append(chain, at), true
	}
	return chain
}

// parse tries each kind of metadata. If none fits, the error says why the file is not a table's.
func parse(content []byte) (state.Document, journal.Kind, error) {
	table, notTable := state.ParseDocument(journal.Table, content)
	if notTable == nil {
		return table, journal.Table, nil
	}
	for _, kind := range []journal.Kind{journal.View, journal.Function} {
		if d, err := state.ParseDocument(kind, content); err == nil {
			return d, kind, nil
		}
	}
	return nil, "", notTable
}

// describe returns a file, its metadata log, and its content if it is a table's. A file that is not in its own metadata folder has no location.
func describe(entry objects.Entry, content []byte) (f *file, log []objects.Location, table *metadata.Table) {
	f = &file{at: entry.At, location: entry.At.String(), writtenMS: latestMS(entry.Modified)}
	d, kind, err := parse(content)
	if err != nil {
		f.damage = fmt.Sprintf("it is no metadata that can be read: %v", err)
		return f, nil, nil
	}
	f.kind, f.uuid, f.location = kind, strings.ToLower(d.UUID()), ""
	if locations, err := state.WriteLocations(d); err == nil {
		folder := state.MetadataFolder(d)
		f.home, f.locations = locations[0], locations
		if at, err := objects.Parse(folder); err == nil && at == f.at.Parent() {
			f.location = strings.TrimRight(folder, "/") + "/" + path.Base(f.at.Path)
		}
	}
	table, ok := d.(*metadata.Table)
	if !ok {
		return f, nil, nil
	}
	f.writtenMS, f.rows = table.UpdatedMS(), "0"
	if head, ok := table.Ref("main"); ok {
		snapshot, _ := table.Snapshot(head)
		f.rows = strings.Clone(snapshot.Summary()["total-records"])
	}
	for _, text := range table.MetadataLog() {
		if at, err := objects.Parse(text); err == nil {
			log = append(log, at)
		}
	}
	return f, log, table
}

// latestMS is the latest moment that a file's time can stand for. S3 gives whole seconds, and a
// local disk's clock moves in ticks.
func latestMS(modified time.Time) int64 {
	const tick = 10 * time.Millisecond
	if modified.Nanosecond() == 0 {
		return modified.Add(time.Second).UnixMilli()
	}
	return modified.Add(tick).UnixMilli()
}
