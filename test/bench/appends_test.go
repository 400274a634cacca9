//go:build integration

package bench

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/serac-catalog/serac/internal/aws/awsconfig"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/server/rest"
	"github.com/serac-catalog/serac/test/ministack"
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
			a := appender{loads: n.client, commits: n.client, path: n.sharedTable(t, c.rebase), files: unsynced{}, retries: c.retries}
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
	d := deploy(t)
	n := d.namespace
	n.client = d.instance(t, "CreateTable").as(administratorARN)
	config := ministack.Get(t).Config()
	config.BaseEndpoint = &d.URL
	files := objects.NewS3(awsconfig.S3(config))

	rows := [][]string{{"Writers", "Landed", "Failed", "Landed a second", "Longest commit, in s", "Metadata files per append", "Overrun of a call, in ms"}}
	var appenders []appender
	for _, writers := range []int{size(32, 3), mostAppenders}[:size(2, 1)] {
		for len(appenders) < writers {
			loads, commits := d.instance(t, "LoadTable").as(writerARN), d.instance(t, "UpdateTable").as(writerARN)
			appenders = append(appenders, appender{loads: loads, commits: commits, files: files})
		}
		path := n.sharedTable(t, true)
		for i := range appenders {
			appenders[i].path = path
		}
		d.take()
		d.set(dozing)
		var s tally
		outcomes := s.race(t, appenders, size(math.MaxInt, 3), raceTime(rest.RequestBudget+5*time.Second))
		d.set(relaying)
		calls := d.take()
		overrun := time.Duration(d.overrun.Swap(0) / int64(len(calls)))
		written := len(slices.DeleteFunc(calls, func(c awsCall) bool { return !c.writesMetadata }))
		must(t, appenders[0].verify(outcomes))

		if i := slices.IndexFunc(outcomes, func(o outcome) bool { return o.refusal.status != 0 }); i >= 0 {
			fmt.Fprintf(os.Stderr, "The first failure of %d writers took %s ms: %v\n", writers, ms(outcomes[i].wait), outcomes[i].refusal)
			if !*full {
				t.Error("so few writers must all succeed")
			}
		}
		rows = append(rows, []string{
			count(writers), count(s.landed), count(s.failed), figure(s.rate()),
			figure(s.longestWait.Seconds()), figure(float64(written) / float64(s.landed)), ms(overrun),
		})
	}
	printTable("Rebased appends on separate instances, under AWS's delays", rows...)
}
