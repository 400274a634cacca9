package plans

import (
	"context"
	"errors"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/custody"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/workers"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

// ScanRequest is the protocol's PlanTableScanRequest.
type ScanRequest struct {
	SnapshotID        *int64         `json:"snapshot-id,omitzero"`
	StartSnapshotID   *int64         `json:"start-snapshot-id,omitzero"`
	EndSnapshotID     *int64         `json:"end-snapshot-id,omitzero"`
	UseSnapshotSchema bool           `json:"use-snapshot-schema,omitzero"`
	Filter            jsontext.Value `json:"filter,omitzero"`
	CaseSensitive     *bool          `json:"case-sensitive,omitzero"`
	Select            []string       `json:"select,omitempty"`
	StatsFields       []string       `json:"stats-fields,omitempty"`
	MinRows           int64          `json:"min-rows-requested,omitzero"`
}

// Scan is all that the planner can reach of one state of a table.
type Scan struct {
	Table *metadata.Table

	auth   *auth.Authorizer
	target item.ScanTarget
}

// OpenScan returns a table's current state, and the storage that the caller may use.
// It needs the privilege read, since a plan shows the paths of files and the bounds of their columns.
func OpenScan(ctx context.Context, authz *auth.Authorizer, id naming.Ident) (*Scan, auth.Scope, error) {
	var denied error
	// Only a load follows a Delta table, and a scan must see what a load does.
	p, d, err := authz.ReadCurrentUnless(ctx, journal.Table, id, access.Describe, func(p *item.Pointer) bool {
		denied = authz.Allow(ctx, access.Read, authz.PointerSecurable(p), nil)
		return denied != nil
	})
	if denied != nil {
		err = denied
	}
	if err != nil {
		return nil, auth.Scope{}, err
	}
	scan := &Scan{Table: d.(*metadata.Table), auth: authz, target: item.ScanTarget{TableID: p.ID, MetadataLocation: p.MetadataLocation, Claims: p.Claims, Borrowed: p.Borrowed}}
	return scan, authz.ScopeOf(p, authz.PointerSecurable(p)), nil
}

// Files returns storage that is confined to the table's own locations.
func (s *Scan) Files() objects.Store {
	return custody.ConfinedTo(s.auth.DB.Files(), func(at objects.Location) bool { return s.target.Claims.Cover(at) || s.target.Borrowed.Cover(at) })
}

// ErrGone marks a plan that has been cancelled, has lapsed, or is another worker's.
var ErrGone = errors.New("the plan is no longer this worker's")

// Ref names a submitted plan, for the worker that is to make it.
type Ref struct {
	Warehouse string `json:"warehouse"`
	ID        string `json:"plan-id"`
}

// Draft is a plan being made. Only Renew may be called beside its other methods.
type Draft struct {
	Ref Ref

	auth  *auth.Authorizer
	first []byte
	pages int

	mu   sync.Mutex
	item item.Plan
}

// Draft begins a plan. Nothing is stored before it is submitted or has a second page.
func (s *Scan) Draft() *Draft {
	authz := s.auth
	return &Draft{
		Ref: Ref{authz.DB.Warehouse.Name, uuid.NewString()}, auth: authz,
		item: item.Plan{ScanTarget: s.target, Caller: authz.Rights().Identity, Status: item.PlanSubmitted, Expires: authz.DB.Config.Now().Add(Lifetime).Unix()},
	}
}

// Submit stores the plan with its request, for a worker to Claim.
func (d *Draft) Submit(ctx context.Context, request []byte) error {
	return d.save(ctx, func(plan *item.Plan) { plan.Request = request })
}

// Claim gives a submitted plan and its request to the first worker that asks.
func Claim(ctx context.Context, c *catalog.Catalog, ref Ref) (*Draft, []byte, error) {
	call, err := c.BeginMaintenance(ctx, ref.Warehouse)
	if err != nil {
		return nil, nil, err
	}
	plan, err := readPlan(ctx, call.DB, ref.ID)
	if err != nil {
		return nil, nil, err
	}
	if plan == nil || plan.Status != item.PlanSubmitted || plan.Request == nil {
		return nil, nil, ErrGone
	}
	d := &Draft{Ref: ref, auth: call.Auth, item: *plan}
	return d, plan.Request, d.save(ctx, func(plan *item.Plan) { plan.Request = nil })
}

// Scan returns the table as it was when the plan was submitted.
func (d *Draft) Scan(ctx context.Context) (*Scan, error) {
	target := d.current().ScanTarget
	table, err := d.auth.DB.CommittedDocument(ctx, journal.Table, target.MetadataLocation)
	if err != nil {
		return nil, err
	}
	return &Scan{Table: table.(*metadata.Table), auth: d.auth, target: target}, nil
}

// Renew shows that the worker lives, for another workers.PlanLease.
func (d *Draft) Renew(ctx context.Context) error { return d.save(ctx, func(*item.Plan) {}) }

// Add appends the next page, as the protocol's ScanTasks.
func (d *Draft) Add(ctx context.Context, page []byte) error {
	d.pages++
	if d.pages == 1 {
		d.first = page
		return nil
	}
	return writePage(ctx, d.auth.DB, d.Ref.ID, d.pages-1, page, d.current().Expires)
}

// Restart forgets the pages so far. Those that are stored are overwritten, or expire unread.
func (d *Draft) Restart() { d.first, d.pages = nil, 0 }

// Complete ends a plan that has at least one page.
func (d *Draft) Complete(ctx context.Context) (Plan, error) {
	plan := Plan{ID: d.Ref.ID, Status: item.PlanCompleted, First: d.first, Tasks: taskNames(d.Ref.ID, d.pages)}
	head := d.current()
	if d.pages == 1 && head.Turn == "" {
		plan.ID += unstoredSuffix
		return plan, nil
	}
	if err := writePage(ctx, d.auth.DB, d.Ref.ID, 0, d.first, head.Expires); err != nil {
		return Plan{}, err
	}
	return plan, d.save(ctx, func(plan *item.Plan) { plan.Status, plan.Pages = item.PlanCompleted, d.pages })
}

// Fail ends a submitted plan with what its caller may be told.
func (d *Draft) Fail(ctx context.Context, why refusal.Error) error {
	return d.save(ctx, func(plan *item.Plan) {
		plan.Status, plan.Reason, plan.Message = item.PlanFailed, why.Reason, why.Message
	})
}

func (d *Draft) current() item.Plan {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.item
}

// save writes the plan's head, unless somebody else has since this draft did, or its
// caller may have been told that it failed.
func (d *Draft) save(ctx context.Context, change func(*item.Plan)) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := d.auth.DB.Config.Now()
	if d.item.Turn != "" && (d.item.Status != item.PlanSubmitted || now.UnixMilli() >= d.item.LeaseUntil) {
		return ErrGone
	}
	next := d.item
	change(&next)
	next.Turn, next.LeaseUntil = uuid.NewString(), now.Add(workers.PlanLease).UnixMilli()
	err := put(ctx, d.auth.DB, d.auth.DB.Keys.Plan(d.Ref.ID), next, store.Unchanged("turn", d.item.Turn)...)
	if state.FailedCondition(err) {
		// A resend fails on its own first sending.
		var stored item.Plan
		_, err = d.auth.DB.Read(ctx, d.auth.DB.Keys.Plan(d.Ref.ID), &stored)
		if err == nil && stored.Turn != next.Turn {
			return ErrGone
		}
	}
	if err != nil {
		return err
	}
	d.item = next
	return nil
}
