//go:build integration

package bench

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/jobs"
	"github.com/serac-catalog/serac/internal/store"
)

// deliveryInterval is how often maintenance hears of commits.
const deliveryInterval = 250 * time.Millisecond

// shortHistory returns the properties with which maintenance keeps a busy table's metadata small.
func shortHistory(maxAgeMS int) string {
	return fmt.Sprintf(`"serac.maintenance.manifests":"true","serac.maintenance.expire":"true","serac.maintenance.interval-ms":"%d",`+
		`"history.expire.max-snapshot-age-ms":"%d","serac.maintenance.expire.grace-ms":"10000"`, size(5000, 100), maxAgeMS)
}

// maintainer is the real scheduler on an instance of its own, for a model with one table.
type maintainer struct {
	scheduler *maintenance.Scheduler
	// stop returns when no job runs.
	stop func()

	mu       sync.Mutex
	streamed []store.Item
	// commits counts by job.
	commits map[string]int
}

func (m *model) maintain(t *testing.T) *maintainer {
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	j := &maintainer{scheduler: jobs.Scheduler(m.assemble(t, log).Catalog, log), commits: map[string]int{}}
	j.scheduler.Failed = func(job string) { t.Errorf("maintenance's job %q failed", job) }
	m.table.Stream(func(item store.Item) {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.streamed = append(j.streamed, item)
	})
	ctx, cancel := context.WithCancel(interrupted)
	var running sync.WaitGroup
	running.Go(func() { j.scheduler.Run(ctx) })
	running.Go(func() {
		for ctx.Err() == nil {
			time.Sleep(deliveryInterval)
			// On a stack the queue would deliver again, as the next commit does here.
			if err := j.scheduler.Follow(ctx, j.receive(t)); err != nil && ctx.Err() == nil {
				log.Warn("maintenance missed an event", "error", err)
			}
		}
	})
	j.stop = func() {
		cancel()
		running.Wait()
		j.receive(t)
	}
	t.Cleanup(j.stop)
	return j
}

// receive counts the jobs' commits in the stream, and returns the event of the writers' last
// commit, if there is one. A stack's function also passes over all but one in a batch.
func (j *maintainer) receive(t *testing.T) (last []event.Event) {
	j.mu.Lock()
	items := j.streamed
	j.streamed = nil
	j.mu.Unlock()
	for _, item := range items {
		var record journal.Record
		if err := item.Decode(&record); err != nil {
			t.Error(err)
		}
		e := event.From(record)
		j.mu.Lock()
		switch {
		case e.Action != string(journal.Committed):
		case e.Principal == auth.MaintenancePrincipal:
			j.commits[jobOf(e)]++
		default:
			last = []event.Event{e}
		}
		j.mu.Unlock()
	}
	return last
}

// jobOf tells by what it changed which job made a commit.
func jobOf(e event.Event) string {
	switch {
	case len(e.Commit.Snapshots) == 0:
		return "expire"
	case e.Commit.Snapshots[0].AddedDataFiles > 0:
		return "compact"
	}
	return "manifests"
}

// committed returns how often each job has committed, of those that have.
func (j *maintainer) committed() map[string]int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return maps.Clone(j.commits)
}

func (j *maintainer) String() string {
	var parts []string
	for job, commits := range j.committed() {
		parts = append(parts, job+" "+count(commits))
	}
	if parts == nil {
		return "none"
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}
