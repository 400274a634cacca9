package agenda

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/store"
)

const (
	// MaxRequests is how many can wait for one table.
	MaxRequests = 8
	// requestLife is how long a request can be looked at, and so the longest that it can wait.
	requestLife = 7 * 24 * time.Hour
)

// Jobs are those that can be requested, in the order in which they run.
var Jobs = []string{"compact", "manifests", "expire", "orphans"}

// ErrFull marks a table that has MaxRequests.
var ErrFull = errors.New("too many requests are waiting")

// Status is how far a request has come.
type Status string

// The statuses.
const (
	Queued   Status = "queued"
	Running  Status = "running"
	Finished Status = "finished"
	Failed   Status = "failed"
)

// Request is a run that someone asked for.
type Request struct {
	ID string `dynamodbav:"request" json:"id"`
	// Jobs is empty for those that are switched on.
	Jobs   []string  `dynamodbav:"jobs" json:"jobs"`
	DryRun bool      `dynamodbav:"dry_run" json:"dry-run"`
	By     string    `dynamodbav:"by" json:"requested-by"`
	At     time.Time `dynamodbav:"requested" json:"requested-at"`

	Status   Status   `dynamodbav:"status" json:"status"`
	Progress Progress `dynamodbav:"progress" json:"progress,omitzero"`
	// Outcomes has one for each job that has begun.
	Outcomes []Outcome `dynamodbav:"outcomes" json:"results"`
	// Error says why jobs could not be started.
	Error string `dynamodbav:"error,omitempty" json:"error,omitzero"`
}

// Ended reports whether nothing more will be done for the request.
func (r *Request) Ended() bool { return r.Status == Finished || r.Status == Failed }

// Clone returns a copy that shares nothing that a runner changes.
func (r *Request) Clone() Request {
	clone := *r
	clone.Outcomes = slices.Clone(r.Outcomes)
	for i, o := range r.Outcomes {
		clone.Outcomes[i].Counts = maps.Clone(o.Counts)
	}
	return clone
}

// Progress is how far the running job has come. A total of 0 is not known.
type Progress struct {
	Job   string `dynamodbav:"job" json:"job"`
	Stage string `dynamodbav:"stage" json:"stage"`
	Done  int    `dynamodbav:"done" json:"done"`
	Total int    `dynamodbav:"total" json:"total"`
}

// Outcome is what one job has done for a request, in all of its slices.
type Outcome struct {
	Job     string           `dynamodbav:"job" json:"job"`
	Counts  map[string]int64 `dynamodbav:"counts" json:"counts"`
	KeptFor []string         `dynamodbav:"kept_for,omitempty" json:"kept-for,omitempty"`
	Skipped string           `dynamodbav:"skipped,omitempty" json:"skipped,omitzero"`
	Error   string           `dynamodbav:"error,omitempty" json:"error,omitzero"`
	// More says that the job has not reached its end.
	More bool `dynamodbav:"more" json:"more"`
}

func requestKey(table Key, id string) store.Key {
	return store.Key{Partition: table.item().Partition, Sort: "request#" + id}
}

func putRequest(table Key, r Request) (store.Action, error) {
	item, err := store.Encode(struct {
		Request
		Expires int64 `dynamodbav:"expires"`
	}{r, r.At.Add(requestLife).Unix()})
	return store.Action{Verb: store.Put, Key: requestKey(table, r.ID), Item: item}, err
}

// Enqueue stores a new request, and puts its table ahead of all scheduled work.
func (a Agenda) Enqueue(ctx context.Context, table Key, namespace []string, name string, r Request) error {
	put, err := putRequest(table, r)
	if err != nil {
		return err
	}
	return a.Update(ctx, table, func(t *Task) error {
		if stored, err := a.Request(ctx, table, r.ID); stored != nil || err != nil {
			return err // an attempt that was in doubt has landed
		}
		if len(t.Requests) >= MaxRequests {
			return ErrFull
		}
		t.Namespace, t.Name, t.Requests = namespace, name, append(slices.Clip(t.Requests), r.ID)
		return nil
	}, put)
}

// Request returns nil if there is none.
func (a Agenda) Request(ctx context.Context, table Key, id string) (*Request, error) {
	item, err := a.Store.Get(ctx, requestKey(table, id))
	if item == nil || err != nil {
		return nil, err
	}
	var r Request
	return &r, item.Decode(&r)
}

// Report stores how far a request has come, unless it has ended: a write that was
// delayed must not take the result back.
func (a Agenda) Report(ctx context.Context, table Key, r Request) error {
	put, err := putRequest(table, r)
	if err != nil {
		return err
	}
	put.If = []store.Condition{store.Missing("ended")}
	if r.Ended() {
		put.Item["ended"] = put.Item["status"]
	}
	if err := a.write(ctx, put); !state.FailedCondition(err) {
		return err
	}
	return nil
}
