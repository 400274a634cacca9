package faults

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/serac-catalog/serac/internal/catalog/journal"
)

const landsUnrefused = "an append that lands is not refused"

func init() {
	invariants = append(invariants, invariant{landsUnrefused, checkResends})
}

const (
	sharedSwap    = "case: appends shared a swap"
	resentKeyed   = "case: a rebased append was resent with a key"
	resentKeyless = "case: a rebased append was resent without a key"
	resentAtOnce  = "case: a rebased append was resent before its answer"
	resentNoList  = "case: a rebased append was resent after its list was deleted"
	rebasedUnsure = "case: a rebased append was answered 500 or not at all"
)

func rebasedIn(format int) string {
	return fmt.Sprint("case: an append was rebased in format ", format)
}

// rebaseCases are what a set of runs must have met.
var rebaseCases = []string{
	rebasedIn(1), rebasedIn(2), rebasedIn(3), sharedSwap, resentKeyed, resentKeyless, resentAtOnce, resentNoList, rebasedUnsure,
	"success: " + mergingAppend, "success: " + checkpoint, "success: " + overwrite,
	"conflict: " + mergingAppend, "conflict: " + checkpoint, "conflict: " + overwrite,
}

// checkResends does for the table whose appends are rebased what the model does for the
// others. Its exceptions are the limits in docs/design/guarantees.md.
func checkResends(e *evidence, violated report) {
	for _, op := range e.operations {
		landings := e.landings(op)
		if op.adds == nil || len(landings) == 0 || e.rolledBackSince(op.sendings[0]) {
			continue
		}
		for _, s := range op.sendings {
			known := slices.ContainsFunc(op.sendings, func(other *sending) bool { return other.succeeded() && other.returned < s.called })
			if s.refused() && s.status != http.StatusNotFound && (known || !s.outOfTime) {
				violated(fmt.Sprintf("request %d was refused, and request %d landed the same commit", s.id, landings[0].id), s)
			}
		}
	}
}

func (e *evidence) rolledBackSince(first *sending) bool {
	return slices.ContainsFunc(e.sendings, func(s *sending) bool {
		return (s.unknown() || s.returned > first.called) &&
			slices.ContainsFunc(e.wrote[s], func(r journal.Record) bool { return r.Commit != nil && r.Commit.RolledBackTo != 0 })
	})
}

func (e *evidence) countRebased(s *sending) {
	op := s.op
	if s.status == http.StatusConflict && !s.outOfTime {
		e.tally["conflict: "+op.kind]++
	}
	if !op.adds.rebased {
		return
	}
	landing := e.landings(op)[0]
	repeat := s != landing && s.succeeded()
	for name, met := range map[string]bool{
		rebasedUnsure: s == landing && s.unknown(),
		resentKeyed:   repeat && op.key != "",
		resentKeyless: repeat && op.key == "",
		resentAtOnce:  repeat && s.called < landing.returned,
		resentNoList:  repeat && op.adds.listDeleted != 0 && s.called > op.adds.listDeleted,
	} {
		if met {
			e.tally[name]++
		}
	}
}
