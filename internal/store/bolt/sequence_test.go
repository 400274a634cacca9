package bolt

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"github.com/serac-catalog/serac/internal/store"
	"github.com/serac-catalog/serac/internal/store/storetest"
)

// fed returns an item of the time index.
func fed() store.Item {
	return store.Item{store.FeedAttribute: storetest.Text("shard"), store.FeedOrderAttribute: storetest.Text("time")}
}

func expiring(second int64) store.Item {
	item := fed()
	item[store.ExpiryAttribute] = storetest.Number(second)
	return item
}

func expectSince(t *testing.T, s *Store, after uint64, limit int, want string) {
	t.Helper()
	found, err := s.Since(t.Context(), after, limit)
	must(t, err)
	var got []string
	for _, entry := range found {
		got = append(got, fmt.Sprintf("%d:%s", entry.Sequence, entry.Item.Key().Sort))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("since %d: got %q, want %q", after, got, want)
	}
}

func TestSequenceFollowsTheOrderOfCommits(t *testing.T) {
	s, f := open(t)
	f.Write(storetest.Put("z", fed()), storetest.Put("half", store.Item{store.FeedAttribute: storetest.Text("shard")}))
	if f.Try(storetest.Put("refused", fed(), store.Equal("n", "1"))) == nil {
		t.Fatal("a false condition held")
	}
	f.Write(storetest.Put("m", fed()), storetest.Put("a", fed()))
	expectSince(t, s, 0, 0, "1:z 2:m 3:a")
	expectSince(t, s, 1, 1, "2:m")
	expectSince(t, s, 3, 0, "")

	f.Write(storetest.Put("z", fed()),
		store.Action{Verb: store.Delete, Key: storetest.Key("m")},
		store.Action{Verb: store.Update, Key: storetest.Key("a"), Add: map[string]int64{"n": 1}})
	expectSince(t, s, 0, 0, "3:a 4:z")
}

func TestChangedClosesOnlyWhenTheSequenceGrows(t *testing.T) {
	s, f := open(t)
	closed := func(changed <-chan struct{}) bool {
		select {
		case <-changed:
			return true
		default:
			return false
		}
	}
	changed := s.Changed()
	if f.Write(storetest.Put("plain", nil)); closed(changed) {
		t.Error("closed by an item outside the time index")
	}
	if f.Write(storetest.Put("fed", fed())); !closed(changed) || closed(s.Changed()) {
		t.Error("want the old channel closed and the new one open")
	}
}

func TestExpireDeletesWhatHasPassedAndItsIndexEntries(t *testing.T) {
	s, f := open(t)
	f.Write(storetest.Put("now", expiring(100)), storetest.Put("never", expiring(0)), storetest.Put("renewed", expiring(5)))
	f.Write(store.Action{Verb: store.Update, Key: storetest.Key("renewed"), Add: map[string]int64{store.ExpiryAttribute: 500}})
	const passed = expireBatch + store.MaxActions
	var actions []store.Action
	for i := range passed {
		actions = append(actions, storetest.Put(strconv.Itoa(i), expiring(99)))
		if len(actions) == store.MaxActions {
			f.Write(actions...)
			actions = nil
		}
	}

	if n, err := s.Expire(t.Context(), time.Unix(100, 0)); n != passed || err != nil {
		t.Errorf("got %d and %v, want %d", n, err, passed)
	}
	f.Expect(storetest.Key("0"), nil)
	expectSince(t, s, 0, 0, "1:now 2:never 3:renewed")
	must(t, s.db.View(func(tx *bbolt.Tx) error {
		if n := tx.Bucket(expiryBucket).Stats().KeyN; n != 2 {
			t.Errorf("the expiry index has %d entries, want 2", n)
		}
		return nil
	}))
}
