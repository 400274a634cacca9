package target

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/custody"
	"github.com/serac-catalog/serac/internal/catalog/deletion"
	"github.com/serac-catalog/serac/internal/catalog/dropped"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

// ErrPaused says that nothing may be deleted until `serac restore --resume-maintenance`.
var ErrPaused = refusal.New(refusal.Busy, custody.PausedReason)

// Purge is all that the purge job can reach of a dropped table. Its methods refuse with
// Busy if another run has the table, or if that was restored or taken over meanwhile.
type Purge struct {
	// Due is the end of the table's retention. Before it, nothing can be deleted.
	Due              time.Time
	MetadataLocation string

	call      *catalog.Call
	tombstone *item.Tombstone
	// deleter is nil until Open has let the purge through.
	deleter *custody.Deleter
}

// OpenPurge returns nil if no purge of that id is waiting or under way.
func OpenPurge(ctx context.Context, c *catalog.Call, entityID string) (*Purge, error) {
	if err := c.Auth.Allow(ctx, access.Manage, c.Auth.Top(), nil); err != nil || uuid.Validate(entityID) != nil {
		return nil, err
	}
	t, err := c.DB.TombstoneOf(ctx, entityID)
	if t == nil || !t.Purge || t.UntilMS == 0 {
		return nil, err
	}
	if t.State == item.StateKept || t.State == item.StatePurging {
		return &Purge{Due: time.UnixMilli(t.UntilMS), MetadataLocation: t.MetadataLocation, call: c.Under(txn.Idempotency{}), tombstone: t}, nil
	}
	if t.State == item.StateForfeited {
		err = c.DB.WriteOne(ctx, store.Action{Verb: store.Delete, Key: t.KeyIn(item.PurgeList, c.DB.Warehouse.Name)})
	}
	return nil, err
}

// Begun reports whether files may have been deleted already.
func (p *Purge) Begun() bool { return p.tombstone.State == item.StatePurging }

// Locations returns the table's claims, as far as they are still in the warehouse's roots.
func (p *Purge) Locations() []objects.Location {
	return slices.DeleteFunc(p.tombstone.Claims.Locations(), func(at objects.Location) bool { return !p.Owns(at) })
}

// Owns reports whether a file lies in Locations.
func (p *Purge) Owns(at objects.Location) bool {
	_, allowed := p.call.DB.Warehouse.RootOf(at)
	return allowed && p.tombstone.Claims.Cover(at)
}

// Files returns the storage, confined to Locations.
func (p *Purge) Files() objects.Store { return custody.ConfinedTo(p.call.DB.Files(), p.Owns) }

// ReadTable reads one of the table's metadata files. An error that another try will not
// cure wraps objects.ErrNotFound, ErrDamagedFile or ErrOutside.
func (p *Purge) ReadTable(ctx context.Context, location string) (*metadata.Table, error) {
	if at, err := objects.Parse(location); err != nil || !p.Owns(at) {
		return nil, custody.Outside(at)
	}
	d, err := p.call.DB.CommittedDocument(ctx, journal.Table, location)
	table, _ := d.(*metadata.Table)
	return table, err
}

// Open asks the gate, and says why none of the files may be deleted, or "" if they may. A pause
// after a restore only puts the purge off, and is ErrPaused.
func (p *Purge) Open(ctx context.Context, table *metadata.Table, dryRun bool) (why string, _ error) {
	if p.tombstone.WarehouseID != p.call.DB.Warehouse.ID {
		return "the table's warehouse has been deleted", nil
	}
	own := table.Properties()
	if _, set := own[property.GCEnabled.Name]; !set && p.tombstone.InheritedGC != nil && !strings.EqualFold(*p.tombstone.InheritedGC, "true") {
		return property.GCEnabled.Name + " was false when the table was dropped", nil
	}
	gate, err := deletion.Gate(ctx, p.call.Auth, &p.tombstone.Pointer, table, deletion.GateOptions{DryRun: dryRun, Thorough: true, Final: true})
	if err != nil {
		return "", err
	}
	gate.Owns = p.Owns
	if p.Begun() { // The search came before that, and the files that it goes by are partly gone.
		gate.OtherWriter = func(context.Context) (string, error) { return "", nil }
	}
	p.deleter, why, err = gate.Open(ctx)
	if why == custody.PausedReason {
		return "", ErrPaused
	}
	if why != "" || err != nil || p.Begun() {
		return why, err
	}
	why, err = p.whyCancelled(ctx)
	if why != "" || err != nil {
		p.deleter = nil
	}
	return why, err
}

// Check returns what a delete of the file would be refused with, once Open has let the purge through.
func (p *Purge) Check(at objects.Location) error { return p.deleter.Check(at) }

// Kept returns how many files stay for other tables, and those tables' names. Open must have succeeded.
func (p *Purge) Kept() (files int64, borrowers []string) { return p.deleter.Kept() }

// Sweep is the only way to delete the files. Under a lease that keeps other runs out, it calls
// do, which may call Open, Begin and End. remove refuses until the gate is open and the purge has
// begun, and is safe for concurrent use.
func (p *Purge) Sweep(ctx context.Context, do Sweeper) error {
	c := p.call
	if paused, err := c.DB.MaintenancePaused(ctx); err != nil {
		return err
	} else if paused {
		return ErrPaused
	}
	return deletion.UnderLease(ctx, c.DB, &p.tombstone.Pointer, true, func(ctx context.Context, l *deletion.Held) error {
		if err := p.checkUnmoved(ctx); err != nil {
			return err
		}
		return do(ctx, func(at objects.Location) error {
			if !p.Begun() || p.deleter == nil {
				return custody.Outside(at)
			}
			return l.Remove(p.deleter, at)
		})
	})
}

func (p *Purge) checkUnmoved(ctx context.Context) error {
	t, err := p.call.DB.TombstoneOf(ctx, p.tombstone.ID)
	if err == nil && (t == nil || t.Version != p.tombstone.Version) {
		return refusal.New(refusal.Busy, "The dropped table %s has changed since its purge looked at it", p.tombstone.Ident())
	}
	return err
}

// advance moves the tombstone to its next version and a new state. It refuses if someone else has moved it.
func (p *Purge) advance(ctx context.Context, state string, plan func(*catalog.Change) error) error {
	if p.call.DB.Config.Now().Before(p.Due) {
		return refusal.New(refusal.Forbidden, "Cannot purge %s while it can be restored", p.tombstone.Ident())
	}
	ctx, cancel := context.WithTimeout(ctx, txn.MaxChangeTime)
	defer cancel()
	_, err := p.call.Apply(ctx, []store.Key{item.TombstoneKey(p.call.DB.Warehouse.Name, p.tombstone.ID)}, func(ch *catalog.Change) error {
		if err := p.checkUnmoved(ctx); err != nil {
			return err
		}
		return plan(ch)
	})
	if err == nil {
		p.tombstone.State, p.tombstone.Version = state, p.tombstone.Version+1
	}
	return err
}

// Begin takes the table past any undrop or take-over. It keeps the counts of all that is to go
// for End, since runs that are cut short miss some files and count others twice.
func (p *Purge) Begin(ctx context.Context, counts map[string]int64, keptFor []string) error {
	return p.advance(ctx, item.StatePurging, func(ch *catalog.Change) error {
		return errors.Join(
			dropped.SetState(ch.Tx, ch.DB.Warehouse.Name, p.tombstone, p.tombstone.Next(journal.Purging), item.StatePurging, map[string]any{}),
			dropped.PutEntry(ch.Tx, p.tombstone.KeyIn(item.PurgeList, ch.DB.Warehouse.Name), item.PendingPurge{ID: p.tombstone.ID, UntilMS: p.tombstone.UntilMS, Counts: counts, KeptFor: keptFor}))
	})
}

// End records the run. If that has a reason in Skipped, or files were kept for other tables, the table
// keeps its claims with its files. Otherwise its locations become free, and its grants go.
func (p *Purge) End(ctx context.Context, run journal.Run) error {
	var pending item.PendingPurge
	if _, err := p.call.DB.Read(ctx, p.tombstone.KeyIn(item.PurgeList, p.call.DB.Warehouse.Name), &pending); err != nil {
		return err
	}
	if run.Skipped == "" {
		run.Counts = pending.Counts
		if len(pending.KeptFor) > 0 {
			run.KeptFor = pending.KeptFor
		}
	}
	if len(run.KeptFor) > 0 {
		run.Skipped = "other tables name some of its files: " + strings.Join(run.KeptFor, ", ")
	}
	run.Skipped = boundRunText(run.Skipped)
	state, r := item.StatePurged, p.tombstone.Next(journal.Purged)
	if run.Skipped != "" {
		state, r.Action = item.StateRetained, journal.Retained
	}
	return p.advance(ctx, state, func(ch *catalog.Change) error {
		run.FinishedMS, run.By, r.Run = ch.Tx.Now.UnixMilli(), ch.Auth.Caller.Principal, &run
		dropped.RemoveFromLists(ch.Tx, p.tombstone)
		if state == item.StateRetained {
			return dropped.SetState(ch.Tx, ch.DB.Warehouse.Name, p.tombstone, r, state, map[string]any{})
		}
		ch.Tx.AddVersioned(store.Action{Verb: store.Delete, Key: ch.DB.Keys.Lease(&p.tombstone.Pointer)})
		for _, g := range p.tombstone.Grants {
			ch.Tx.AddVersioned(store.Action{Verb: store.Delete, Key: store.Key{Partition: item.GrantPartition(g.RoleID), Sort: p.tombstone.ID}})
			ch.Tx.ChangesPolicy = true
		}
		if err := dropped.SetState(ch.Tx, ch.DB.Warehouse.Name, p.tombstone, r, state, map[string]any{"grants": []item.Grantee{}}); err != nil {
			return err
		}
		return ch.Claims.ReleaseAll(ctx, p.tombstone.ID, p.Locations())
	})
}

// Notes returns the empty files that catalogs have left beside the table's metadata.
func (p *Purge) Notes(ctx context.Context) (notes []string, _ error) {
	folder, err := objects.Parse(naming.FolderOf(p.MetadataLocation))
	if err != nil || !p.Owns(folder) {
		return nil, err
	}
	for entry, err := range p.Files().List(ctx, folder) {
		if err != nil {
			return nil, err
		}
		if custody.IsNote(entry.At.Path) {
			notes = append(notes, entry.At.String())
		}
	}
	return notes, nil
}

// whyCancelled names a note that the purge was cancelled, unless a roll-forward has given that up.
func (p *Purge) whyCancelled(ctx context.Context) (string, error) {
	notes, err := p.Notes(ctx)
	if err != nil {
		return "", err
	}
	for _, file := range notes {
		if note, _ := custody.ReadNote(file); note.About != p.tombstone.DropKey() {
			continue
		}
		left, err := p.call.DB.Read(ctx, store.Key{Partition: item.JudgedPartition, Sort: path.Base(file)}, &item.Judged{})
		if err != nil {
			return "", err
		}
		if left == nil {
			return "the table was undropped or registered again, by a change that the catalog does not have, as " + file + " shows", nil
		}
	}
	return "", nil
}
