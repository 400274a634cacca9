package history

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/claim"
	"github.com/serac-catalog/serac/internal/catalog/deletion"
	"github.com/serac-catalog/serac/internal/catalog/guard"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/history/diff"
	"github.com/serac-catalog/serac/internal/iceberg/inventory"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

// Rollback asks for a table's earlier state.
type Rollback struct {
	// To is the version to return to.
	To int64
	// From, if set, is the version that the table must be at.
	From int64
	// DropDamagedRefs gives up branches and tags, but never main, whose files are gone.
	DropDamagedRefs bool
	DryRun          bool
}

// RollbackReport says what a rollback did, or would do.
type RollbackReport struct {
	From int64 `dynamodbav:"from" json:"from-version"`
	// Version is the table's afterwards. It is From if nothing changed.
	Version int64 `dynamodbav:"version" json:"version"`
	Changes bool  `dynamodbav:"changes" json:"changes"`
	// Removed and Restored count snapshots. Omitted are those of the earlier state whose files are gone.
	Removed  int `dynamodbav:"removed" json:"removed-snapshots"`
	Restored int `dynamodbav:"restored" json:"restored-snapshots"`
	Omitted  int `dynamodbav:"omitted" json:"omitted-snapshots"`
	// Checked and Unchecked count files, as in inventory.Gaps.
	Checked   int `dynamodbav:"checked" json:"checked-files"`
	Unchecked int `dynamodbav:"unchecked" json:"unchecked-files"`

	diff.Rollback `json:",inline"`
}

// RollBack commits an earlier state as the table's next version, and keeps what guards the
// table. It deletes no file, so another rollback can undo it.
func RollBack(ctx context.Context, c *catalog.Call, id naming.Ident, want Rollback) (RollbackReport, error) {
	if want.DryRun {
		c = c.Under(txn.Idempotency{})
	}
	entity := ""
	type receipt struct {
		Report RollbackReport `dynamodbav:"rollback"`
	}
	r, err := catalog.Run(ctx, c.Committing(), []store.Key{c.DB.Keys.Pointer(journal.Table, id)}, func(ch *catalog.Change) (r receipt, err error) {
		p, d, err := c.Auth.ReadCurrent(ctx, journal.Table, id, access.Write)
		if err != nil {
			return r, err
		}
		// Unlike a commit, it is not planned again on a later state, which it would discard unseen.
		entity = cmp.Or(entity, p.ID)
		if entity != p.ID {
			return r, refusal.New(refusal.CommitFailed, "Cannot roll %s back: another table has just taken its name", id)
		}
		want.From = cmp.Or(want.From, p.Version)
		if want.From != p.Version {
			return r, refusal.New(refusal.CommitFailed, "Cannot roll %s back from version %d: it is at version %d", id, want.From, p.Version)
		}
		r.Report, err = rollBack(ctx, ch, p, d.(*metadata.Table), want)
		return r, err
	})
	return r.Report, err
}

func rollBack(ctx context.Context, ch *catalog.Change, p *item.Pointer, current *metadata.Table, want Rollback) (report RollbackReport, _ error) {
	if err := p.CheckWritable(); err != nil {
		return report, err
	}
	ch.RollsBack = true
	if err := deletion.Rewind(ctx, ch.Tx, p); err != nil {
		return report, err
	}
	earlier, err := stateAt(ctx, ch.DB, p, want.To)
	if err != nil {
		return report, err
	}
	gaps, err := gapsOnReturn(ctx, ch.Auth, p, current, earlier)
	if err != nil {
		return report, err
	}
	for _, name := range metadata.ReturningRefs(current, earlier) {
		head, _ := earlier.Ref(name)
		switch file, damaged := gaps.Snapshots[head]; {
		case damaged && name == "main":
			return report, refusal.New(refusal.Invalid, "Cannot roll %s back to version %d: its rows need %s, which is missing or damaged", p.Ident(), want.To, file)
		case damaged && !want.DropDamagedRefs:
			return report, refusal.New(refusal.Invalid, "Cannot roll %s back to version %d: the ref %.100q needs %s, which is missing or damaged; drop-damaged-refs goes on without it", p.Ident(), want.To, name, file)
		}
	}
	without := metadata.Omissions{Snapshots: slices.Collect(maps.Keys(gaps.Snapshots)), Statistics: gaps.Statistics}
	next, err := metadata.Rollback(current, earlier, without, metadata.Change{Now: ch.Tx.Now, BaseLocation: p.MetadataLocation})
	if err != nil {
		return report, err
	}
	restored := len(metadata.Diff(current, next).Added)
	next, files, err := withNewHeads(ctx, ch, p, current, earlier, next, want.To)
	if err != nil {
		return report, err
	}
	held := current.HeldSnapshots()
	maps.DeleteFunc(gaps.Snapshots, func(id int64, _ string) bool { return held[id] })
	report = RollbackReport{
		From: p.Version, Version: p.Version, Changes: next != current, Removed: metadata.Diff(current, next).RemovedSnapshots, Restored: restored,
		Omitted: len(gaps.Snapshots), Checked: gaps.Checked, Unchecked: gaps.Unchecked,
		Rollback: diff.DescribeRollback(current, earlier, next),
	}
	if want.DryRun || next == current {
		ch.Tx.Actions = nil
		return report, cmp.Or(guard.AllowCommit(ctx, ch.Auth, p, current, next), ch.CheckDocument(current, next))
	}
	ch.Tx.Files = append(ch.Tx.Files, files...)
	if _, err := ch.Swap(ctx, p, current, next); err != nil {
		return report, err
	}
	report.Version++
	ch.Tx.Records[len(ch.Tx.Records)-1].Commit.RolledBackTo = want.To
	return report, nil
}

// stateAt returns the metadata that a table had at a version.
func stateAt(ctx context.Context, db *state.DB, p *item.Pointer, version int64) (*metadata.Table, error) {
	if version < 1 || version > p.Version {
		return nil, refuseVersion(p, version)
	}
	location, err := locationAt(ctx, db, p, version)
	if err != nil {
		return nil, err
	}
	at, err := objects.Parse(location)
	if err != nil || !p.Uses(at) {
		return nil, refusal.New(refusal.Invalid, "Version %d of %s has no metadata file in the table's locations", version, p.Ident())
	}
	d, err := db.ReadDocument(ctx, journal.Table, at)
	if _, unfit := errors.AsType[*state.UnfitFile](err); unfit || errors.Is(err, objects.ErrNotFound) {
		return nil, refusal.New(refusal.Invalid, "Version %d of %s is lost: its metadata file %s is missing or damaged", version, p.Ident(), location)
	}
	if err != nil {
		return nil, err
	}
	return d.(*metadata.Table), nil
}

// locationAt refuses a version that has no metadata file of its own.
func locationAt(ctx context.Context, db *state.DB, p *item.Pointer, version int64) (string, error) {
	if version == p.Version {
		return p.MetadataLocation, nil
	}
	last := version // that has the same file
	for ; ; last++ {
		next, err := db.RecordAt(ctx, p, last+1)
		if err != nil {
			return "", err
		}
		if !sharesFile(next) {
			break
		}
	}
	if last > version {
		return "", refusal.New(refusal.Invalid, "Version %d of %s has no state of its own: it is a rebased append that shares a metadata file with those up to version %d. "+
			"Choose that version, or an earlier one", version, p.Ident(), last)
	}
	if location, err := db.RecordedLocation(ctx, p, version); location != "" || err != nil {
		return location, err
	}
	return "", refusal.New(refusal.Invalid, "Version %d of %s is older than the journal's retention", version, p.Ident())
}

// gapsOnReturn checks the snapshots that a rollback puts to use: those that returning refs name,
// and those that come back.
func gapsOnReturn(ctx context.Context, authz *auth.Authorizer, p *item.Pointer, current, earlier *metadata.Table) (inventory.Gaps, error) {
	idle := map[int64]bool{}
	for _, s := range current.Snapshots() {
		idle[s.ID] = true
	}
	for _, name := range metadata.ReturningRefs(current, earlier) {
		head, _ := earlier.Ref(name)
		delete(idle, head)
	}
	ctx, cancel := context.WithDeadline(ctx, txn.LastStart(ctx))
	defer cancel()
	gaps, err := inventory.Missing(ctx, authz.DB.Files(), earlier, inventory.Options{
		Within: p.Uses, Borrowed: claim.ReadableElsewhere(authz), Snapshots: func(s metadata.Snapshot) bool { return !idle[s.ID] },
	})
	if err != nil && ctx.Err() != nil {
		return gaps, refusal.New(refusal.Invalid, "Cannot roll %s back: its files could not all be checked within one request. An engine's rollback_to_snapshot needs no check", p.Ident())
	}
	return gaps, err
}

// sharesFile reports whether a record is of a rebased append that landed in one swap with the version before it.
func sharesFile(r journal.Record) bool {
	return r.Action == journal.Committed && r.OldMetadataLocation == r.MetadataLocation
}
