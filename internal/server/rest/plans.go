package rest

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"strings"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/planner/plans"
)

// Planner plans scans. It is an interface so that only the function of planTableScan links iceberg-go.
type Planner interface {
	// Plan returns a completed plan, or a submitted one if the client can poll for it.
	Plan(ctx context.Context, scan *plans.Scan, request plans.ScanRequest, canPoll bool) (plans.Plan, error)
}

func planTableScan(ctx context.Context, r *request, body plans.ScanRequest) (any, error) {
	scan, scope, err := plans.OpenScan(ctx, r.call.Auth, r.table())
	if err != nil {
		return nil, err
	}
	if r.server.Planner == nil {
		return nil, errors.New("this process has no planner")
	}
	// PyIceberg raises NotImplementedError on "submitted".
	plan, err := r.server.Planner.Plan(ctx, scan, body, !strings.HasPrefix(r.UserAgent(), "PyIceberg/"))
	if err != nil {
		return nil, err
	}
	return r.planReply(ctx, plan, scope)
}

func fetchPlanningResult(ctx context.Context, r *request) (any, error) {
	plan, scope, err := plans.Fetch(ctx, r.call.Auth, r.table(), r.param("plan-id"))
	if err != nil {
		return nil, err
	}
	plan.ID = "" // The protocol has none in this reply.
	return r.planReply(ctx, plan, scope)
}

func cancelPlanning(ctx context.Context, r *request) (any, error) {
	return noContent, plans.Cancel(ctx, r.call.Auth, r.table(), r.param("plan-id"))
}

func fetchScanTasks(ctx context.Context, r *request, body struct {
	Task string `json:"plan-task"`
}) (any, error) {
	if body.Task == "" {
		return nil, badRequest("Invalid request: it needs a plan-task")
	}
	page, err := plans.FetchTask(ctx, r.call.Auth, r.table(), body.Task)
	return reply{status: http.StatusOK, body: [][]byte{page}}, err
}

func (r *request) planReply(ctx context.Context, plan plans.Plan, scope auth.Scope) (any, error) {
	result := struct {
		Status      item.PlanStatus     `json:"status"`
		ID          string              `json:"plan-id,omitempty"`
		Tasks       []string            `json:"plan-tasks,omitempty"`
		Credentials []storageCredential `json:"storage-credentials,omitempty"`
		Error       *Error              `json:"error,omitempty"`
	}{Status: plan.Status, ID: plan.ID, Tasks: plan.Tasks}
	if plan.Status == item.PlanFailed {
		e := classify(&plan.Failure, r.caller.RequestID)
		result.Error = &Error{Message: plan.Failure.Message, Type: e.Type, Status: e.Status}
	}
	if plan.Status != item.PlanCompleted {
		return result, nil
	}
	// They are those of a load, since clients renew them at the same place.
	d, err := r.delegate(ctx, r.table(), catalog.Table{Scope: scope})
	if err != nil {
		return nil, err
	}
	result.Credentials = d.Credentials
	head, err := marshal(result)
	if err != nil {
		return nil, err
	}
	head[len(head)-1] = ','
	return reply{status: http.StatusOK, body: [][]byte{head, plan.First[1:]}}.secret(), nil
}

// withPlanningMode adds to a client's settings who plans, if some properties say so.
func withPlanningMode(config, properties map[string]string) map[string]string {
	mode, _ := property.PlanningMode.Text(properties) // a bad value says neither
	if mode == "" {
		return config
	}
	with := map[string]string{property.PlanningMode.Name: mode}
	maps.Copy(with, config)
	return with
}
