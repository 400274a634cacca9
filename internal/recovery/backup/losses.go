package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/iceberg/inventory"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/parallel"
	"github.com/serac-catalog/serac/internal/store"
)

const (
	// tablesAtOnce is low because each table's own files are checked in parallel too.
	tablesAtOnce = 4
	// MaxVersionsBack bounds the search for a version that can be read, each of which costs a walk.
	MaxVersionsBack = 20
)

// Loss is what one table, view or function lacks.
type Loss struct {
	Warehouse string
	Kind      journal.Kind
	Ident     naming.Ident
	// Files are missing or damaged.
	Files []string
	// NoMetadata says that the current metadata file is among them.
	NoMetadata bool
	// NoRows says that the main branch cannot be read. Snapshots counts all that cannot.
	NoRows    bool
	Snapshots int
	// Sound is the latest earlier version that has rows and can be read, or 0, and
	// SoundLocation its metadata file.
	Sound         int64
	SoundLocation string
	// Err, if set, is why the files could not be checked.
	Err error
}

// FileReport is the outcome of CheckFiles.
type FileReport struct {
	// Entities counts tables, views and functions. Checked and Unchecked are as in inventory.Gaps.
	Entities, Checked, Unchecked int
	Losses                       []Loss
}

// Whole is a table's metadata file that lies in the table's locations, parses, and lacks none of its files.
type Whole struct {
	MetadataLocation string
	// Checked and Unchecked are as in inventory.Gaps.
	Checked, Unchecked int
}

type pointer struct {
	item.Pointer
	warehouse string
}

// CheckFiles looks for every file that the live tables, views and functions need. It does not read a
// metadata file again that an earlier step has found whole: whole has those by their tables' ids, and may be nil.
func CheckFiles(ctx context.Context, target Target, files objects.Store, whole map[string]Whole, options Options) (report FileReport, err error) {
	var pointers []*pointer
	for stored, err := range target.Scan(ctx) {
		if err != nil {
			return report, err
		}
		if !item.IsPointer(stored.Key()) {
			continue
		}
		if w, ok := whole[stored.Text("id")]; ok && w.MetadataLocation == stored.Text("metadata_location") {
			report.Entities++
			report.Checked, report.Unchecked = report.Checked+1+w.Checked, report.Unchecked+w.Unchecked
			continue
		}
		p := &pointer{warehouse: item.ScopeOf(stored.Key())}
		if err := stored.DecodeOnly(&p.Pointer, "kind", "id", "metadata_location", "namespace", "name", "claims", "borrowed"); err != nil {
			return report, err
		}
		pointers = append(pointers, p)
	}
	var mu sync.Mutex
	total := report.Entities + len(pointers)
	progress := options.filled().Progress
	err = parallel.Each(ctx, tablesAtOnce, pointers, func(ctx context.Context, p *pointer) error {
		loss, gaps := p.examine(ctx, target, files)
		mu.Lock()
		defer mu.Unlock()
		report.Entities++
		report.Checked, report.Unchecked = report.Checked+1+gaps.Checked, report.Unchecked+gaps.Unchecked
		if len(loss.Files) > 0 || loss.Err != nil {
			report.Losses = append(report.Losses, loss)
		}
		progress("Checking files", report.Entities, total)
		return nil
	})
	slices.SortFunc(report.Losses, func(a, b Loss) int {
		return cmp.Or(cmp.Compare(a.Warehouse, b.Warehouse), cmp.Compare(a.Ident.String(), b.Ident.String()))
	})
	return report, err
}

func (p *pointer) examine(ctx context.Context, s store.Store, files objects.Store) (loss Loss, gaps inventory.Gaps) {
	loss = Loss{Warehouse: p.warehouse, Kind: p.Kind, Ident: p.Ident()}
	table, found, err := p.load(ctx, files, p.MetadataLocation)
	switch {
	case err != nil:
	case !found:
		loss.Files, loss.NoMetadata, loss.NoRows = []string{p.MetadataLocation}, true, true
	case table != nil:
		gaps, err = inventory.Missing(ctx, files, table, inventory.Options{Within: p.Uses})
		head, _ := table.Ref("main")
		loss.Files, loss.Snapshots, loss.NoRows = gaps.Files, len(gaps.Snapshots), gaps.Snapshots[head] != ""
	}
	if err == nil && loss.NoRows {
		loss.Sound, loss.SoundLocation, err = p.lastSound(ctx, s, files)
	}
	loss.Err = err
	return loss, gaps
}

// load reads a metadata file, and parses it if it is a table's. One that does not parse counts as not found.
func (p *pointer) load(ctx context.Context, files objects.Store, location string) (table *metadata.Table, found bool, err error) {
	at, err := objects.Parse(location)
	if err != nil {
		return nil, false, err
	}
	if !p.Uses(at) {
		return nil, false, fmt.Errorf("%s is outside its locations", location)
	}
	content, err := files.Get(ctx, at, metadata.MaxFileBytes)
	if errors.Is(err, objects.ErrNotFound) {
		return nil, false, nil
	}
	if err != nil || p.Kind != journal.Table {
		return nil, true, err
	}
	table, err = metadata.ParseTableFile(content)
	return table, err == nil, nil
}

func (p *pointer) lastSound(ctx context.Context, s store.Store, files objects.Store) (version int64, location string, _ error) {
	page, err := s.Query(ctx, store.Query{Partition: journal.Partition(p.warehouse, p.ID), Descending: true, Limit: MaxVersionsBack + 1})
	if err != nil {
		return 0, "", err
	}
	tried := map[string]bool{"": true, p.MetadataLocation: true}
	for _, item := range page.Items {
		location := item.Text("metadata")
		if tried[location] {
			continue
		}
		tried[location] = true
		table, sound, err := p.load(ctx, files, location)
		if table != nil {
			head, written := table.Ref("main")
			var gaps inventory.Gaps
			gaps, err = inventory.Missing(ctx, files, table, inventory.Options{Within: p.Uses, Snapshots: func(s metadata.Snapshot) bool { return s.ID == head }})
			// A version without rows lacks no file, and to go back to it would only empty the table.
			snapshot, _ := table.Snapshot(head)
			sound = written && len(gaps.Snapshots) == 0 && snapshot.Summary()["total-records"] != "0"
		}
		if sound || err != nil {
			return number(item, "version"), location, err
		}
	}
	return 0, "", nil
}
