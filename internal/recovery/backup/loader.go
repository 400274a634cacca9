package backup

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/store"
)

const (
	// A new table throttles until it has split, so a write is tried for about two minutes.
	writeTries = 30
	firstPause = 50 * time.Millisecond
	maxPause   = 5 * time.Second
)

// Target is a store that a restore can fill.
type Target interface {
	store.Store
	store.Scanner
}

var errOvertaken = errors.New("another restore or a server has begun to use the target")

// loader writes in batches, each on condition that the restore is still its own. So one that
// was overtaken, or a write that lands late, changes nothing.
type loader struct {
	target Target
	epoch  int64
	kind   string

	batch []store.Action
	bytes int
}

// begin shuts the catalog to all callers, and starts an epoch. It is the time in milliseconds,
// which no other restore has had, even one of the same backup into another table.
func begin(ctx context.Context, target Target, kind string, header store.Item, seen *item.Header, restoredTo, now time.Time) (*loader, error) {
	l := &loader{target: target, kind: kind, epoch: max(now.UnixMilli(), number(header, "epoch")+1)}
	unchanged := store.Absent()
	if seen != nil {
		l.epoch, unchanged = max(l.epoch, seen.Epoch+1), store.Equal("epoch", seen.Epoch)
	}
	next := item.Header{Epoch: l.epoch, Warehouse: header.Text("warehouse"), Restoring: kind, MaintenancePaused: true, RestoredToMS: restoredTo.UnixMilli()}
	var earlier item.Header
	if err := header.Unmarshal(&earlier); err != nil {
		return nil, err
	}
	// While the pause of an earlier restore lasts, the commits that it forgot may still be wanted.
	if earlier.MaintenancePaused && earlier.RestoredToMS != 0 {
		next.RestoredToMS = earlier.RestoredToMS
	}
	stored, err := store.Encode(next)
	if err != nil {
		return nil, err
	}
	merged := header.WithKey(item.HeaderKey) // with the attributes that this release does not know
	maps.Copy(merged, stored)
	return l, l.writeHeader(ctx, store.Action{Verb: store.Put, Key: item.HeaderKey, Item: merged, If: []store.Condition{unchanged}})
}

func (l *loader) own() []store.Condition {
	return []store.Condition{store.Equal("epoch", l.epoch), store.Equal("restoring", l.kind)}
}

// open lets callers into the catalog, once ready, if it is set, has succeeded.
func (l *loader) open(ctx context.Context, ready func(context.Context) error) error {
	if ready != nil {
		if err := ready(ctx); err != nil {
			return err
		}
	}
	stored, err := store.Marshal(map[string]string{"restoring": ""})
	if err := errors.Join(err, l.flush(ctx)); err != nil {
		return err
	}
	return l.writeHeader(ctx, store.Action{Verb: store.Update, Key: item.HeaderKey, Item: stored, If: l.own()})
}

// writeHeader allows for a refusal that its own earlier sending caused.
func (l *loader) writeHeader(ctx context.Context, action store.Action) error {
	doubted, err := l.write(ctx, []store.Action{action})
	if doubted && errors.Is(err, errOvertaken) {
		if now, _ := l.target.Get(ctx, item.HeaderKey); number(now, "epoch") == l.epoch && now.Text("restoring") == action.Item.Text("restoring") {
			return nil
		}
	}
	return err
}

func (l *loader) add(ctx context.Context, action store.Action) error {
	size := action.Item.Size() + len(action.Key.Partition) + len(action.Key.Sort)
	if len(l.batch) == store.MaxActions-1 || l.bytes+size > store.MaxTransactionBytes-store.MaxItemBytes {
		if err := l.flush(ctx); err != nil {
			return err
		}
	}
	l.batch, l.bytes = append(l.batch, action), l.bytes+size
	return nil
}

func (l *loader) put(ctx context.Context, item store.Item) error {
	return l.add(ctx, store.Action{Verb: store.Put, Key: item.Key(), Item: item})
}

func (l *loader) flush(ctx context.Context) error {
	if len(l.batch) == 0 {
		return nil
	}
	_, err := l.write(ctx, append(l.batch, store.Action{Verb: store.Check, Key: item.HeaderKey, If: l.own()}))
	l.batch, l.bytes = nil, 0
	return err
}

func (l *loader) write(ctx context.Context, actions []store.Action) (doubted bool, err error) {
	tx := store.Transaction{Token: uuid.NewString(), Actions: actions}
	pauses := &backoff.ExponentialBackOff{InitialInterval: firstPause, MaxInterval: maxPause, Multiplier: 2}
	_, err = backoff.Retry(ctx, func() (any, error) {
		err := l.target.Write(ctx, tx)
		inDoubt := errors.Is(err, store.ErrInDoubt)
		doubted = doubted || inDoubt
		switch _, refused := errors.AsType[*store.ConditionError](err); {
		case refused:
			return nil, backoff.Permanent(errOvertaken)
		case inDoubt || errors.Is(err, store.ErrBusy):
			return nil, err
		}
		return nil, backoff.Permanent(err)
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(writeTries))
	return doubted, backoff.LastError(err)
}

// clear deletes all but the header. bbolt cannot be written during a scan, so the keys wait on disk.
func (l *loader) clear(ctx context.Context, progress func(string, int, int)) (err error) {
	keys, err := newSorter()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, keys.close()) }()
	total, done := 0, 0
	for stored, err := range l.target.Scan(ctx) {
		if err != nil {
			return err
		}
		if stored.Key() == item.HeaderKey {
			continue
		}
		total++
		if err := keys.add("", store.Item{}.WithKey(stored.Key())); err != nil {
			return err
		}
	}
	err = keys.each(func(item store.Item) error {
		done++
		progress("Clearing an interrupted restore", done, total)
		return l.add(ctx, store.Action{Verb: store.Delete, Key: item.Key()})
	})
	if err != nil {
		return err
	}
	return l.flush(ctx)
}
