package catalog

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/handover"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/line"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/iceberg/rebase"
	"github.com/serac-catalog/serac/internal/store"
)

// appendQueue names the appenders that can share a swap.
type appendQueue struct {
	key    store.Key
	entity string
}

// appendQueues holds one process's appenders. It has an entry exactly while a worker serves it.
type appendQueues struct {
	mu      sync.Mutex
	waiting map[appendQueue][]*appender
	// taken holds those that the worker dequeued last, whose swap may be under way.
	taken map[appendQueue][]*appender
}

func newAppendQueues() *appendQueues {
	return &appendQueues{waiting: map[appendQueue][]*appender{}, taken: map[appendQueue][]*appender{}}
}

// awaitRebase queues an appender within its process, where those that gather during one swap
// share the next. If other instances commit to the table too, it hands the append over.
func awaitRebase(ctx context.Context, a *appender) (Result, error) {
	if a.pointer.IsCrowded() {
		return handOver(ctx, a)
	}
	a.ctx, a.done = ctx, make(chan struct{})
	queue, q := appendQueue{a.DB.Keys.Pointer(journal.Table, a.pointer.Ident()), a.pointer.ID}, a.appends
	q.mu.Lock()
	others, served := q.waiting[queue]
	// A resend is let in past the limit, since its earlier sending would land after the refusal.
	if len(others) >= handover.MaxWaiting && !slices.ContainsFunc(others, a.repeats) && !slices.ContainsFunc(q.taken[queue], a.repeats) {
		q.mu.Unlock()
		return Result{}, errTooManyAppends
	}
	q.waiting[queue] = append(others, a)
	q.mu.Unlock()
	if !served {
		go q.serve(queue)
	}
	select {
	case <-a.done:
	case <-ctx.Done():
		return Result{}, fmt.Errorf("%w: %w", refusal.ErrUnknownOutcome, ctx.Err())
	}
	othersTimeRanOut := errors.Is(a.err, txn.ErrOutOfTime) && time.Now().Before(a.lastStart)
	if !errors.Is(a.err, txn.ErrLost) && !errors.Is(a.err, errHasLeader) && !othersTimeRanOut {
		return a.result, a.err
	}
	// Its receipt may be what the transaction failed on.
	if earlier, found, err := txn.Earlier[Result](ctx, a.Loop); found {
		return earlier, err
	}
	return handOver(ctx, a)
}

// first returns the appender that has waited longest, or nil, and then the worker must end.
func (q *appendQueues) first(queue appendQueue) *appender {
	q.mu.Lock()
	defer q.mu.Unlock()
	if waiting := q.waiting[queue]; len(waiting) > 0 {
		return waiting[0]
	}
	delete(q.waiting, queue)
	delete(q.taken, queue)
	return nil
}

// dequeue refuses the appenders that are out of time, and removes those that take accepts.
func (q *appendQueues) dequeue(queue appendQueue, take func(*appender) bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	now := time.Now()
	q.taken[queue] = nil
	q.waiting[queue] = slices.DeleteFunc(q.waiting[queue], func(a *appender) bool {
		switch {
		case !now.Before(a.lastStart):
			a.err = txn.ErrOutOfTime
			close(a.done)
		case take(a):
			q.taken[queue] = append(q.taken[queue], a)
		default:
			return false
		}
		return true
	})
}

func (q *appendQueues) putBack(queue appendQueue, again []*appender) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting[queue] = slices.Concat(again, q.waiting[queue])
}

// serve is the worker of one table.
func (q *appendQueues) serve(queue appendQueue) {
	s := &stacker{}
	for first := q.first(queue); first != nil; first = q.first(queue) {
		leave, ok := first.Loop.Turns.Take([]store.Key{queue.key}, first.lastStart)
		if !ok {
			q.dequeue(queue, func(*appender) bool { return false })
			continue
		}
		var taken batch
		q.dequeue(queue, taken.add)
		err := attemptQueued(s, taken.appenders)
		leave()
		if reserved, ok := errors.AsType[reservedTable](err); ok {
			q.putBack(queue, taken.appenders)
			line.AwaitReservation(context.WithoutCancel(first.ctx), first.DB, reserved.pointer, first.lastStart)
			continue
		}
		for _, a := range taken.appenders {
			a.DB.Config.Log.DebugContext(a.ctx, "rebase ended", "request_id", a.Auth.Caller.RequestID, "batch", len(taken.appenders), "error", a.err)
			close(a.done)
		}
	}
}

// attemptQueued makes one attempt, within the time of the most urgent appender, and gives each its outcome.
func attemptQueued(s *stacker, taken []*appender) (err error) {
	if len(taken) == 0 {
		return nil
	}
	stacked := taken
	defer func() {
		if p := recover(); p != nil { // no request's handler is above this goroutine
			err = fmt.Errorf("%w: panic: %v\n%s", refusal.ErrUnknownOutcome, p, debug.Stack())
		}
		for _, a := range stacked {
			a.err = err
		}
	}()
	urgent := slices.MinFunc(taken, func(a, b *appender) int { return a.lastStart.Compare(b.lastStart) })
	s.call, s.pointer = urgent.Call, urgent.pointer
	stacked, err = s.attempt(urgent.ctx, &txn.Pace{LastStart: urgent.lastStart, Jitter: urgent.DB.Config.Jitter}, taken)
	return err
}

// WaitingParents returns the snapshots that a table's waiting appends were built on. Without its parent
// and all that came after it, an append cannot be rebased.
func WaitingParents(ctx context.Context, c *Call, p *item.Pointer) (map[int64]bool, error) {
	parents := map[int64]bool{}
	note := func(plain *rebase.Plain) {
		if plain.Parent != nil {
			parents[*plain.Parent] = true
		}
	}
	queue, q := appendQueue{c.DB.Keys.Pointer(journal.Table, p.Ident()), p.ID}, c.appends
	q.mu.Lock()
	for _, a := range slices.Concat(q.waiting[queue], q.taken[queue]) {
		note(a.plain)
	}
	q.mu.Unlock()
	if !p.MayHaveHandedAppends() {
		return parents, nil
	}
	handed, err := handover.Of(c.DB, p.ID).Waiting(ctx)
	for _, stored := range handed {
		if plain, damage := rebase.Decode(stored.Append); damage == nil {
			note(plain)
		}
	}
	return parents, err
}
