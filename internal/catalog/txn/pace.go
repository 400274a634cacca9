package txn

import (
	"context"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/parallel"
)

const (
	// MaxChangeTime is the deadline of a change, be it a client's or the catalog's own. Backups rely on none taking longer.
	MaxChangeTime = 25 * time.Second
	// settleTime is kept free before the deadline, so that the last attempt can
	// time out and still be settled.
	settleTime = state.WriteTimeout + 2*time.Second
	// patience applies to a caller that has no deadline.
	patience = time.Minute
	// TransactionTime is about what one transaction takes on DynamoDB.
	TransactionTime = 10 * time.Millisecond
	// maxPause spreads a hundred rivals out, and still gives each dozens of tries.
	maxPause = time.Second
)

// Pace spaces the attempts of one change.
type Pace struct {
	// LastStart is the latest time at which an attempt may begin.
	LastStart time.Time
	window    time.Duration
	// Jitter picks a pause below the window.
	Jitter func(time.Duration) time.Duration
}

// LastStart returns the latest time at which an attempt may begin, given the deadline of ctx.
func LastStart(ctx context.Context) time.Time {
	deadline, ok := ctx.Deadline()
	if !ok {
		deadline = time.Now().Add(patience)
	}
	return deadline.Add(-min(settleTime, time.Until(deadline)/3))
}

// Pause sleeps for a random time, within a window that starts at what an attempt
// costs and doubles with each call.
func (p *Pace) Pause(ctx context.Context, cost time.Duration) {
	p.window = min(max(2*p.window, cost, time.Millisecond), maxPause)
	wait := p.Jitter(p.window)
	// A pause that ran on past the last start would spend the time that a refusal needs.
	if left := time.Until(p.LastStart); left > 0 {
		wait = min(wait, left)
	}
	parallel.Sleep(ctx, wait)
}

// Err returns ErrOutOfTime once no attempt may begin.
func (p *Pace) Err(ctx context.Context) error {
	if ctx.Err() != nil || !time.Now().Before(p.LastStart) {
		return ErrOutOfTime
	}
	return nil
}
