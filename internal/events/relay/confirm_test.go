package relay_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/events/bus/bustest"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/store"
	"github.com/serac-catalog/serac/test/rig"
)

// journaled returns a store in which two namespaces were created, and the records of that.
func journaled(t *testing.T) (store.Store, []journal.Record) {
	catalog := rig.Local(t)
	client := catalog.Instance(t)
	client.CreateNamespace("a").Is(200)
	client.CreateNamespace("b").Is(200)
	var records []journal.Record
	for item, err := range catalog.Store.(store.Scanner).Scan(t.Context()) {
		if rig.Must(t, err); strings.HasPrefix(item.Key().Partition, "journal#") {
			var record journal.Record
			rig.Must(t, item.Decode(&record))
			records = append(records, record)
		}
	}
	return catalog.Store, records
}

func TestAnInvokerCanNeitherMakeUpAnEventNorAlterOne(t *testing.T) {
	state, records := journaled(t)
	madeUp, altered := records[0], records[1]
	madeUp.Version++
	altered.Epoch++ // It is part of the id, by which the bus's stand-in knows an event.
	changes, _ := inserts(t, []journal.Record{madeUp, records[0], altered})
	r, server, log := start(t, bustest.Faults{})
	r.Journal = state
	same(t, "failed", deliver(t.Context(), t, r, changes))
	same(t, "accepted", server.Accepted(), event.From(records[0]).ID, event.From(records[1]).ID)
	if !strings.Contains(log.String(), "not in the journal") {
		t.Errorf("the log is %q", log)
	}
}

// stumbling fails its first reads.
type stumbling struct {
	store.Store
	failures atomic.Int64
}

func (s *stumbling) Get(ctx context.Context, key store.Key) (store.Item, error) {
	if s.failures.Add(-1) >= 0 {
		return nil, errors.New("throttled")
	}
	return s.Store.Get(ctx, key)
}

func TestAJournalThatCannotBeReadLosesNoEvent(t *testing.T) {
	state, records := journaled(t)
	changes, ids := inserts(t, records)
	r, server, _ := start(t, bustest.Faults{})
	faulty := &stumbling{Store: state}
	r.Journal = faulty
	faulty.failures.Store(1)
	same(t, "failed", deliver(t.Context(), t, r, changes), 0, 1)
	same(t, "accepted", server.Accepted())

	faulty.failures.Store(1)
	same(t, "failed", deliver(nearDeadline{t.Context(), time.Now().Add(time.Minute)}, t, r, changes))
	same(t, "accepted", server.Accepted(), ids...)
}
