//go:build integration

package bench

import (
	"net/http"
	"testing"
	"time"
)

// measureDelays runs the functions under AWS's delays, with a minute between requests.
func measureDelays(t *testing.T, _ *field) {
	snapshots := size(100, 20)
	d := deploy(t)
	subject := d.newTable(t, snapshots)
	loader, writer, rival := d.instance(t, "LoadTable"), d.instance(t, "UpdateTable"), d.instance(t, "UpdateTable")
	type step struct {
		label    string
		function function
		request  func(*table) (time.Duration, error)
		// floors are what each one's PUT and transaction alone take.
		times, floors samples
		calls         int
	}
	// Each commit makes the other instances miss their cache once.
	steps := []*step{
		{label: "Commit, cached", function: writer, request: (*table).append},
		{label: "Commit, not cached", function: rival, request: (*table).append},
		{label: "Load, not cached", function: loader, request: (*table).load},
		{label: "Load, cached", function: loader, request: (*table).load},
	}
	// An instance's first request also reads the roles and grants.
	for _, s := range steps {
		_, err := s.request(subject.through(s.function))
		must(t, err)
	}
	for range repeats(100) {
		d.set(relaying)
		must(t, subject.through(writer).trim(snapshots))
		d.set(delaying)
		for _, s := range steps {
			d.wait(time.Minute)
			d.take()
			_, err := s.request(subject.through(s.function.timed(&s.times)))
			must(t, err)
			calls := d.take()
			s.calls, s.floors = max(s.calls, len(calls)), append(s.floors, writingTime(calls))
		}
	}
	rows := [][]string{{"Request, " + count(snapshots) + " snapshots", "Median / p99, in ms", "Calls to AWS"}}
	for _, s := range steps {
		rows = append(rows, []string{s.label, s.times.String(), count(s.calls)})
	}
	printTable("On Lambda, under AWS's delays", rows...)
	cached, floor := steps[0].times.median(), steps[0].floors.median()
	printTable("A commit on Lambda against its two writes: median, in ms",
		[]string{"Request", "Time", "One PUT and one transaction", "Ratio"},
		[]string{steps[0].label, ms(cached), ms(floor), figure(ratio(cached, floor)) + "×"})
}

// writingTime counts one PUT and one transaction, however many were made.
func writingTime(calls []awsCall) time.Duration {
	for _, call := range calls {
		if call.name == http.MethodPut {
			return call.delay + transactionDelay
		}
	}
	return 0
}
