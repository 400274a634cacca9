//go:build integration

package bench

import (
	"testing"
	"time"
)

// measureLatency times a load and an append, one request at a time.
func measureLatency(t *testing.T, f *field) {
	servers := f.servers(t)
	rows := [][]string{append(head("Request, snapshots", servers), "Serac is faster by")}
	for _, c := range []struct {
		snapshots, rounds, perRound int
	}{
		{1, 20, size(25, 2)},
		{size(1000, 10), 20, size(10, 2)},
		{size(10000, 20), 20, size(5, 2)},
	} {
		loads, commits := make([]samples, len(servers)), make([]samples, len(servers))
		subjects := make([]func() []*table, len(servers))
		for i, s := range servers {
			subjects[i] = tablesAt(t, s.scratch(t), c.snapshots, c.perRound)
		}
		interleave(repeats(c.rounds), len(servers), func(i int) {
			tables := subjects[i]()
			loads[i] = append(loads[i], timeEach(t, tables, (*table).load)...)
			commits[i] = append(commits[i], timeEach(t, tables, (*table).append)...)
		})
		rows = append(rows,
			comparison("Load, "+count(c.snapshots), loads),
			comparison("Commit, "+count(c.snapshots), commits))
	}
	printTable("Load and commit: median / p99, in ms", rows...)
}

// tablesAt returns the source of each round's tables. A table of one snapshot is new for
// every commit; a longer one is used again, and cut back once it has grown by 2%.
func tablesAt(t *testing.T, n namespace, snapshots, perRound int) func() []*table {
	var long *table
	return func() (tables []*table) {
		for range perRound {
			if long == nil || snapshots == 1 {
				var err error
				long, err = n.newTable(snapshots)
				must(t, err)
			}
			tables = append(tables, long)
		}
		if len(long.snapshots)+perRound > snapshots+snapshots/50 {
			must(t, long.trim(snapshots))
		}
		return tables
	}
}

func timeEach(t *testing.T, tables []*table, request func(*table) (time.Duration, error)) (s samples) {
	for _, table := range tables {
		took, err := request(table)
		must(t, err)
		s = append(s, took)
	}
	return s
}

func comparison(label string, times []samples) []string {
	factor := ratio(times[reference].median(), times[serac].median())
	return append(row(label, times, samples.String), figure(factor)+"×")
}
