// Package target is all that a maintenance job can reach of the table that it works on: a live
// [Table], or the [Purge] of a dropped one. Both confine storage to the table's own locations,
// and delete files only through the custody gate, under the table's lease.
//
// It may import the catalog and the ground.
package target

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/custody"
	"github.com/serac-catalog/serac/internal/catalog/deletion"
	"github.com/serac-catalog/serac/internal/catalog/guard"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/line"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
)

// Table is a live table that a maintenance job works on. It follows the table
// through a rename, and is not safe for concurrent use.
type Table struct {
	Pointer  state.PointerInfo
	Metadata *metadata.Table
	// Policy holds the maintenance properties in force, inherited ones included.
	Policy map[string]string

	call    *catalog.Call
	pointer *item.Pointer
	// seen are metadata files that a job came across, outside the folders that the gate lists.
	seen []objects.Location
	// deleter is the one that the last sweep used.
	deleter *custody.Deleter
}

// Open returns a table that the caller manages, unless it is read-only.
func Open(ctx context.Context, c *catalog.Call, id naming.Ident) (*Table, error) {
	t := &Table{call: c.Under(txn.Idempotency{})}
	p, d, err := c.Auth.ReadCurrent(ctx, journal.Table, id, access.Manage)
	if err != nil {
		return nil, err
	}
	if err := t.load(ctx, p, d); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Table) load(ctx context.Context, p *item.Pointer, d state.Document) error {
	if err := p.CheckWritable(); err != nil {
		return err
	}
	policy, err := guard.Inherited(ctx, t.call.Auth, p.Namespace, p.InForce(d.Properties()))
	if err != nil {
		return err
	}
	t.Policy, t.deleter = policy, nil
	t.set(p, d.(*metadata.Table))
	return nil
}

func (t *Table) set(p *item.Pointer, table *metadata.Table) {
	t.pointer, t.Pointer, t.Metadata = p, t.call.DB.Describe(p), table
}

// Refresh reads the table and its policy again. It refuses with NoSuchTable after a drop.
func (t *Table) Refresh(ctx context.Context) error {
	p, d, err := t.current(ctx)
	if err != nil {
		return err
	}
	return t.load(ctx, p, d)
}

// current reads the table under whatever name it has.
func (t *Table) current(ctx context.Context) (*item.Pointer, state.Document, error) {
	for id := t.pointer.Ident(); ; {
		p, d, err := t.call.Auth.ReadCurrent(ctx, journal.Table, id, access.Manage)
		if refusal.ReasonOf(err) != refusal.NoSuchTable && (err != nil || p.ID == t.pointer.ID) {
			return p, d, err
		}
		p, err = t.call.DB.PointerByID(ctx, t.pointer.ID)
		if err != nil {
			return nil, nil, err
		}
		if p == nil || p.Ident().Equal(id) {
			return nil, nil, naming.RefuseMissing(journal.Table, id)
		}
		id = p.Ident()
	}
}

// Locations returns the folders that are the table's alone.
func (t *Table) Locations() []objects.Location { return t.pointer.Claims.Locations() }

// Files returns the storage, confined to the locations that the table has now.
func (t *Table) Files() objects.Store { return custody.ConfinedTo(t.call.DB.Files(), t.pointer.Uses) }

// Commit applies a commit as the catalog would a client's, and returns the states on both sides of the commit that landed.
// They are the same one if it changed nothing, or had landed before.
func (t *Table) Commit(ctx context.Context, commit *metadata.Commit) (before, after *metadata.Table, err error) {
	var moved item.Pointer
	r, err := t.apply(ctx, t.call.Committing(), func(ch *catalog.Change, p *item.Pointer, base *metadata.Table) (err error) {
		before, moved = base, *p
		if commit.Repeats(base) {
			ch.Result = catalog.ResultOf(p, base)
			return nil
		}
		moved.Claims = slices.Clone(p.Claims)
		change := &catalog.Target{TableCommit: catalog.TableCommit{Ident: p.Ident(), Commit: commit}, Pointer: &moved, Base: base}
		ch.Result, err = ch.CommitTable(ctx, change)
		if err != nil || len(ch.Tx.Records) == 0 {
			return err
		}
		if ch.Tx.Records[len(ch.Tx.Records)-1].Commit.RemovedSnapshots > 0 {
			return deletion.MarkExpired(ctx, ch.Tx, p)
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	moved.Version, moved.MetadataLocation = r.Version, r.MetadataLocation
	t.set(&moved, r.Document.(*metadata.Table))
	return before, t.Metadata, nil
}

// apply plans a change on the table's current state, within the time that a request has.
func (t *Table) apply(ctx context.Context, c *catalog.Call, plan func(*catalog.Change, *item.Pointer, *metadata.Table) error) (catalog.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, txn.MaxChangeTime)
	defer cancel()
	return c.ApplyTo(ctx, journal.Table, t.pointer.Ident(), func(ch *catalog.Change) error {
		p, d, err := t.current(ctx)
		if err != nil {
			return err
		}
		return plan(ch, p, d.(*metadata.Table))
	})
}

// Reserve makes writers wait for the commit of a snapshot, for a job that they keep outrunning. If that fails, it races them again.
func (t *Table) Reserve(ctx context.Context, snapshotID int64, length time.Duration) {
	if p, _ := state.Reread(ctx, t.call.DB, t.pointer); p != nil {
		line.Reserve(ctx, t.call.DB, p, strconv.FormatInt(snapshotID, 10), time.Now(), length)
	}
}

// Release ends the reservation of a job that gives up, if the table had one when it was last read.
func (t *Table) Release(ctx context.Context, snapshotID int64) {
	line.Release(ctx, t.call.DB, t.pointer, strconv.FormatInt(snapshotID, 10))
}

// WaitingParents returns the snapshots that appends which wait to be rebased were built on.
func (t *Table) WaitingParents(ctx context.Context) (map[int64]bool, error) {
	return catalog.WaitingParents(ctx, t.call, t.pointer)
}

// Jitter picks a pause below the window, for a job that has lost a commit and will try again.
func (t *Table) Jitter(window time.Duration) time.Duration {
	return t.call.DB.Config.Jitter(window)
}
