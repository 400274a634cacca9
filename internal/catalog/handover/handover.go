// Package handover stores the rebased appends that wait for a table, so that one instance, the leader, can commit them all.
//
// An append's item gets its outcome once, on condition that it has none: from the transaction that commits it, from a
// leader that returns it, or from its own request, which withdraws it before any refusal. So however late a write arrives,
// an append lands at most once, and never after it was refused. Who leads is only advice.
//
// It may import txn, the packages below that, and the ground.
package handover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/parallel"
	"github.com/serac-catalog/serac/internal/store"
)

const (
	// life is far longer than a write can be on its way.
	life = 24 * time.Hour
	// lateness is how long after its stamp an append is expected in the store. A later one is found by the next leader.
	lateness = 300 * time.Millisecond
	// MaxBytes bounds an append, so that a leader's look at a full queue stays small.
	MaxBytes = 128 << 10
)

// shards keep each partition below DynamoDB's 1,000 write units a second, at about 8 for an append.
var shards = []int{0, 1, 2, 3}

// Append is a stored append and its key.
type Append struct {
	item.HandedAppend
	Key store.Key
}

// Queue is the appends of one table. It is not safe for concurrent use.
type Queue struct {
	db     *state.DB
	entity string
	// after is the sort key before which no append waited at the last look.
	after string
}

// Of returns a table's queue.
func Of(db *state.DB, entity string) *Queue { return &Queue{db: db, entity: entity} }

// Add stores an append. After an error it may be stored all the same, so it has to be withdrawn.
func (q *Queue) Add(ctx context.Context, a item.HandedAppend, pace *txn.Pace) (store.Key, error) {
	now := time.Now()
	key := store.Key{Partition: q.db.Keys.HandedAppends(q.entity, int(now.UnixMicro()%int64(len(shards)))), Sort: item.ArrivalOrder(now)}
	action, err := put(key, a, store.Absent())
	for err == nil {
		err = q.db.WriteOne(ctx, action)
		if err == nil || state.FailedCondition(err) { // then an earlier sending has arrived
			return key, nil
		}
		if errors.Is(err, store.ErrBusy) || errors.Is(err, store.ErrInDoubt) {
			pace.Pause(ctx, txn.TransactionTime)
			err = pace.Err(ctx)
		}
	}
	return key, err
}

// Read returns an append as it stands. Its outcome is empty while it waits, or is not stored.
func (q *Queue) Read(ctx context.Context, key store.Key) (a item.HandedAppend, err error) {
	_, err = q.db.Read(ctx, key, &a)
	return a, err
}

// Withdraw makes sure that an append can no longer land, and returns how it ended: it may have landed just before.
// The only error is refusal.ErrUnknownOutcome.
func (q *Queue) Withdraw(ctx context.Context, key store.Key, pace *txn.Pace) (item.HandedAppend, error) {
	withdrawn := item.HandedAppend{Outcome: item.AppendWithdrawn}
	action, err := End(key, withdrawn)
	for ; ctx.Err() == nil; pace.Pause(ctx, txn.TransactionTime) {
		err = q.db.WriteOne(ctx, action)
		if err == nil {
			return withdrawn, nil
		}
		if a, _ := q.Read(ctx, key); a.Outcome != "" {
			return a, nil
		}
	}
	return withdrawn, fmt.Errorf("%w: could not withdraw an append: %w", refusal.ErrUnknownOutcome, cmp.Or(err, ctx.Err()))
}

// End returns the action that gives an append its outcome, unless it has one.
func End(key store.Key, outcome item.HandedAppend) (store.Action, error) {
	return put(key, outcome, store.Missing("outcome"))
}

func put(key store.Key, a item.HandedAppend, condition store.Condition) (store.Action, error) {
	a.Expires = time.Now().Add(life).Unix()
	stored, err := store.Encode(a)
	return store.Action{Verb: store.Put, Key: key, Item: stored, If: []store.Condition{condition}}, err
}

// Waiting returns the appends whose requests still wait, the oldest first.
func (q *Queue) Waiting(ctx context.Context) ([]Append, error) {
	now := time.Now()
	after := cmp.Or(q.after, journal.Stamp(now.Add(-txn.MaxChangeTime).UnixMilli()))
	found := make([][]Append, len(shards))
	err := parallel.Every(shards, func(shard int) error {
		for stored, err := range q.db.Query(ctx, store.Query{Partition: q.db.Keys.HandedAppends(q.entity, shard), After: after}) {
			if err != nil {
				return err
			}
			if stored.Text("outcome") != "" {
				continue
			}
			a := Append{Key: stored.Key()}
			if err := stored.Decode(&a.HandedAppend); err != nil {
				return err
			}
			if a.UntilMS > now.UnixMilli() {
				found[shard] = append(found[shard], a)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	waiting := slices.SortedFunc(slices.Values(slices.Concat(found...)), func(a, b Append) int { return cmp.Compare(a.Key.Sort, b.Key.Sort) })
	q.after = journal.Stamp(now.Add(-lateness).UnixMilli())
	if len(waiting) > 0 {
		q.after = min(q.after, waiting[0].Key.Sort[:len(q.after)])
	}
	return waiting, nil
}
