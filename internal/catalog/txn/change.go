package txn

import (
	"context"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/store"
)

// Change is one attempt: the files to write, and the transaction that makes them count.
// A plan fills it in.
type Change struct {
	DB     *state.DB
	Caller auth.Caller
	// Token tells this attempt's journal records from those of any other.
	Token string
	Now   time.Time

	Files   []File
	Actions []store.Action
	Records []journal.Record
	// Transaction is the digest of a commit to several tables.
	Transaction string
	// Receipts are those of other requests that share the change.
	Receipts []store.Action
	// Handovers end the appends that other instances have stored. No backup holds their items, so they need no redo.
	Handovers []store.Action
	// ChangesPolicy is set by a change to roles, grants, clients or warehouses.
	ChangesPolicy bool
	// AfterLanding is tidying up, which cannot fail the change.
	AfterLanding []func(context.Context) error

	loop Loop
	// policyIf is set if the change rests on the roles, grants, clients and warehouses that it has read.
	policyIf []store.Condition
	// plainSwaps counts the actions that came by AddPlainSwap.
	plainSwaps int
	// fenced is set once the change has a condition that could fail now and hold
	// later, such as "this name is free".
	fenced bool
}

// Add puts an action in the transaction.
func (ch *Change) Add(action store.Action) {
	ch.Actions = append(ch.Actions, action)
	ch.fenced = true
}

// AddVersioned is Add for an action whose only condition is an entity's version,
// and whose journal record takes the next one. A version never comes back.
func (ch *Change) AddVersioned(action store.Action) {
	ch.Actions = append(ch.Actions, action)
}

// AddPlainSwap is AddVersioned for a move of a pointer that one journal record describes in full.
// A change with no other writes is a plain commit, which needs no redo item.
func (ch *Change) AddPlainSwap(action store.Action) {
	ch.AddVersioned(action)
	ch.plainSwaps++
}

// Record adds a journal record, filling in who and when.
func (ch *Change) Record(r journal.Record) { ch.RecordFor(ch.Caller, r) }

// RecordFor is Record for another request that shares the change.
func (ch *Change) RecordFor(caller auth.Caller, r journal.Record) {
	if r.Warehouse == "" {
		r.Warehouse = ch.DB.Warehouse.Name
	}
	r.AtMS, r.Attempt = ch.Now.UnixMilli(), ch.Token
	r.Principal, r.RequestID = caller.Principal, caller.RequestID
	ch.Records = append(ch.Records, r)
}

// seal returns the whole transaction.
func (ch *Change) seal(ctx context.Context, result any) ([]store.Action, error) {
	if err := ch.addPolicyChange(); err != nil {
		return nil, err
	}
	epoch, effects, err := ch.effects(ctx)
	if err != nil {
		return nil, err
	}
	for _, handover := range ch.Handovers {
		ch.Add(handover)
	}
	logged := len(ch.Actions)
	for _, r := range ch.Records {
		r.Epoch = epoch
		if ch.Transaction != "" {
			r.TransactionSize, r.TransactionDigest = len(ch.Records), ch.Transaction
		}
		item, err := r.Item(ch.DB.Config.JournalRetention)
		if err != nil {
			return nil, err
		}
		ch.AddVersioned(store.Action{Verb: store.Put, Key: r.Key(), Item: item, If: []store.Condition{store.Absent()}})
	}
	if ch.loop.Idempotency.Key != "" {
		put, err := ch.loop.PutReceipt(result)
		if err != nil {
			return nil, err
		}
		ch.AddVersioned(put) // a receipt, too, outlasts any request
	}
	ch.Actions = append(ch.Actions, ch.Receipts...)
	if ch.fenced {
		ch.Add(store.Action{Verb: store.Check, Key: ch.DB.Keys.Fence(ch.Token), If: []store.Condition{store.Absent()}})
	}
	if len(ch.Actions) > store.MaxActions {
		return nil, errTooManyActions
	}
	err = ch.addRedo(effects, logged)
	return ch.Actions, err
}

var errTooManyActions = refusal.New(refusal.Invalid, "The request would write more than %d items in one transaction. Change fewer tables at once, or choose a location that is less deep and has fewer dropped tables below it", store.MaxActions)
