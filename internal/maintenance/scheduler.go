package maintenance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/workers"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/maintenance/agenda"
	"github.com/serac-catalog/serac/internal/store"
)

const (
	// sliceTime is the most that a job has before other work gets a turn.
	sliceTime = 10 * time.Minute
	// leastTime is the least that a job is started with, so that each slice gets somewhere.
	leastTime = 5 * time.Minute
)

// Config is what a scheduler works with. The first three fields are required.
type Config struct {
	Catalog *catalog.Catalog
	// Jobs run in this order.
	Jobs []Job
	// Purge ends a dropped table or view, or says in NotBefore when it will.
	Purge func(ctx context.Context, call *catalog.Call, entityID string, options Options) (Result, error)
	Log   *slog.Logger
	// Now is the catalog's clock. Deadlines use the real one.
	Now func() time.Time
	// Failed, if set, is told of each failed run: the job, PurgeJob or agenda.NoJob.
	Failed func(job string)
	// Workers, if set, bounds how many calls of Handle run jobs at once.
	Workers *workers.Pool
}

// Scheduler turns events into tasks (Observe) and does the tasks that are due (Drain). It
// is safe for concurrent use, and any number of them can share a catalog.
type Scheduler struct {
	Config
	agenda agenda.Agenda
	wake   chan struct{}
	// confirmedEpoch is the latest that Handle has seen in the journal.
	confirmedEpoch atomic.Int64

	rounds struct {
		sync.Mutex
		next time.Time
	}
}

// New returns a scheduler. It does no I/O.
func New(config Config) *Scheduler {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Failed == nil {
		config.Failed = func(string) {}
	}
	return &Scheduler{Config: config, agenda: agenda.In(config.Catalog.DB.Config.Store), wake: make(chan struct{}, 1)}
}

// Drain works until nothing is due or ctx has too little time left, and returns when
// something next falls due, if it knows. A job's failure is the task's to keep, so an
// error here is the store's.
func (s *Scheduler) Drain(ctx context.Context) (next time.Time, err error) {
	return s.drain(ctx, func() (bool, error) { return true, nil })
}

// drain asks admitted before it takes a task, and stops if it may not.
func (s *Scheduler) drain(ctx context.Context, admitted func() (bool, error)) (next time.Time, err error) {
	faults := []error{s.makeRounds(ctx)}
	// A task that cannot be read or written must not hold up those behind it.
	broken := map[agenda.Key]bool{}
	for hasTime(ctx) {
		var l *lease
		l, next, err = s.claimFirst(ctx, broken, admitted)
		faults = append(faults, err)
		if l == nil {
			break
		}
		s.Wake() // there may be more, for another worker
		if err := l.work(ctx); err != nil {
			broken[l.key], faults = true, append(faults, fmt.Errorf("%s: %w", l.key, err))
		}
	}
	return next, errors.Join(faults...)
}

// claimFirst takes the oldest request's task, or else the task that is longest overdue.
func (s *Scheduler) claimFirst(ctx context.Context, broken map[agenda.Key]bool, admitted func() (bool, error)) (l *lease, next time.Time, faults error) {
	paused := sync.OnceValues(func() (bool, error) { return s.Catalog.DB.MaintenancePaused(ctx) })
	for _, requested := range []bool{true, false} {
		for slot, err := range s.agenda.Slots(ctx, requested) {
			faults = errors.Join(faults, err)
			if err != nil || broken[slot.Key] {
				continue
			}
			if at := time.UnixMilli(slot.AtMS); at.After(s.Now()) {
				next = Earliest(next, at)
				break
			}
			if !requested {
				if paused, err := paused(); paused {
					return nil, next, errors.Join(faults, err)
				}
			}
			if admitted, err := admitted(); !admitted {
				return nil, next, errors.Join(faults, err)
			}
			l, err = s.claim(ctx, slot)
			if l != nil {
				return l, time.Time{}, faults
			} else if err != nil {
				broken[slot.Key], faults = true, errors.Join(faults, fmt.Errorf("%s: %w", slot.Key, err))
			}
		}
	}
	return nil, next, faults
}

// begin makes sure that a warehouse is gone, and not merely newer than what the catalog remembers.
func (s *Scheduler) begin(ctx context.Context, warehouse string) (*catalog.Call, error) {
	call, err := s.Catalog.BeginMaintenance(ctx, warehouse)
	if refusal.ReasonOf(err) == refusal.NoSuchWarehouse {
		s.Catalog.DB.ForgetPolicy()
		return s.Catalog.BeginMaintenance(ctx, warehouse)
	}
	return call, err
}

// hasTime reports whether another job may be started.
func hasTime(ctx context.Context) bool {
	deadline, timed := ctx.Deadline()
	return ctx.Err() == nil && (!timed || time.Until(deadline) >= leastTime)
}

const (
	// tick is how often the agenda is looked at when nothing says so. The stack's schedule has the same.
	tick = time.Minute
	// runners keeps one long job from holding up every request, within a laptop's memory.
	runners = 2
)

// Wake makes Run look at the agenda now.
func (s *Scheduler) Wake() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// Follow is Observe for a process that calls Run.
func (s *Scheduler) Follow(ctx context.Context, events []event.Event) error {
	for _, e := range events {
		if _, err := s.Observe(ctx, e); errors.Is(err, store.ErrFormat) {
			// No retry would mend it, and other tables' events are waiting.
			s.Log.ErrorContext(ctx, "maintenance could not take an event", "event", e.ID, "error", err)
		} else if err != nil {
			return err
		}
	}
	s.Wake() // also for what is due later, but before the next tick
	return nil
}

// Run drains the agenda whenever something is due, until ctx ends.
func (s *Scheduler) Run(ctx context.Context) {
	var running sync.WaitGroup
	for range runners {
		running.Go(func() {
			for ctx.Err() == nil {
				next, err := s.Drain(ctx)
				wait := tick
				if err != nil && ctx.Err() == nil {
					s.Log.WarnContext(ctx, "could not work through maintenance's agenda", "error", err)
					select { // Nothing wakes it, so that a store in trouble is not hammered.
					case <-time.After(heartbeat):
					case <-ctx.Done():
					}
				}
				if !next.IsZero() {
					wait = min(wait, next.Sub(s.Now()))
				}
				select {
				case <-s.wake:
				case <-time.After(wait):
				case <-ctx.Done():
				}
			}
		})
	}
	running.Wait()
}
