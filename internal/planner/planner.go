// Package planner plans table scans for clients: it finds the data files that may hold a
// filter's rows, and the delete files that apply to each.
//
// Several manifests are decoded and filtered at once, and tasks go out page by page, so only the delete files
// are all held in memory. iceberg-go binds predicates and projects them through transforms.
//
// It may import planner/plans, the catalog and the ground.
package planner

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/workers"
	"github.com/serac-catalog/serac/internal/planner/plans"
)

// maxRequestBytes lets a request wait in one item of the store.
const maxRequestBytes = 256 << 10

// Config is what a planner runs on. Only Catalog is required.
type Config struct {
	Catalog *catalog.Catalog
	// HandOver has Work called for a plan, here or elsewhere, after the reply has gone.
	// Without it, every plan is made within its request.
	HandOver func(context.Context, plans.Ref) error
	// Workers, if set, bounds the plans that have been handed over and are not yet made.
	Workers *workers.Pool
	Log     *slog.Logger
	// SmallManifests and SmallEntries bound a plan that is made within its request.
	SmallManifests, SmallEntries int
	// PageBytes is the size at which a page ends.
	PageBytes int
	// Heartbeat is how often a worker renews its lease, and so notices a cancellation.
	Heartbeat time.Duration
}

// Planner is safe for concurrent use.
type Planner struct {
	config Config
	slots  chan struct{}
}

// New returns a planner. The defaults keep a small plan to about a second.
func New(config Config) *Planner {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	config.SmallManifests, config.SmallEntries = cmp.Or(config.SmallManifests, 100), cmp.Or(config.SmallEntries, 20000)
	config.PageBytes, config.Heartbeat = cmp.Or(config.PageBytes, 1<<20), cmp.Or(config.Heartbeat, workers.PlanLease/12)
	return &Planner{config: config, slots: make(chan struct{}, plansAtOnce)}
}

// Plan completes a small plan and submits a large one. For a client that cannot poll, it completes any.
func (p *Planner) Plan(ctx context.Context, of *plans.Scan, request plans.ScanRequest, canPoll bool) (plans.Plan, error) {
	kept, err := json.Marshal(request)
	if err != nil {
		return plans.Plan{}, err
	}
	if len(kept) > maxRequestBytes {
		return plans.Plan{}, invalid("The scan's request takes %d bytes, and the limit is %d", len(kept), maxRequestBytes)
	}
	s, err := newScan(of, request)
	if err != nil {
		return plans.Plan{}, err
	}
	late := tooSlow
	submit := func() (plan plans.Plan, submitted bool) {
		if !canPoll || p.config.HandOver == nil {
			return plan, false
		}
		canPoll, late = false, noWorker
		return p.submit(ctx, of.Draft(), kept)
	}
	if len(s.snapshots) > p.config.SmallManifests {
		if plan, ok := submit(); ok {
			return plan, nil
		}
	}
	from, err := s.manifests(ctx)
	if err != nil {
		return plans.Plan{}, late(ctx, err)
	}
	if count, entries := s.size(from); count > p.config.SmallManifests || entries > p.config.SmallEntries {
		if plan, ok := submit(); ok {
			return plan, nil
		}
	}
	plan, err := p.complete(ctx, s, from, of.Draft())
	return plan, late(ctx, err)
}

// submit can fail without failing the plan, which may still fit its request.
func (p *Planner) submit(ctx context.Context, draft *plans.Draft, request []byte) (plans.Plan, bool) {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := p.handOver(ctx, draft, request)
	if err != nil {
		p.config.Log.WarnContext(ctx, "could not hand a plan to a worker", "plan_id", draft.Ref.ID, "error", err)
	}
	return plans.Plan{ID: draft.Ref.ID, Status: item.PlanSubmitted}, err == nil
}

func (p *Planner) handOver(ctx context.Context, draft *plans.Draft, request []byte) (err error) {
	if pool := p.config.Workers; pool != nil {
		defer func() {
			if err != nil {
				p.release(ctx, draft.Ref)
			}
		}()
		if held, err := pool.Acquire(ctx, draft.Ref.ID); !held {
			return cmp.Or(err, errors.New("every worker is busy"))
		}
	}
	if err := draft.Submit(ctx, request); err != nil {
		return err
	}
	return p.config.HandOver(ctx, draft.Ref)
}

// release only logs a failure, since the lease ends by itself.
func (p *Planner) release(ctx context.Context, ref plans.Ref) {
	if p.config.Workers == nil {
		return
	}
	if err := p.config.Workers.Release(ctx, ref.ID); err != nil {
		p.config.Log.WarnContext(ctx, "could not free a plan's worker", "plan_id", ref.ID, "error", err)
	}
}

func (p *Planner) complete(ctx context.Context, s *scan, from manifests, draft *plans.Draft) (plans.Plan, error) {
	emit := func(page []byte) error { return draft.Add(ctx, page) }
	err := s.plan(ctx, from, p.config.PageBytes, emit)
	if errors.Is(err, errHiddenDeletes) {
		draft.Restart()
		err = s.plan(ctx, from.searchingAllForDeletes(), p.config.PageBytes, emit)
	}
	if err != nil {
		return plans.Plan{}, err
	}
	return draft.Complete(ctx)
}

func tooSlow(ctx context.Context, err error) error {
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return invalid("The scan could not be planned in the time allowed. Narrow the filter, or plan on the client")
	}
	return err
}

// noWorker is tooSlow for a plan that a worker would have had more time for, so the client should try again.
func noWorker(ctx context.Context, err error) error {
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &refusal.Error{Reason: refusal.Busy, Message: "The scan is too large to plan within its request, and no worker was free. Plan it again later, or on the client"}
	}
	return err
}
