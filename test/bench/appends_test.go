//go:build integration

package bench

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/serac-catalog/serac/internal/server/rest"
	"github.com/serac-catalog/serac/test/awsmodel"
)

// mostAppenders is the size of the largest race.
const mostAppenders = 100

func measureAppends(t *testing.T, f *field) {
	t.Run("one process", func(t *testing.T) { measureLocalAppends(t, f) })
	t.Run("separate instances", measureLambdaAppends)
}

// raceTime is a race's limit. A tiny run ends by count alone, so that a slow machine lands some.
func raceTime(usual time.Duration) time.Duration {
	if !*full {
		return patience
	}
	return max(usual*time.Duration(*effort)/100, time.Second)
}

func measureLocalAppends(t *testing.T, f *field) {
	servers := f.servers(t)
	type contestant struct {
		label   string
		server  server
		rebase  bool
		retries int
	}
	const rebased, plain, retried = 0, 3, 4
	contestants := []contestant{
		rebased: {"Serac, on", servers[serac], true, 0},
		{"Serac, off", servers[serac], false, 0},
		{"Serac, off, retries", servers[serac], false, javaRetries},
		plain:   {"Reference", servers[reference], false, 0},
		retried: {"Reference, retries", servers[reference], false, javaRetries},
	}
	crowds := []struct{ writers, rounds int }{{8, 1}, {32, 1}, {size(mostAppenders, 4), size(2, 1)}}
	rows := [][]string{row("Writers", contestants, func(c contestant) string { return c.label })}
	var tallies []tally
	for _, crowd := range crowds[size(0, 2):] {
		tallies = make([]tally, len(contestants))
		interleave(crowd.rounds, len(contestants), func(i int) {
			c := contestants[i]
			n := c.server.scratch(t)
			a := appender{loads: n.client, commits: n.client, path: n.sharedTable(t, fmt.Sprintf(`"serac.commit.rebase-appends":"%t"`, c.rebase)), files: unsynced{}, retries: c.retries}
			outcomes := tallies[i].race(t, slices.Repeat([]appender{a}, crowd.writers), size(500, 5), raceTime(4*time.Second))
			must(t, a.verify(outcomes))
			for _, o := range outcomes {
				if status := o.refusal.status; status != 0 && (c.rebase || status != http.StatusConflict) {
					t.Errorf("%s: an append got %v", c.label, o.refusal)
					break
				}
			}
		})
		rows = append(rows, row(count(crowd.writers), tallies, tally.String))
	}
	printTable("Appends to one table: landed a second / % that fail", rows...)
	rows = [][]string{{"Against", "Serac is faster by"}}
	for _, i := range []int{plain, retried} {
		factor := tallies[rebased].rate() / tallies[i].rate()
		rows = append(rows, []string{contestants[i].label, figure(factor) + "×"})
	}
	printTable("Rebased appends of "+count(crowds[2].writers)+" writers", rows...)
}

// measureLambdaAppends gives each writer its own instances, so that none share a write.
// A race outlasts a request's time, or a writer who starves would be let in at its end.
func measureLambdaAppends(t *testing.T) {
	results := [][]string{{"Writers", "Landed", "Failed", "Landed a second", "Longest commit, in s", "Overrun of a call, in ms", "Commits of maintenance"}}
	limits := [][]string{{"Writers", "Conflicts", "Throttles", "Most write units a second", "Most read units a second"}}
	costs := [][]string{{"Writers", "Write units", "Read units", "Transactions", "Reads", "S3 PUTs and listings", "S3 GETs and HEADs", "Seconds of functions"}}
	for _, writers := range []int{size(32, 3), mostAppenders}[:size(2, 1)] {
		m := newModel(t)
		// Compaction stays off, since the data files do not exist.
		appenders := m.appenders(t, writers, appender{path: m.namespace.sharedTable(t, rebasing, shortHistory(size(4000, 600_000)))})
		jobs := m.maintain(t)
		m.startMeasuring()
		var s tally
		outcomes := s.race(t, appenders, size(math.MaxInt, 3), raceTime(rest.RequestBudget+5*time.Second))
		jobs.stop()
		used := m.stopMeasuring()
		_, _, err := appenders[0].verifyFiles(outcomes)
		must(t, err)

		label := count(writers)
		reportFailures(label+" writers", outcomes)
		if !*full && s.failed > 0 {
			t.Error("so few writers must all succeed")
		}
		results = append(results, []string{label, count(s.landed), count(s.failed), figure(s.rate()), figure(s.longestWait.Seconds()), ms(used.overrun()), jobs.String()})
		table, bucket := used.table, used.bucket.Calls
		limits = append(limits, []string{label, count(table.Conflicts), count(table.Throttles), peakOf(table.MostWritten), peakOf(table.MostRead)})
		transactions := table.Calls["TransactWriteItems"]
		cost := row(label, []int{
			table.WriteUnits, table.ReadUnits, transactions, table.TotalCalls() - transactions,
			bucket[http.MethodPut] + bucket["LIST"], bucket[http.MethodGet] + bucket[http.MethodHead],
		}, func(total int) string { return figure(float64(total) / float64(s.landed)) })
		costs = append(costs, append(cost, figure(used.running.Seconds()/float64(s.landed))))
	}
	printTable("Rebased appends on separate instances, on the model of AWS", results...)
	printTable("DynamoDB in those runs, and its busiest partition", limits...)
	printTable("What each of those appends used, with its load and its share of maintenance's calls", costs...)
}

// peakOf cuts a partition's name short, since it may hold a UUID.
func peakOf(p awsmodel.Peak) string { return fmt.Sprintf("%s (`%.16s`)", count(p.Units), p.Partition) }
