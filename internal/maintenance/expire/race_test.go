package expire_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/test/killpoints"
	"github.com/serac-catalog/serac/test/rig"
)

// beforeCommit has something happen once the job has planned, and before its first commit lands.
type beforeCommit struct {
	objects.Store
	happen func()
}

func (b beforeCommit) Create(ctx context.Context, at objects.Location, content []byte) error {
	b.happen()
	return b.Store.Create(ctx, at, content)
}

func racing(table *killpoints.Table, happen func()) {
	_, err := table.Try(job, table.Options(), func(c *state.Config) { c.Objects = beforeCommit{c.Objects, sync.OnceFunc(happen)} })
	rig.Must(table.T, err)
}

func TestExpiryLandsBesideAnAppend(t *testing.T) {
	table := rewritten(t, local(t))
	racing(table, func() { table.Snapshot(4, table.Manifest("m4", table.Full("a"))) })
	hasSnapshots(table, 3, 4)
	table.Holds(append(live, "a", "m4", "metadata/snap-4.avro")...)
}

func TestATagThatComesFirstKeepsItsSnapshot(t *testing.T) {
	table := rewritten(t, local(t))
	racing(table, func() {
		table.Update(rig.Object{"action": "set-snapshot-ref", "ref-name": "audit", "type": "tag", "snapshot-id": 1})
	})
	hasSnapshots(table, 1, 3)
	table.Holds(append(live, "a", "m1", "stats1", "metadata/snap-1.avro")...)
}

func TestARetentionThatIsRaisedFirstIsHeeded(t *testing.T) {
	set := func(name, kind string, snapshot int, setting string, value int) rig.Object {
		return rig.Object{"action": "set-snapshot-ref", "ref-name": name, "type": kind, "snapshot-id": snapshot, setting: value}
	}
	table := rewritten(t, local(t))
	table.Update(set("audit", "tag", 1, "max-ref-age-ms", 1))
	racing(table, func() { table.Update(set("audit", "tag", 1, "max-ref-age-ms", 1<<30)) })
	hasSnapshots(table, 1, 3)

	table = rewritten(t, local(t))
	racing(table, func() { table.Update(set("main", "branch", 3, "min-snapshots-to-keep", 2)) })
	hasSnapshots(table, 2, 3)
}

func TestSnapshotsThatARollbackTakesFirstKeepTheirFiles(t *testing.T) {
	for _, killed := range []bool{false, true} {
		table := rewritten(t, local(t))
		files := table.Files()
		ctx, kill := context.WithCancel(t.Context())
		defer kill()
		rollBack := sync.OnceFunc(func() {
			if table.Client.RollBack("db", "t", 1, nil).Is(200); killed {
				kill()
			}
		})
		_, err := killpoints.Maintain(ctx, table.Catalog(func(c *state.Config) { c.Objects = beforeCommit{c.Objects, rollBack} }), job, "db", "t", table.Options())
		if (err != nil) != killed {
			t.Errorf("killed %t: %v", killed, err)
		}
		table.Run(job)
		table.Holds(files...)
	}
}

func TestAKillAtAnyCallCostsNoNeededFile(t *testing.T) {
	killpoints.Run(t, 25, func(t *testing.T, s *killpoints.Site) killpoints.Trial {
		table := rewritten(t, s)
		inFlight := table.Prepare(4, "m2", "m3", "d3", table.Manifest("m4", "c"))
		return killpoints.Trial{
			Job: func(ctx context.Context, c *catalog.Catalog) error {
				_, err := killpoints.Maintain(ctx, c, job, "db", "t", s.Options())
				return err
			},
			Safe: func() { killpoints.Readable(t, s.Rig, table.Load().MetadataLocation) },
			Done: func() {
				hasSnapshots(table, 3)
				table.Holds(append(live, "c", "m4", "metadata/snap-4.avro")...)
				killpoints.Readable(t, s.Rig, s.Client.Post(killpoints.Path, inFlight).Table().MetadataLocation)
			},
		}
	})
}

func TestADroppedTableKeepsItsFiles(t *testing.T) {
	table := rewritten(t, local(t))
	files, last := table.Files(), table.Load()
	_, err := table.Try(job, table.Options(), func(c *state.Config) {
		c.Objects = beforeCommit{c.Objects, sync.OnceFunc(func() { table.Client.Delete(killpoints.Path).Is(204) })}
	})
	if refusal.ReasonOf(err) != refusal.NoSuchTable {
		t.Errorf("got %v", err)
	}
	table.Holds(files...)
	killpoints.Readable(t, table.Rig, last.MetadataLocation)
}

type slowDeletes struct{ objects.Store }

func (s slowDeletes) Delete(ctx context.Context, at objects.Location) error {
	time.Sleep(10 * time.Second)
	return s.Store.Delete(ctx, at)
}

func TestARunStopsBeforeItsDeadlineAndTheNextGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table := local(t).NewTable(t, atOnce)
		var manifests []string
		for i := range 40 {
			manifests = append(manifests, table.Manifest(fmt.Sprint("m", i), fmt.Sprint("f", i)))
		}
		table.Snapshot(1, manifests...)
		table.Snapshot(2)
		table.Advance(time.Second)
		runs := 0
		for more := true; more; runs++ {
			ctx, cancel := context.WithTimeout(t.Context(), 58*time.Second)
			result, err := killpoints.Maintain(ctx, table.Catalog(func(c *state.Config) { c.Objects = slowDeletes{c.Objects} }), job, "db", "t", table.Options())
			if err != nil || ctx.Err() != nil || result.Skipped != "" || runs > 10 {
				t.Fatalf("run %d: %+v, %v, %v", runs, result, err, ctx.Err())
			}
			cancel()
			more = result.More
		}
		if table.Holds("metadata/snap-2.avro"); runs < 2 {
			t.Error("the deadline was never met")
		}
	})
}
