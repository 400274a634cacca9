package faults

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/serac-catalog/serac/internal/catalog"
	catalogstate "github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/server/rest"
	"github.com/serac-catalog/serac/test/rig"
)

// operationsPerRun keeps a history short enough to check at once, and to read.
const operationsPerRun = 150

// world is one run.
type world struct {
	t    *testing.T
	seed uint64
	profile
	stores
	started time.Time
	// running counts the clients, the handlers, and the calls that are still on their way.
	running sync.WaitGroup
	// copies holds the content of files by name, written when that was, and parsed what was read from them.
	copies, written, parsed sync.Map
	// ledger is nil without a lake.
	ledger *ledger

	mu         sync.Mutex
	slots      []*instance
	operations []*operation
	sendings   []*sending
	// released holds states of tables that were dropped or unregistered.
	released []*table
	// viewNames holds the names that views were given, in that order.
	viewNames []name
	tally     tally
	kept      kept
	lake      lake
}

// simulate runs one seed, and gathers what the invariants need.
func simulate(t *testing.T, b backend, seed uint64) (e *evidence) {
	open := b.prepare(t)
	synctest.Test(t, func(t *testing.T) {
		// A bubble begins in 2000, and a store would expire what was stamped then.
		time.Sleep(time.Until(time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)))
		w := &world{t: t, seed: seed, profile: newProfile(seed), stores: open(t), started: time.Now(), tally: tally{}}
		w.slots = make([]*instance, w.instances)
		direct := catalog.New(w.config())
		rig.Must(t, direct.Init(t.Context()))
		delivered := w.subscribe(direct)

		if w.hasLake {
			w.playLake()
		} else {
			w.play()
		}
		w.running.Wait()
		e = w.gather(delivered())
	})
	if e == nil {
		t.FailNow()
	}
	return e
}

func (w *world) play() {
	if w.maintained {
		w.newClient(-1).createKept()
	}
	w.together((*client).work)
	if w.rebased {
		w.newClient(-1000).troubleHandovers()
	}
	w.newClient(w.clients).survey()
	if w.maintained {
		w.newClient(-2).tidyKept()
	}
}

func (w *world) playLake() {
	w.ledger = &ledger{w: w, gone: map[string]bool{}, swept: map[string]bool{}, losses: map[string][]loss{}}
	w.newClient(-1).createLake()
	w.together((*client).workInLake)
	w.newClient(-2).tidyLake()
}

// together shares a run's operations among its clients, and waits until all is quiet.
func (w *world) together(work func(c *client, operations int)) {
	for i := range w.clients {
		w.running.Go(func() { work(w.newClient(i), operationsPerRun/w.clients) })
	}
	w.running.Wait()
}

func (w *world) count(name string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tally[name]++
}

func (w *world) now() time.Duration { return time.Since(w.started) }

func (w *world) config() catalogstate.Config {
	return catalogstate.Config{
		Store: w.items, Feed: w.feed, Objects: w.files, Warehouse: w.warehouse, Administrators: []string{rig.Administrator},
		DropRetention: dropRetention,
	}
}

// instance is one process of the catalog, with a cache of its own.
type instance struct {
	world   *world
	catalog *catalog.Catalog
	handler http.Handler
	dead    chan struct{}
	die     func()
	// wide counts the requests under way that name several tables.
	wide int
}

func (w *world) newInstance() *instance {
	in := &instance{world: w, dead: make(chan struct{})}
	in.die = sync.OnceFunc(func() { close(in.dead) })
	config := w.config()
	w.connect(in, &config)
	if config.Objects = (agedFiles{config.Objects, w}); w.maintained || w.rebased || w.hasLake {
		config.Objects = copyingFiles{config.Objects, w}
	}
	config.Jitter = in.jitter
	// Requests that have waited for the policy together go on one by one, instead of racing.
	config.Now = func() time.Time { time.Sleep(time.Nanosecond); return time.Now() }
	config.Log = slog.New(staggering{slog.DiscardHandler})
	in.catalog = catalog.New(config)
	var err error
	if in.handler, err = rest.New(rest.Config{Catalog: in.catalog}); err != nil {
		panic(err) // only for an operation that was named
	}
	return in
}

// staggering spends an instant on each debug line. The catalog logs one for each appender that
// it wakes, so those go on one by one too, instead of racing for their table's turn.
type staggering struct{ slog.Handler }

func (staggering) Enabled(_ context.Context, level slog.Level) bool {
	if level == slog.LevelDebug {
		time.Sleep(time.Nanosecond)
	}
	return false
}

func (in *instance) jitter(window time.Duration) time.Duration {
	return upTo(dice(in.world.seed, "jitter", time.Now().UnixNano()), window)
}

func (in *instance) isDead() bool {
	select {
	case <-in.dead:
		return true
	default:
		return false
	}
}

// maxWide is the most requests for several tables that an instance gets at a time. With
// a third, two could be woken together and race for a table's turn, beyond the seed's control.
const maxWide = 2

// route picks the instance for a request, starting one if need be. The caller holds w.mu.
func (w *world) route(r *rand.Rand, home *int, wide bool) (_ *instance, slot int) {
	if slot = r.IntN(len(w.slots)); home != nil {
		slot = *home
	}
	if in := w.slots[slot]; in == nil || in.isDead() || (wide && in.wide == maxWide) {
		w.slots[slot] = w.newInstance()
	}
	return w.slots[slot], slot
}

// context is for looking at the stores without faults.
func (w *world) context() context.Context { return w.t.Context() }
