package catalog_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/deletion"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/maintenance/control"
	"github.com/serac-catalog/serac/internal/maintenance/target"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/test/rig"
)

var dbT = naming.Ident{Namespace: naming.Namespace{"db"}, Name: "t"}

func maintenanceCall(t *testing.T, r *rig.Rig, options ...func(*state.Config)) *catalog.Call {
	config := state.Config{Store: r.Store, Objects: r.Objects, Warehouse: r.Warehouse, Feed: r.Feed}
	for _, option := range options {
		option(&config)
	}
	call, err := catalog.New(config).BeginMaintenance(t.Context(), "")
	rig.Must(t, err)
	return call
}

func openMaintenance(t *testing.T, r *rig.Rig, options ...func(*state.Config)) *target.Table {
	u, err := target.Open(t.Context(), maintenanceCall(t, r, options...), dbT)
	rig.Must(t, err)
	return u
}

func removal(t *testing.T, ids ...int64) *metadata.Commit {
	update, _ := json.Marshal(rig.Object{"action": "remove-snapshots", "snapshot-ids": ids})
	commit, err := metadata.ParseCommit(nil, []jsontext.Value{update})
	rig.Must(t, err)
	return commit
}

func sweepAway(t *testing.T, u *target.Table, file string) error {
	return u.Sweep(t.Context(), func(_ context.Context, remove func(objects.Location) error) error {
		return remove(rig.Location(t, file))
	})
}

func TestThePolicyNearestToATableWins(t *testing.T) {
	rig.Each(t, func(t *testing.T, r *rig.Rig) {
		c, _ := withTable(t, r)
		const a, b, d = "serac.maintenance.interval-ms", "history.expire.max-ref-age-ms", "write.target-file-size-bytes"
		c.Post(rig.Management+"properties", rig.Object{"updates": rig.Object{a: "1", b: "1", d: "1", "scan-planning-mode": "client"}}).Is(204)
		c.Post("namespaces/db/properties", rig.Object{"updates": rig.Object{b: "2", d: "2"}}).Is(200)
		c.Post(table, rig.Updates(rig.SetProperty(d, "3"))).Is(200)
		same(t, openMaintenance(t, r).Policy, map[string]string{a: "1", b: "2", d: "3"})
		c.Post(rig.Management+"properties", rig.Object{"updates": rig.Object{a: "x"}, "removals": []string{a}}).Is(422)
		c.Post(rig.Management+"properties", rig.Object{"updates": rig.Object{"k": strings.Repeat("x", 101<<10)}}).Fails(400, "BadRequestException", "limit")
	})
}

func TestOnlyAManagerChangesTheCatalogsOwnProperties(t *testing.T) {
	r := rig.Local(t)
	c, _ := withTable(t, r)
	writer := c.Holder("w", "write", rig.On("db"))
	set := rig.Updates(rig.SetProperty("serac.maintenance.expire", "true"))
	writer.Post(table, set).Fails(403, "ForbiddenException", "to change the property serac.maintenance.expire")
	c.Post(table, set).Is(200)
	writer.Post(table, rig.Updates(rig.SetProperty("owner", "ops"))).Is(200)
	writer.Post(table, rig.Updates(rig.Object{"action": "remove-properties", "removals": []string{"serac.maintenance.expire"}})).Is(403)
	writer.RollBack("db", "t", 1, nil).Is(200)
	same(t, c.Get(table).Table().Metadata.Properties["serac.maintenance.expire"], "true")
}

func TestMaintenanceStaysWithItsTableAndNotWithItsName(t *testing.T) {
	rig.Each(t, func(t *testing.T, r *rig.Rig) {
		c, _, _ := withAppends(t, r, 3)
		u := openMaintenance(t, r)
		c.Rename("db", "t", "db", "u").Is(204)
		c.CreateTable("db", "t", nil).Is(200)
		c.Post(rig.TablePath("db", "u"), rig.Append(c.Get(rig.TablePath("db", "u")).Table(), 4)).Is(200)

		before, after, err := u.Commit(t.Context(), removal(t, 1))
		rig.Must(t, err)
		same(t, []int{len(before.Snapshots()), len(after.Snapshots())}, []int{4, 3})
		same(t, u.Pointer.MetadataLocation, c.Get(rig.TablePath("db", "u")).Table().MetadataLocation)

		c.Delete(rig.TablePath("db", "u")).Is(204)
		same(t, refusal.ReasonOf(u.Refresh(t.Context())), refusal.NoSuchTable)
	})
}

func TestASnapshotOnAParentThatMaintenanceExpiredIsRefused(t *testing.T) {
	rig.Each(t, func(t *testing.T, r *rig.Rig) {
		c, head, _ := withAppends(t, r, 2)
		staged := func(id, parent int64) rig.Object {
			add := rig.Append(c.Get(table).Table(), id)["updates"].([]rig.Object)[0]
			add["snapshot"].(rig.Object)["parent-snapshot-id"] = parent
			return rig.Updates(add)
		}
		c.Post(table, staged(3, 99)).Is(200) // as Java takes it
		_, _, err := openMaintenance(t, r).Commit(t.Context(), removal(t, 1))
		rig.Must(t, err)
		c.Post(table, staged(4, 1)).Fails(409, "CommitFailedException", "parent snapshot 1 has expired")
		c.Post(table, staged(4, head.Chain()[0])).Is(200)
	})
}

func TestASweepDeletesOnlyWhatIsTheTablesToDelete(t *testing.T) {
	rig.Each(t, func(t *testing.T, r *rig.Rig) {
		c, created := withTable(t, r)
		own, other := created.Metadata.Location+"/data/a", created.Metadata.Location+"-other/a"
		r.Write(t, own, nil)
		r.Write(t, other, nil)
		u := openMaintenance(t, r)
		same(t, errors.Is(sweepAway(t, u, other), objects.ErrOutside), true)
		_, err := u.Files().Get(t.Context(), rig.Location(t, other), 1)
		same(t, errors.Is(err, objects.ErrOutside), true)
		same(t, u.Files().Delete(t.Context(), rig.Location(t, own)) == nil, false)

		r.PlantProperties(t, "db", map[string]string{"gc.enabled": "no"})
		same(t, refusal.ReasonOf(sweepAway(t, u, own)), refusal.Forbidden)
		c.Post("namespaces/db/properties", rig.Object{"removals": []string{"gc.enabled"}}).Is(200)
		copied := created.Metadata.Location + "/metadata/v1.metadata.json"
		r.Write(t, copied, r.Read(t, created.MetadataLocation))
		c.Register("db", "t", copied, true).Is(200)
		same(t, refusal.ReasonOf(sweepAway(t, u, own)), refusal.Forbidden)
		same(t, []bool{r.Exists(t, own), r.Exists(t, other)}, []bool{true, true})

		c.Post(table, rig.Updates(rig.SetProperty("serac.owns-files", "true"))).Is(200)
		rig.Must(t, sweepAway(t, u, own))
		same(t, r.Exists(t, own), false)
	})
}

func TestASweepAndARollbackExcludeEachOther(t *testing.T) {
	rig.Each(t, func(t *testing.T, r *rig.Rig) {
		c, head, files := withAppends(t, r, 2)
		u := openMaintenance(t, r)
		rig.Must(t, u.Sweep(t.Context(), func(context.Context, func(objects.Location) error) error {
			c.RollBack("db", "t", 2, nil).Fails(409, "CommitFailedException", "Maintenance is deleting")
			c.Register("db", "t", head.MetadataLocation, true).Is(503)
			same(t, refusal.ReasonOf(sweepAway(t, openMaintenance(t, r), files[0].List)), refusal.Busy)
			return nil
		}))
		_, _, err := u.Commit(t.Context(), removal(t, 1))
		rig.Must(t, err)

		// A whole sweep falls between the rollback's look at the files and its transaction.
		late := r.Instance(t, rig.WithWrites(func(send func() error) error {
			rig.Must(t, sweepAway(t, u, files[0].List))
			return send()
		}))
		late.RollBack("db", "t", 2, nil).Fails(400, "BadRequestException", files[0].List)
		at, err := u.RewoundAt(t.Context())
		same(t, at.IsZero() && err == nil, true)
		c.RollBack("db", "t", 1, nil).Is(200)
		at, _ = u.RewoundAt(t.Context())
		same(t, at.IsZero(), false)
	})
}

type failingDeletes struct{ objects.Store }

func (failingDeletes) Delete(context.Context, objects.Location) error { return errors.New("no reply") }

func TestALeaseOutlastsADeleteInDoubt(t *testing.T) {
	r := rig.Local(t)
	c, head, _ := withAppends(t, r, 2)
	u := openMaintenance(t, r, func(config *state.Config) { config.Objects = failingDeletes{config.Objects} })
	same(t, sweepAway(t, u, head.Metadata.Location+"/data/x") == nil, false)
	c.RollBack("db", "t", 2, nil).Is(409)
	r.Instance(t, func(config *state.Config) {
		config.Now = func() time.Time { return time.Now().Add(deletion.SweepTime + deletion.SweepMargin + time.Second) }
	}).RollBack("db", "t", 2, nil).Is(200)
}

func TestRunsAreVersionsAndCheckpointsAreNot(t *testing.T) {
	rig.Each(t, func(t *testing.T, r *rig.Rig) {
		withTable(t, r)
		u, ctx := openMaintenance(t, r), t.Context()
		var saved []int64
		rig.Must(t, u.SaveCheckpoint(ctx, "expire", []int64{1 << 62}))
		found, err := openMaintenance(t, r).LoadCheckpoint(ctx, "expire", &saved)
		same(t, []any{found, err, saved}, []any{true, nil, []int64{1 << 62}})
		rig.Must(t, u.SaveCheckpoint(ctx, "expire", nil))
		found, _ = u.LoadCheckpoint(ctx, "expire", &saved)
		same(t, found, false)

		rig.Must(t, u.Record(ctx, journal.Run{Job: "expire", Counts: map[string]int64{"files": 3}}))
		rig.Must(t, u.Record(ctx, journal.Run{Job: "compact", Error: strings.Repeat("é", 1<<20)}))
		runs, err := control.Runs(ctx, maintenanceCall(t, r).Auth, dbT, state.PageRequest{})
		rig.Must(t, err)
		same(t, []string{runs.Entries[0].Job, runs.Entries[1].Job, runs.Entries[1].By}, []string{"compact", "expire", auth.MaintenancePrincipal})
		records := r.Journal(t, u.Pointer.EntityID)
		done, failed := event.From(records[1]), event.From(records[2])
		same(t, []any{done.DetailType(), done.Run.Outcome, done.Run.Counts["files"], failed.Run.Outcome}, []any{"Table Maintained", "done", int64(3), "failed"})
	})
}

func TestAResendIsKnownAfterItsSnapshotHasExpired(t *testing.T) {
	rig.Each(t, func(t *testing.T, r *rig.Rig) {
		c, head, _ := withAppends(t, r, 1)
		alone, rival := rig.Append(head, 2), rig.Append(head, 20)
		together := map[string]rig.Object{"t": rig.Append(c.Post(table, alone).Table(), 3)}
		c.Transact("db", together).Is(204)
		c.Post(table, rig.Append(c.Get(table).Table(), 4)).Is(200)
		_, _, err := openMaintenance(t, r).Commit(t.Context(), removal(t, 2, 3))
		rig.Must(t, err)

		same(t, c.Post(table, alone).Table().MetadataLocation, c.Get(table).Table().MetadataLocation)
		c.Transact("db", together).Is(204)
		c.Post(table, rival).Is(409)
		same(t, len(c.Get(table).Table().Metadata.Snapshots), 2)
	})
}
