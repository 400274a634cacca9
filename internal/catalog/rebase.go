package catalog

import (
	"cmp"
	"context"
	"errors"

	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/guard"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/line"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/iceberg/rebase"
)

// maxRebaseTries bounds the reads for an append that a busy table cannot take.
const maxRebaseTries = 3

// staleAppend ends the ordinary loop, with nothing written and nothing refused yet.
type staleAppend struct {
	*Target
	append *metadata.Append
}

func (staleAppend) Error() string { return "the append is stale" }

// conflictRule says what becomes of a commit that does not fit its table's state.
type conflictRule func(t *Target, conflict error) error

// rebasing runs the commit loop for one table. If it meets an append that can be rebased, that
// is tried. Whatever stops it then, the loop runs again and has the last word.
func rebasing(ctx context.Context, c *Call, digest string, loop func(conflictRule) (Result, error)) (Result, error) {
	lastStart := txn.LastStart(ctx)
	offer := func(t *Target, conflict error) error { return offerRebase(ctx, c.Auth, t, conflict) }
	r, err := loop(offer)
	for try := 1; ; try++ {
		stale, ok := errors.AsType[staleAppend](err)
		if !ok {
			return r, err
		}
		line.Release(ctx, c.DB, stale.Pointer, stale.Commit.Writer())
		var plain *rebase.Plain
		plain, err = rebase.Inspect(ctx, filesOf(c.DB, stale.Pointer), stale.Base, stale.append)
		if err == nil {
			r, err = awaitRebase(ctx, &appender{Call: c, pointer: stale.Pointer, plain: plain, digest: digest, lastStart: lastStart})
		}
		why, stopped := errors.AsType[rebase.Obstacle](err)
		if err == nil || errors.Is(err, refusal.ErrUnknownOutcome) {
			return r, err
		} else if !stopped {
			return txn.Conclude(ctx, c.Committing().Loop, r, err)
		}
		r, err = loop(func(t *Target, conflict error) error {
			// What stopped it may have passed, as a drop does with an undrop, and then another sending could land.
			if moved := state.KeyOf(t.Pointer) != state.KeyOf(stale.Pointer); moved && try < maxRebaseTries {
				return offer(t, conflict)
			}
			return refuseRebase(conflict, why)
		})
	}
}

// rebases reports whether a table has its appends rebased, by its own property or else by the nearest above it.
func rebases(ctx context.Context, authz *auth.Authorizer, p *item.Pointer, table *metadata.Table) (on bool, err error) {
	properties := p.InForce(table.Properties())
	if _, own := properties[property.RebaseAppends.Name]; !own {
		properties, err = guard.Inherited(ctx, authz, p.Namespace, nil)
	}
	return property.RebaseAppends.IsTrue(properties), err
}

// offerRebase turns a conflict into a staleAppend, if the table and the commit allow.
func offerRebase(ctx context.Context, authz *auth.Authorizer, t *Target, conflict error) error {
	if t.Base == nil || !t.Commit.AddsSnapshots() {
		return conflict
	}
	if on, err := rebases(ctx, authz, t.Pointer, t.Base); !on {
		return cmp.Or(err, conflict)
	}
	a, why := t.Commit.Append()
	if why == nil {
		why = t.Base.CheckRebase(a)
	}
	if why != nil {
		return refuseRebase(conflict, why)
	}
	return staleAppend{t, a}
}

func refuseRebase(conflict, why error) error {
	return refusal.New(refusal.CommitFailed, "%v. It was not rebased: %v", conflict, why)
}

func filesOf(db *state.DB, p *item.Pointer) rebase.Files {
	return rebase.Files{Store: db.Files(), Within: p.Uses, Lists: db.Lists}
}
