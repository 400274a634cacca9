package catalog_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/expire"
	"github.com/serac-catalog/serac/internal/maintenance/target"
	"github.com/serac-catalog/serac/internal/server/rest"
	"github.com/serac-catalog/serac/internal/store"
	"github.com/serac-catalog/serac/test/rig"
)

// advise sets attributes of the pointer, as another instance would.
func (b rebasing) advise(precedence item.Precedence) {
	changed, err := store.Marshal(precedence)
	rig.Must(b.t, err)
	key := item.Keys{Warehouse: item.DefaultWarehouse}.Pointer(journal.Table, dbT)
	rig.Must(b.t, b.Store.Write(b.t.Context(), store.Transaction{Actions: []store.Action{{Verb: store.Update, Key: key, Item: changed}}}))
}

// reserveFor keeps appenders waiting in their process, with their files inspected.
func (b rebasing) reserveFor(span time.Duration) {
	b.advise(item.Precedence{ReservedFor: "another", ReservedUntilMS: time.Now().Add(span).UnixMilli()})
}

// leadFor plays a leader that has died, so appenders hand their appends over and wait.
func (b rebasing) leadFor(span time.Duration) {
	b.advise(item.Precedence{Leader: "dead", LeaderUntilMS: time.Now().Add(span).UnixMilli()})
}

// sendApart sends appends from an instance each, and returns what waits for their replies.
func (b rebasing) sendApart(client func(i int) *rig.Client, appends ...rig.Appended) func() []rig.Reply {
	replies := make([]rig.Reply, len(appends))
	var sending sync.WaitGroup
	for i, a := range appends {
		sending.Go(func() { replies[i] = client(i).Post(table, a.Commit) })
		time.Sleep(time.Millisecond)
	}
	return func() []rig.Reply { sending.Wait(); return replies }
}

func TestOneInstanceCommitsTheAppendsOfOthersInTheirNames(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := withRebasing(t, rig.Local(t), 3)
		b.Post(table, b.write(2).Commit).Is(200)
		var appends []rig.Appended
		for id := range int64(20) {
			// An empty string's bound must not turn into a missing one on the way.
			appends = append(appends, b.write(id+3, func(_ rig.Object, list *manifest.List) {
				list.Manifests[0].Partitions = &[]manifest.Summary{{Lower: &[]byte{}, Upper: &[]byte{}}}
			}))
		}
		var files rig.Files
		principals := []string{rig.Administrator, rig.Colleague}
		var clients []*rig.Client
		for i := range appends {
			clients = append(clients, b.Instance(t, files.Watch).As(principals[i%2]).With("Idempotency-Key", fmt.Sprintf("01890a5d-ac96-774b-bcce-b302099a80%02d", i)))
		}
		client := func(i int) *rig.Client { return clients[i] }
		b.leadFor(time.Second)
		replies := b.sendApart(client, appends...)()
		same(t, len(files.Created()), len(appends)+1)
		for i, r := range b.Journal(t, b.EntityID(t, "db", "t"))[3:] {
			same(t, []any{r.Version, r.Principal, r.Commit.Snapshots[0].ID}, []any{int64(i + 4), principals[i%2], int64(i + 3)})
			same(t, replies[i].Table().MetadataLocation, r.MetadataLocation)
		}
		_, manifests := b.head()
		same(t, len(manifests), len(appends)+2)
		for i, m := range manifests[:len(appends)] {
			bound, older := (*m.Partitions)[0].Lower, manifests[i+1]
			same(t, []any{bound != nil, m.SequenceNumber, *m.FirstRowID}, []any{true, older.SequenceNumber + 1, *older.FirstRowID + *older.AddedRows})
		}
		b.Post(table, b.write(30).Commit).Is(200)
		same(t, client(1).Post(table, appends[1].Commit).Table().MetadataLocation, replies[1].Table().MetadataLocation)
		client(1).Post(table, b.write(31).Commit).Fails(400, "BadRequestException", "already used")
	})
}

func TestALeaderDoesNotLendItsRightsToAHandedAppend(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := withRebasing(t, rig.Local(t), 2)
		b.Post(table, b.write(2).Commit).Is(200)
		b.Post(rig.Catalog+"roles", rig.Object{"name": "writers", "members": []string{"oidc:etl"}}).Is(204)
		on := rig.Object{"namespace": []string{"db"}}
		b.Post(rig.Management+"grants", rig.Object{"role": "writers", "privilege": "write", "on": on}).Is(204)
		b.leadFor(10 * time.Second)
		// The writer's own instance is slow, so the administrator's leads.
		slow := rig.WithEveryWrite(func(send func() error) error { time.Sleep(time.Second); return send() })
		clients := []*rig.Client{b.Instance(t, slow).As("oidc:etl"), b.Instance(t)}
		replies := b.sendApart(func(i int) *rig.Client { return clients[i] }, b.write(3), b.write(4))
		b.Post(rig.Management+"revocations", rig.Object{"role": "writers", "on": on}).Is(204)
		got := replies()
		same(t, []any{got[0].Status, got[1].Status, b.Get(table).Table().Chain()}, []any{409, 200, []int64{4, 2, 1}})
	})
}

func TestAnAppendThatRanOutOfTimeIsNotCommittedByALateLeader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := withRebasing(t, rig.Local(t), 2)
		b.Post(table, b.write(2).Commit).Is(200)
		b.leadFor(17 * time.Second)
		// It waits from 0 to 18 s, and is too slow to take the lead. The other does, and its swap arrives at 19 s.
		slow := rig.WithEveryWrite(func(send func() error) error { time.Sleep(500 * time.Millisecond); return send() })
		first := b.sendApart(func(int) *rig.Client { return withRealBudget(b.Instance(t, slow)) }, b.write(3))
		time.Sleep(10 * time.Second)
		var writes atomic.Int64
		late := rig.WithEveryWrite(func(send func() error) error {
			if writes.Add(1) == 3 { // after its own append and the lease
				time.Sleep(2 * time.Second)
			}
			return send()
		})
		b.Instance(t, late).Post(table, b.write(4).Commit).Is(200)
		first()[0].Fails(409, "CommitFailedException", "kept coming first")
		same(t, b.Get(table).Table().Chain(), []int64{4, 2, 1})
	})
}

func TestWhatHappensToATableMeanwhileReachesItsHandedAppends(t *testing.T) {
	for want, meanwhile := range map[string]func(rebasing){
		"404 Table does not exist": func(b rebasing) { b.Delete(table).Is(204) },
		"409 no longer leads back": func(b rebasing) { b.RollBack("db", "t", 1, nil).Is(200) },
		"409 has changed": func(b rebasing) {
			b.Post(table, rig.Updates(rig.SetProperty("serac.commit.rebase-appends", "false"))).Is(200)
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			b := withRebasing(t, rig.Local(t), 2)
			b.Post(table, b.write(2).Commit).Is(200)
			b.leadFor(time.Second)
			replies := b.sendApart(func(int) *rig.Client { return b.Instance(t) }, b.write(3), b.write(4))
			entity := b.EntityID(t, "db", "t")
			meanwhile(b)
			for _, reply := range replies() {
				if status, text, _ := strings.Cut(want, " "); fmt.Sprint(reply.Status) != status || !strings.Contains(string(reply.Body), text) {
					t.Errorf("got %d %s, want %s", reply.Status, reply.Body, want)
				}
			}
			same(t, len(b.Journal(t, entity)), 4)
		})
	}
}

func TestManyInstancesAppendWithinDynamoDBsLimitsAndLetOtherCommitsIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := withModel(t, nil)
		c := a.instance()
		c.Post(rig.NamespacePath("db")+"/properties", rig.Object{"updates": rig.Object{"serac.commit.rebase-appends": "true"}}).Is(200)
		landed, end := make([]int, 60), time.Now().Add(4*time.Second)
		var owner sync.WaitGroup
		owner.Go(func() {
			time.Sleep(2 * time.Second)
			c.Post(table, rig.Updates(rig.SetProperty("owner", "ops"))).Is(200)
			same(t, time.Now().Before(end), true)
		})
		race(len(landed), func(i int) {
			for c, id := a.instance(), int64(i+1)<<20; time.Now().Before(end); id++ {
				c.Post(table, rig.RealAppend(t, a.bucket, c.Get(table).Is(200).Body, id, 1).Commit).Is(200)
				landed[i]++
			}
		})
		owner.Wait()
		total, usage := 0, a.store.ResetUsage()
		for _, n := range landed {
			total += n
		}
		t.Log(total, usage)
		same(t, []any{len(c.Get(table).Table().Chain()), slices.Min(landed) > 1, usage.Throttles}, []any{total, true, 0})
	})
}

func TestATablesOwnSwitchOverridesItsNamespacesAndThatItsWarehouses(t *testing.T) {
	b := withRebasing(t, rig.Local(t), 2)
	const name = "serac.commit.rebase-appends"
	b.Post(table, b.write(2).Commit).Is(200)
	for id, step := range []struct {
		path   string
		change rig.Object
		want   int
	}{
		{table, rig.Updates(rig.Object{"action": "remove-properties", "removals": []string{name}}), 409},
		{rig.Management + "properties", rig.Object{"updates": rig.Object{name: "TRUE"}}, 200},
		{rig.NamespacePath("db") + "/properties", rig.Object{"updates": rig.Object{name: "false"}}, 409},
		{table, rig.Updates(rig.SetProperty(name, "true")), 200},
	} {
		same(t, b.Post(step.path, step.change).Status/100, 2)
		b.Post(table, b.write(int64(id+3)).Commit).Is(step.want)
	}
}

func TestAnAppendIsRebasedOverAReplace(t *testing.T) {
	b := withRebasing(t, rig.Local(t), 2)
	compaction := b.write(2)
	compaction.Snapshot()["summary"].(rig.Object)["operation"] = "replace"
	b.Post(table, compaction.Commit).Is(200)
	same(t, b.Post(table, b.write(3).Commit).Table().Chain(), []int64{3, 2, 1})
}

func TestExpiryKeepsWhatAWaitingAppendWasBuiltOn(t *testing.T) {
	for name, hold := range map[string]func(rebasing, time.Duration){"in the process": rebasing.reserveFor, "handed over": rebasing.leadFor} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := rig.Local(t)
				var served *catalog.Catalog
				r.Planner = func(c *catalog.Catalog) rest.Planner { served = c; return nil }
				b := withRebasing(t, r, 2)
				b.seen = b.Post(table, b.write(2).Commit).Is(200).Body
				for id := int64(3); id <= 5; id++ {
					b.Post(table, b.write(id).Commit).Is(200)
				}
				expireAll := func() (left []int64) {
					call, err := served.BeginMaintenance(t.Context(), "")
					rig.Must(t, err)
					u, err := target.Open(t.Context(), call, dbT)
					rig.Must(t, err)
					longAfter := func() time.Time { return time.Now().AddDate(100, 0, 0) }
					_, err = expire.Job{}.RunUrgent(t.Context(), u, maintenance.Options{Now: longAfter, Progress: func(string, int, int) {}})
					rig.Must(t, err)
					snapshots, _ := b.head()
					for _, s := range snapshots {
						left = append(left, s.ID)
					}
					return left
				}
				hold(b, 3*time.Second)
				replies := b.sendApart(func(int) *rig.Client { return b.Client }, b.write(6))
				same(t, expireAll(), []int64{2, 3, 4, 5})
				replies()[0].Is(200)
				same(t, expireAll(), []int64{6})
			})
		})
	}
}

func TestAThrottledReadDoesNotFailTheLeadersOwnAppend(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := withRebasing(t, rig.Local(t), 2)
		b.Post(table, b.write(2).Commit).Is(200)
		b.leadFor(time.Second)
		throttled := &throttledAfterQuery{}
		client := b.Instance(t, func(config *state.Config) { throttled.Store, config.Store = config.Store, throttled })
		client.Post(table, b.write(3).Commit).Is(200)
		same(t, []any{throttled.refused.Load(), b.Get(table).Table().Chain()}, []any{true, []int64{3, 2, 1}})
	})
}

// throttledAfterQuery refuses the first read of an item after a leader has looked for appends.
type throttledAfterQuery struct {
	store.Store
	looked, refused atomic.Bool
}

func (s *throttledAfterQuery) Query(ctx context.Context, q store.Query) (store.Page, error) {
	if strings.HasPrefix(q.Partition, item.LinePrefix) {
		s.looked.Store(true)
	}
	return s.Store.Query(ctx, q)
}

func (s *throttledAfterQuery) Get(ctx context.Context, key store.Key) (store.Item, error) {
	if s.looked.Load() && s.refused.CompareAndSwap(false, true) {
		return nil, store.ErrBusy
	}
	return s.Store.Get(ctx, key)
}

func TestAJobThatGivesUpLetsWritersGoOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := withRebasing(t, rig.Local(t), 2)
		u, started := openMaintenance(t, b.Rig), time.Now()
		u.Reserve(t.Context(), 7, 2*time.Second)
		rig.Must(t, u.Refresh(t.Context()))
		u.Release(t.Context(), 7)
		b.Post(table, b.write(2).Commit).Is(200)
		same(t, time.Since(started), time.Duration(0))
	})
}
