package storetest

import (
	"errors"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/serac-catalog/serac/internal/store"
)

// sized returns an item that has the given size at Key(sort).
func sized(sort string, size int) store.Item {
	overhead := len("pk" + "p" + "sk" + sort + "fill")
	return store.Item{"fill": Text(strings.Repeat("x", size-overhead))}
}

func puts(n, size int) []store.Action {
	actions := make([]store.Action, n)
	for i := range actions {
		actions[i] = Put(strconv.Itoa(i), sized(strconv.Itoa(i), size))
	}
	return actions
}

func requestsAtTheLimitsPass(f Fixture) {
	longest := store.Key{Partition: strings.Repeat("é", store.MaxPartitionBytes/2), Sort: strings.Repeat("é", store.MaxSortBytes/2)}
	f.Write(store.Action{Verb: store.Put, Key: longest}, Put("full", sized("full", store.MaxItemBytes)))
	f.Expect(longest, store.Item{})
	f.Expect(Key("full"), sized("full", store.MaxItemBytes))

	f.Write(puts(store.MaxActions, 20)...)
	if got := len(f.sortKeys(store.Query{Partition: "p"})); got != store.MaxActions+1 {
		f.Errorf("got %d items, want %d", got, store.MaxActions+1)
	}
}

func requestsPastTheLimitsAreRefused(f Fixture) {
	expect := func(what string, err error) {
		f.Helper()
		if !errors.Is(err, store.ErrLimit) || errors.Is(err, store.ErrInDoubt) {
			f.Errorf("%s: got %v, want ErrLimit", what, err)
		}
	}
	for what, key := range map[string]store.Key{
		"no partition":   {Sort: "s"},
		"long partition": {Partition: strings.Repeat("x", store.MaxPartitionBytes+1), Sort: "s"},
		"long sort key":  Key(strings.Repeat("é", store.MaxSortBytes/2) + "x"),
		"not UTF-8":      Key("\xff"),
	} {
		_, err := f.Store.Get(f.Context(), key)
		expect("get: "+what, err)
		_, err = f.Store.Query(f.Context(), store.Query{Partition: key.Partition, After: key.Sort})
		expect("query after: "+what, err)
		_, err = f.Store.Query(f.Context(), store.Query{Partition: key.Partition, Prefix: key.Sort})
		expect("query prefix: "+what, err)
		expect("write: "+what, f.Try(store.Action{Verb: store.Put, Key: key}))
	}

	deep := Text("")
	for range store.MaxNesting {
		deep = &types.AttributeValueMemberL{Value: []types.AttributeValue{deep}}
	}
	for what, actions := range map[string][]store.Action{
		"no action":           nil,
		"many actions":        puts(store.MaxActions+1, 20),
		"large item":          puts(1, store.MaxItemBytes+1),
		"large transaction":   puts(11, store.MaxItemBytes),
		"one item twice":      {Put("a", nil), {Verb: store.Delete, Key: Key("a")}},
		"no sort key":         {Put("", nil)},
		"bare check":          {{Verb: store.Check, Key: Key("a")}},
		"bare update":         {{Verb: store.Update, Key: Key("a")}},
		"overlapping update":  {{Verb: store.Update, Key: Key("a"), Add: map[string]int64{"n": 1}, Item: store.Item{"n": Number(1)}}},
		"update of the key":   {{Verb: store.Update, Key: Key("a"), Add: map[string]int64{store.SortAttribute: 1}}},
		"unnamed attribute":   {Put("a", store.Item{"": Number(1)})},
		"nil value":           {Put("a", store.Item{"v": nil})},
		"text not UTF-8":      {Put("a", store.Item{"v": Text("\xff")})},
		"not a number":        {Put("a", store.Item{"v": &types.AttributeValueMemberN{Value: "NaN"}})},
		"empty set":           {Put("a", store.Item{"v": &types.AttributeValueMemberSS{}})},
		"deep nesting":        {Put("a", store.Item{"v": deep})},
		"empty index key":     {Put("a", store.Item{store.FeedAttribute: Text("")})},
		"number in the index": {Put("a", store.Item{store.FeedOrderAttribute: Number(1)})},
		"condition on an int": {Put("a", nil, store.Condition{Attribute: "v", Value: 1})},
	} {
		expect(what, f.Try(actions...))
	}
	expect("long token", f.Store.Write(f.Context(),
		store.Transaction{Token: strings.Repeat("t", store.MaxTokenBytes+1), Actions: puts(1, 20)}))

	if got := f.sortKeys(store.Query{Partition: "p"}); got != nil {
		f.Errorf("refused writes left %q", got)
	}
}
