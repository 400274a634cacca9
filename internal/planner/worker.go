package planner

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/planner/plans"
)

const (
	// workTime is how long a worker has for a plan. Java's client waits no longer.
	workTime = 5 * time.Minute
	// cleanupTime is for storing a failure.
	cleanupTime = 10 * time.Second
	// plansAtOnce bounds the memory of one process. Further plans wait, and keep their leases.
	plansAtOnce = 2
)

// Work makes a submitted plan. It does nothing for one that another call has taken, so it
// may be called twice. Its error is one that could not be left for the plan's caller.
func (p *Planner) Work(ctx context.Context, ref plans.Ref) error {
	started := time.Now()
	defer p.release(ctx, ref)
	draft, request, err := plans.Claim(ctx, p.config.Catalog, ref)
	if err != nil {
		return unlessGone(err)
	}
	timed, cancel := context.WithTimeout(ctx, workTime)
	defer cancel()
	working, stop := context.WithCancelCause(timed)
	var heart sync.WaitGroup
	heart.Go(func() { stop(p.beat(working, draft)) })
	plan, err := p.work(working, draft, request)
	stop(nil)
	heart.Wait()

	log := p.config.Log.With("warehouse", ref.Warehouse, "plan_id", ref.ID, "ms", time.Since(started).Milliseconds())
	switch {
	case err == nil:
		log.InfoContext(ctx, "planned a scan", "pages", len(plan.Tasks)+1)
		return nil
	case errors.Is(err, plans.ErrGone) || errors.Is(context.Cause(working), plans.ErrGone):
		log.InfoContext(ctx, "gave up a plan that was cancelled or had lapsed")
		return nil
	}
	log.WarnContext(ctx, "could not plan a scan", "error", err)
	// Other errors can name the deployment's own resources.
	why := refusal.Error{Message: "The planner was stopped, or could not reach its store or the table's files. Its log has the cause under the plan id " + ref.ID}
	if refused, ok := errors.AsType[*refusal.Error](tooSlow(timed, err)); ok {
		why = *refused
	}
	cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
	defer cancel()
	return unlessGone(draft.Fail(cleanup, why))
}

func unlessGone(err error) error {
	if errors.Is(err, plans.ErrGone) {
		return nil
	}
	return err
}

// beat returns when ctx ends, or with plans.ErrGone.
func (p *Planner) beat(ctx context.Context, draft *plans.Draft) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(p.config.Heartbeat):
		}
		// A renewal that was cut off could land unseen, and the next write would then fail.
		renewing, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
		err := draft.Renew(renewing)
		cancel()
		if errors.Is(err, plans.ErrGone) {
			return err
		}
	}
}

func (p *Planner) work(ctx context.Context, draft *plans.Draft, kept []byte) (plan plans.Plan, err error) {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return plan, ctx.Err()
	}
	defer func() {
		<-p.slots
		// Clients write manifests, and one of them must not end a server.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	var request plans.ScanRequest
	if err := json.Unmarshal(kept, &request); err != nil {
		return plan, err
	}
	of, err := draft.Scan(ctx)
	if err != nil {
		return plan, err
	}
	s, err := newScan(of, request)
	if err != nil {
		return plan, err
	}
	from, err := s.manifests(ctx)
	if err != nil {
		return plan, err
	}
	return p.complete(ctx, s, from, draft)
}

// InProcess returns a planner that is its own worker. stop fails the plans in progress, and
// waits for that; call it once no request can arrive.
func InProcess(config Config) (p *Planner, stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	config.HandOver = func(_ context.Context, ref plans.Ref) error {
		running.Go(func() {
			if err := p.Work(ctx, ref); err != nil {
				p.config.Log.WarnContext(ctx, "could not plan a scan", "plan_id", ref.ID, "error", err)
			}
		})
		return nil
	}
	p = New(config)
	return p, func() {
		cancel()
		running.Wait()
	}
}
