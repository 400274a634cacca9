package maintenance_test

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/agenda"
	"github.com/serac-catalog/serac/internal/maintenance/purge"
	"github.com/serac-catalog/serac/internal/maintenance/target"
	"github.com/serac-catalog/serac/internal/store"
	"github.com/serac-catalog/serac/test/ministack"
	"github.com/serac-catalog/serac/test/rig"
)

func TestMain(m *testing.M) { ministack.Main(m) }

const interval = 5 * time.Minute

var (
	expiring = rig.Object{"serac.maintenance.expire": "true"}
	both     = rig.Object{"serac.maintenance.compact": "true", "serac.maintenance.expire": "true"}
	oneFile  = maintenance.Result{Counts: map[string]int64{"files": 1}}
)

// world is a catalog with the namespace db, a clock that stands still, and jobs that do as told.
type world struct {
	*rig.Rig
	t         *testing.T
	client    *rig.Client
	scheduler *maintenance.Scheduler
	nowMS     atomic.Int64
	// reads, writes and files count what schedulers do.
	reads, writes atomic.Int64
	files         rig.Files
	// do, if set, is every job's work.
	do func(ctx context.Context, job string, table *target.Table, options maintenance.Options) (maintenance.Result, error)

	mu      sync.Mutex
	pending []event.Event
	ran     []string
}

func each(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	rig.Each(t, func(t *testing.T, r *rig.Rig) {
		w := open(t, r)
		w.client.CreateNamespace("db").Is(200)
		test(t, w)
	})
}

func open(t *testing.T, r *rig.Rig) *world {
	w := &world{Rig: r, t: t}
	w.files.Store = r.Objects
	w.nowMS.Store(time.Now().UnixMilli())
	w.client = r.Instance(t, func(c *state.Config) { c.Now, c.Store = w.now, tap{c.Store, w, false} })
	w.scheduler = w.newScheduler()
	return w
}

func (w *world) newScheduler(options ...func(*state.Config)) *maintenance.Scheduler {
	config := state.Config{Store: tap{w.Store, w, true}, Feed: w.Feed, Objects: &w.files, Warehouse: w.Warehouse, Now: w.now}
	for _, option := range options {
		option(&config)
	}
	return maintenance.New(maintenance.Config{Catalog: catalog.New(config), Jobs: []maintenance.Job{told{w, "compact"}, told{w, "expire"}}, Purge: purge.Run, Now: w.now})
}

func (w *world) now() time.Time { return time.UnixMilli(w.nowMS.Load()) }

// tap stands in for the relay: each record that is written becomes an event.
type tap struct {
	store.Store
	w      *world
	counts bool
}

func (s tap) count(n *atomic.Int64) {
	if s.counts {
		n.Add(1)
	}
}

func (s tap) Get(ctx context.Context, key store.Key) (store.Item, error) {
	s.count(&s.w.reads)
	return s.Store.Get(ctx, key)
}

func (s tap) Query(ctx context.Context, q store.Query) (store.Page, error) {
	s.count(&s.w.reads)
	return s.Store.Query(ctx, q)
}

func (s tap) Write(ctx context.Context, tx store.Transaction) error {
	s.count(&s.w.writes)
	if err := s.Store.Write(ctx, tx); err != nil {
		return err
	}
	s.w.mu.Lock()
	defer s.w.mu.Unlock()
	for _, a := range tx.Actions {
		var r journal.Record
		if a.Verb == store.Put && strings.HasPrefix(a.Key.Partition, "journal#") && a.Item.Decode(&r) == nil {
			s.w.pending = append(s.w.pending, event.From(r))
		}
	}
	return nil
}

type told struct {
	w    *world
	name string
}

func (j told) Name() string { return j.name }

func (j told) Enabled(properties map[string]string) (bool, error) {
	return property.Switch(j.name).Bool(properties)
}

func (j told) Run(ctx context.Context, table *target.Table, options maintenance.Options) (maintenance.Result, error) {
	j.w.mu.Lock()
	j.w.ran = append(j.w.ran, j.name+" "+table.Pointer.Name)
	j.w.mu.Unlock()
	if j.w.do == nil {
		return maintenance.Result{}, nil
	}
	return j.w.do(ctx, j.name, table, options)
}

// always makes every job end in one way.
func (w *world) always(result maintenance.Result, err error) {
	w.do = func(context.Context, string, *target.Table, maintenance.Options) (maintenance.Result, error) {
		return result, err
	}
}

func take[T any](w *world, list *[]T) (taken []T) {
	w.mu.Lock()
	defer w.mu.Unlock()
	taken, *list = *list, nil
	return taken
}

func (w *world) deliver() {
	w.t.Helper()
	rig.Must(w.t, w.scheduler.Follow(w.t.Context(), take(w, &w.pending)))
}

// after delivers events, lets time pass, and returns the jobs that have run since the last call.
func (w *world) after(d time.Duration) []string {
	w.t.Helper()
	w.deliver()
	w.nowMS.Add(d.Milliseconds())
	_, err := w.scheduler.Drain(w.t.Context())
	rig.Must(w.t, err)
	return take(w, &w.ran)
}

// runs checks what after returns.
func (w *world) runs(d time.Duration, want ...string) {
	w.t.Helper()
	same(w.t, w.after(d), want)
}

func (w *world) create(name string, properties rig.Object) rig.Table {
	w.t.Helper()
	return w.client.CreateTable("db", name, rig.Object{"properties": properties}).Table()
}

func (w *world) commit(name string) {
	w.t.Helper()
	path := rig.TablePath("db", name)
	base := w.client.Get(path).Table()
	id := base.Metadata.LastSequenceNumber + 1
	w.WriteSnapshot(w.t, base, id)
	w.client.Post(path, rig.Append(base, id)).Is(200)
}

func (w *world) set(name, key, value string) {
	w.t.Helper()
	w.client.Post(rig.TablePath("db", name), rig.Updates(rig.SetProperty(key, value))).Is(200)
}

func route(name string) string { return rig.Management + rig.TablePath("db", name) + "/maintenance" }

func (w *world) status(name string) (m api.Maintenance) {
	w.t.Helper()
	w.client.Get(route(name)).Is(200).Into(&m)
	return m
}

// recorded returns a table's runs, newest first.
func (w *world) recorded(name string) (lines []string) {
	w.t.Helper()
	var page struct{ Runs []event.Run }
	w.client.Get(route(name) + "/runs").Is(200).Into(&page)
	for _, r := range page.Runs {
		lines = append(lines, strings.TrimSpace(r.Job+" "+r.Outcome+" "+r.Reason))
	}
	return lines
}

// request returns the way to look at a new request.
func (w *world) request(name string, body any) func() agenda.Request {
	w.t.Helper()
	var queued agenda.Request
	w.client.Post(route(name)+"/requests", body).Is(202).Into(&queued)
	return func() (r agenda.Request) {
		w.client.Get(route(name) + "/requests/" + queued.ID).Is(200).Into(&r)
		return r
	}
}

// cost returns the reads, writes and file reads of schedulers while do runs.
func (w *world) cost(do func()) [3]int64 {
	reads, writes, files := w.reads.Load(), w.writes.Load(), w.files.Reads()
	do()
	return [3]int64{w.reads.Load() - reads, w.writes.Load() - writes, int64(w.files.Reads() - files)}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
