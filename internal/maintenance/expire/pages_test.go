package expire_test

import (
	"bytes"
	"compress/flate"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/expire"
	"github.com/serac-catalog/serac/internal/maintenance/orphans"
	"github.com/serac-catalog/serac/internal/maintenance/target"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/test/killpoints"
	"github.com/serac-catalog/serac/test/rig"
)

// A page is filled by that many snapshots, or by widePage of them if their lists' paths are wide.
const page, widePage, wide = 1000, 100, 50

var afterAnHour = map[string]string{"history.expire.max-snapshot-age-ms": "0"}

// pad adds old snapshots on no branch, with ids from first on. Their lists do not exist, which saves writing them.
func pad(table *killpoints.Table, first, count int) { padWith(table, first, count, 2) }

// padWith is pad with a number of random words in each path.
func padWith(table *killpoints.Table, first, count, words int) {
	random := rand.New(rand.NewPCG(1, uint64(first)))
	var updates []rig.Object
	for id := first; id < first+count; id++ {
		path := fmt.Sprint("metadata/pad-", random.Int64())
		for range words {
			path += fmt.Sprintf("/%x", random.Uint64())
		}
		updates = append(updates, rig.Object{"action": "add-snapshot", "snapshot": rig.Object{
			"snapshot-id": id, "sequence-number": id, "timestamp-ms": 1, "summary": rig.Object{"operation": "append"},
			"manifest-list": table.Full(path + ".avro"),
		}})
	}
	for some := range slices.Chunk(updates, 4000) {
		table.Update(some...)
	}
}

// padReads counts the reads of pad's lists, and makes each take a pause.
type padReads struct {
	objects.Store
	count *atomic.Int64
	pause time.Duration
}

func (p padReads) Get(ctx context.Context, at objects.Location, limit int64) ([]byte, error) {
	if !strings.Contains(at.Path, "/pad-") {
		return p.Store.Get(ctx, at, limit)
	}
	p.count.Add(1)
	time.Sleep(p.pause)
	return nil, objects.ErrNotFound
}

// inspect is a job that hands its table to a function.
type inspect struct {
	expire.Job
	do func(context.Context, *target.Table)
}

func (i inspect) Run(ctx context.Context, table *target.Table, _ maintenance.Options) (maintenance.Result, error) {
	i.do(ctx, table)
	return maintenance.Result{}, nil
}

func awaiting(table *killpoints.Table) (lists int) {
	table.Run(inspect{do: func(ctx context.Context, t *target.Table) {
		roots, err := expire.Awaiting(ctx, t)
		rig.Must(table.T, err)
		lists = len(roots.Lists)
	}})
	return lists
}

func checkpoints(table *killpoints.Table) (keys []string) {
	for _, stored := range table.Items(table.T, "upkeep#default#"+table.EntityID(table.T, "db", "t")) {
		if key := stored.Key().Sort; strings.HasPrefix(key, "state#expire") {
			keys = append(keys, key)
		}
	}
	return keys
}

// paged has three pages, made 20 minutes apart, and the last just now. Each has one real snapshot. The
// file "back" is in the first and the third, and "shared" in the first two.
func paged(t *testing.T, s *killpoints.Site) *killpoints.Table {
	table := s.NewTable(t, afterAnHour)
	table.Snapshot(1, table.Manifest("m1", "a", "back"), table.Manifest("shared", "s"))
	for i, next := range []func() []string{
		func() []string { return []string{"shared", table.Manifest("m2", "b")} },
		func() []string { return []string{table.Manifest("m3", table.Full("back"))} },
		func() []string { return nil },
	} {
		table.Snapshot(int64(2000*(i+1)), next()...)
		pad(table, 2000*(i+1)+1, page)
		table.Advance(20 * time.Minute)
		table.Run(job)
	}
	return table
}

const list1, list2, list3, liveList = "metadata/snap-1.avro", "metadata/snap-2000.avro", "metadata/snap-4000.avro", "metadata/snap-6000.avro"

func TestTheBacklogHasNoLimit(t *testing.T) {
	const snapshots = 12_000
	table := local(t).NewTable(t, afterAnHour)
	pad(table, 1, snapshots)
	got := table.Run(job)
	if got.Counts["expired-snapshots"] != snapshots || got.Skipped != "" || got.NotBefore.Sub(table.Now()).Round(10*time.Minute) != time.Hour {
		t.Fatalf("got %+v", got)
	}
	if hasSnapshots(table); awaiting(table) != snapshots {
		t.Errorf("%d lists wait", awaiting(table))
	}
	table.Advance(2 * time.Hour)
	if got := table.Run(job); got.More || !got.NotBefore.IsZero() || len(checkpoints(table)) > 0 {
		t.Errorf("got %+v, and %v are left", got, checkpoints(table))
	}
}

func TestASweepKeepsWhatLaterPagesNeedAndReadsThemOnce(t *testing.T) {
	table := paged(t, local(t))
	sweep := func(after time.Duration, job maintenance.Job, wantReads int64) {
		t.Helper()
		var reads atomic.Int64
		table.Advance(after)
		_, err := table.Try(job, table.Options(), func(c *state.Config) { c.Objects = padReads{c.Objects, &reads, 0} })
		if rig.Must(t, err); reads.Load() != wantReads {
			t.Errorf("read %d lists, want %d", reads.Load(), wantReads)
		}
	}
	sweep(0, job, 0)
	sweep(25*time.Minute, job, 3*page)
	table.Holds("shared", "s", "m2", "b", "m3", "back", list2, list3, liveList)
	sweep(20*time.Minute, job, page)
	table.Holds("m3", "back", list3, liveList)
	table.Put("orphan")
	sweep(4*24*time.Hour, orphans.Job{}, 0)
	table.Holds("m3", "back", list3, liveList)
	sweep(0, job, page)
	if table.Holds(liveList); len(checkpoints(table)) > 0 {
		t.Errorf("%v are left", checkpoints(table))
	}
}

func TestADigestHoldsAfterARollback(t *testing.T) {
	table := paged(t, local(t))
	table.Advance(25 * time.Minute)
	table.Run(job)
	var version int64
	table.Run(inspect{do: func(_ context.Context, t *target.Table) { version = t.Pointer.Version }})
	table.Snapshot(9000)
	table.Client.RollBack("db", "t", version, nil).Is(200)
	table.Advance(20 * time.Minute)
	var reads atomic.Int64
	_, err := table.Try(job, table.Options(), func(c *state.Config) { c.Objects = padReads{c.Objects, &reads, 0} })
	if rig.Must(t, err); reads.Load() != page {
		t.Errorf("read %d lists, want only those of the page that is due", reads.Load())
	}
}

func TestOrphanRemovalAndADryRunSeeEveryPage(t *testing.T) {
	table := paged(t, local(t))
	files := table.Files()
	table.Put("orphan")
	table.Advance(4 * 24 * time.Hour)
	table.Run(orphans.Job{})
	options := table.Options()
	options.DryRun = true
	if got, err := table.Try(job, options); err != nil || got.Counts["deleted-manifest-lists"] != 3 {
		t.Errorf("got %+v, %v", got, err)
	}
	table.Holds(files...)
}

func TestTheFirstReleaseCannotReadABacklogWithPages(t *testing.T) {
	readAsThen := func(table *killpoints.Table) (err error) {
		table.Run(inspect{do: func(ctx context.Context, table *target.Table) {
			var saved struct {
				Packed []byte `json:"packed"`
			}
			if found, err := table.LoadCheckpoint(ctx, "expire", &saved); !found || err != nil {
				t.Fatalf("found %t: %v", found, err)
			}
			_, err = io.ReadAll(flate.NewReader(bytes.NewReader(saved.Packed)))
		}})
		return err
	}
	table := rewritten(t, local(t))
	table.Update(rig.SetProperty(grace, "600000"))
	table.Run(job)
	rig.Must(t, readAsThen(table))
	pad(table, 10, page)
	if table.Run(job); readAsThen(table) == nil {
		t.Error("it would miss the page, and delete its files")
	}
}

func TestASweepThatCannotReadEveryPageInOneRunGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table := paged(t, local(t))
		table.Advance(25 * time.Minute)
		var reads atomic.Int64
		for more := true; more; {
			ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute) // a page takes 125 seconds
			result, err := killpoints.Maintain(ctx, table.Catalog(func(c *state.Config) { c.Objects = padReads{c.Objects, &reads, time.Second} }), job, "db", "t", table.Options())
			cancel()
			if err != nil || reads.Load() > 3*page {
				t.Fatalf("after %d reads: %v", reads.Load(), err)
			}
			more = result.More
		}
		table.Holds("shared", "s", "m2", "b", "m3", "back", list2, list3, liveList)
	})
}

func TestSnapshotsThatExpireDuringASweepKeepTheirFilesAndTheirPlace(t *testing.T) {
	table := local(t).NewTable(t, afterAnHour)
	table.Snapshot(1, table.Manifest("m1", "a", "back"))
	table.Snapshot(2)
	table.Advance(time.Second)
	table.Run(job)
	table.Advance(2 * time.Hour)
	options := table.Options()
	options.StartUrgent = func() func() {
		table.Snapshot(3, table.Manifest("m3", table.Full("back")))
		table.Snapshot(4)
		table.Advance(time.Second)
		table.Run(inspect{do: func(ctx context.Context, other *target.Table) {
			_, err := job.RunUrgent(ctx, other, table.Options())
			rig.Must(t, err)
		}})
		return func() {}
	}
	_, err := table.Try(job, options)
	rig.Must(t, err)
	table.Holds("m3", "back", "metadata/snap-2.avro", "metadata/snap-3.avro", "metadata/snap-4.avro")
	if got := awaiting(table); got != 2 {
		t.Errorf("%d lists wait, want 2", got)
	}
}

func TestAKillAtAnyCallLosesNoPage(t *testing.T) {
	killpoints.Run(t, 25, func(t *testing.T, s *killpoints.Site) killpoints.Trial {
		table := s.NewTable(t, afterAnHour)
		table.Snapshot(1, table.Manifest("m1", "a", "b"))
		table.Snapshot(2, table.Manifest("m2", "b"))
		padWith(table, 3, widePage, wide)
		table.Advance(time.Second)
		table.Run(job)
		table.Update(rig.SetProperty(grace, fmt.Sprint((30 * 24 * time.Hour).Milliseconds())))
		table.Advance(31 * 24 * time.Hour)
		table.Snapshot(2000)
		padWith(table, 2001, widePage, wide)
		table.Advance(time.Second)
		return killpoints.Trial{
			Job: func(ctx context.Context, c *catalog.Catalog) error {
				config := c.DB.Config
				config.Objects = padReads{config.Objects, new(atomic.Int64), 0}
				_, err := killpoints.Maintain(ctx, catalog.New(config), job, "db", "t", s.Options())
				return err
			},
			Safe: func() {
				if got := awaiting(table); got < widePage+1 || !s.Exists(t, table.Full("b")) {
					t.Errorf("%d lists wait, of a page whose files are %v", got, table.Files())
				}
			},
			Done: func() {
				table.Holds("m2", "b", "metadata/snap-2.avro", "metadata/snap-2000.avro")
				if got := awaiting(table); got != widePage+1 {
					t.Errorf("%d lists wait", got)
				}
				if !slices.ContainsFunc(checkpoints(table), func(key string) bool { return strings.HasSuffix(key, "#1") }) {
					t.Errorf("the second page is not among %v", checkpoints(table))
				}
			},
		}
	})
}

func TestOnlyAnIdleTableWaitsAnHourForItsNextExpiry(t *testing.T) {
	table := local(t).NewTable(t, map[string]string{"history.expire.max-snapshot-age-ms": "300000"})
	table.Snapshot(1)
	table.Snapshot(2)
	for _, want := range []time.Duration{5 * time.Minute, time.Hour} {
		if wait := table.Run(job).NotBefore.Sub(table.Now()); wait.Round(time.Minute) != want {
			t.Errorf("asks to run again in %v, want %v", wait, want)
		}
		table.Advance(2 * time.Minute)
	}
}

func TestAClientsOwnExpiryDoesNotCutAPagesGraceShort(t *testing.T) {
	table := local(t).NewTable(t, afterAnHour)
	table.Snapshot(1, table.Manifest("m1", "a"))
	for i := range 3 {
		table.Snapshot(int64(2000*(i+1)), "m1")
		pad(table, 2000*(i+1)+1, page)
		table.Advance(20 * time.Minute)
		table.Run(job)
	}
	table.Advance(25 * time.Minute)
	table.Run(job) // digests pages 2 and 3, while the table has m1 and a
	table.Snapshot(9000)
	table.Update(rig.Object{"action": "remove-snapshots", "snapshot-ids": []int64{6000}})
	table.Advance(20 * time.Minute) // snapshot 4000 expired 45 minutes ago
	table.Run(job)
	table.Holds("m1", "a", list3, liveList, "metadata/snap-9000.avro")
}
