package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/handover"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/iceberg/rebase"
	"github.com/serac-catalog/serac/internal/parallel"
	"github.com/serac-catalog/serac/internal/store"
)

const (
	// pollTime spaces a waiter's reads of its own append. With every fourth it reads the pointer,
	// which so stays below DynamoDB's 3,000 reads a second with 200 waiters.
	pollTime, pollsPerPointer = 25 * time.Millisecond, 4
	// pollsPerWait spaces them further as a wait grows, so that waiters do not keep a strained store from recovering.
	pollsPerWait = 30
	// tenure is how long a leader goes on committing for others, while its own client waits. A new
	// one starts with a cold cache, which costs about as much as a swap.
	tenure = 2 * time.Second
)

var (
	errTooManyAppends = refusal.New(refusal.Busy, "%d appends are waiting for the table already. Nothing was changed; try again", handover.MaxWaiting)
	errResendRefused  = refusal.New(refusal.Busy, "Another sending of this commit was refused. Nothing was changed; try again")
)

// handOver stores an append for whichever instance leads, and takes the lead if none does.
// It refuses only what it has withdrawn, or what a leader has returned.
func handOver(ctx context.Context, a *appender) (Result, error) {
	stored, err := a.encode()
	if err != nil {
		return Result{}, err
	}
	queue, pace := handover.Of(a.DB, a.pointer.ID), &txn.Pace{LastStart: a.lastStart, Jitter: a.DB.Config.Jitter}
	if there, err := handover.Open(ctx, a.DB, a.pointer, pace); !there {
		return Result{}, cmp.Or(err, error(errMovedOn))
	}
	key, err := queue.Add(ctx, a.plain.Snapshot, stored, pace)
	var ended item.HandedAppend
	for poll, since := 0, time.Now(); err == nil && ended.Outcome == ""; poll++ {
		if poll%pollsPerPointer == 0 {
			err = leadIfFree(ctx, a)
		}
		if err == nil && poll > 0 {
			parallel.Sleep(ctx, min(max(pollTime, time.Since(since)/pollsPerWait), 4*pollTime))
		}
		ended, _ = queue.Read(ctx, key) // the next read, or the withdrawal, makes up for one that fails
		err = cmp.Or(err, pace.Err(ctx))
	}
	if ended.Outcome == "" {
		var doubt error
		ended, doubt = queue.Withdraw(ctx, key, pace)
		err = cmp.Or(doubt, err)
	}
	switch ended.Outcome {
	case item.AppendLanded:
		r := Result{MetadataLocation: ended.MetadataLocation, Entity: a.pointer.ID, Version: ended.Version}
		r.Document, _ = a.DB.Cache.Get(state.CacheKey{Location: r.MetadataLocation, Entity: r.Entity, Version: r.Version})
		return r, nil
	case item.AppendReturned:
		return Result{}, rebase.Obstacle{Reason: ended.Obstacle}
	case item.AppendSurplus:
		return Result{}, errTooManyAppends
	}
	return Result{}, cmp.Or(err, errResendRefused)
}

// leadIfFree commits the appends that wait, for as long as more come. An error is this
// request's alone: the others go on waiting, and each finds out for itself.
func leadIfFree(ctx context.Context, a *appender) error {
	p, err := state.Reread(ctx, a.DB, a.pointer)
	if err != nil {
		return nil //nolint:nilerr // it looks again soon
	}
	if p == nil {
		return errMovedOn
	}
	s := &stacker{call: a.Call, pointer: p, leader: handover.Lead(ctx, a.DB, p)}
	if s.leader == "" {
		return nil
	}
	// Time is left for its own answer, whatever becomes of the others' appends.
	ctx, cancel := context.WithDeadline(ctx, a.lastStart.Add(state.WriteTimeout))
	defer cancel()
	seen := 0
	defer func() { handover.Resign(ctx, a.DB, p, s.leader, seen > 1) }()
	queue, pace := handover.Of(a.DB, p.ID), &txn.Pace{LastStart: a.lastStart, Jitter: a.DB.Config.Jitter}
	for end := time.Now().Add(tenure); time.Now().Before(end) && pace.Err(ctx) == nil; {
		waiting, err := queue.Waiting(ctx)
		if err != nil || len(waiting) == 0 {
			return nil //nolint:nilerr // as above
		}
		seen += len(waiting)
		refuseSurplus(ctx, a.DB, waiting[min(len(waiting), handover.MaxWaiting):])
		err = commitHanded(ctx, s, pace, waiting)
		// A read that was throttled is no reason to fail the leader's own append.
		if _, reserved := errors.AsType[reservedTable](err); reserved || errors.Is(err, errHasLeader) || errors.Is(err, store.ErrBusy) {
			return nil
		}
		if err != nil && !errors.Is(err, txn.ErrLost) {
			return err
		}
	}
	return nil
}

// refuseSurplus ends the appends that are past the limit. The next look finds those that it fails to end.
func refuseSurplus(ctx context.Context, db *state.DB, surplus []handover.Append) {
	for part := range slices.Chunk(surplus, store.MaxActions) {
		var ends []store.Action
		for _, a := range part {
			if end, err := handover.End(a.Key, item.HandedAppend{Outcome: item.AppendSurplus}); err == nil {
				ends = append(ends, end)
			}
		}
		_ = db.Write(ctx, store.Transaction{Token: uuid.NewString(), Actions: ends})
	}
}

// commitHanded makes one attempt for as many appends as fit, and returns those that cannot land to their requests.
func commitHanded(ctx context.Context, s *stacker, pace *txn.Pace, waiting []handover.Append) error {
	var taken batch
	for _, stored := range waiting {
		a, err := decodeAppender(ctx, s, stored)
		if err != nil {
			return err
		}
		taken.add(a)
		if taken.isFull() {
			break
		}
	}
	if err := pace.Err(ctx); err != nil {
		return err
	}
	leave, ok := s.call.Loop.Turns.Take([]store.Key{s.key()}, pace.LastStart)
	if !ok {
		return txn.ErrOutOfTime
	}
	stacked, err := s.attempt(ctx, pace, taken.appenders)
	leave()
	for _, a := range stacked {
		// Its receipt may be what the transaction failed on. Then its own request gives that outcome.
		if errors.Is(err, txn.ErrLost) {
			if _, found, _ := txn.Earlier[Result](ctx, a.Loop); found {
				a.err = errMovedOn
			}
		}
	}
	var returns []store.Action
	for _, a := range taken.appenders {
		why, stopped := errors.AsType[rebase.Obstacle](a.err)
		if !stopped {
			err = cmp.Or(err, a.err)
			continue
		}
		action, unfit := handover.End(a.stored, item.HandedAppend{Outcome: item.AppendReturned, Obstacle: why.Reason})
		returns, err = append(returns, action), cmp.Or(err, unfit)
	}
	if len(returns) > 0 {
		_ = s.call.DB.Write(ctx, store.Transaction{Token: uuid.NewString(), Actions: returns}) // or else the next look finds them again
	}
	return err
}

func (a *appender) encode() (item.HandedAppend, error) {
	content, err := a.plain.Encode()
	if len(content) > handover.MaxBytes {
		err = rebase.Obstacle{Reason: fmt.Sprintf("its commit and its entries in the manifest list take over %d bytes", handover.MaxBytes)}
	}
	caller, key := a.Auth.Caller, a.Loop.Idempotency
	return item.HandedAppend{
		Append: content, UntilMS: a.lastStart.UnixMilli(), Namespace: a.pointer.Namespace, Name: a.pointer.Name,
		Principal: caller.Principal, Groups: caller.Groups, Operation: caller.Operation, RequestID: caller.RequestID,
		IdempotencyKey: key.Key, RequestDigest: key.Request, TransactionDigest: a.digest,
	}, err
}

// decodeAppender admits the append's own caller, so that it lands by that caller's rights and in its name.
func decodeAppender(ctx context.Context, s *stacker, stored handover.Append) (*appender, error) {
	authz, err := auth.Admit(ctx, s.call.DB, auth.Caller{Principal: stored.Principal, Groups: stored.Groups, Operation: stored.Operation, RequestID: stored.RequestID})
	if err != nil {
		return nil, err
	}
	plain, err := rebase.Decode(stored.Append)
	if err != nil {
		return nil, err
	}
	loop := txn.Loop{DB: authz.DB, Caller: authz.Caller, Identity: authz.Rights().Identity, Idempotency: txn.Idempotency{Key: stored.IdempotencyKey, Request: stored.RequestDigest}}
	sentTo := &item.Pointer{Namespace: stored.Namespace, Name: stored.Name}
	return &appender{Call: &Call{Auth: authz, DB: authz.DB, Loop: loop}, pointer: sentTo, plain: plain, digest: stored.TransactionDigest, stored: stored.Key}, nil
}
