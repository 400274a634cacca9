package maintenance

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/aws/metric"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/events/event"
)

// replyMargin leaves time to record a run that ended at its deadline, and to give its task back.
const replyMargin = 3 * cleanupTime

// Handle is the Lambda function. Its queue brings the catalog's events. A call without any says
// "look at the agenda": the schedule makes one, and so does the relay when a run is requested.
func (s *Scheduler) Handle(ctx context.Context, batch events.SQSEvent) (reply events.SQSEventResponse, _ error) {
	if deadline, timed := ctx.Deadline(); timed {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-replyMargin))
		defer cancel()
	}
	drain, seen := len(batch.Records) == 0, map[string]bool{}
	for _, message := range batch.Records {
		due, err := s.observeMessage(ctx, message.Body, seen)
		drain = drain || due
		if err != nil {
			s.Log.ErrorContext(ctx, "maintenance could not take an event", "message_id", message.MessageId, "error", err)
			reply.BatchItemFailures = append(reply.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: message.MessageId})
		}
	}
	if !drain {
		return reply, nil
	}
	// The next tick is the retry.
	if err := s.drainAsWorker(ctx, len(batch.Records) > 0); err != nil {
		faults := metric.Count("MaintenanceFaults")
		s.Log.ErrorContext(ctx, "could not work through maintenance's agenda", "error", err, faults.Name, 1, metric.Declare(faults))
	}
	return reply, nil
}

// drainAsWorker works only while it is one of Workers. Calls from the queue all ask for the same
// one, so that jobs never keep more than one of the queue's few readers from it.
func (s *Scheduler) drainAsWorker(ctx context.Context, fromQueue bool) error {
	if s.Workers == nil {
		_, err := s.Drain(ctx)
		return err
	}
	acquire := s.Workers.Acquire
	if fromQueue {
		acquire = s.Workers.AcquireFirst
	}
	// It looks again after leaving, since a call that was turned away counts on this one.
	for {
		holder, mayHold := uuid.NewString(), false
		_, err := s.drain(ctx, sync.OnceValues(func() (bool, error) {
			held, err := acquire(ctx, holder)
			mayHold = held || err != nil
			return held, err
		}))
		if !mayHold {
			return err
		}
		if err := errors.Join(err, s.Workers.Release(ctx, holder)); err != nil {
			return err
		}
	}
}

// observeMessage observes the event in a queue's message.
// It passes over a plain commit to a table that the batch has seen, since both were made
// before either was observed.
func (s *Scheduler) observeMessage(ctx context.Context, body string, seen map[string]bool) (due bool, err error) {
	var envelope struct {
		Detail event.Event `json:"detail"`
	}
	if err := json.Unmarshal([]byte(body), &envelope); err != nil {
		return false, fmt.Errorf("read the event: %w", err)
	}
	e := envelope.Detail
	if isPlain(e) && seen[e.EntityID] {
		return false, nil
	}
	believed, err := s.confirm(ctx, e)
	if believed == nil {
		return false, err
	}
	due, err = s.Observe(ctx, *believed)
	seen[e.EntityID] = seen[e.EntityID] || (isPlain(*believed) && err == nil)
	return due, err
}

// shortestRetention is the least that a stack keeps a journal record. Its queues keep an event for 14 days.
const shortestRetention = 24 * time.Hour

// confirm returns what can be believed of an event, or nil, since whoever may invoke the function
// can make one up. That of a plain commit only has a table looked at, but any other, and a new
// epoch, must be in the journal.
func (s *Scheduler) confirm(ctx context.Context, e event.Event) (*event.Event, error) {
	if isPlain(e) && e.Epoch <= max(item.FirstEpoch, s.confirmedEpoch.Load()) {
		return &e, nil
	}
	stored, err := event.Stored(ctx, s.agenda.Store, e)
	switch {
	case err != nil:
		return nil, err
	case stored != nil:
		s.confirmedEpoch.Store(max(stored.Epoch, s.confirmedEpoch.Load()))
		return stored, nil
	case s.Now().Sub(e.Time) >= shortestRetention:
		return new(asHint(e)), nil
	}
	s.Log.WarnContext(ctx, "ignored an event that is not in the journal", "event_id", e.ID)
	return nil, nil
}

// asHint keeps of an event whose record may have expired only where to read policies again.
// The rounds find purges and restores without it.
func asHint(e event.Event) event.Event {
	e.Epoch, e.Purge = 0, false
	if journal.Kind(e.Kind) != journal.Table {
		// A survey of its own, so that it cannot send the entity's elsewhere.
		e.EntityID = uuid.NewSHA1(uuid.Nil, []byte(e.Kind+":"+event.Path(e.NamespaceLevels))).String()
	}
	return e
}
