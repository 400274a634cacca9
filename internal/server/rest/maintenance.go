package rest

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/maintenance/agenda"
	"github.com/serac-catalog/serac/internal/maintenance/control"
	"github.com/serac-catalog/serac/internal/maintenance/health"
)

const maintenancePath = managedTablePath + "/maintenance"

// requestedRun is a request for maintenance as it stands.
type requestedRun struct {
	agenda.Request `json:",inline"`
	Runner         api.Runner `json:"runner,omitzero"`
}

func requestMaintenance(ctx context.Context, r *request, body api.RequestMaintenance) (any, error) {
	if r.server.Runner == api.RunnerNone {
		return nil, badRequest("Cannot run maintenance: this server was started with --maintenance=false, and no other shares its state")
	}
	queued, err := control.RequestRun(ctx, r.call.Auth, r.table(), body.Jobs, body.DryRun)
	if err != nil {
		return nil, err
	}
	if wake := r.server.WakeMaintenance; wake != nil {
		wake()
	}
	answer, err := replyOf(requestedRun{queued, r.server.Runner})
	answer.status = http.StatusAccepted
	return answer, err
}

func loadMaintenanceRequest(ctx context.Context, r *request) (any, error) {
	found, err := control.LoadRequest(ctx, r.call.Auth, r.table(), r.param("request"))
	if err != nil {
		return nil, err
	}
	return requestedRun{*found, r.server.Runner}, nil
}

func listMaintenanceRuns(ctx context.Context, r *request, paging state.PageRequest) (any, error) {
	runs, err := control.Runs(ctx, r.call.Auth, r.table(), paging)
	return listing("runs", convert(runs.Entries, func(run journal.Run) *event.Run { return event.RunFrom(&run) }), runs.Next), err
}

func loadMaintenance(ctx context.Context, r *request) (any, error) {
	skipHealth, err := r.flag("skip-health")
	if err != nil {
		return nil, err
	}
	task, err := control.Schedule(ctx, r.call.Auth, r.table())
	if err != nil {
		return nil, err
	}
	checkup, err := control.Check(ctx, r.call.Auth, r.table(), !skipHealth)
	if err != nil {
		return nil, err
	}
	m := api.Maintenance{
		Policy: checkup.Policy, Paused: checkup.Paused, FilesStay: checkup.WhyKeepFiles, Ignored: checkup.Ignored,
		Running: task.Holder != "", Runner: r.server.Runner, NextRun: timeOf(task.DueMS),
		Health: convert(checkup.Findings, func(f health.Finding) api.Finding { return api.Finding(f) }),
	}
	for _, job := range slices.Sorted(maps.Keys(task.Troubles)) {
		t := task.Troubles[job]
		m.Troubles = append(m.Troubles, api.Trouble{Job: job, Skipped: t.Skipped, Error: t.Error, Failures: t.Failures, Retry: timeOf(t.RetryMS)})
	}
	return m, nil
}

func timeOf(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms).UTC()
}
