package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/events/delivery"
	"github.com/serac-catalog/serac/internal/maintenance/agenda"
	"github.com/serac-catalog/serac/internal/maintenance/jobs"
	"github.com/serac-catalog/serac/internal/parallel"
	"github.com/serac-catalog/serac/internal/planner"
	"github.com/serac-catalog/serac/internal/server/connect"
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
func newInstance(ctx context.Context, s *storage, door local.Door, maintains bool) (*instance, error) {
	if !door.Authenticates {
		s.config.Administrators = []string{local.LocalPrincipal}
	}
	routes, err := s.assemble(ctx)
	if err != nil {
		return nil, err
	}
	c, log := routes.Catalog, routes.Log
	i := &instance{door: door, routes: routes}
	i.door.Ready = func(ctx context.Context) error { return monitor.Ready(ctx, s.config.Config) }
	i.metrics = monitor.New(agenda.In(c.DB.Config.Store), log)
	i.routes.Observe = i.metrics.Observe
	switch {
	case maintains:
		if err := i.addMaintenance(ctx, s); err != nil {
			return nil, err
		}
	case s.bolt != nil: // which only one process can open
		i.routes.Runner = api.RunnerNone
	default:
		i.routes.Runner = api.RunnerElsewhere
	}
	if s.bolt != nil {
		i.background = append(i.background, func(ctx context.Context) { expire(ctx, s.bolt, log) })
	}
	i.routes.Planner, i.close = planner.InProcess(planner.Config{Catalog: c, Log: log})
	handler, err := rest.New(i.routes)
	if err != nil {
		i.close()
		return nil, err
	}
	pages := console.Config{SignIn: console.Nothing, Version: buildVersion()}
	if door.Authenticates {
		pages.SignIn, pages.Auth = console.Token, connect.Credential
	}
	i.api = console.Mount(i.metrics.Mount(rest.WithBackup(handler, i.routes, s.spoolBackup), routes.Identity), pages)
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
		parallel.Sleep(ctx, expiryInterval)
	}
}

const (
	// maintenancePoll keeps an idle catalog on DynamoDB, which announces no change, cheap.
	maintenancePoll = 10 * time.Second
	// maintenanceGather keeps the scheduler from competing with the reply to every commit.
	maintenanceGather = 50 * time.Millisecond
	maintenanceBatch  = 100
)

// addMaintenance runs the stack's maintain function within this process.
func (i *instance) addMaintenance(ctx context.Context, s *storage) error {
	scheduler, source := jobs.Scheduler(i.routes.Catalog, s.config.Log), s.eventSource(i.routes.Catalog)
	scheduler.Failed, source.Poll, source.Gather = i.metrics.JobFailed, maintenancePoll, maintenanceGather
	follower, err := delivery.Open(ctx, source, delivery.Destination{Identity: "maintenance", Name: "maintenance", Batch: maintenanceBatch, Send: scheduler.Follow})
	if err != nil {
		return fmt.Errorf("maintenance: %w", err)
	}
	i.metrics.WatchEvents("maintenance", follower.Lag)
	i.routes.WakeMaintenance = scheduler.Wake
	i.background = append(i.background, follower.Run, scheduler.Run)
	return nil
}
