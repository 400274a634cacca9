package awsmodel_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
	"github.com/serac-catalog/serac/internal/store/storetest"
	"github.com/serac-catalog/serac/test/awsmodel"
)

func TestTheTableIsAStore(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store {
		table := awsmodel.NewTable()
		table.SetInstant(true)
		return table
	})
}

func inBubble(t *testing.T, test func(storetest.Fixture, *awsmodel.Table)) {
	synctest.Test(t, func(t *testing.T) {
		table := awsmodel.NewTable()
		test(storetest.Fixture{T: t, Store: table}, table)
	})
}

func TestTheLaterOfTwoTransactionsOnAnItemIsBusy(t *testing.T) {
	inBubble(t, func(f storetest.Fixture, table *awsmodel.Table) {
		go f.Write(storetest.Put("a", nil), store.Action{Key: storetest.Key("checked"), If: []store.Condition{store.Absent()}})
		synctest.Wait()
		f.Expect(storetest.Key("a"), nil)
		if err := f.Try(storetest.Put("b", nil), storetest.Put("checked", nil)); !errors.Is(err, store.ErrBusy) {
			f.Errorf("got %v", err)
		}
		f.Expect(storetest.Key("a"), store.Item{})
		f.Expect(storetest.Key("b"), nil)
		f.Write(storetest.Put("checked", nil))
		if u := table.ResetUsage(); u.Conflicts != 1 || u.WriteUnits != 10 || u.ReadUnits != 3 || u.TotalCalls() != 6 || u.Overrun != 0 {
			f.Errorf("got %+v", u)
		}
	})
}

func TestAPartitionIsThrottledPastItsRateAndNoOtherIs(t *testing.T) {
	inBubble(t, func(f storetest.Fixture, table *awsmodel.Table) {
		large := store.Item{"fill": storetest.Text(strings.Repeat("x", 300<<10-100))}
		f.Write(storetest.Put("a", large), storetest.Put("b", large))
		if err := f.Try(storetest.Put("c", nil)); !errors.Is(err, store.ErrBusy) {
			f.Errorf("got %v", err)
		}
		f.Write(store.Action{Verb: store.Put, Key: store.Key{Partition: "other", Sort: "c"}})
		if u := table.ResetUsage(); u.Throttles != 1 || u.MostWritten != (awsmodel.Peak{Partition: "p", Units: 1200}) {
			f.Errorf("got %+v", u)
		}
		time.Sleep(time.Second)
		f.Write(storetest.Put("c", nil))

		// Each read is 75 units, of which 12 drain away while it takes its 4 ms.
		reads := 0
		for ; reads < 100; reads++ {
			if _, err := table.GetTogether(f.Context(), storetest.Key("a")); errors.Is(err, store.ErrBusy) {
				break
			}
		}
		if reads != 48 {
			f.Errorf("%d reads passed", reads)
		}
	})
}

func TestATransactionWhoseCallerGivesUpIsInDoubtAndLands(t *testing.T) {
	inBubble(t, func(f storetest.Fixture, table *awsmodel.Table) {
		ctx, cancel := context.WithTimeout(f.Context(), time.Millisecond)
		defer cancel()
		if err := table.Write(ctx, store.Transaction{Actions: []store.Action{storetest.Put("a", nil)}}); !errors.Is(err, store.ErrInDoubt) {
			f.Errorf("got %v", err)
		}
		f.Expect(storetest.Key("a"), store.Item{})
	})
}

func TestTheIndexAndTheStreamHaveTheItemsOfTheFeed(t *testing.T) {
	inBubble(t, func(f storetest.Fixture, table *awsmodel.Table) {
		streamed := ""
		table.Stream(func(item store.Item) { streamed += item.Key().Sort })
		at := func(order string) store.Item {
			return store.Item{store.FeedAttribute: storetest.Text("shard"), store.FeedOrderAttribute: storetest.Text(order)}
		}
		started := time.Now()
		f.Write(storetest.Put("a", at("3")), storetest.Put("b", at("2")), storetest.Put("c", at("1")), storetest.Put("d", at("31")), storetest.Put("e", nil))
		if took := time.Since(started); took != 16500*time.Microsecond {
			f.Errorf("five actions took %v", took)
		}
		f.Write(store.Action{Verb: store.Delete, Key: storetest.Key("b")})
		items, more, err := table.QueryFeed(f.Context(), "shard", "1", "3", 5)
		if err != nil || more || len(items) != 2 || items[0].Key().Sort+items[1].Key().Sort != "ca" || streamed != "abcd" {
			f.Errorf("got %v, %t, %v, and the stream had %q", items, more, err, streamed)
		}
	})
}

func TestTheBucketKeepsFilesAfterItsDelays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		want := func(got, want error) {
			t.Helper()
			if !errors.Is(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		}
		ctx, bucket, started := t.Context(), awsmodel.NewBucket(), time.Now()
		folder := objects.Location{Scheme: objects.SchemeS3, Bucket: "lake", Path: "t"}
		at := folder.Join("data", "a")
		want(bucket.Client().Create(ctx, at, make([]byte, 1<<20)), nil)
		content, err := bucket.Get(ctx, at, 1<<20)
		if took := time.Since(started); err != nil || len(content) != 1<<20 || took != 107*time.Millisecond || bucket.ResetUsage().TotalCalls() != 1 {
			t.Errorf("got %d bytes and %v after %v", len(content), err, took)
		}
		want(bucket.Create(ctx, at, nil), objects.ErrExists)
		want(bucket.Create(ctx, folder.Parent().Join("t2", "b"), nil), nil)
		_, err = bucket.Get(ctx, at, 1)
		want(err, objects.ErrTooLarge)
		var listed []objects.Location
		for entry, err := range bucket.List(ctx, folder) {
			want(err, nil)
			listed = append(listed, entry.At)
		}
		if len(listed) != 1 || listed[0] != at {
			t.Errorf("listed %v", listed)
		}
		want(bucket.Delete(ctx, at), nil)
		_, err = bucket.Get(ctx, at, 1)
		want(err, objects.ErrNotFound)
	})
}
