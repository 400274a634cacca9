package delivery

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/journal/feed"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/store"
	"github.com/serac-catalog/serac/internal/store/bolt"
	"github.com/serac-catalog/serac/test/ministack"
	"github.com/serac-catalog/serac/test/rig"
)

func TestMain(m *testing.M) { ministack.Main(m) }

func sourceOf(r *rig.Rig) Source {
	source := Source{Warehouses: catalog.New(state.Config{Store: r.Store, Warehouse: r.Warehouse}).DB.Warehouses, Feed: r.Feed, Store: r.Store, Log: slog.New(slog.DiscardHandler)}
	if state, ok := r.Store.(*bolt.Store); ok {
		source.Changed = state.Changed
	}
	return source
}

// inbox notes the namespaces of the events that it takes.
type inbox struct {
	mu       sync.Mutex
	names    []string
	failures int
}

func (b *inbox) as(identity string) Destination {
	return Destination{Identity: identity, Name: "inbox", Batch: 2, Send: func(_ context.Context, events []event.Event) error {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.failures--; b.failures >= 0 {
			return errors.New("not yet")
		}
		for _, e := range events {
			b.names = append(b.names, e.Namespace)
		}
		return nil
	}}
}

func (b *inbox) await(t *testing.T, name string) (names []string) {
	t.Helper()
	rig.Eventually(t, name+" is delivered", func() bool {
		b.mu.Lock()
		defer b.mu.Unlock()
		names = slices.Clone(b.names)
		return slices.Contains(names, name)
	})
	return names
}

func follow(t *testing.T, source Source, to Destination) (stop func()) {
	t.Helper()
	follower, err := Open(t.Context(), source, to)
	rig.Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { follower.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

// create makes each namespace in a millisecond of its own, so that time orders them.
func create(c *rig.Client, names ...string) {
	for _, name := range names {
		c.CreateNamespace(name).Is(200)
		time.Sleep(2 * time.Millisecond)
	}
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("delivered %v, want %v", got, want)
	}
}

func TestADestinationGetsEachChangeSinceItWasFirstOpenedOnceDespiteFailures(t *testing.T) {
	rig.Each(t, func(t *testing.T, r *rig.Rig) {
		c, box := r.Instance(t), &inbox{failures: 2}
		create(c, "before")
		_, err := Open(t.Context(), sourceOf(r), box.as("box"))
		rig.Must(t, err)
		create(c, "a", "b", "c")
		follow(t, sourceOf(r), box.as("box"))
		box.await(t, "c")
		create(c, "d")
		expect(t, box.await(t, "d"), "a", "b", "c", "d")
	})
}

func TestAStuckDestinationHoldsUpNoOtherAndLosesNothing(t *testing.T) {
	r := rig.Local(t)
	c, healthy, stuck := r.Instance(t), &inbox{}, make(chan struct{})
	stop := follow(t, sourceOf(r), Destination{Identity: "stuck", Batch: 1, Send: func(ctx context.Context, _ []event.Event) error {
		close(stuck)
		<-ctx.Done()
		return ctx.Err()
	}})
	follow(t, sourceOf(r), healthy.as("healthy"))
	var names []string
	for i := range pageSize + 5 {
		names = append(names, fmt.Sprint("n", i))
	}
	create(c, names...)
	<-stuck
	expect(t, healthy.await(t, names[len(names)-1]), names...)

	stop()
	repaired := &inbox{}
	follow(t, sourceOf(r), repaired.as("stuck"))
	expect(t, repaired.await(t, names[len(names)-1]), names...)
}

func TestACleanRestartRepeatsNothingAndTheIdentityIsNotStored(t *testing.T) {
	r := rig.Local(t)
	c, box := r.Instance(t), &inbox{}
	for _, name := range []string{"a", "b", "c"} {
		stop := follow(t, sourceOf(r), box.as("http://127.0.0.1/hunter2"))
		create(c, name)
		box.await(t, name)
		stop()
	}
	expect(t, box.names, "a", "b", "c")
	items := r.Items(t, "cursor#default")
	if len(items) != 1 {
		t.Fatalf("%d cursors", len(items))
	}
	for name := range items[0] {
		if strings.Contains(items[0].Text(name), "hunter2") {
			t.Errorf("%s holds the identity", name)
		}
	}
}

// flaky fails its first read, and counts reads and writes.
type flaky struct {
	store.Store
	feed.Reader
	reads, writes atomic.Int64
}

func (f *flaky) Read(ctx context.Context, q feed.Query) (feed.Page, error) {
	if f.reads.Add(1) == 1 {
		return feed.Page{}, store.ErrBusy
	}
	return f.Reader.Read(ctx, q)
}

func (f *flaky) Write(ctx context.Context, tx store.Transaction) error {
	f.writes.Add(1)
	return f.Store.Write(ctx, tx)
}

func TestPollingOutlastsAFailedReadAndWritesNothingWhileIdle(t *testing.T) {
	rig.Each(t, func(t *testing.T, r *rig.Rig) {
		f, source, box := &flaky{Store: r.Store, Reader: r.Feed}, sourceOf(r), &inbox{}
		source.Store, source.Feed, source.Changed = f, f, nil
		follow(t, source, box.as("box"))
		rig.Eventually(t, "it has polled", func() bool { return f.reads.Load() >= 3 })
		if n := f.writes.Load(); n != 1 {
			t.Errorf("%d writes, want only the one that makes the cursor", n)
		}
		create(r.Instance(t), "a")
		expect(t, box.await(t, "a"), "a")
	})
}

func TestSeenForgetsOnlyWhatIsPastItsWindow(t *testing.T) {
	events := make([]event.Event, window+2)
	for i := range events {
		events[i].ID = fmt.Sprint(i)
	}
	seen := NewSeen()
	if first, again := len(seen.Fresh(events)), len(seen.Fresh(events[2:])); first != len(events) || again != 0 {
		t.Errorf("%d were fresh at first, and %d again", first, again)
	}
	if forgotten := len(seen.Fresh(events[:2])); forgotten != 2 || seen.ids.Len() != window {
		t.Errorf("%d were forgotten, and %d are remembered", forgotten, seen.ids.Len())
	}
}
