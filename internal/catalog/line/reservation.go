package line

import (
	"context"
	"errors"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/parallel"
	"github.com/serac-catalog/serac/internal/store"
)

// maxReservation is the longest that one writer can keep the others from a table.
const maxReservation = 5 * time.Second

// Reserve makes other writers' commits wait for a time, or until this one's has landed. It
// reports false if another has the table, or if the store failed. It updates p.
func Reserve(ctx context.Context, db *state.DB, p *item.Pointer, writer string, from time.Time, length time.Duration) bool {
	if p.PromisedToOther(writer) {
		return false
	}
	reservation := item.Precedence{ReservedFor: writer, ReservedFromMS: from.UnixMilli(), ReservedUntilMS: from.Add(min(length, maxReservation)).UnixMilli()}
	// A busy table's pointer is often in a leader's transaction, which takes a few times as long as this one.
	err := store.ErrBusy
	for try := 0; try < 6 && errors.Is(err, store.ErrBusy); try++ {
		err = state.Advise(ctx, db, p, item.ReservedUntilAttribute, p.ReservedUntilMS, reservation)
	}
	if err != nil {
		return false
	}
	p.ReservedFor, p.ReservedFromMS, p.ReservedUntilMS = writer, reservation.ReservedFromMS, reservation.ReservedUntilMS
	return true
}

// Release ends a reservation that its writer will not use. If that fails, time ends it.
func Release(ctx context.Context, db *state.DB, p *item.Pointer, writer string) {
	if p.ReservedBy(writer) {
		_ = state.Advise(ctx, db, p, item.ReservedUntilAttribute, p.ReservedUntilMS, map[string]int64{item.ReservedUntilAttribute: 0})
	}
}

// AwaitReservation returns when the reservation that p shows has ended, or at the given time.
func AwaitReservation(ctx context.Context, db *state.DB, p *item.Pointer, until time.Time) {
	// Those who wait for one reservation do not all go on at the same instant.
	left := time.Until(time.UnixMilli(p.ReservedUntilMS)) + db.Config.Jitter(shortestNap)
	ctx, cancel := context.WithTimeout(ctx, min(time.Until(until), left, maxReservation))
	defer cancel()
	for nap := shortestNap; parallel.Sleep(ctx, nap); {
		asked := time.Now()
		now, err := state.Reread(ctx, db, p)
		if err != nil || now == nil || now.ReservedUntilMS != p.ReservedUntilMS {
			return
		}
		// So a hundred who wait stay below what DynamoDB allows one item.
		nap = max(shortestNap, 15*time.Since(asked))
	}
}
