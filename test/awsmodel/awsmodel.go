// Package awsmodel is DynamoDB and S3 in memory, for tests of many instances at once. It keeps
// up where MiniStack does not, answers after AWS's delays, and has what MiniStack lacks:
// conflicts between transactions, and the throttling of a partition. It starts no goroutine,
// and works inside testing/synctest.
//
// It may import only the ground.
package awsmodel

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// The delays that AWS is taken to have. None was measured on a real account.
const (
	// ReadDelay is that of any read of DynamoDB.
	ReadDelay = 4 * time.Millisecond
	// GetDelay is that of any call to S3 but a PUT.
	GetDelay = 27 * time.Millisecond

	putDelay       = 60 * time.Millisecond
	putDelayPerMiB = 20 * time.Millisecond
	// A commit's transaction has two actions. DynamoDB prepares a transaction's items in parallel, so more add little.
	commitDelay     = 15 * time.Millisecond
	nextActionDelay = 500 * time.Microsecond
)

// PutDelay is the time that S3 takes to write a file of a size.
func PutDelay(bytes int64) time.Duration { return putDelay + putDelayPerMiB*time.Duration(bytes)>>20 }

func transactionDelay(actions int) time.Duration {
	return commitDelay + nextActionDelay*time.Duration(max(actions-2, 0))
}

// Usage is what a Table or a Bucket was asked to do.
type Usage struct {
	// Calls counts by DynamoDB's operation, or by S3's method.
	Calls map[string]int
	// Overrun adds up how much longer than their delays the calls took. It grows when the
	// machine has no CPU to spare, and then a measurement says more of the machine than of AWS.
	Overrun time.Duration

	// ReadUnits and WriteUnits are what DynamoDB bills, with the writes of the time index.
	ReadUnits, WriteUnits int
	// Conflicts counts the transactions that met another, and Throttles the calls that were
	// past a partition's rate.
	Conflicts, Throttles int
	// MostRead and MostWritten are the busiest second of any one partition.
	MostRead, MostWritten Peak
}

// Peak is the units that one partition used in one second.
type Peak struct {
	Partition string
	Units     int
}

// TotalCalls adds up Calls.
func (u Usage) TotalCalls() (total int) {
	for _, calls := range u.Calls {
		total += calls
	}
	return total
}

// meter delays and counts calls.
type meter struct {
	instant atomic.Bool
	overrun atomic.Int64

	// mu also guards a Table's items.
	mu    sync.Mutex
	usage Usage
}

// SetInstant switches delays and throttling off or on, so that a test sets up and checks at full speed.
func (m *meter) SetInstant(instant bool) { m.instant.Store(instant) }

// ResetUsage returns the usage since it was last called.
func (m *meter) ResetUsage() Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	usage := m.usage
	m.usage, usage.Overrun = Usage{}, time.Duration(m.overrun.Swap(0))
	return usage
}

// begin counts a call, and returns when its reply is due.
func (m *meter) begin(operation string, delay time.Duration) (due time.Time) {
	due = time.Now().Add(delay)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.usage.Calls == nil {
		m.usage.Calls = map[string]int{}
	}
	m.usage.Calls[operation]++
	return due
}

// await returns when a reply is due, or with ctx's error if that ends first.
func (m *meter) await(ctx context.Context, due time.Time) error {
	if m.instant.Load() {
		return ctx.Err()
	}
	timer := time.NewTimer(time.Until(due))
	defer timer.Stop()
	select {
	case <-timer.C:
		m.overrun.Add(int64(time.Since(due)))
	case <-ctx.Done():
	}
	return ctx.Err()
}
