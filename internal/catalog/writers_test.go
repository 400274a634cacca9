package catalog_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/line"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/test/awsmodel"
	"github.com/serac-catalog/serac/test/rig"
)

// onAWS is db.t behind AWS's delays, on synctest's clock.
type onAWS struct {
	*rig.Rig
	t      *testing.T
	store  *awsmodel.Table
	bucket *awsmodel.Bucket
}

func withModel(t *testing.T, properties rig.Object) onAWS {
	a := onAWS{t: t, store: awsmodel.NewTable(), bucket: awsmodel.NewBucket()}
	a.Rig = &rig.Rig{Store: a.store, Objects: a.bucket, Warehouse: rig.Location(t, "s3://lake/warehouse")}
	c := a.instance()
	c.CreateNamespace("db").Is(200)
	c.CreateTable("db", "t", rig.Object{"properties": properties}).Is(200)
	return a
}

func (a onAWS) instance() *rig.Client { return withRealBudget(a.Instance(a.t)) }

func withRealBudget(c *rig.Client) *rig.Client {
	c.Budget = txn.MaxChangeTime
	return c
}

// commitLikeJava loads, works and commits, with Java's default retries. It returns the tries that it took, or 0 if it gave up.
func commitLikeJava(c *rig.Client, id int64, work time.Duration) int {
	jitter := rand.New(rand.NewPCG(uint64(id), 0))
	for try := range 5 {
		base := c.Get(table).Table()
		time.Sleep(work)
		reply := c.Post(table, rig.Append(base, id))
		if reply.Status != http.StatusConflict {
			reply.Is(200)
			return try + 1
		}
		pause := 100 * time.Millisecond << try
		time.Sleep(pause + time.Duration(jitter.Int64N(int64(pause/10))))
	}
	return 0
}

func TestABurstOfWritersLandsWithinTheirDefaultRetries(t *testing.T) {
	for _, c := range []struct {
		writers int
		work    time.Duration
	}{{100, 100 * time.Millisecond}, {12, 2 * time.Second}} {
		synctest.Test(t, func(t *testing.T) {
			a, began, tries := withModel(t, nil), time.Now(), make([]int, c.writers)
			race(c.writers, func(i int) { tries[i] = commitLikeJava(a.instance(), int64(i+1), c.work) })
			t.Log(time.Since(began), slices.Max(tries))
			same(t, []any{slices.Min(tries), len(a.instance().Get(table).Table().Chain()), time.Since(began) < time.Minute}, []any{1, c.writers, true})
			same(t, a.store.ResetUsage().Throttles, 0)
		})
	}
}

func TestNoWriterStarvesUnderSustainedLoad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, end := withModel(t, nil), time.Now().Add(40*time.Second)
		landed, failed := make([]int, 32), make([]int, 32)
		race(len(landed), func(i int) {
			for c, id := a.instance(), int64(i+1)<<20; time.Now().Before(end); id++ {
				if commitLikeJava(c, id, 100*time.Millisecond) > 0 {
					landed[i]++
				} else {
					failed[i]++
				}
			}
		})
		t.Log(landed, failed)
		same(t, []any{slices.Min(landed) > 0, slices.Max(failed)}, []any{true, 0})
	})
}

// lose sends a commit that has lost, and returns how long its answer took.
func lose(c *rig.Client, stale rig.Table, id int64) time.Duration {
	began := time.Now()
	c.Post(table, rig.Append(stale, id)).Fails(409, "CommitFailedException", "Requirement failed")
	return time.Since(began)
}

func withStaleBase(t *testing.T, properties rig.Object) (onAWS, *rig.Client, rig.Table) {
	a := withModel(t, properties)
	c := a.instance()
	stale := c.Get(table).Table()
	c.Post(table, rig.Append(stale, 1)).Is(200)
	return a, c, stale
}

func TestTheFirstLoserIsToldAtOnceAndTheNextWhenItsTurnComes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, c, stale := withStaleBase(t, nil)
		same(t, lose(c, stale, 2) < 100*time.Millisecond, true)
		// The first never comes back.
		same(t, lose(c, stale, 3).Round(time.Second), time.Second)
		c.Post(table, rig.Append(c.Get(table).Table(), 3)).Is(200)
		same(t, lose(c, stale, 4) < 100*time.Millisecond, true)
	})
}

func TestAWriterThatWillNotRetryDoesNotWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, c, stale := withStaleBase(t, rig.Object{"commit.retry.num-retries": "0"})
		for id := range int64(3) {
			same(t, lose(c, stale, id+2) < 100*time.Millisecond, true)
		}
	})
}

func TestALineIsBoundedInLengthAndInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, _, stale := withStaleBase(t, nil)
		waits := make([]time.Duration, line.MaxWaiting+30)
		race(len(waits), func(i int) {
			time.Sleep(time.Duration(i) * time.Millisecond)
			waits[i] = lose(a.instance(), stale, int64(i+2))
		})
		held := slices.DeleteFunc(waits, func(wait time.Duration) bool { return wait < 2*time.Second })
		same(t, []any{len(held) > line.MaxWaiting/2, len(held) <= line.MaxWaiting, slices.Max(held).Round(time.Second)}, []any{true, true, 18 * time.Second})
	})
}

func TestAReservationHoldsOthersUntilItsWriterLandsOrItsTimeEnds(t *testing.T) {
	for _, returns := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			a, c, stale := withStaleBase(t, nil)
			lose(c, stale, 2)
			lose(c, stale, 2)
			time.Sleep(200 * time.Millisecond)
			seen := c.Get(table).Table()
			// What adds no snapshot makes no writer lose, and does not wait.
			c.Post(table, rig.Updates(rig.SetProperty("owner", "ops"))).Is(200)
			var other rig.Reply
			var sending sync.WaitGroup
			sending.Go(func() { other = a.instance().Post(table, rig.Append(seen, 3)) })
			time.Sleep(300 * time.Millisecond)
			if returns {
				c.Post(table, rig.Append(seen, 2)).Is(200)
			}
			sending.Wait()
			same(t, fmt.Sprint(other.Status, c.Get(table).Table().Chain()), map[bool]string{true: "409 [2 1]", false: "200 [3 1]"}[returns])
		})
	}
}

func TestADropEndsTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, c, stale := withStaleBase(t, rig.Object{"commit.retry.min-wait-ms": "60000"})
		lose(c, stale, 2)
		var waiting sync.WaitGroup
		waiting.Go(func() { same(t, lose(a.instance(), stale, 3).Round(time.Second), 3*time.Second) })
		time.Sleep(3 * time.Second)
		c.Delete(table).Is(204)
		waiting.Wait()
	})
}
