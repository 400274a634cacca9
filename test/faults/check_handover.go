package faults

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/store"
)

const (
	markedAsLanded    = "a handed append is marked as landed by its own swap"
	withdrawnByResend = "a handed append does not land after its resend was refused"
)

func init() {
	invariants = append(invariants, invariant{markedAsLanded, checkHanded}, invariant{withdrawnByResend, checkAbandoned})
}

const (
	handedTogether   = "case: a leader committed several handed appends in one swap"
	abandonedLanded  = "case: a handed append landed, and its instance died"
	abandonedRefused = "case: a waiter died, and its resend without a key was refused"
	waitedInLine     = "case: a writer waited to be told of its conflict"
	gotReservation   = "case: a writer lost twice, and got a reservation"
)

func handedCase(outcome item.AppendOutcome) string {
	return fmt.Sprintf("case: a handed append ended as %q", outcome)
}

// handoverCases are what a set of runs must have met. An append keeps no outcome if its instance dies.
var handoverCases = []string{
	handedCase(item.AppendLanded), handedCase(item.AppendReturned), handedCase(item.AppendWithdrawn), handedCase(item.AppendRefused), handedCase(""),
	handedTogether, abandonedLanded, abandonedRefused, waitedInLine, gotReservation,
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
	if a.Outcome == "" {
		e.unended = append(e.unended, a)
	}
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
	for _, a := range e.unended {
		if s := e.requests[a.RequestID]; len(e.wrote[s]) > 0 {
			violated(fmt.Sprintf("request %d is in the journal, and its append still waits", s.id), s)
		}
	}
	for _, a := range e.handed {
		s := e.requests[a.RequestID]
		if !slices.ContainsFunc(e.wrote[s], func(r journal.Record) bool { return r.MetadataLocation == a.MetadataLocation && r.Version <= a.Version }) {
			violated(fmt.Sprintf("request %d is marked as landed in version %d, and the journal does not say so", s.id, a.Version), s)
		}
	}
}

// checkAbandoned covers every 409, even one for lack of time, that came after the first sending's instance had died.
func checkAbandoned(e *evidence, violated report) {
	for _, a := range e.handed {
		s := e.requests[a.RequestID]
		if resend := refusedResend(s); resend != nil && !e.rolledBackSince(s) {
			violated(fmt.Sprintf("request %d was refused, and a leader landed request %d", resend.id, s.id), s, resend)
		}
	}
}

// refusedResend returns a sending that got 409 after s had ended without an answer, or nil.
func refusedResend(s *sending) *sending {
	for _, resend := range s.op.sendings {
		if s.status == 0 && resend.called > s.returned && resend.status == http.StatusConflict {
			return resend
		}
	}
	return nil
}

func (e *evidence) countAbandoned(s *sending) {
	if s.op.key == "" && refusedResend(s) != nil {
		e.tally[abandonedRefused]++
	}
	if s.status == 0 && slices.ContainsFunc(e.handed, func(a item.HandedAppend) bool { return a.RequestID == s.requestID() }) {
		e.tally[abandonedLanded]++
	}
}
