package maintenance

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/dropped"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/maintenance/agenda"
)

// roundsInterval is the longest that a purge is late if its event was lost.
const roundsInterval = time.Hour

// makeRounds finds the work that no event announces: purges that are due, and the survey
// that follows a restore. It reads no live table, and writes only if it finds something.
func (s *Scheduler) makeRounds(ctx context.Context) error {
	if !s.rounds.TryLock() {
		return nil
	}
	defer s.rounds.Unlock()
	if s.Now().Before(s.rounds.next) {
		return nil
	}
	if paused, err := s.Catalog.DB.MaintenancePaused(ctx); paused {
		return err
	}
	epoch, err := s.Catalog.DB.ReadEpoch(ctx)
	if err != nil {
		return err
	}
	warehouses, err := s.Catalog.DB.Warehouses(ctx)
	if err != nil {
		return err
	}
	s.rounds.next = s.Now().Add(roundsInterval)
	for _, w := range warehouses {
		if fault := errors.Join(s.findPurges(ctx, w.Name, epoch), s.surveyAfterRestore(ctx, w, epoch)); fault != nil {
			err = errors.Join(err, fmt.Errorf("the rounds of the warehouse %s: %w", w.Name, fault))
		}
	}
	return err
}

func (s *Scheduler) findPurges(ctx context.Context, warehouse string, epoch int64) error {
	call, err := s.begin(ctx, warehouse)
	if err != nil {
		return err
	}
	due, next, err := dropped.DuePurges(ctx, call.Auth)
	if next.After(s.Now()) && next.Before(s.rounds.next) {
		s.rounds.next = next
	}
	for _, entity := range due {
		err = errors.Join(err, s.wantPurge(ctx, warehouse, entity, epoch))
	}
	return err
}

// surveyAfterRestore surveys a warehouse once in each later epoch. A task of its own remembers which.
func (s *Scheduler) surveyAfterRestore(ctx context.Context, w state.Warehouse, epoch int64) error {
	if epoch == item.FirstEpoch {
		return nil
	}
	return s.agenda.Update(ctx, agenda.Key{Warehouse: w.Name, Kind: agenda.Survey, Entity: afterRestore}, func(t *agenda.Task) error {
		if t.Epoch < epoch {
			t.Epoch, t.On, t.Resume = epoch, true, ""
			t.Want(s.Now())
		}
		return nil
	})
}

// PurgeJob is the name under which a purge is recorded.
const PurgeJob = "purge"

func (s *Scheduler) wantPurge(ctx context.Context, warehouse, entity string, epoch int64) error {
	return s.agenda.Update(ctx, agenda.Key{Warehouse: warehouse, Kind: agenda.Purge, Entity: entity}, func(t *agenda.Task) error {
		t.Epoch = max(t.Epoch, epoch)
		t.Want(time.UnixMilli(max(s.Now().UnixMilli(), t.Troubles[PurgeJob].RetryMS)))
		return nil
	})
}

func (l *lease) purge(ctx context.Context, call *catalog.Call) error {
	e := outcome{err: errAbandoned}
	if l.task.Running == "" {
		e = l.slice(ctx, PurgeJob, "", false, func(ctx context.Context, options Options) (Result, error) {
			return l.Purge(ctx, call, l.key.Entity, options)
		})
	}
	l.settle(ctx, PurgeJob, e.unlessInterrupted(ctx), nil)
	return nil
}
