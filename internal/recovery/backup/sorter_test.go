package backup

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/internal/store"
)

func TestASorterMergesItsRunsAndKeepsEqualItemsAsTheyCame(t *testing.T) {
	s, err := newSorter()
	if err != nil {
		t.Fatal(err)
	}
	type added struct {
		order  string
		number int64
	}
	const items, runs = 300, 3
	padded := store.Item{}.WithKey(store.Key{Partition: strings.Repeat("x", runs*sorterBytes/items), Sort: "x"})
	random := rand.New(rand.NewPCG(1, 0))
	var all []added
	for n := range int64(items) {
		order := strings.Repeat(strconv.Itoa(random.IntN(5)), random.IntN(3))
		all = append(all, added{order, n})
		if err := s.add(order, withNumber(padded, "n", n)); err != nil {
			t.Fatal(err)
		}
	}
	var got []added
	err = s.each(func(item store.Item) error {
		got = append(got, all[number(item, "n")])
		return nil
	})
	if err := cmp.Or(err, s.close()); err != nil {
		t.Fatal(err)
	}
	slices.SortStableFunc(all, func(a, b added) int { return cmp.Compare(a.order, b.order) })
	if len(s.ends) < runs || !slices.Equal(got, all) {
		t.Errorf("from %d runs came %v, want %v", len(s.ends), got, all)
	}
}
