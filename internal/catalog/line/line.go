// Package line decides when a writer that has lost a commit is told so.
//
// Writers that hear of their conflicts together come back together, lose again, and give up after five
// tries. So each loser takes a ticket, and they are told one at a time: the next when the table has
// changed, or when the last has had time enough. A writer that loses again has shown that it comes back,
// and its next turn is a reservation, which other commits wait for.
//
// All of it is advice. The swap's condition decides what lands, so after any failure here the writer is told at once.
//
// It may import txn, the packages below that, and the ground.
package line

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/parallel"
	"github.com/serac-catalog/serac/internal/store"
)

const (
	// MaxWaiting bounds a table's line, since each who waits holds a function, of an account's usual 1,000.
	MaxWaiting = 128
	// span covers a whole wait and the turn after it, so a writer that returns finds its last ticket.
	span = 30 * time.Second
	// turnTime is what a writer gets from its load to its commit, until it has shown that it needs more.
	turnTime = time.Second
	// stallTime is how long the first in line can let a free table wait. Its instance may be dead.
	stallTime = time.Second
	// shortestNap and longestNap bound the time between two looks.
	shortestNap, longestNap = 5 * time.Millisecond, time.Second
	// readsPerCommit is about how much longer a commit takes than a read of the store.
	readsPerCommit = 30
)

// Wait returns when it is the turn of a writer that has lost a commit to p, or at the given
// time. properties are the table's, which tell how the writer retries.
func Wait(ctx context.Context, db *state.DB, p *item.Pointer, writer string, properties map[string]string, until time.Time) {
	ctx, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	w := &waiter{db: db, pointer: p, retries: retriesOf(properties), quickest: longestNap}
	tickets, err := w.look(ctx)
	if err != nil {
		return
	}
	w.takeTicket(tickets, writer, until)
	if w.own.Losses > w.retries.most || len(w.ahead(tickets)) >= MaxWaiting || w.put(ctx, w.own) != nil {
		return
	}
	w.await(ctx)
}

type ticket struct {
	item.Ticket
	Sort string `dynamodbav:"sk"`
}

func (t ticket) compare(other ticket) int {
	return cmp.Or(cmp.Compare(t.SinceMS, other.SinceMS), cmp.Compare(t.Sort, other.Sort))
}

func (t ticket) isOver() bool { return t.UntilMS <= time.Now().UnixMilli() }

type waiter struct {
	db      *state.DB
	pointer *item.Pointer
	retries retries
	own     ticket
	// needs is the time that the writer took over its last try.
	needs time.Duration
	// passed is the sort key up to which all tickets are over, and quickest the fastest look.
	passed   string
	quickest time.Duration
}

// look returns the tickets in the order of their keys. The first look includes those that are over.
func (w *waiter) look(ctx context.Context) (tickets []ticket, _ error) {
	asked := time.Now()
	q := store.Query{Partition: w.db.Keys.Line(w.pointer.ID), After: cmp.Or(w.passed, journal.Stamp(asked.Add(-span).UnixMilli()))}
	allOver := true
	for t, err := range state.Each[ticket](ctx, w.db, q) {
		if err != nil {
			return nil, err
		}
		allOver = allOver && t.isOver()
		if allOver {
			w.passed = t.Sort
		}
		tickets = append(tickets, t)
	}
	w.quickest = min(w.quickest, time.Since(asked))
	return tickets, nil
}

// takeTicket gives a writer that returns the place of its first loss.
func (w *waiter) takeTicket(tickets []ticket, writer string, until time.Time) {
	now := time.Now()
	w.own = ticket{
		item.Ticket{Writer: writer, Losses: 1, SinceMS: now.UnixMilli(), UntilMS: until.UnixMilli(), Expires: now.Add(time.Hour).Unix()},
		item.ArrivalOrder(now),
	}
	for _, last := range tickets {
		if last.Writer == writer {
			w.own.Losses, w.own.SinceMS = last.Losses+1, last.SinceMS
			w.needs = now.Sub(time.UnixMilli(cmp.Or(last.ToldMS, last.UntilMS))) - w.retries.pause(last.Losses)
		}
	}
}

// ahead returns the other writers that wait before this one, the first first.
func (w *waiter) ahead(tickets []ticket) []ticket {
	ahead := slices.DeleteFunc(slices.Clone(tickets), func(t ticket) bool {
		return t.Writer == w.own.Writer || t.ToldMS != 0 || t.isOver() || t.compare(w.own) > 0
	})
	slices.SortFunc(ahead, ticket.compare)
	return ahead
}

func (w *waiter) await(ctx context.Context) {
	// Only the first few need to see the table: to go next, or to pass one who has stalled.
	const watchers = 3
	first, since := "", time.Now()
	for {
		tickets, err := w.look(ctx)
		if err != nil {
			return
		}
		ahead, free := w.ahead(tickets), false
		if len(ahead) >= MaxWaiting { // they came together, and each found room
			w.strikeOut(ctx, w.own)
			return
		}
		if len(ahead) <= watchers {
			w.pointer, err = state.Reread(ctx, w.db, w.pointer)
			if err != nil || w.pointer == nil {
				return
			}
			free = w.isFree(tickets)
		}
		switch {
		case !free:
			first = ""
		case len(ahead) == 0:
			if w.beginTurn(ctx) {
				return
			}
		case ahead[0].Sort != first:
			first, since = ahead[0].Sort, time.Now()
		case time.Since(since) > stallTime*time.Duration(len(ahead)):
			w.strikeOut(ctx, ahead[0])
		}
		if !parallel.Sleep(ctx, min(max(shortestNap, 3*w.quickest)*time.Duration(1+4*len(ahead)), longestNap)) {
			return
		}
	}
}

// isFree reports whether no other writer has its turn.
func (w *waiter) isFree(tickets []ticket) bool {
	return !w.pointer.PromisedToOther(w.own.Writer) && !slices.ContainsFunc(tickets, func(t ticket) bool {
		return t.Writer != w.own.Writer && t.Version >= w.pointer.Version && !t.isOver()
	})
}

// beginTurn reports false if the writer needs a reservation, and has not got it.
func (w *waiter) beginTurn(ctx context.Context) bool {
	now, pause := time.Now(), w.retries.pause(w.own.Losses)
	told := w.own
	// Clients lengthen their pause by up to a tenth.
	told.ToldMS, told.Version, told.UntilMS = now.UnixMilli(), w.pointer.Version, now.Add(pause+pause/10+turnTime).UnixMilli()
	if w.own.Losses > 1 {
		// Others may commit while the writer pauses, if that ends before it loads the table.
		lead := min(pause, max(readsPerCommit*w.quickest, 4*shortestNap))
		if !Reserve(ctx, w.db, w.pointer, w.own.Writer, now.Add(pause-lead), lead+pause/10+max(turnTime, 2*w.needs)) {
			return false
		}
		told.UntilMS = 0
	}
	_ = w.put(ctx, told) // or else the next passes it, after stallTime
	return true
}

func (w *waiter) strikeOut(ctx context.Context, t ticket) {
	t.ToldMS, t.UntilMS = time.Now().UnixMilli(), 0
	_ = w.put(ctx, t) // or else its time runs out
}

// put is the only write of a ticket, so that a commit needs no right to delete items.
func (w *waiter) put(ctx context.Context, t ticket) error {
	stored, err := store.Encode(t.Ticket)
	if err != nil {
		return err
	}
	return w.db.WriteOne(ctx, store.Action{Verb: store.Put, Key: store.Key{Partition: w.db.Keys.Line(w.pointer.ID), Sort: t.Sort}, Item: stored})
}
