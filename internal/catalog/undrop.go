package catalog

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/admin"
	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/custody"
	"github.com/serac-catalog/serac/internal/catalog/deletion"
	"github.com/serac-catalog/serac/internal/catalog/dropped"
	"github.com/serac-catalog/serac/internal/catalog/guard"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/iceberg/inventory"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

// Undrop asks for a dropped table or view.
type Undrop struct {
	// As is the name to give it. A part that is empty stays as it was.
	As naming.Ident
	// SkipFileCheck looks at no file but the metadata file.
	SkipFileCheck bool
	// RollsForward says that it repeats what a restore forgot, and so writes no note.
	RollsForward bool
}

// UndropReport says what an undrop restored.
type UndropReport struct {
	Kind             journal.Kind     `dynamodbav:"kind" json:"kind"`
	Namespace        naming.Namespace `dynamodbav:"namespace" json:"namespace"`
	Name             string           `dynamodbav:"name" json:"name"`
	EntityID         string           `dynamodbav:"entity" json:"entity-id"`
	Version          int64            `dynamodbav:"version" json:"version"`
	MetadataLocation string           `dynamodbav:"metadata" json:"metadata-location"`
	// Changes is false if it was live under that name already.
	Changes bool `dynamodbav:"changes" json:"changes"`
	// Checked and Unchecked count files, as in inventory.Gaps.
	Checked   int `dynamodbav:"checked" json:"checked-files"`
	Unchecked int `dynamodbav:"unchecked" json:"unchecked-files"`
	// DamagedRefs counts the branches and tags, main aside, that lack a file.
	DamagedRefs int `dynamodbav:"damaged_refs" json:"damaged-refs"`
}

// Undrop brings a table or view back with its id, and so with its grants and history, and
// cancels its purge. It needs manage on what was dropped, and create on the namespace.
func (c *Call) Undrop(ctx context.Context, entityID string, want Undrop) (UndropReport, error) {
	missing := refusal.New(refusal.NoSuchTable, "No dropped table or view has the id %.100q", entityID)
	if uuid.Validate(entityID) != nil {
		return UndropReport{}, missing
	}
	type receipt struct {
		Report UndropReport `dynamodbav:"undrop"`
	}
	r, err := Run(ctx, c, []store.Key{item.TombstoneKey(c.DB.Warehouse.Name, entityID)}, func(ch *Change) (r receipt, err error) {
		t, err := c.DB.TombstoneOf(ctx, entityID)
		switch {
		case err != nil:
			return r, err
		case t == nil:
			r.Report, err = findUndropped(ctx, c.Auth, entityID, want, missing)
			return r, err
		case t.WarehouseID != c.DB.Warehouse.ID || t.Kind == journal.Function:
			return r, missing
		}
		if err := c.Auth.Allow(ctx, access.Manage, c.Auth.PointerSecurable(&t.Pointer), missing); err != nil {
			return r, err
		}
		r.Report, err = undrop(ctx, ch, t, want)
		return r, err
	})
	return r.Report, err
}

func (want Undrop) nameFor(p *item.Pointer) naming.Ident {
	to := p.Ident()
	if len(want.As.Namespace) > 0 {
		to.Namespace = want.As.Namespace
	}
	if want.As.Name != "" {
		to.Name = want.As.Name
	}
	return to
}

func reportOn(p *item.Pointer) UndropReport {
	return UndropReport{Kind: p.Kind, Namespace: p.Namespace, Name: p.Name, EntityID: p.ID, Version: p.Version, MetadataLocation: p.MetadataLocation}
}

// findUndropped answers for an id that has no tombstone, as after a lost reply.
func findUndropped(ctx context.Context, authz *auth.Authorizer, entityID string, want Undrop, missing error) (UndropReport, error) {
	p, err := authz.DB.PointerByID(ctx, entityID)
	switch {
	case refusal.ReasonOf(err) == refusal.NoSuchTable, p != nil && p.Kind == journal.Function:
		return UndropReport{}, missing
	case err != nil:
		return UndropReport{}, err
	case p == nil:
		return UndropReport{}, txn.ErrLost // it was dropped just now
	}
	if err := authz.Allow(ctx, access.Manage, authz.PointerSecurable(p), missing); err != nil {
		return UndropReport{}, err
	}
	if !want.nameFor(p).Equal(p.Ident()) {
		return UndropReport{}, refusal.New(refusal.AlreadyExists, "The %s is not dropped: it exists as %s", p.Kind, p.Ident())
	}
	return reportOn(p), nil
}

func checkRestorable(t *item.Tombstone, now time.Time) error {
	why := ""
	switch {
	case t.State == item.StateForfeited:
		why = "it was unregistered, or another table has taken its location"
	case t.State == item.StatePurging:
		why = "its files are being purged"
	case t.State == item.StatePurged:
		why = "its files have been purged"
	case t.State != item.StateKept || t.UntilMS <= now.UnixMilli():
		why = "that was possible until " + time.UnixMilli(t.UntilMS).UTC().Format(time.RFC3339) +
			". While its files exist, it can be registered anew from " + t.MetadataLocation
	default:
		return nil
	}
	return refusal.New(refusal.Invalid, "Cannot restore %s: %s", t.Ident(), why)
}

func undrop(ctx context.Context, ch *Change, t *item.Tombstone, want Undrop) (UndropReport, error) {
	if err := checkRestorable(t, ch.Tx.Now); err != nil {
		return UndropReport{}, err
	}
	to := want.nameFor(&t.Pointer)
	fresh, _, err := ch.NewPointer(ctx, t.Kind, to)
	if reason := refusal.ReasonOf(err); reason == refusal.AlreadyExists || reason == refusal.NoSuchNamespace {
		err = refusal.New(reason, "%v. Restore %s under another name", err, t.Ident())
	}
	p := t.Pointer
	report := reportOn(&p)
	if err == nil {
		err = guard.AllowMove(ctx, ch.Auth, &p, to.Namespace)
	}
	if err == nil {
		err = checkRemains(ctx, ch.Auth, &p, want, &report)
	}
	if err != nil {
		return UndropReport{}, unlessTurned(ctx, ch, t, err)
	}
	if !want.RollsForward {
		if err := deletion.NoteCancelledPurge(ch.Tx, t, custody.UndropNote, t.MetadataLocation); err != nil {
			return UndropReport{}, err
		}
	}

	r := p.Next(journal.Undropped)
	r.Namespace, r.Name = to.Namespace, to.Name
	if !to.Equal(p.Ident()) {
		r.OldNamespace, r.OldName = p.Namespace, p.Name
	}
	ch.Tx.Record(r)
	// As in a rename, it keeps its own grants, and inherits from its new parents only.
	p.Namespace, p.Name, p.Lineage = to.Namespace, to.Name, fresh.Lineage
	report.Namespace, report.Name, report.Version, report.Changes = p.Namespace, p.Name, r.Version, true

	stored, err := p.Moved(map[string]any{"namespace": p.Namespace, "namespace_id": fresh.NamespaceID, "name": p.Name, "lineage": p.Lineage})
	added, unfit := store.Marshal(t.Drop)
	for attribute := range added {
		delete(stored, attribute)
	}
	ch.Tx.AddVersioned(store.Action{Verb: store.Delete, Key: item.TombstoneKey(ch.DB.Warehouse.Name, t.ID), If: t.Unchanged()})
	ch.Tx.Add(store.Action{Verb: store.Put, Key: ch.DB.Keys.Pointer(p.Kind, to), Item: stored, If: []store.Condition{store.Absent()}})
	ch.countChild(to.Namespace, fresh.NamespaceID, +1)
	dropped.RemoveFromLists(ch.Tx, t)
	return report, errors.Join(err, unfit, admin.PutGrants(ch.Tx, ch.Auth.PointerSecurable(&p), p.Grants, false))
}

// unlessTurned passes a refusal on, unless another undrop or a purge has caused it just now.
func unlessTurned(ctx context.Context, ch *Change, t *item.Tombstone, refusal error) error {
	if now, err := ch.DB.TombstoneOf(ctx, t.ID); err == nil && (now == nil || now.Version != t.Version) {
		return txn.ErrLost
	}
	return refusal
}

// checkRemains looks for the files of each branch and tag, since an engine can purge on its own side.
func checkRemains(ctx context.Context, authz *auth.Authorizer, p *item.Pointer, want Undrop, report *UndropReport) error {
	p, err := authz.DB.FollowDelta(ctx, p)
	if err != nil {
		return err
	}
	d, err := authz.DB.CommittedDocument(ctx, p.Kind, p.MetadataLocation)
	if errors.Is(err, objects.ErrNotFound) || errors.Is(err, state.ErrDamagedFile) {
		return refusal.New(refusal.Invalid, "Cannot restore %s: its metadata file %s is missing or damaged. An engine may have purged it", p.Ident(), p.MetadataLocation)
	}
	table, ok := d.(*metadata.Table)
	if err != nil || !ok || want.SkipFileCheck {
		return err
	}
	heads := map[int64]int{}
	for _, name := range table.RefNames() {
		head, _ := table.Ref(name)
		heads[head]++
	}
	ctx, cancel := context.WithDeadline(ctx, txn.LastStart(ctx))
	defer cancel()
	gaps, err := inventory.Missing(ctx, authz.DB.Files(), table, inventory.Options{
		Within: p.Uses, Snapshots: func(s metadata.Snapshot) bool { return heads[s.ID] > 0 },
	})
	if err != nil && ctx.Err() != nil {
		return refusal.New(refusal.Invalid, "Cannot restore %s: its files could not all be checked within one request; skip-file-check goes on without that", p.Ident())
	}
	if main, ok := table.Ref("main"); ok && gaps.Snapshots[main] != "" {
		return refusal.New(refusal.Invalid, "Cannot restore %s: its rows need %s, which is missing or damaged. An engine may have purged it; skip-file-check restores what is left",
			p.Ident(), gaps.Snapshots[main])
	}
	for head := range gaps.Snapshots {
		report.DamagedRefs += heads[head]
	}
	report.Checked, report.Unchecked = gaps.Checked, gaps.Unchecked
	return err
}
