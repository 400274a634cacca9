// Package maintenance decides when a table's maintenance jobs run, and runs them.
//
// The jobs are in packages of their own, so that the API functions, which only queue
// requests, link none of them.
//
// It may import agenda, control, target, events/event, the catalog and the ground.
package maintenance

import (
	"context"
	"fmt"
	"time"

	"github.com/serac-catalog/serac/internal/maintenance/target"
)

// Job is one kind of maintenance. It is safe to run twice, and to stop at any point.
type Job interface {
	// Name is one of agenda.Jobs.
	Name() string
	// Enabled is false until the policy says otherwise. A bad value is an error that
	// names the property.
	Enabled(policy map[string]string) (bool, error)
	// Run stops in good time before ctx's deadline, having saved its checkpoint. It does
	// not look at its own switch: a job that is asked for by name runs while that is off.
	Run(ctx context.Context, table *target.Table, options Options) (Result, error)
}

// Options are the circumstances of one run. The runner sets Now and Progress.
type Options struct {
	// DryRun counts what would be done, and changes nothing that a later run goes by.
	DryRun bool
	// Requested says that someone asked for this run, so a job does not wait for its interval.
	Requested bool
	Now       func() time.Time
	// Progress is cheap and safe for concurrent use. A total of 0 is not known.
	Progress func(stage string, done, total int)
	// StartUrgent, if set, has an UrgentJob's quick part run in each interval until stop returns.
	// The job calls it around its own slow part.
	StartUrgent func() (stop func())
}

// Result is what a run came to.
type Result struct {
	// Counts are of what was done. A run whose counts are all zero is not recorded.
	Counts map[string]int64
	// KeptFor names the tables that have borrowed files which would have been deleted.
	KeptFor []string
	// Skipped says why the table was left alone.
	Skipped string
	// More asks to run again at once.
	More bool
	// NotBefore is when work falls due even if nothing more is committed.
	NotBefore time.Time
}

// maxKeptFor keeps a run's record small.
const maxKeptFor = 10

// AddKept records that some files were kept for other tables.
func (r *Result) AddKept(files int64, tables []string) {
	if files == 0 {
		return
	}
	if r.Counts == nil {
		r.Counts = map[string]int64{}
	}
	r.Counts["files-kept-for-other-tables"] = files
	for _, name := range tables[:min(len(tables), maxKeptFor)] {
		r.KeptFor = append(r.KeptFor, truncate(name))
	}
	if more := len(tables) - maxKeptFor; more > 0 {
		r.KeptFor = append(r.KeptFor, fmt.Sprintf("and %d more", more))
	}
}

// Earliest returns the earlier of two times, where the zero time is never.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
