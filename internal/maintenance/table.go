package maintenance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/lookup"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/maintenance/agenda"
	"github.com/serac-catalog/serac/internal/maintenance/target"
)

// switchedOn includes a job whose switch has a bad value, so that its run reports that.
func (s *Scheduler) switchedOn(policy map[string]string) []Job {
	return slices.DeleteFunc(slices.Clone(s.Jobs), func(job Job) bool {
		on, err := job.Enabled(policy)
		return !on && err == nil
	})
}

// locate finds a table by its id, and tries its last known name first: an idle table's
// journal, which would say its name, can have expired. It returns errGone after a drop.
func locate(ctx context.Context, call *catalog.Call, entity string, last naming.Ident) (*state.PointerInfo, error) {
	p, err := lookup.PointerAt(ctx, call.Auth, last)
	if refusal.ReasonOf(err) != "" || (err == nil && (p == nil || p.EntityID != entity)) {
		p, err = lookup.PointerByID(ctx, call.Auth, entity)
	}
	if refusal.ReasonOf(err) == refusal.NoSuchTable || (err == nil && (p == nil || p.Kind != journal.Table || p.ReadOnly)) {
		return nil, errGone
	}
	return p, err
}

func (l *lease) open(ctx context.Context, call *catalog.Call) (*target.Table, error) {
	p, err := locate(ctx, call, l.key.Entity, naming.Ident{Namespace: l.task.Namespace, Name: l.task.Name})
	if err != nil {
		return nil, err
	}
	table, err := target.Open(ctx, call, naming.Ident{Namespace: p.Namespace, Name: p.Name})
	if err == nil && table.Pointer.EntityID != l.key.Entity {
		return nil, fmt.Errorf("another table took the name %q just now", p.Name)
	}
	return table, err
}

// runJob gives a job the table as it is now.
func (l *lease) runJob(ctx context.Context, job Job, table *target.Table, request string, dryRun bool) outcome {
	return l.slice(ctx, job.Name(), request, dryRun, func(ctx context.Context, options Options) (Result, error) {
		if err := table.Refresh(ctx); err != nil {
			return Result{}, err
		}
		if why := table.WhyNotRun(); why != "" {
			return Result{Skipped: why}, nil
		}
		return job.Run(ctx, table, options)
	})
}

// maintain gives one slice to each job that is switched on and is not backing off.
func (l *lease) maintain(ctx context.Context, call *catalog.Call) error {
	table, err := l.open(ctx, call)
	if err != nil {
		return err
	}
	jobs := l.switchedOn(table.Policy)
	interval, badInterval := property.Interval.Duration(table.Policy)
	l.finally(func(t *agenda.Task) {
		t.On, t.IntervalMS, t.Resume = len(jobs) > 0, interval.Milliseconds(), ""
		for _, job := range l.Jobs {
			if !slices.ContainsFunc(jobs, named(job.Name())) {
				delete(t.Troubles, job.Name())
			}
		}
	})
	urgent := l.urgentAmong(jobs, interval)
	first := max(0, slices.IndexFunc(jobs, named(l.task.Resume)))
	for _, job := range slices.Concat(jobs[first:], jobs[:first]) {
		e := outcome{started: l.Now()}
		_, e.err = job.Enabled(table.Policy)
		switch retry := time.UnixMilli(l.task.Troubles[job.Name()].RetryMS); {
		case l.task.Running == job.Name():
			e.err = errAbandoned
		case retry.After(l.Now()):
			l.want(retry)
			if u := urgent[job.Name()]; u != nil && badInterval == nil && e.err == nil {
				u.once(ctx)
			}
			continue
		case badInterval != nil:
			e.err = badInterval
		case e.err != nil:
		case hasTime(ctx):
			e = l.runJob(ctx, withUrgent{job, urgent}, table, "", false)
		default:
			l.finally(func(t *agenda.Task) { t.Resume = job.Name() })
			l.want(l.Now())
			return nil
		}
		l.settle(ctx, job.Name(), e.unlessInterrupted(ctx), table)
	}
	return nil
}

// unlessInterrupted takes an error that a shutdown, a drop or a lost lease caused for
// unfinished work. The next run finds out which it was.
func (e outcome) unlessInterrupted(ctx context.Context) outcome {
	if e.err != nil && (errors.Is(ctx.Err(), context.Canceled) || errors.Is(e.err, errLeaseLost) || refusal.ReasonOf(e.err) == refusal.NoSuchTable) {
		e.err, e.More = nil, true
	}
	return e
}

func named(name string) func(Job) bool { return func(job Job) bool { return job.Name() == name } }
