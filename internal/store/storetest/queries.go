package storetest

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/serac-catalog/serac/internal/store"
)

// sortKeys follows a query's pages to the end.
func (f Fixture) sortKeys(q store.Query) []string {
	f.Helper()
	var keys []string
	for {
		page, err := f.Store.Query(f.Context(), q)
		if err != nil {
			f.Fatalf("%+v: %v", q, err)
		}
		if (q.Limit > 0 && len(page.Items) > q.Limit) || (page.Next != "" && page.Next == q.After) {
			f.Fatalf("%+v: a page of %d items that ends at %q", q, len(page.Items), page.Next)
		}
		for _, item := range page.Items {
			keys = append(keys, item.Key().Sort)
		}
		q.After = page.Next
		if q.After == "" {
			return keys
		}
	}
}

func awkwardKeysStayApart(f Fixture) {
	parts := []string{"a", "A", "aa", "a\x00", "\x00a", "a\x1fa", "a#a", " ", "\uffff", "😀"}
	for _, partition := range parts {
		var actions []store.Action
		for _, sort := range parts {
			key := store.Key{Partition: partition, Sort: sort}
			actions = append(actions, store.Action{Verb: store.Put, Key: key, If: []store.Condition{store.Absent()}})
		}
		f.Write(actions...)
	}
	want := slices.Sorted(slices.Values(parts))
	for _, partition := range parts {
		if got := f.sortKeys(store.Query{Partition: partition}); !slices.Equal(got, want) {
			f.Errorf("partition %q holds %q, want %q", partition, got, want)
		}
	}
}

func queriesAgreeWithASortedList(f Fixture) {
	all := []string{"a", "b", "b/", "b/1", "b/2", "b/😀", "b0", "c"}
	for _, sort := range all {
		f.Write(Put(sort, nil))
	}
	check := func(q store.Query) {
		want := slices.DeleteFunc(slices.Clone(all), func(key string) bool {
			passed := q.After != "" && (key == q.After || (key < q.After) != q.Descending)
			return passed || !strings.HasPrefix(key, q.Prefix)
		})
		if q.Descending {
			slices.Reverse(want)
		}
		if got := f.sortKeys(q); !slices.Equal(got, want) {
			f.Errorf("%+v: got %q, want %q", q, got, want)
		}
	}
	// First the partition is alone in the store, then it has neighbours.
	for _, limit := range []int{0, 2} {
		for _, prefix := range []string{"", "b/", "c", "z"} {
			for _, after := range []string{"", "0", "a", "b/", "b/15", "b/2", "b0", "zz"} {
				check(store.Query{Partition: "p", Prefix: prefix, After: after, Limit: limit})
				check(store.Query{Partition: "p", Prefix: prefix, After: after, Limit: limit, Descending: true})
			}
		}
		for _, partition := range []string{"o", "q", "pb"} {
			f.Write(store.Action{Verb: store.Put, Key: store.Key{Partition: partition, Sort: "b/1"}})
		}
	}
	if got := f.sortKeys(store.Query{Partition: "empty", Descending: true}); got != nil {
		f.Errorf("an empty partition holds %q", got)
	}
}

func rowsHoldTheNamedAttributes(f Fixture) {
	// Lengths on both sides of 128, and more rows and text than a store keeps in one block.
	var want []store.Row
	for i := range 70 {
		sort, text := strconv.Itoa(100+i), strings.Repeat("é", i*i)+strings.Repeat("x", i%2)
		item, err := store.Encode(map[string]any{
			"text": text, "number": i, "list": []string{"a"}, "bytes": []byte("b"), "other": map[string]any{"text": "inner", "yes": true},
		})
		if err != nil {
			f.Fatal(err)
		}
		f.Write(Put(sort, item))
		want = append(want, store.Row{Sort: sort, Values: []string{strconv.Itoa(i), text, "", "", ""}})
	}
	f.Write(Put("without a format", nil))
	for _, limit := range []int{0, 9} {
		var got []store.Row
		var last error
		for row, err := range store.Rows(f.Context(), f.Store, store.Query{Partition: "p", Limit: limit}, "number", "text", "list", "bytes", "missing") {
			got, last = append(got, row), err
		}
		if !reflect.DeepEqual(got, append(want, store.Row{})) || !errors.Is(last, store.ErrFormat) {
			f.Errorf("%d at a time: got %.20q and then %v, want %.20q and then an unknown format", limit, got, last, want)
		}
	}
}

func largeItemsArePagedWithoutLoss(f Fixture) {
	want := strings.Split("abcdefg", "")
	for _, sort := range want {
		f.Write(Put(sort, sized(sort, store.MaxItemBytes)))
	}
	if got := f.sortKeys(store.Query{Partition: "p"}); !slices.Equal(got, want) {
		f.Errorf("got %q, want %q", got, want)
	}
}

func scanYieldsEveryItemOnce(f Fixture) {
	// Together they take several of DynamoDB's pages.
	want := map[store.Key]string{}
	for i := range 12 {
		key := store.Key{Partition: "p#" + strconv.Itoa(i%5), Sort: "é " + strconv.Itoa(i)}
		want[key] = strings.Repeat(string(rune('a'+i)), store.MaxPageBytes/4)
		f.Write(store.Action{Verb: store.Put, Key: key, Item: store.Item{"text": Text(want[key])}})
	}
	f.Write(Put("deleted", nil))
	f.Write(store.Action{Verb: store.Delete, Key: Key("deleted")})
	for item, err := range f.Store.(store.Scanner).Scan(f.Context()) {
		if err != nil {
			f.Fatal(err)
		}
		if text, ok := want[item.Key()]; !ok || text != item.Text("text") {
			f.Errorf("item %q is unknown, changed or repeated", item.Key())
		}
		delete(want, item.Key())
	}
	if len(want) > 0 {
		f.Errorf("%d items were left out", len(want))
	}
}

func scanEndsWhenItsCallerDoes(f Fixture) {
	f.Write(Put("a", nil), Put("b", nil))
	for _, err := range f.Store.(store.Scanner).Scan(f.Context()) {
		if err != nil {
			f.Fatal(err)
		}
		break // A yield after this one would panic.
	}
	ctx, cancel := context.WithCancel(f.Context())
	cancel()
	var last error
	for _, last = range f.Store.(store.Scanner).Scan(ctx) {
		if last == nil {
			f.Error("an ended context yielded an item")
		}
	}
	if !errors.Is(last, context.Canceled) {
		f.Errorf("got %v, want the context's error", last)
	}
}
