package handover

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/store"
)

// reach is how long after it was stored an append can land: its own request's time, and then a leader's.
const reach = 2 * txn.MaxChangeTime

// Open makes sure that a table's pointer says MayHaveHandedAppends, so that only such tables pay for WithdrawAll.
// It reports false if the table no longer has its name.
func Open(ctx context.Context, db *state.DB, p *item.Pointer, pace *txn.Pace) (bool, error) {
	mark, err := store.Marshal(item.Precedence{Leader: "nobody"})
	if err != nil {
		return false, err
	}
	for !p.MayHaveHandedAppends() {
		// In a burst another has often been first, and a write would only disturb its swap.
		now, err := state.Reread(ctx, db, p)
		if err == nil && (now == nil || now.MayHaveHandedAppends()) {
			return now != nil, nil
		}
		unmarked := []store.Condition{store.Equal("id", p.ID), store.Missing("leader")}
		if db.WriteOne(ctx, store.Action{Verb: store.Update, Key: db.Keys.Pointer(p.Kind, p.Ident()), Item: mark, If: unmarked}) == nil {
			break
		}
		pace.Pause(ctx, txn.TransactionTime)
		if err := pace.Err(ctx); err != nil {
			return false, err
		}
	}
	return true, nil
}

// commitOf tells a resend from a retry, which keeps the snapshot's id and has another manifest list.
func commitOf(snapshot metadata.Snapshot) string {
	digest := sha256.Sum256(fmt.Append(nil, snapshot.ID, " ", snapshot.ManifestList()))
	return hex.EncodeToString(digest[:16])
}

// WithdrawAll makes sure that no sending of an append that was handed over so far can land from here on.
// One may have landed just before. The only error is refusal.ErrUnknownOutcome.
func (q *Queue) WithdrawAll(ctx context.Context, snapshot metadata.Snapshot) error {
	pace := &txn.Pace{LastStart: txn.LastStart(ctx), Jitter: q.db.Config.Jitter}
	for {
		err := q.tryWithdrawAll(ctx, snapshot, pace)
		if err == nil || errors.Is(err, refusal.ErrUnknownOutcome) {
			return err
		}
		if ctx.Err() != nil {
			return fmt.Errorf("%w: could not withdraw earlier sendings of an append: %s", refusal.ErrUnknownOutcome, err.Error())
		}
		pace.Pause(ctx, txn.TransactionTime)
	}
}

// tryWithdrawAll stores a note first. A sending that is still on its way to the store escapes the look
// that follows, but any leader who finds it then finds the note too, later in the same partition.
func (q *Queue) tryWithdrawAll(ctx context.Context, snapshot metadata.Snapshot, pace *txn.Pace) error {
	now, partition, commit := time.Now(), q.partitionOf(snapshot), commitOf(snapshot)
	// It sorts before a new sending, even if the clock has not moved by then.
	note := store.Key{Partition: partition, Sort: item.ArrivalOrder(now.Add(-time.Nanosecond))}
	if err := q.create(ctx, note, item.HandedAppend{Outcome: item.AppendRefused, Commit: commit}, pace); err != nil {
		return err
	}
	for stored, err := range q.db.Query(ctx, store.Query{Partition: partition, After: journal.Stamp(now.Add(-reach).UnixMilli())}) {
		if err != nil {
			return err
		}
		if stored.Text("outcome") != "" || stored.Text("commit") != commit {
			continue
		}
		if _, err := q.Withdraw(ctx, stored.Key(), pace); err != nil {
			return err
		}
	}
	return nil
}
