package faults

import (
	"fmt"
	"slices"
	"strings"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/store"
)

func init() {
	invariants = append(invariants, invariant{"a handed append is marked as landed by its own swap", checkHanded})
}

const (
	handedTogether = "case: a leader committed several handed appends in one swap"
	waitedInLine   = "case: a writer waited to be told of its conflict"
	gotReservation = "case: a writer lost twice, and got a reservation"
)

func handedCase(outcome item.AppendOutcome) string {
	return fmt.Sprintf("case: a handed append ended as %q", outcome)
}

// handoverCases are what a set of runs must have met. An append keeps no outcome if its instance dies.
var handoverCases = []string{
	handedCase(item.AppendLanded), handedCase(item.AppendReturned), handedCase(item.AppendWithdrawn), handedCase(""), handedTogether, waitedInLine, gotReservation,
}

// addWaiter takes an item of a table's line, or of its handed appends.
func (e *evidence) addWaiter(stored store.Item) error {
	if strings.HasSuffix(stored.Key().Partition, "#writers") {
		var t item.Ticket
		err := stored.Decode(&t)
		if t.Losses == 1 && t.ToldMS > t.SinceMS+500 {
			e.tally[waitedInLine]++
		}
		if t.Losses > 1 && t.Version > 0 {
			e.tally[gotReservation]++
		}
		return err
	}
	var a item.HandedAppend
	err := stored.Decode(&a)
	e.tally[handedCase(a.Outcome)]++
	if a.Outcome != item.AppendLanded {
		return err
	}
	if slices.ContainsFunc(e.handed, func(other item.HandedAppend) bool { return other.MetadataLocation == a.MetadataLocation }) {
		e.tally[handedTogether]++
	}
	e.handed = append(e.handed, a)
	return err
}

// checkHanded compares the marks, from which waiters answer, with the journal.
func checkHanded(e *evidence, violated report) {
	for _, a := range e.handed {
		s := e.requests[a.RequestID]
		if !slices.ContainsFunc(e.wrote[s], func(r journal.Record) bool { return r.MetadataLocation == a.MetadataLocation && r.Version <= a.Version }) {
			violated(fmt.Sprintf("request %d is marked as landed in version %d, and the journal does not say so", s.id, a.Version), s)
		}
	}
}
