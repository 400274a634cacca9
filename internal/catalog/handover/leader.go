package handover

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/store"
)

// leaseLife is how long a dead leader holds a table up: ten swaps on AWS. Each swap renews the lease.
const leaseLife = 1500 * time.Millisecond

// LeaseEnd returns the end of a lease that is taken or renewed now.
func LeaseEnd() int64 { return time.Now().Add(leaseLife).UnixMilli() }

// Lead makes the caller a table's leader, and returns its name as that. It returns "" if another is, or if the table is reserved.
func Lead(ctx context.Context, db *state.DB, p *item.Pointer) string {
	lease := item.Precedence{Leader: uuid.NewString(), LeaderUntilMS: LeaseEnd()}
	if p.HasLeader() || p.ReservedAgainst("") || state.Advise(ctx, db, p, item.LeaderUntilAttribute, p.LeaderUntilMS, lease) != nil {
		return ""
	}
	return lease.Leader
}

// Resign ends a leader's lease. If that fails, time ends it. A leader that had company leaves the table crowded.
func Resign(ctx context.Context, db *state.DB, p *item.Pointer, leader string, hadCompany bool) {
	ctx, cancel := context.WithTimeout(ctx, leaseLife)
	defer cancel()
	now, err := state.Reread(ctx, db, p)
	if err != nil || now == nil || now.Leader != leader {
		return
	}
	var end int64
	if hadCompany {
		end = time.Now().UnixMilli()
	}
	for range 3 {
		if !errors.Is(state.Advise(ctx, db, now, item.LeaderUntilAttribute, now.LeaderUntilMS, map[string]int64{item.LeaderUntilAttribute: end}), store.ErrBusy) {
			return
		}
	}
}
