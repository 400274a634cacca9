package catalog

import (
	"context"
	"errors"

	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/claim"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/line"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/store"
)

// Change is one attempt at a change to namespaces or pointers. Its methods are the steps that
// operations plan with, and they fill in Tx.
type Change struct {
	Tx     *txn.Change
	Auth   *auth.Authorizer
	DB     *state.DB
	Claims *claim.Ledger
	// Result is the state that the change leads to.
	Result Result
	// RollsBack is set by a change that returns to an earlier state.
	RollsBack bool

	// tables is how many a commit has.
	tables int
	// onConflict is set where an append may be rebased.
	onConflict conflictRule
	// writer names the commit for a reservation, which its swap ends. hasWaited is set once it has waited for another's.
	writer    string
	hasWaited bool
	// leads is set if the swap renews a leader's lease.
	leads bool
	// children holds what each namespace gains or loses, since a transaction can
	// touch an item only once.
	children map[store.Key]*childCount
	// changesProtection is set if a pointer gains or loses it, which no record says.
	changesProtection bool
}

func newChange(tx *txn.Change, authz *auth.Authorizer) *Change {
	return &Change{Tx: tx, Auth: authz, DB: tx.DB, Claims: claim.NewLedger(tx, authz)}
}

// Run is txn.Run for a plan that takes a Change. If that meets another writer's reservation, it waits, once.
func Run[R any](ctx context.Context, c *Call, subjects []store.Key, plan func(*Change) (R, error)) (R, error) {
	for hasWaited := false; ; hasWaited = true {
		result, err := txn.Run(ctx, c.Loop, subjects, func(tx *txn.Change) (R, error) {
			ch := newChange(tx, c.Auth)
			ch.hasWaited = hasWaited
			result, err := plan(ch)
			// Without a record nothing is written, as in a dry run.
			if err != nil || len(tx.Records) == 0 {
				return result, err
			}
			ch.addChildCounts()
			return result, ch.Claims.Finish()
		})
		reserved, waits := errors.AsType[reservedTable](err)
		if !waits {
			return result, err
		}
		line.AwaitReservation(ctx, c.DB, reserved.pointer, txn.LastStart(ctx))
	}
}

// Apply is Run for a plan that leaves its outcome in the change's Result.
func (c *Call) Apply(ctx context.Context, subjects []store.Key, plan func(*Change) error) (Result, error) {
	return Run(ctx, c, subjects, func(ch *Change) (Result, error) {
		err := plan(ch)
		return ch.Result, err
	})
}

// ApplyTo is Apply for a change to one name.
func (c *Call) ApplyTo(ctx context.Context, kind journal.Kind, id naming.Ident, plan func(*Change) error) (Result, error) {
	return c.Apply(ctx, []store.Key{c.DB.Keys.Pointer(kind, id)}, plan)
}
