package catalog_test

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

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
		first.Fails(409, "CommitFailedException", "parent has expired")
	})
}
