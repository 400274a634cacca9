package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/handover"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/store"
)

// repeatDepth is how many later changes to a table a resent transaction is found behind.
const repeatDepth = 1000

// repeats reports whether the commit adds snapshots, and its table has them already. A
// resent commit fails its own requirements, and any refusal would make the client delete
// files that the table uses.
func (t *Target) repeats() bool { return t.Commit.Repeats(t.Base) }

// resent returns a table which shows that the request has landed before. With no table
// and no error, every table that would show it has been read, and none does.
func resent(ctx context.Context, authz *auth.Authorizer, targets []*Target, digest string) (*Target, error) {
	i := slices.IndexFunc(targets, (*Target).repeats)
	if i < 0 {
		for _, t := range targets {
			if t.err != nil && refusal.ReasonOf(t.err) == "" {
				return nil, t.err
			}
		}
		return nil, nil
	}
	if !slices.ContainsFunc(targets, func(t *Target) bool { return !t.repeats() }) {
		return targets[i], nil
	}
	return targets[i], confirmResend(ctx, authz, targets[i], digest)
}

// resentUnderAnotherName is resent for a table that has since taken the name of another in the request.
func resentUnderAnotherName(ctx context.Context, authz *auth.Authorizer, targets []*Target, digest string) (*Target, error) {
	for _, t := range targets {
		if slices.ContainsFunc(targets, func(other *Target) bool { return other.Commit.Repeats(t.Base) }) {
			return t, confirmResend(ctx, authz, t, digest)
		}
	}
	return nil, nil
}

// mayHaveExpired reports whether the commit could be a resend whose snapshot the table no longer has.
func mayHaveExpired(commit *metadata.Commit, base *metadata.Table) bool {
	_, may := commit.MayHaveExpired(base)
	return may
}

// resentAndExpired is resent for a snapshot that has expired since, while its rows live on.
func resentAndExpired(ctx context.Context, authz *auth.Authorizer, targets []*Target, digest string) (*Target, error) {
	for _, t := range targets {
		added, may := t.Commit.MayHaveExpired(t.Base)
		if !may {
			continue
		}
		q := store.Query{Partition: journal.Partition(authz.DB.Warehouse.Name, t.Pointer.ID), Descending: true, Limit: 100}
		for r, err := range state.Each[journal.Record](ctx, authz.DB, q) {
			if err != nil {
				return nil, err
			}
			// Before a rollback or a registration, the table was one whose rows need not live on.
			if r.Action == journal.Registered || (r.Commit != nil && r.Commit.RolledBackTo != 0) ||
				authz.DB.Config.Now().Sub(time.UnixMilli(r.AtMS)) > txn.IdempotencyLifetime {
				break
			}
			if r.TransactionDigest == digest && r.Commit != nil &&
				slices.ContainsFunc(r.Commit.Snapshots, func(s journal.Snapshot) bool { return s.Is(added) }) {
				return t, nil
			}
		}
	}
	return nil, nil
}

// confirmResend looks for this very request in a table's journal. One table's snapshots prove
// nothing of a table that adds none, or that is gone, or that was read a moment earlier.
func confirmResend(ctx context.Context, authz *auth.Authorizer, witness *Target, digest string) error {
	q := store.Query{Partition: journal.Partition(authz.DB.Warehouse.Name, witness.Pointer.ID), Descending: true}
	recent, err := state.List(ctx, authz.DB, q, state.PageRequest{Size: repeatDepth}, func(r journal.Record) (string, bool) { return r.TransactionDigest, true })
	if err == nil && !slices.Contains(recent.Entries, digest) {
		err = fmt.Errorf("%w: the transaction's snapshots are in %s already, from another request", refusal.ErrUnknownOutcome, witness.Ident)
	}
	return err
}

// mayBeHandedOver reports whether an earlier sending of the commit could be stored, for a leader to commit.
func (t *Target) mayBeHandedOver() bool {
	if t.Pointer == nil || !t.Pointer.MayHaveHandedAppends() {
		return false
	}
	_, notPlain := t.Commit.Append()
	return notPlain == nil
}

// unlessResent passes on the outcome of commits, but looks at their tables once more
// before a refusal. An earlier sending may have landed between the reads that led to it,
// or the request may have run out of time without any. One that was handed over is withdrawn
// first. Under a key, the receipt has settled all that already.
func unlessResent(ctx context.Context, c *Call, commits []TableCommit, digest string, r Result, outcome error) (Result, error) {
	reason := refusal.ReasonOf(outcome)
	adds := slices.ContainsFunc(commits, func(t TableCommit) bool { return t.Commit.AddsSnapshots() })
	if reason == "" || reason == refusal.Forbidden || !adds || c.Loop.Idempotency.Key != "" {
		return r, outcome
	}
	targets := readTargets(ctx, c.Auth, commits)
	if t := targets[0]; len(targets) == 1 && t.mayBeHandedOver() && !t.repeats() {
		a, _ := t.Commit.Append()
		if err := handover.Of(c.DB, t.Pointer.ID).WithdrawAll(ctx, a.Snapshot); err != nil {
			return Result{}, err
		}
		targets = readTargets(ctx, c.Auth, commits)
	}
	witness, err := resent(ctx, c.Auth, targets, digest)
	if witness == nil && err == nil {
		witness, err = resentUnderAnotherName(ctx, c.Auth, targets, digest)
	}
	if witness == nil && err == nil && reason == refusal.CommitFailed {
		witness, err = resentAndExpired(ctx, c.Auth, targets, digest)
	}
	switch {
	case err != nil:
		return Result{}, err
	case witness != nil:
		return ResultOf(witness.Pointer, witness.Base), nil
	}
	// A table that is gone cannot show a resend, so a 409 would say more than is known.
	gone := slices.IndexFunc(targets, func(t *Target) bool { return refusal.ReasonOf(t.err) == refusal.NoSuchTable && !t.Commit.Creates() })
	if gone >= 0 && errors.Is(outcome, txn.ErrOutOfTime) {
		return Result{}, targets[gone].err
	}
	return r, outcome
}
