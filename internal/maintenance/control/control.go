// Package control holds the operations by which people watch and steer a table's maintenance: its
// policy, its health, its schedule, its past runs, and requests for a run. It links no job.
//
// It may import agenda, health, selection, target, the catalog and the ground.
package control

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/custody"
	"github.com/serac-catalog/serac/internal/catalog/deletion"
	"github.com/serac-catalog/serac/internal/catalog/guard"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/maintenance/agenda"
	"github.com/serac-catalog/serac/internal/maintenance/health"
	"github.com/serac-catalog/serac/internal/maintenance/selection"
	"github.com/serac-catalog/serac/internal/maintenance/target"
)

// Policy returns the maintenance properties that hold for a table.
func Policy(ctx context.Context, authz *auth.Authorizer, id naming.Ident) (map[string]string, error) {
	p, d, err := authz.ReadCurrent(ctx, journal.Table, id, access.Describe)
	if err != nil {
		return nil, err
	}
	return guard.Inherited(ctx, authz, p.Namespace, p.InForce(d.Properties()))
}

// NamespacePolicy returns what Policy would for a table there that sets nothing itself.
func NamespacePolicy(ctx context.Context, authz *auth.Authorizer, ns naming.Namespace) (map[string]string, error) {
	if _, err := authz.ReadNamespace(ctx, ns, access.Describe); err != nil {
		return nil, err
	}
	return guard.Inherited(ctx, authz, ns, nil)
}

// Checkup is what maintenance a table needs, and the policy that it was judged by.
type Checkup struct {
	Policy map[string]string
	// Paused says that a restore has paused maintenance.
	Paused bool
	// WhyKeepFiles says why no file may be deleted.
	WhyKeepFiles string
	// Ignored names the properties that came with the table and have no effect without consent.
	Ignored  []string
	Findings []health.Finding
}

// Check returns the rules that hold for a table. Only withHealth has it read manifests, and judge what the table needs.
func Check(ctx context.Context, authz *auth.Authorizer, id naming.Ident, withHealth bool) (Checkup, error) {
	p, d, err := authz.ReadCurrent(ctx, journal.Table, id, access.Describe)
	if err != nil {
		return Checkup{}, err
	}
	facts, err := deletion.Facts(ctx, authz, p, d.Properties())
	if err != nil {
		return Checkup{}, err
	}
	checkup := Checkup{Policy: facts.Policy, Paused: facts.Paused, WhyKeepFiles: facts.WhyKeepFiles(), Ignored: facts.Consent.Ignored}
	if !withHealth {
		return checkup, nil
	}
	s := health.Subject{
		Table: d.(*metadata.Table), Policy: facts.Policy, MetadataLocation: p.MetadataLocation,
		WhyKeepFiles: checkup.WhyKeepFiles, WhyNotRun: p.WhyNotMaintain(),
		Files: custody.ConfinedTo(authz.DB.Files(), p.Uses), Locations: p.Claims.Locations(), Log: authz.DB.Config.Log,
		// As with keys, a table that shares its location gives no right to the files there.
		ShowsFiles: !p.Shared && authz.Rights().Level(authz.PointerSecurable(p).Path) >= access.Read,
	}
	switch {
	case p.CheckWritable() != nil:
		s.WhyNotRun = "the table is read-only"
	case facts.Paused:
		s.WhyNotRun = custody.PausedReason
	}
	if _, err := target.ReadCheckpoint(ctx, authz.DB, authz.DB.Describe(p), selection.ReportName, &s.Report); err != nil {
		s.Log.WarnContext(ctx, "could not read the last compaction's report", "request_id", authz.Caller.RequestID, "error", err)
		s.Report = selection.Report{}
	}
	checkup.Findings = health.Check(ctx, s, authz.DB.Config.Now())
	return checkup, nil
}

func taskOf(db *state.DB, p *item.Pointer) agenda.Key {
	return agenda.Key{Warehouse: db.Warehouse.Name, Kind: agenda.Maintain, Entity: p.ID}
}

// RequestRun queues a run of the named jobs. If none is named, those that are switched on will run.
func RequestRun(ctx context.Context, authz *auth.Authorizer, id naming.Ident, jobs []string, dryRun bool) (agenda.Request, error) {
	p, err := authz.ReadPointer(ctx, journal.Table, id, access.Manage)
	if err != nil {
		return agenda.Request{}, err
	}
	if err := p.CheckWritable(); err != nil {
		return agenda.Request{}, err
	}
	for _, job := range jobs {
		if !slices.Contains(agenda.Jobs, job) {
			return agenda.Request{}, refusal.New(refusal.Invalid, "Invalid job %.40q: use %s", job, strings.Join(agenda.Jobs, ", "))
		}
	}
	r := agenda.Request{
		ID: uuid.NewString(), Status: agenda.Queued, DryRun: dryRun, By: authz.Caller.Principal, At: authz.DB.Config.Now().UTC().Truncate(time.Millisecond),
		Jobs: slices.DeleteFunc(slices.Clone(agenda.Jobs), func(job string) bool { return !slices.Contains(jobs, job) }),
	}
	err = agenda.In(authz.DB.Config.Store).Enqueue(ctx, taskOf(authz.DB, p), p.Namespace, p.Name, r)
	if errors.Is(err, agenda.ErrFull) {
		err = refusal.New(refusal.Busy, "%d requests are waiting for %s already; ask again when one has ended", agenda.MaxRequests, id)
	}
	return r, err
}

// LoadRequest returns a request as it stands.
func LoadRequest(ctx context.Context, authz *auth.Authorizer, id naming.Ident, request string) (*agenda.Request, error) {
	p, err := authz.ReadPointer(ctx, journal.Table, id, access.Describe)
	if err != nil {
		return nil, err
	}
	if uuid.Validate(request) == nil {
		if r, err := agenda.In(authz.DB.Config.Store).Request(ctx, taskOf(authz.DB, p), request); r != nil || err != nil {
			return r, err
		}
	}
	return nil, refusal.New(refusal.NoSuchRequest, "%s has no maintenance request %.40q", id, request)
}

// Schedule returns a table's task: when its next run is due, and which jobs have failed.
func Schedule(ctx context.Context, authz *auth.Authorizer, id naming.Ident) (agenda.Task, error) {
	p, err := authz.ReadPointer(ctx, journal.Table, id, access.Describe)
	if err != nil {
		return agenda.Task{}, err
	}
	return agenda.In(authz.DB.Config.Store).Task(ctx, taskOf(authz.DB, p))
}

// Runs returns a table's recorded runs, newest first.
func Runs(ctx context.Context, authz *auth.Authorizer, id naming.Ident, req state.PageRequest) (state.Page[journal.Run], error) {
	p, err := authz.ReadPointer(ctx, journal.Table, id, access.Describe)
	if err != nil {
		return state.Page[journal.Run]{}, err
	}
	q := authz.DB.Keys.Runs(p.ID)
	return state.List(ctx, authz.DB, q, req, func(r item.Run) (journal.Run, bool) { return r.Run, true })
}
