// Package agenda stores what maintenance has to do, and when.
//
// A task is one item. While it waits for something it also has a slot, an item in a
// partition that is ordered by time, so finding what is due costs the same however many
// tables there are. Queues and timers only say "look": losing one loses no work.
//
// It may import the catalog and the ground.
package agenda

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/store"
)

const (
	slotPage = 25
	// A task has few writers at once: its runner, and whoever notices an event.
	maxAttempts  = 8
	firstPause   = 5 * time.Millisecond
	writeTimeout = 5 * time.Second
)

// Agenda is safe for concurrent use, and any number of them can share a store.
type Agenda struct{ Store store.Store }

// In returns the agenda that a store holds.
func In(s store.Store) Agenda { return Agenda{Store: s} }

// Slot says when a task needs a runner.
type Slot struct {
	Key
	AtMS      int64 `dynamodbav:"at"`
	Requested bool  `dynamodbav:"requested"`
}

func (s Slot) item() store.Key {
	return store.Key{Partition: slotPartition(s.Requested), Sort: journal.Stamp(s.AtMS) + "#" + s.String()}
}

func slotPartition(requested bool) string {
	if requested {
		return item.RequestedPartition
	}
	return item.DuePartition
}

type taskItem struct {
	Task
	// Revision is random, so that a writer in doubt knows its own write.
	Revision string `dynamodbav:"revision"`
	Expires  int64  `dynamodbav:"expires,omitempty"`
}

func (a Agenda) read(ctx context.Context, key Key) (item store.Item, t taskItem, err error) {
	item, err = a.Store.Get(ctx, key.item())
	if item != nil && err == nil {
		err = item.Decode(&t)
	}
	return item, t, err
}

// Task returns the zero task if there is none.
func (a Agenda) Task(ctx context.Context, key Key) (Task, error) {
	_, t, err := a.read(ctx, key)
	return t.Task, err
}

// Update changes a task and moves its slot, together with the further actions. It writes
// nothing if the task stays the same. change may be called again, even after its first
// result has landed, so it must be safe to repeat.
func (a Agenda) Update(ctx context.Context, key Key, change func(*Task) error, with ...store.Action) error {
	revision := uuid.NewString()
	pauses := &backoff.ExponentialBackOff{InitialInterval: firstPause, MaxInterval: time.Second, Multiplier: 2, RandomizationFactor: 1}
	_, err := backoff.Retry(ctx, func() (any, error) {
		actions, err := a.plan(ctx, key, revision, change)
		if err != nil || actions == nil {
			return nil, backoff.Permanent(err)
		}
		err = a.write(ctx, append(actions, with...)...)
		if state.FailedCondition(err) || errors.Is(err, store.ErrBusy) || errors.Is(err, store.ErrInDoubt) {
			return nil, fmt.Errorf("update the task %s: %w", key, err)
		}
		return nil, backoff.Permanent(err)
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(maxAttempts))
	return backoff.LastError(err)
}

// plan returns the actions that give a task a revision, or none if it has that one or stays the same.
func (a Agenda) plan(ctx context.Context, key Key, revision string, change func(*Task) error) ([]store.Action, error) {
	item, before, err := a.read(ctx, key)
	if err != nil || before.Revision == revision {
		return nil, err
	}
	var after Task
	if err := item.Unmarshal(&after); err != nil {
		return nil, err
	}
	if err := change(&after); err != nil {
		return nil, err
	}
	if reflect.DeepEqual(after, before.Task) || (item == nil && !after.worthKeeping()) {
		return nil, nil
	}
	return replace(key, before, taskItem{Task: after, Revision: revision})
}

func replace(key Key, before, after taskItem) (actions []store.Action, err error) {
	old, waited := before.Slot(key)
	slot, waits := after.Slot(key)
	if !waits && !after.On {
		after.Expires = after.OffUntilMS / 1000
	}
	own := store.Action{Verb: store.Delete, Key: key.item(), If: store.Unchanged("revision", before.Revision)}
	if after.worthKeeping() {
		own.Verb = store.Put
		own.Item, err = store.Encode(after)
		if err != nil {
			return nil, err
		}
	}
	actions = append(actions, own)
	if waited && old != slot {
		actions = append(actions, store.Action{Verb: store.Delete, Key: old.item()})
	}
	if waits {
		item, err := store.Encode(slot)
		return append(actions, store.Action{Verb: store.Put, Key: slot.item(), Item: item}), err
	}
	return actions, nil
}

// Slots yields the slots of one of the two kinds, earliest first.
func (a Agenda) Slots(ctx context.Context, requested bool) iter.Seq2[Slot, error] {
	return func(yield func(Slot, error) bool) {
		for item, err := range store.All(ctx, a.Store, store.Query{Partition: slotPartition(requested), Limit: slotPage}) {
			var s Slot
			if err == nil {
				err = item.Decode(&s)
			}
			if !yield(s, err) {
				return
			}
		}
	}
}

// Mend replaces a slot that its task does not know, as a restore can leave, by the right one.
func (a Agenda) Mend(ctx context.Context, stale Slot) error {
	if item, err := a.Store.Get(ctx, stale.item()); item == nil || err != nil {
		return err
	}
	_, t, err := a.read(ctx, stale.Key)
	if right, waits := t.Slot(stale.Key); err != nil || (waits && right == stale) {
		return err
	}
	actions, err := replace(stale.Key, t, t)
	if err == nil {
		err = a.write(ctx, append(actions, store.Action{Verb: store.Delete, Key: stale.item()})...)
	}
	if state.FailedCondition(err) {
		return nil
	}
	return err
}

func (a Agenda) write(ctx context.Context, actions ...store.Action) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	return a.Store.Write(ctx, store.Transaction{Token: uuid.NewString(), Actions: actions})
}

// lagTables bounds how many tables' requests Lag reads. Their slots hold no time.
const lagTables = 50

// Lag returns how long the most overdue task or request has waited for a runner. One that is
// being run does not wait, unless its runner has died.
func (a Agenda) Lag(ctx context.Context, now time.Time) (lag time.Duration, err error) {
	for _, kind := range []struct {
		requested bool
		slots     int
	}{{false, 1}, {true, lagTables}} {
		for slot, err := range a.Slots(ctx, kind.requested) {
			if err != nil {
				return 0, err
			}
			since, err := a.waitingSince(ctx, slot, now)
			if err != nil {
				return 0, err
			}
			lag = max(lag, now.Sub(since))
			kind.slots--
			if kind.slots == 0 {
				break
			}
		}
	}
	return lag, nil
}

// waitingSince returns now for a request that has gone since its slot was read.
func (a Agenda) waitingSince(ctx context.Context, slot Slot, now time.Time) (time.Time, error) {
	if slot.AtMS != 0 {
		return time.UnixMilli(slot.AtMS), nil
	}
	task, err := a.Task(ctx, slot.Key)
	if err != nil || len(task.Requests) == 0 {
		return now, err
	}
	request, err := a.Request(ctx, slot.Key, task.Requests[0])
	if err != nil || request == nil {
		return now, err
	}
	return request.At, nil
}
