package catalog

import (
	"cmp"
	"context"
	"errors"

	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/deletion"
	"github.com/serac-catalog/serac/internal/catalog/guard"
	"github.com/serac-catalog/serac/internal/catalog/handover"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/store"
)

// CommitTable applies a commit to a table's current state, again if another commit
// comes first, and returns the state that it led to. The innermost function is the plan of one
// attempt; rebasing, unlessResent and awaitTurn only come into play once the loop would refuse.
func (c *Call) CommitTable(ctx context.Context, id naming.Ident, commit *metadata.Commit) (Table, error) {
	var planned error
	t, lastStart := &Target{TableCommit: TableCommit{Ident: id, Commit: commit}}, txn.LastStart(ctx)
	r, err := rebasing(ctx, c, "", func(onConflict conflictRule) (Result, error) {
		return c.Committing().ApplyTo(ctx, journal.Table, id, func(ch *Change) error {
			t = &Target{TableCommit: t.TableCommit}
			if t.read(ctx, c.Auth); t.repeats() {
				ch.Result = ResultOf(t.Pointer, t.Base)
				return nil
			}
			ch.onConflict = onConflict
			ch.Result, planned = ch.CommitTable(ctx, t)
			return planned
		})
	})
	// A failed requirement rests on the very read that found no repeat.
	if err != nil && (!errors.Is(err, planned) || commit.Creates() || mayHaveExpired(commit, t.Base) || t.mayBeHandedOver()) {
		r, err = unlessResent(ctx, c, []TableCommit{{Ident: id, Commit: commit}}, "", r, err)
	}
	awaitTurn(ctx, c, t, err, lastStart)
	return outcome[*metadata.Table](ctx, c, journal.Table, id, r, err)
}

// Target is a commit, and the state of its table as one attempt found it.
type Target struct {
	TableCommit
	Pointer *item.Pointer
	Base    *metadata.Table
	err     error
}

func (t *Target) read(ctx context.Context, authz *auth.Authorizer) {
	var d state.Document
	t.Pointer, d, t.err = authz.ReadCurrent(ctx, journal.Table, t.Ident, access.Write)
	t.Base, _ = d.(*metadata.Table)
}

// CommitTable checks a commit's requirements against the state that was read, and plans its result.
func (ch *Change) CommitTable(ctx context.Context, t *Target) (Result, error) {
	if refusal.ReasonOf(t.err) == refusal.NoSuchTable && t.Commit.Creates() {
		return createByCommit(ctx, ch, t.TableCommit)
	}
	if t.err != nil {
		return Result{}, t.err
	}
	// Before the requirements, whose 409 a writer would retry.
	if err := t.Pointer.CheckWritable(); err != nil && t.Commit.AddsSnapshots() {
		return Result{}, err
	}
	ch.followConsent(t)
	next, err := t.Commit.Apply(t.Base, metadata.Change{Now: ch.Tx.Now, BaseLocation: t.Pointer.MetadataLocation, Always: t.Pointer.ConsentChanged})
	if err == nil {
		err = ch.checkParents(ctx, t)
	} else if ch.onConflict != nil && refusal.ReasonOf(err) == refusal.CommitFailed {
		err = ch.onConflict(t, err)
	}
	if err == nil && next != t.Base {
		err = ch.giveWay(ctx, t)
	}
	if err != nil {
		return Result{}, err
	}
	return ch.Swap(ctx, t.Pointer, t.Base, next)
}

// Swap plans a new metadata file and the move of the pointer to it, if next differs.
func (ch *Change) Swap(ctx context.Context, p *item.Pointer, base, next state.Document) (Result, error) {
	if next == base {
		return ResultOf(p, base), nil
	}
	if err := p.CheckWritable(); err != nil {
		return Result{}, err
	}
	if err := guard.AllowCommit(ctx, ch.Auth, p, base, next); err != nil {
		return Result{}, err
	}
	p.FollowRemovals(base.Properties(), next.Properties())
	if err := ch.Claims.Claim(ctx, ch.Claims.HolderOf(p), p, next); err != nil {
		return Result{}, err
	}
	r := p.Next(journal.Committed)
	location, err := ch.addFile(p, r.Version, base, next)
	if err != nil {
		return Result{}, err
	}
	r.OldMetadataLocation, r.MetadataLocation, r.Commit = p.MetadataLocation, location, summarize(base, next)
	if p.ConsentChanged {
		// A property can come into force without a change, and maintenance has to hear of that.
		r.Commit.Properties, r.Reason = true, cmp.Or(p.StoredConsent().Reason(), "the catalog has consent to delete the table's files")
	}
	ch.Tx.Record(r)
	return resultAfter(r, next), ch.swapPointer(p, r.MetadataLocation, r.Version)
}

// swapPointer plans the pointer's part of a commit, or of several that share a metadata file.
func (ch *Change) swapPointer(p *item.Pointer, location string, version int64) error {
	update, err := ch.pointerUpdate(p, location, version, map[string]any{})
	if version == p.Version+1 && !ch.changesProtection && !p.ConsentChanged {
		ch.Tx.AddPlainSwap(update)
	} else {
		ch.Tx.AddVersioned(update)
	}
	return err
}

// MovePointer plans a version other than a commit: the pointer takes the record's metadata location, and some attributes.
func (ch *Change) MovePointer(p *item.Pointer, r journal.Record, attributes map[string]any) error {
	r.OldMetadataLocation = p.MetadataLocation
	ch.Tx.Record(r)
	update, err := ch.pointerUpdate(p, r.MetadataLocation, r.Version, attributes)
	ch.Tx.AddVersioned(update)
	return err
}

// pointerUpdate is the swap itself: the pointer takes a metadata location, on condition that it still holds the one that was read.
func (ch *Change) pointerUpdate(p *item.Pointer, location string, version int64, attributes map[string]any) (store.Action, error) {
	attributes["metadata_location"], attributes["version"], attributes["claims"] = location, version, p.Claims
	if ch.changesProtection {
		attributes[protectedAttribute] = p.Protected
	}
	if ch.writer != "" && p.ReservedBy(ch.writer) {
		attributes[item.ReservedUntilAttribute] = 0
	}
	if ch.leads {
		attributes[item.LeaderUntilAttribute] = handover.LeaseEnd()
	}
	if p.ConsentChanged {
		attributes["consent"], attributes["registered"] = p.Consent, p.Registered
	}
	changed, err := store.Marshal(attributes)
	return store.Action{Verb: store.Update, Key: ch.DB.Keys.Pointer(p.Kind, p.Ident()), Item: changed, If: p.Unchanged()}, err
}

func createByCommit(ctx context.Context, ch *Change, t TableCommit) (Result, error) {
	p, birth, err := ch.NewPointer(ctx, journal.Table, t.Ident)
	if err != nil {
		return Result{}, ch.unlessAppeared(ctx, t.Ident, err) // this may be its repeat
	}
	table, err := t.Commit.Apply(nil, birth)
	if err != nil {
		return Result{}, err
	}
	return ch.create(ctx, p, table)
}

func summarize(before, after state.Document) *journal.Commit {
	table, ok := after.(*metadata.Table)
	if !ok {
		return nil
	}
	base, _ := before.(*metadata.Table)
	return journal.Summarize(base, table)
}

// checkParents refuses a snapshot that was built on one which maintenance may have expired
// since. It names its parent's files, and no requirement of a staged snapshot would fail.
func (ch *Change) checkParents(ctx context.Context, t *Target) error {
	parent, missing := t.Commit.MissingParent(t.Base)
	if !missing {
		return nil
	}
	s, err := deletion.ReadLease(ctx, ch.DB, t.Pointer)
	if err != nil || !s.Expired {
		return err
	}
	return refusal.New(refusal.CommitFailed, "Requirement failed: the parent snapshot %d has expired", parent)
}
