package catalog

import (
	"context"
	"math/rand/v2"
	"time"
)

const (
	// settleTime is kept free before the deadline, so that the last attempt can
	// time out and still be settled.
	settleTime = writeTimeout + 2*time.Second
	// patience applies to a caller that has no deadline.
	patience = time.Minute
	// transactionTime is about what one transaction takes on DynamoDB.
	transactionTime = 10 * time.Millisecond
	// maxPause spreads a hundred rivals out, and still gives each dozens of tries.
	maxPause = time.Second
)

// pace spaces the attempts of one change.
type pace struct {
	// lastStart is the latest time at which an attempt may begin.
	lastStart time.Time
	window    time.Duration
	// jitter is Config.Jitter, or nil.
	jitter func(time.Duration) time.Duration
}

func newPace(ctx context.Context) *pace {
	deadline, ok := ctx.Deadline()
	if !ok {
		deadline = time.Now().Add(patience)
	}
	return &pace{lastStart: deadline.Add(-min(settleTime, time.Until(deadline)/3))}
}

// pause sleeps for a random time, within a window that starts at what an attempt
// costs and doubles with each call.
func (p *pace) pause(ctx context.Context, cost time.Duration) {
	p.window = min(max(2*p.window, cost, time.Millisecond), maxPause)
	jitter := p.jitter
	if jitter == nil {
		jitter = rand.N
	}
	wait := jitter(p.window)
	// A pause that ran on past the last start would spend the time that a refusal needs.
	if left := time.Until(p.lastStart); left > 0 {
		wait = min(wait, left)
	}
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
}
