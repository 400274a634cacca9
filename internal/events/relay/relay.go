// Package relay turns the journal records in a DynamoDB stream into events on a bus.
//
// Lambda resumes a shard at the first record that is reported as failed, and when
// the retries run out, writes what is left of the batch to the failure destination.
// So the relay reports every record that it did not publish, and still publishes
// those behind one that it cannot read: they may be repeated, but do not depend on it.
//
// It may import other packages of events, catalog and the ground.
package relay

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/cenkalti/backoff/v7"

	"github.com/serac-catalog/serac/internal/aws/metric"
	"github.com/serac-catalog/serac/internal/events/bus"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/parallel"
	"github.com/serac-catalog/serac/internal/store"
)

const (
	// replyMargin is kept back from the function's time. A function that times out
	// reports nothing, and its whole batch is sent again.
	replyMargin = 2 * time.Second
	// A blip delays events little, and a bus that stays down is not hammered.
	firstPause = 200 * time.Millisecond
	maxPause   = 15 * time.Second
	// confirmAtOnce reads a full batch in a few round trips.
	confirmAtOnce = 16
	// wakeTimeout keeps maintenance from making events late.
	wakeTimeout = 3 * time.Second
)

// Relay handles the batches of one stream.
type Relay struct {
	Bus *bus.Bus
	// Stack is the dimension of the metric. For CloudWatch to see that, Log must write JSON.
	Stack string
	Log   *slog.Logger
	// Journal, if set, makes the relay publish only what the catalog's own journal holds. Nothing in
	// a batch shows that it came from the stream, and not from someone who invoked the function.
	Journal store.Store
	// Wake, if set, is called when the stream shows a request for a maintenance run. So the
	// API function needs no Lambda client, and the stream no second reader.
	Wake func(context.Context) error

	checked atomic.Bool
}

// outgoing is an event, and the index of its record in the batch.
type outgoing struct {
	index int
	event event.Event
	// forged says that the journal has no such event.
	forged bool
}

// Handle publishes a batch. Its error is always nil, because Lambda ignores the
// reply that comes with one.
func (r *Relay) Handle(ctx context.Context, batch Batch) (events.DynamoDBEventResponse, error) {
	r.wakeMaintenance(ctx, batch)
	var pending []*outgoing
	var failed []int
	for i, record := range batch.Records {
		if !record.isJournalInsert() {
			continue
		}
		e, err := record.event()
		if err != nil {
			r.Log.Error("cannot read a journal record", "partition", record.Change.Keys.Partition.S,
				"sort", record.Change.Keys.Sort.S, "sequence_number", record.Change.SequenceNumber, "error", err)
			failed = append(failed, i)
			continue
		}
		pending = append(pending, &outgoing{index: i, event: e})
	}
	if len(failed) > 0 {
		r.countFailures(len(failed))
	}
	for _, o := range r.publishUntilDeadline(ctx, pending) {
		failed = append(failed, o.index)
	}

	slices.Sort(failed)
	reply := events.DynamoDBEventResponse{BatchItemFailures: make([]events.DynamoDBBatchItemFailure, len(failed))}
	for n, i := range failed {
		reply.BatchItemFailures[n].ItemIdentifier = batch.Records[i].Change.SequenceNumber
	}
	return reply, nil
}

// wakeMaintenance only logs a failure, since maintenance's schedule finds the request too.
func (r *Relay) wakeMaintenance(ctx context.Context, batch Batch) {
	if r.Wake == nil || !slices.ContainsFunc(batch.Records, streamRecord.isRequest) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, wakeTimeout)
	defer cancel()
	if err := r.Wake(ctx); err != nil {
		r.Log.Warn("cannot wake maintenance", "error", err)
	}
}

// publishUntilDeadline retries for as long as the function has time, and returns the
// events that are left. Lambda counts its retries, however quickly they fail,
// so reporting at once would spend them all on a short outage of the bus.
func (r *Relay) publishUntilDeadline(ctx context.Context, pending []*outgoing) []*outgoing {
	var pauses backoff.BackOff = &backoff.StopBackOff{} // without a deadline, one attempt
	if deadline, timed := ctx.Deadline(); timed {
		pauses = &backoff.ExponentialBackOff{InitialInterval: firstPause, MaxInterval: maxPause, Multiplier: 2}
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-replyMargin))
		defer cancel()
	}
	confirmed := r.Journal == nil
	attempt := func() (err error) {
		if !confirmed {
			pending, err = r.confirm(ctx, pending)
			if err != nil {
				return err
			}
			confirmed = true
		}
		pending, err = r.publish(ctx, pending)
		return err
	}
	_, _ = backoff.Retry(ctx, func() (any, error) {
		err := attempt()
		if err != nil {
			r.Log.Error("cannot publish", "error", err)
			r.countFailures(len(pending))
		}
		return nil, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	return pending
}

// confirm replaces the events by the journal's versions, and leaves out those that the journal lacks.
// After an error it leaves out none.
func (r *Relay) confirm(ctx context.Context, claimed []*outgoing) ([]*outgoing, error) {
	err := parallel.Each(ctx, confirmAtOnce, claimed, func(ctx context.Context, o *outgoing) error {
		stored, err := event.Stored(ctx, r.Journal, o.event)
		o.forged = stored == nil
		if stored != nil {
			o.event = *stored
		}
		return err
	})
	if err != nil {
		return claimed, err
	}
	return slices.DeleteFunc(claimed, func(o *outgoing) bool {
		if o.forged {
			r.Log.Warn("ignored a record that is not in the journal", "event_id", o.event.ID)
		}
		return o.forged
	}), nil
}

// publish returns the events that are not known to be accepted.
func (r *Relay) publish(ctx context.Context, pending []*outgoing) (left []*outgoing, _ error) {
	if len(pending) == 0 {
		return nil, nil
	}
	if !r.checked.Load() {
		if err := r.Bus.Check(ctx); err != nil {
			return pending, err
		}
		r.checked.Store(true)
	}
	all := make([]event.Event, len(pending))
	for i, o := range pending {
		all[i] = o.event
	}
	err := r.Bus.Publish(ctx, all)
	if err == nil {
		return nil, nil
	}
	partial, ok := errors.AsType[*bus.UnsentError](err)
	if !ok {
		return pending, err
	}
	for _, i := range partial.Unsent {
		left = append(left, pending[i])
	}
	return left, err
}

func (r *Relay) countFailures(n int) {
	failures := metric.Count("RelayFailures")
	r.Log.Error("records were not relayed", metric.Stack, r.Stack, failures.Name, n, metric.Declare(failures))
}
