package storetest

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/serac-catalog/serac/internal/store"
)

func everyKindOfValueComesBack(f Fixture) {
	item := store.Item{
		"text": Text("é\x00\"😀"), "empty": Text(""), "max": Number(math.MaxInt64), "min": Number(math.MinInt64),
		"fraction": &types.AttributeValueMemberN{Value: "1.5"},
		"bytes":    &types.AttributeValueMemberB{Value: []byte{0, 0xFF}},
		"yes":      &types.AttributeValueMemberBOOL{Value: true},
		"no":       &types.AttributeValueMemberBOOL{},
		"null":     &types.AttributeValueMemberNULL{Value: true},
		"texts":    &types.AttributeValueMemberSS{Value: []string{"a"}},
		"numbers":  &types.AttributeValueMemberNS{Value: []string{"7"}},
		"blobs":    &types.AttributeValueMemberBS{Value: [][]byte{{1}}},
		"list": &types.AttributeValueMemberL{Value: []types.AttributeValue{
			Number(1), &types.AttributeValueMemberL{}, &types.AttributeValueMemberM{},
			&types.AttributeValueMemberM{Value: store.Item{store.PartitionAttribute: Text("inner")}},
		}},
	}
	f.Write(Put("put", item), store.Action{Verb: store.Update, Key: Key("updated"), Item: item})
	f.Expect(Key("put"), item)
	f.Expect(Key("updated"), item)
}

func putReplacesAndDeleteRemoves(f Fixture) {
	f.Expect(Key("a"), nil)
	f.Write(Put("a", store.Item{"old": Number(1)}))
	f.Write(Put("a", store.Item{"new": Number(2)}.WithKey(Key("elsewhere"))))
	f.Expect(Key("a"), store.Item{"new": Number(2)})
	f.Expect(Key("elsewhere"), nil)
	for range 2 {
		f.Write(store.Action{Verb: store.Delete, Key: Key("a")})
		f.Expect(Key("a"), nil)
	}
}

func updateKeepsUnknownAttributes(f Fixture) {
	f.Write(Put("a", store.Item{"unknown": Text("kept"), "set": Text("old"), "count": Number(1 << 60)}))
	update := store.Action{
		Verb: store.Update, Key: Key("a"), Item: store.Item{"set": Text("new")}.WithKey(Key("elsewhere")),
		Add: map[string]int64{"count": 1, "fresh": -3},
	}
	f.Write(update)
	f.Expect(Key("a"), store.Item{"unknown": Text("kept"), "set": Text("new"), "count": Number(1<<60 + 1), "fresh": Number(-3)})

	update.Key = Key("created")
	f.Write(update)
	f.Expect(update.Key, store.Item{"set": Text("new"), "count": Number(1), "fresh": Number(-3)})
}

func attributeNamesAreNeverPaths(f Fixture) {
	for _, name := range []string{"a.b", "a[0]", "a]", "#0", ":0", "size", "a0", "with space", "名"} {
		update := store.Action{Verb: store.Update, Key: Key(name), Item: store.Item{name: Number(1)}, If: []store.Condition{store.Missing(name)}}
		f.Write(update)
		f.Expect(update.Key, store.Item{name: Number(1)})
		f.Write(store.Action{Verb: store.Update, Key: update.Key, Add: map[string]int64{name: 1}, If: []store.Condition{store.Equal(name, int64(1))}})
		f.Expect(update.Key, store.Item{name: Number(2)})
	}
}

func conditionsCompareTypeAndValue(f Fixture) {
	const big = int64(1<<60 + 1)
	f.Write(Put("a", store.Item{"text": Text("7"), "number": Number(7), "big": Number(big)}))
	for _, c := range []struct {
		sort  string
		parts []store.Condition
		holds bool
	}{
		{"a", []store.Condition{store.Missing("other"), store.Equal("text", "7"), store.Equal("big", big)}, true},
		{"a", []store.Condition{store.Missing("other"), store.Equal("text", "8")}, false},
		{"a", []store.Condition{store.Absent()}, false},
		{"a", []store.Condition{store.Missing("text")}, false},
		{"a", []store.Condition{store.Equal("text", int64(7))}, false},
		{"a", []store.Condition{store.Equal("number", "7")}, false},
		{"a", []store.Condition{store.Equal("big", big-1)}, false},
		{"a", []store.Condition{store.Equal("other", "")}, false},
		{"none", []store.Condition{store.Absent(), store.Missing("text")}, true},
		{"none", []store.Condition{store.Equal("number", int64(0))}, false},
	} {
		err := f.Try(store.Action{Verb: store.Check, Key: Key(c.sort), If: c.parts})
		if (c.holds && err != nil) || (!c.holds && Failed(err) == nil) {
			f.Errorf("%+v: got %v", c, err)
		}
	}
	f.Expect(Key("none"), nil)
}

func refusedTransactionChangesNothing(f Fixture) {
	before := store.Item{"n": Number(1), "text": Text("x")}
	f.Write(Put("kept", before), Put("counted", before))
	harmless := []store.Action{
		Put("new", nil),
		{Verb: store.Delete, Key: Key("kept")},
		{Verb: store.Update, Key: Key("counted"), Add: map[string]int64{"n": 1}},
	}
	err := f.Try(append(harmless, Put("x", nil, store.Equal("n", "1")), Put("y", nil), Put("z", nil, store.Equal("n", "1")))...)
	if !slices.Equal(Failed(err), []int{3, 5}) {
		f.Errorf("got %v, want the conditions of actions 3 and 5 to fail", err)
	}
	f.Expect(Key("new"), nil)
	f.Expect(Key("y"), nil)
	f.Expect(Key("kept"), before)
	f.Expect(Key("counted"), before)
}

func endedContextWritesNothing(f Fixture) {
	ctx, cancel := context.WithCancel(f.Context())
	cancel()
	err := f.Store.Write(ctx, store.Transaction{Actions: []store.Action{Put("a", nil)}})
	if !errors.Is(err, context.Canceled) || errors.Is(err, store.ErrInDoubt) {
		f.Errorf("got %v, want a cancellation that is not in doubt", err)
	}
	f.Expect(Key("a"), nil)
}

const writers = 16

// persist sends a transaction until the store is not too busy to decide it.
func (f Fixture) persist(actions ...store.Action) error {
	for {
		if err := f.Try(actions...); !errors.Is(err, store.ErrBusy) {
			return err
		}
	}
}

func oneOfManyConditionalWritersWins(f Fixture) {
	for round := range int64(5) {
		condition := store.Equal("version", round)
		if round == 0 {
			condition = store.Absent()
		}
		record := func(writer int) string { return strconv.FormatInt(round, 10) + "/" + strconv.Itoa(writer) }
		pointer := func(writer int) store.Item {
			return store.Item{"version": Number(round + 1), "by": Text(record(writer))}
		}
		results := make([]error, writers)
		var group sync.WaitGroup
		for i := range results {
			group.Go(func() { results[i] = f.persist(Put(record(i), nil), Put("pointer", pointer(i), condition)) })
		}
		group.Wait()

		winners := 0
		for i, err := range results {
			switch {
			case err == nil:
				winners++
				f.Expect(Key("pointer"), pointer(i))
				f.Expect(Key(record(i)), store.Item{})
			case Failed(err) != nil:
				f.Expect(Key(record(i)), nil)
			default:
				f.Error(err)
			}
		}
		if winners != 1 {
			f.Fatalf("round %d had %d winners", round, winners)
		}
	}
}

func racingTransactionsLoseNoIncrement(f Fixture) {
	const rounds = 5
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			for range rounds {
				err := f.persist(
					store.Action{Verb: store.Update, Key: Key("up"), Add: map[string]int64{"n": 1}},
					store.Action{Verb: store.Update, Key: Key("down"), Add: map[string]int64{"n": -1}})
				if err != nil {
					f.Error(err)
				}
			}
		})
	}
	group.Wait()
	f.Expect(Key("up"), store.Item{"n": Number(writers * rounds)})
	f.Expect(Key("down"), store.Item{"n": Number(-writers * rounds)})
}
