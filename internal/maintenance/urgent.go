package maintenance

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/maintenance/agenda"
	"github.com/serac-catalog/serac/internal/maintenance/target"
)

// UrgentJob is a job with a quick part that a busy table needs in every interval. In a scheduled
// run, that part goes on while other jobs work, and while the whole job backs off after a failure.
type UrgentJob interface {
	Job
	// RunUrgent is Run for the quick part alone.
	RunUrgent(ctx context.Context, table *target.Table, options Options) (Result, error)
}

// leastUrgentPause keeps an interval of 0 from making a loop without a pause.
const leastUrgentPause = time.Second

// urgent runs the quick part of a table's UrgentJob outside that job's own turn.
type urgent struct {
	*lease
	job      UrgentJob
	interval time.Duration
	// due is by the real clock. It carries over from one job to the next.
	due time.Time
}

// urgentAmong returns one for each UrgentJob, by its name.
func (l *lease) urgentAmong(jobs []Job, interval time.Duration) map[string]*urgent {
	all, interval := map[string]*urgent{}, max(interval, leastUrgentPause)
	for _, job := range jobs {
		if job, ok := job.(UrgentJob); ok {
			all[job.Name()] = &urgent{lease: l, job: job, interval: interval, due: time.Now().Add(interval)}
		}
	}
	return all
}

// start runs the quick part once in each interval, until stop is called. That waits for a run
// under way, and then records what all of them did. Both are for the lease's own goroutine.
func (u *urgent) start(ctx context.Context) (stop func()) {
	var running sync.WaitGroup
	stopped, total := make(chan struct{}), outcome{started: u.Now()}
	running.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(time.Until(u.due)):
				u.run(ctx, &total)
			}
		}
	})
	return func() {
		close(stopped)
		running.Wait()
		u.finish(ctx, total)
	}
}

// once runs the quick part now.
func (u *urgent) once(ctx context.Context) {
	total := outcome{started: u.Now()}
	u.run(ctx, &total)
	u.finish(ctx, total)
}

// run adds one run's result to total. It only logs an error, which the job meets again in its own turn.
func (u *urgent) run(ctx context.Context, total *outcome) {
	u.due = time.Now().Add(u.interval)
	err := recoverPanic(func() error {
		table, err := u.openAnew(ctx)
		if err != nil || table.WhyNotRun() != "" || !slices.ContainsFunc(u.switchedOn(table.Policy), named(u.job.Name())) {
			return err
		}
		result, err := u.job.RunUrgent(ctx, table, Options{Now: u.Now, Progress: func(string, int, int) {}})
		if total.Counts == nil {
			total.Counts = map[string]int64{}
		}
		for name, n := range result.Counts {
			total.Counts[name] += n
		}
		total.NotBefore = result.NotBefore
		return err
	})
	if err != nil && ctx.Err() == nil {
		u.Log.WarnContext(ctx, "maintenance failed outside the job's turn", "task", u.key.String(), "job", u.job.Name(), "error", err)
	}
}

// openAnew shares nothing with the table that another job is working on.
func (u *urgent) openAnew(ctx context.Context) (*target.Table, error) {
	call, err := u.begin(ctx, u.key.Warehouse)
	if err != nil {
		return nil, err
	}
	return u.open(ctx, call)
}

// finish records runs that did something, and asks for the run that they need next.
func (u *urgent) finish(ctx context.Context, total outcome) {
	if !total.didSomething() {
		return
	}
	u.finally(func(t *agenda.Task) { wantNoSooner(t, total.NotBefore, u.Now()) })
	ctx, cancel := cleanupContext(ctx)
	defer cancel()
	table, err := u.openAnew(ctx)
	if err == nil {
		err = table.Record(ctx, journal.Run{Job: u.job.Name(), StartedMS: total.started.UnixMilli(), Counts: total.Counts})
	}
	if err != nil {
		u.Log.WarnContext(ctx, "could not record a maintenance run", "task", u.key.String(), "job", u.job.Name(), "error", err)
	}
}

// withUrgent is a job of a scheduled run, during which the urgent jobs' quick parts go on.
type withUrgent struct {
	Job
	urgent map[string]*urgent
}

func (j withUrgent) Run(ctx context.Context, table *target.Table, options Options) (Result, error) {
	for _, name := range slices.Sorted(maps.Keys(j.urgent)) {
		if u := j.urgent[name]; name == j.Name() {
			u.due = time.Now().Add(u.interval)
			options.StartUrgent = func() func() { return u.start(ctx) }
		} else {
			stop := u.start(ctx)
			defer stop()
		}
	}
	return j.Job.Run(ctx, table, options)
}
