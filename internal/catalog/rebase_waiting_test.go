package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/handover"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/test/rig"
)

func TestAWaitingAppendDoesNotLandAfterItsResendWasRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := withRebasing(t, rig.Local(t), 2)
		b.Post(table, b.write(2).Commit).Is(200)
		stale := b.write(3)
		c := b.Instance(t)
		b.leadFor(time.Second)
		var first rig.Reply
		var sending sync.WaitGroup
		sending.Go(func() { first = c.Post(table, stale.Commit) })
		synctest.Wait()
		b.Post(table, rig.Updates(rig.Object{"action": "remove-snapshots", "snapshot-ids": []int64{1}})).Is(200)
		second := b.Post(table, stale.Commit)
		sending.Wait()
		second.Fails(409, "CommitFailedException", "parent has expired")
		first.Fails(409, "CommitFailedException", "Another sending of this commit was refused")
	})
}

// dyingWaiter returns an instance whose writes all fail from the moment that it has sent an append to the store.
// store says what becomes of that one.
func (b rebasing) dyingWaiter(store func(send func() error)) *rig.Client {
	var writes atomic.Int64
	return b.Instance(b.t, rig.WithEveryWrite(func(send func() error) error {
		if writes.Add(1) == 1 {
			store(send)
		}
		time.Sleep(time.Minute)
		return errors.New("the instance is dead")
	}))
}

func TestADeadWaitersAppendDoesNotLandAfterItsResendWasRefused(t *testing.T) {
	const name = "serac.commit.rebase-appends"
	for cause, switchTo := range map[string]func(b rebasing, on string){
		"table": func(b rebasing, on string) { b.Post(table, rig.Updates(rig.SetProperty(name, on))).Is(200) },
		"namespace": func(b rebasing, on string) {
			b.Post(rig.NamespacePath("db")+"/properties", rig.Object{"updates": rig.Object{name: on}}).Is(200)
		},
	} {
		// With a delay, the append reaches the store only after the refusal.
		for _, delay := range []time.Duration{0, 4 * time.Second} {
			t.Run(fmt.Sprint(cause, delay), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					b := withRebasing(t, rig.Local(t), 2)
					b.Post(table, b.write(2).Commit).Is(200)
					b.Post(table, rig.Updates(rig.Object{"action": "remove-properties", "removals": []string{name}})).Is(200)
					switchTo(b, "true")
					b.leadFor(time.Second)
					stale := b.write(3)
					dying := withRealBudget(b.dyingWaiter(func(send func() error) { time.Sleep(delay); _ = send() }))
					defer b.sendApart(func(int) *rig.Client { return dying }, stale)()

					// A drop and an undrop do not hide that appends were handed over.
					entity := b.EntityID(t, "db", "t")
					b.Delete(table).Is(204)
					b.Post(rig.Management+"undrops", rig.Object{"entity-id": entity}).Is(200)
					switchTo(b, "false")
					b.Post(table, stale.Commit).Is(409)
					switchTo(b, "true")
					time.Sleep(5 * time.Second)
					b.leadFor(time.Second)
					same(t, b.Post(table, b.write(4).Commit).Table().Chain(), []int64{4, 2, 1})

					// The refusal does not bind a sending that follows it.
					b.leadFor(time.Second)
					same(t, b.Post(table, stale.Commit).Table().Chain(), []int64{3, 4, 2, 1})
				})
			})
		}
	}
}

func TestAppendsPastTheLimitAreRefusedAtOnce(t *testing.T) {
	for _, apart := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			const surplus = 10
			b := withRebasing(t, rig.Local(t), 2)
			b.Post(table, b.write(2).Commit).Is(200)
			var appends []rig.Appended
			for id := range int64(handover.MaxWaiting + surplus) {
				appends = append(appends, b.write(id+3))
			}
			client, hold := func(int) *rig.Client { return b.Client }, b.reserveFor
			if apart {
				client, hold = func(int) *rig.Client { return b.Instance(t) }, b.leadFor
			}
			began := time.Now()
			hold(time.Second)
			landed := 0
			for _, reply := range b.sendApart(client, appends...)() {
				if reply.Status == http.StatusOK {
					landed++
					continue
				}
				reply.Fails(409, "CommitFailedException", "256 appends are waiting")
			}
			same(t, []any{landed, len(b.Get(table).Table().Chain()), time.Since(began) < 2*time.Second}, []any{handover.MaxWaiting, landed + 2, true})
		})
	}
}

// slowManifests delays the reads of manifests and their lists, so that requests reach the queue during a swap.
type slowManifests struct{ objects.Store }

func (s slowManifests) Get(ctx context.Context, at objects.Location, limit int64) ([]byte, error) {
	if strings.HasSuffix(at.Path, ".avro") {
		time.Sleep(300 * time.Millisecond)
	}
	return s.Store.Get(ctx, at, limit)
}

func TestTheLimitDoesNotRefuseTheResendOfAWaitingAppend(t *testing.T) {
	for _, swapping := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			b := withRebasing(t, rig.Local(t), 2)
			b.Post(table, b.write(2).Commit).Is(200)
			var others []rig.Appended
			for id := range int64(handover.MaxWaiting) {
				others = append(others, b.write(id+4))
			}
			// The first sending is in the queue, or else in a swap that is on its way.
			client, resent := b.Client, []rig.Appended{b.write(3)}
			if swapping {
				client = b.Instance(t, func(config *state.Config) { config.Objects = slowManifests{config.Objects} })
			} else {
				b.reserveFor(time.Second)
			}
			client = withRealBudget(client)
			replies := b.sendApart(func(int) *rig.Client { return client }, slices.Concat(resent, others, resent)...)()
			same(t, []int{replies[0].Status, replies[len(replies)-1].Status}, []int{http.StatusOK, http.StatusOK})
		})
	}
}
