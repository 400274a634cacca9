// Package handover stores the rebased appends that wait for a table, so that one instance, the leader, can commit them all.
//
// An append's item gets its outcome once, on condition that it has none: from the transaction that commits it, from a
// leader that returns it, or from its own request, which withdraws it before any refusal. So however late a write arrives,
// an append lands at most once, and never after it was refused. An append can outlive its request, so the refusal
// of a resend withdraws it too. Who leads is only advice.
//
// It may import txn, the packages below that, and the ground.
package handover

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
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
	// MaxWaiting bounds a table's appends, since each that waits holds a function, of an account's usual 1,000.
	MaxWaiting = 256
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

// Add stores an append to a table that Open has marked. After an error it may be stored all the same, so it has to be withdrawn.
func (q *Queue) Add(ctx context.Context, snapshot metadata.Snapshot, a item.HandedAppend, pace *txn.Pace) (store.Key, error) {
	key := store.Key{Partition: q.partitionOf(snapshot), Sort: item.ArrivalOrder(time.Now())}
	a.Commit = commitOf(snapshot)
	return key, q.create(ctx, key, a, pace)
}

// partitionOf is the same for every sending of an append.
func (q *Queue) partitionOf(snapshot metadata.Snapshot) string {
	digest := sha256.Sum256(fmt.Append(nil, snapshot.ID))
	return q.db.Keys.HandedAppends(q.entity, int(digest[0])%len(shards))
}

func (q *Queue) create(ctx context.Context, key store.Key, a item.HandedAppend, pace *txn.Pace) error {
	action, err := put(key, a, store.Absent())
	for err == nil {
		err = q.db.WriteOne(ctx, action)
		if err == nil || state.FailedCondition(err) { // then an earlier sending has arrived
			return nil
		}
		if errors.Is(err, store.ErrBusy) || errors.Is(err, store.ErrInDoubt) {
			pace.Pause(ctx, txn.TransactionTime)
			err = pace.Err(ctx)
		}
	}
	return err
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
			if item.AppendOutcome(stored.Text("outcome")) == item.AppendRefused {
				found[shard] = slices.DeleteFunc(found[shard], func(a Append) bool { return a.Commit == stored.Text("commit") })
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
