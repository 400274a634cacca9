package catalog

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/line"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/txn"
)

// commitTime is reserved for a commit that has to get in between a leader's swaps: one that it loses, and its own.
const commitTime = time.Second

// reservedTable ends the commit loop, with nothing written and nothing refused yet.
type reservedTable struct{ pointer *item.Pointer }

func (reservedTable) Error() string { return "the table is reserved for another writer" }

var errHasLeader = errors.New("another instance is committing appends")

// giveWay decides who goes first, for a commit that fits its table. Unless the pointer
// shows a reservation or a leader, that costs nothing.
func (ch *Change) giveWay(ctx context.Context, t *Target) error {
	p := t.Pointer
	ch.writer = cmp.Or(t.Commit.Writer(), "request "+ch.Auth.Caller.RequestID)
	if p.ReservedBy(ch.writer) {
		return nil
	}
	if p.IsCrowded() && ch.onConflict != nil {
		if stale, joins := errors.AsType[staleAppend](ch.onConflict(t, errHasLeader)); joins {
			return stale
		}
	}
	// Only a new snapshot would make the other writer lose.
	if t.Commit.AddsSnapshots() && p.ReservedAgainst(ch.writer) && !ch.hasWaited {
		return reservedTable{p}
	}
	if !p.IsCrowded() {
		return nil
	}
	// A leader has the table in its cache, and would win every race.
	line.Reserve(ctx, ch.DB, p, ch.writer, time.Now(), commitTime)
	return nil
}

// awaitTurn holds the answer back from a writer that has lost a race to add a snapshot, until its next try can win.
func awaitTurn(ctx context.Context, c *Call, t *Target, outcome error, until time.Time) {
	lost := refusal.ReasonOf(outcome) == refusal.CommitFailed && !errors.Is(outcome, txn.ErrOutOfTime) && !errors.Is(outcome, errTooManyAppends)
	if lost && t != nil && t.Base != nil && t.Commit.AddsSnapshots() {
		line.Wait(ctx, c.DB, t.Pointer, t.Commit.Writer(), t.Base.Properties(), until)
	}
}
