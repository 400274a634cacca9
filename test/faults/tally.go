package faults

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// tally counts what runs have met, by name.
type tally map[string]int

const (
	noAnswer       = "no answer"
	afterTheAnswer = "case: a transaction arrived after its request was answered"
	fences         = "case: a fence was raised"
	landedUnknown  = "case: landed, and answered 500 or not at all"
	outOfTime      = "case: refused for lack of time"
	repeatedKey    = "case: a repeated key was answered from its receipt"
	repeatedCommit = "case: a resent commit was recognised"
)

func faultCount(c class, f fault) string { return fmt.Sprintf("fault: %s, %s", c, f) }

func (e *evidence) count() {
	e.tally["runs"]++
	e.tally["operations"] += len(e.operations)
	e.tally["requests"] += len(e.sendings)
	e.tally["events"] += len(e.events)
	for _, s := range e.sendings {
		e.tally["answer: "+s.outcome()]++
		if s.op.adds != nil {
			e.countRebased(s)
			e.countAbandoned(s)
		}
		landed := len(e.wrote[s]) > 0
		switch {
		case s.outOfTime:
			e.tally[outOfTime]++
		case s.unknown() && landed:
			e.tally[landedUnknown]++
		case !s.succeeded():
		case landed || s.op.records == 0 || s.op.mayIdle:
			e.tally["success: "+s.op.kind]++
		case s.op.key != "":
			e.tally[repeatedKey]++
		default:
			e.tally[repeatedCommit]++
		}
	}
}

func (t tally) add(more tally) {
	for name, n := range more {
		t[name] += n
	}
}

// thoroughRuns is how many runs must meet every fault on every class of call, and every outcome.
const thoroughRuns = 100

// missing returns what the runs should have met, and did not. A few runs need only meet every fault.
func (t tally) missing() (absent []string) {
	if t["runs"] < thoroughRuns {
		for _, f := range append([]fault{conflict}, callFaults...) {
			if !slices.ContainsFunc(classes, func(c class) bool { return t[faultCount(c, f)] > 0 }) {
				absent = append(absent, string(f))
			}
		}
		return absent
	}
	wanted := []string{afterTheAnswer, fences, landedUnknown, outOfTime, repeatedKey, repeatedCommit, faultCount(itemWrite, conflict)}
	wanted = slices.Concat(wanted, maintenanceCases, rebaseCases, handoverCases, lakeCases, custodyCases)
	for _, c := range classes {
		for _, f := range callFaults {
			wanted = append(wanted, faultCount(c, f))
		}
	}
	for _, k := range slices.Concat(kinds, viewKinds, functionKinds) {
		wanted = append(wanted, "success: "+k.name)
	}
	for _, outcome := range []string{
		"200", "204", badRequest, noSuchNamespace, noSuchTable, noSuchView, noSuchFunction, alreadyExists, commitFailed, notEmpty, noAnswer,
		"500 CommitStateUnknownException", "500 InternalServerError", "503 ServiceUnavailableException",
	} {
		wanted = append(wanted, "answer: "+outcome)
	}
	return slices.DeleteFunc(wanted, func(name string) bool { return t[name] > 0 })
}

func (t tally) String() string {
	var text strings.Builder
	faults := 0
	for _, name := range slices.Sorted(maps.Keys(t)) {
		fmt.Fprintf(&text, "%10d %s\n", t[name], name)
		if strings.HasPrefix(name, "fault: ") {
			faults += t[name]
		}
	}
	fmt.Fprintf(&text, "%10d faults in all", faults)
	return text.String()
}
