package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/events/delivery"
	upkeep "github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/agenda"
	"github.com/serac-catalog/serac/internal/maintenance/jobs"
	"github.com/serac-catalog/serac/internal/planner"
	"github.com/serac-catalog/serac/internal/server/console"
	"github.com/serac-catalog/serac/internal/server/local"
	"github.com/serac-catalog/serac/internal/server/monitor"
	"github.com/serac-catalog/serac/internal/server/rest"
	"github.com/serac-catalog/serac/internal/store/bolt"
)

// expiryInterval is how often bbolt does what DynamoDB's time to live does.
const expiryInterval = time.Hour

// instance is the whole catalog within this process, as serve and demo run it.
type instance struct {
	door    local.Door
	routes  rest.Config
	api     http.Handler
	metrics *monitor.Metrics
	// background is what runs beside the requests, each until its context ends.
	background []func(context.Context)
	// close must be called before the storage is closed.
	close func()
}

// newInstance adds to a catalog what only a process that stays up can run: metrics, maintenance,
// the planner and the console. The storage's config must have a Log.
func newInstance(ctx context.Context, s *storage, door local.Door, auth *authFlags, maintains bool) (*instance, error) {
	auth.configure(&s.config)
	routes, err := s.assemble(ctx)
	if err != nil {
		return nil, err
	}
	c, log := routes.Catalog, routes.Log
	i := &instance{door: door, routes: routes}
	i.door.Ready = func(ctx context.Context) error { return monitor.Ready(ctx, s.config.Config) }
	i.metrics = monitor.New(agenda.In(c.DB.Config.Store), log)
	i.routes.Observe = i.metrics.Observe
	if maintains {
		m, err := openMaintenance(ctx, s, c, i.metrics)
		if err != nil {
			return nil, err
		}
		i.routes.WakeMaintenance = m.scheduler.Wake
		i.background = append(i.background, m.run)
	} else {
		i.routes.Runner = otherRunner(s)
	}
	if s.bolt != nil {
		i.background = append(i.background, func(ctx context.Context) { expire(ctx, s.bolt, log) })
	}
	i.routes.Planner, i.close = planner.InProcess(planner.Config{Catalog: c, Log: log})
	api, err := rest.New(i.routes)
	if err != nil {
		i.close()
		return nil, err
	}
	i.api = withConsole(i.metrics.Mount(rest.WithBackup(api, i.routes, s.spoolBackup), routes.Identity), door)
	return i, nil
}

// run answers requests until ctx ends, and returns when the background work has ended too.
func (i *instance) run(ctx context.Context, listener net.Listener) error {
	var running sync.WaitGroup
	defer running.Wait()
	// Events go on being delivered for as long as commits are taken.
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	for _, work := range i.background {
		running.Go(func() { work(serving) })
	}
	return i.door.Serve(ctx, listener, i.api, i.routes.Log)
}

// banner is the line of JSON with which a catalog says that it is ready.
type banner struct {
	URI       string `json:"uri"`
	Console   string `json:"console"`
	State     string `json:"state"`
	Warehouse string `json:"warehouse"`
	// Credential is the first administrator's, if this start created it.
	Credential string `json:"credential,omitempty"`
}

func bannerOf(s *storage, uri string) banner {
	return banner{URI: uri, Console: uri + console.Path, State: s.state, Warehouse: s.config.Warehouse.String()}
}

func expire(ctx context.Context, state *bolt.Store, log *slog.Logger) {
	for ctx.Err() == nil {
		if _, err := state.Expire(ctx, time.Now()); err != nil && ctx.Err() == nil {
			log.WarnContext(ctx, "could not delete expired items", "error", err)
		}
		pause(ctx, expiryInterval)
	}
}

const (
	// maintenancePoll keeps an idle catalog on DynamoDB, which announces no change, cheap.
	maintenancePoll  = 10 * time.Second
	maintenanceBatch = 100
)

// maintenance is the stack's maintain function within this process.
type maintenance struct {
	scheduler *upkeep.Scheduler
	follower  *delivery.Follower
}

func openMaintenance(ctx context.Context, s *storage, c *catalog.Catalog, metrics *monitor.Metrics) (*maintenance, error) {
	m := &maintenance{scheduler: jobs.Scheduler(c, s.config.Log)}
	source := delivery.Source{Warehouses: c.DB.Warehouses, Feed: s.config.Feed, Store: s.config.Store, Log: s.config.Log, Poll: maintenancePoll}
	if s.bolt != nil {
		source.Changed = s.bolt.Changed
	}
	var err error
	m.follower, err = delivery.Open(ctx, source, delivery.Destination{Identity: "maintenance", Name: "maintenance", Batch: maintenanceBatch, Send: m.scheduler.Follow})
	if err != nil {
		return nil, fmt.Errorf("maintenance: %w", err)
	}
	m.scheduler.Failed = metrics.JobFailed
	metrics.WatchEvents("maintenance", m.follower.Lag)
	return m, nil
}

func (m *maintenance) run(ctx context.Context) {
	var running sync.WaitGroup
	running.Go(func() { m.follower.Run(ctx) })
	m.scheduler.Run(ctx)
	running.Wait()
}
