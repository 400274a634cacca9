// Package plans stores scan plans, so that one function can make a plan and another hand out its
// pages. It reads no manifest, so the API's functions can link it without the planner.
//
// It may import the catalog and the ground.
package plans

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/klauspost/compress/gzip"

	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/store"
)

const (
	// Lifetime is how long a plan can be fetched. Clients fetch every page at once.
	Lifetime = time.Hour

	// unstoredSuffix ends the id of a plan that fitted its first reply, and so was never stored.
	unstoredSuffix = "-whole"
)

// Plan is a scan plan as its caller sees it.
type Plan struct {
	ID     string
	Status item.PlanStatus
	// First is the first page of a completed plan, as the protocol's ScanTasks, and
	// Tasks are the names of the others.
	First []byte
	Tasks []string
	// Failure is why it failed. Without a Reason, the fault is not the caller's.
	Failure refusal.Error
}

// readPlan returns nil for a plan that never was or has expired.
func readPlan(ctx context.Context, db *state.DB, id string) (*item.Plan, error) {
	if uuid.Validate(id) != nil {
		return nil, nil //nolint:nilerr // no plan has such an id
	}
	var plan item.Plan
	stored, err := db.Read(ctx, db.Keys.Plan(id), &plan)
	now := db.Config.Now()
	if stored == nil || err != nil || now.Unix() >= plan.Expires {
		return nil, err
	}
	if plan.Status == item.PlanSubmitted && now.UnixMilli() >= plan.LeaseUntil {
		plan.Status, plan.Message = item.PlanFailed, "The planner stopped before it had finished, or never started. Plan the scan again"
	}
	return &plan, nil
}

// ownPlan returns a plan that the caller made for a table that it may still read, or nil.
func ownPlan(ctx context.Context, authz *auth.Authorizer, table naming.Ident, id string) (*item.Plan, auth.Scope, error) {
	p, err := authz.ReadPointer(ctx, journal.Table, table, access.Read)
	if err != nil {
		return nil, auth.Scope{}, err
	}
	plan, err := readPlan(ctx, authz.DB, id)
	if plan == nil || plan.TableID != p.ID || plan.Caller != authz.Rights().Identity {
		return nil, auth.Scope{}, err
	}
	return plan, authz.ScopeOf(p, authz.PointerSecurable(p)), nil
}

func refuseMissingPlan(id string) error {
	return refusal.New(refusal.NoSuchPlan, "Plan does not exist: %.80q. A plan is kept for %.0f minutes, for the caller and the table that it was made for", id, Lifetime.Minutes())
}

// Fetch returns a plan, and the storage that its caller may use.
func Fetch(ctx context.Context, authz *auth.Authorizer, table naming.Ident, id string) (Plan, auth.Scope, error) {
	stored, scope, err := ownPlan(ctx, authz, table, id)
	if err == nil && stored == nil {
		err = refuseMissingPlan(id)
	}
	if err != nil {
		return Plan{}, auth.Scope{}, err
	}
	plan := Plan{ID: id, Status: stored.Status, Failure: refusal.Error{Reason: stored.Reason, Message: stored.Message}}
	if plan.Status == item.PlanCompleted {
		plan.Tasks = taskNames(id, stored.Pages)
		plan.First, err = readPage(ctx, authz.DB, id, 0)
	}
	return plan, scope, err
}

// Cancel stops a plan's worker, and makes its pages unreachable.
func Cancel(ctx context.Context, authz *auth.Authorizer, table naming.Ident, id string) error {
	plan, _, err := ownPlan(ctx, authz, table, id)
	switch {
	case err != nil || strings.HasSuffix(id, unstoredSuffix):
		return err
	case plan == nil:
		return refuseMissingPlan(id)
	case plan.Status == item.PlanCancelled || plan.Status == item.PlanFailed:
		return nil
	}
	plan.Status, plan.Request, plan.Turn = item.PlanCancelled, nil, uuid.NewString()
	return put(ctx, authz.DB, authz.DB.Keys.Plan(id), plan)
}

// put resends a write in doubt, which does no harm to any of a plan's items.
func put(ctx context.Context, db *state.DB, key store.Key, v any, conditions ...store.Condition) error {
	encoded, err := store.Encode(v)
	if err != nil {
		return err
	}
	tx := store.Transaction{Token: uuid.NewString(), Actions: []store.Action{{Verb: store.Put, Key: key, Item: encoded, If: conditions}}}
	for pace := (&txn.Pace{LastStart: txn.LastStart(ctx), Jitter: db.Config.Jitter}); ; pace.Pause(ctx, txn.TransactionTime) {
		err := db.Write(ctx, tx)
		if again := errors.Is(err, store.ErrBusy) || errors.Is(err, store.ErrInDoubt); !again || ctx.Err() != nil || time.Now().After(pace.LastStart) {
			return err
		}
	}
}

// chunkBytes fits an item, and costs half of what a partition may write in a second.
const chunkBytes = 250 << 10

func taskNames(id string, pages int) (tasks []string) {
	for page := 1; page < pages; page++ {
		tasks = append(tasks, id+"."+strconv.Itoa(page))
	}
	return tasks
}

// FetchTask returns a page of a completed plan, as often as it is asked for.
func FetchTask(ctx context.Context, authz *auth.Authorizer, table naming.Ident, task string) ([]byte, error) {
	id, number, _ := strings.Cut(task, ".")
	plan, _, err := ownPlan(ctx, authz, table, id)
	if err != nil {
		return nil, err
	}
	page, err := strconv.Atoi(number)
	if err != nil || plan == nil || plan.Status != item.PlanCompleted || page < 1 || page >= plan.Pages {
		return nil, refusal.New(refusal.NoSuchPlanTask, "Plan task does not exist: %.80q. Its plan may have been cancelled, or be older than %.0f minutes", task, Lifetime.Minutes())
	}
	return readPage(ctx, authz.DB, id, page)
}

func writePage(ctx context.Context, db *state.DB, id string, page int, content []byte, expires int64) error {
	for i, chunk := range slices.Collect(slices.Chunk(txn.Gzip(content), chunkBytes)) {
		key := store.Key{Partition: db.Keys.PlanPage(id, page), Sort: fmt.Sprintf("%03d", i)}
		if err := put(ctx, db, key, item.PlanChunk{Content: chunk, Expires: expires}); err != nil {
			return fmt.Errorf("keep page %d of the plan %s: %w", page, id, err)
		}
	}
	return nil
}

// readPage fails on a page with a chunk missing, since gzip ends with a checksum.
func readPage(ctx context.Context, db *state.DB, id string, page int) (content []byte, err error) {
	chunks, err := state.List(ctx, db, store.Query{Partition: db.Keys.PlanPage(id, page)}, state.PageRequest{},
		func(chunk item.PlanChunk) (io.Reader, bool) { return bytes.NewReader(chunk.Content), true })
	if err != nil {
		return nil, err
	}
	r, err := gzip.NewReader(io.MultiReader(chunks.Entries...))
	if err == nil {
		r.Multistream(false) // A restarted draft can leave the last chunks of a longer page.
		content, err = io.ReadAll(r)
	}
	if err != nil {
		return nil, fmt.Errorf("read page %d of the plan %s: %w", page, id, err)
	}
	return content, nil
}
