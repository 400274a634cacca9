//go:build integration

package bench

import (
	"slices"
	"testing"
	"time"
)

// measureLatency times a load and an append, one request at a time.
func measureLatency(t *testing.T, f *field) {
	servers, bare := f.servers(t), startFloor(t)
	rows := [][]string{append(head("Request, snapshots", servers), bare.name, "Serac is faster by", "Serac over the floor")}
	for _, c := range []struct {
		snapshots, rounds, perRound int
	}{
		{1, 20, size(25, 2)},
		{size(1000, 10), 20, size(10, 2)},
		{size(10000, 20), 20, size(5, 2)},
	} {
		subjects := make([]func() []*table, len(servers))
		for i, s := range servers {
			subjects[i] = tablesAt(t, s.scratch(t), c.snapshots, c.perRound)
		}
		bare.imitate(t, subjects[serac]()[0])
		contestants := len(servers) + 1
		loads, commits := make([]samples, contestants), make([]samples, contestants)
		interleave(repeats(c.rounds), contestants, func(i int) {
			if i == len(servers) {
				again := slices.Repeat([]*floor{bare}, c.perRound)
				loads[i] = append(loads[i], timeEach(t, again, (*floor).load)...)
				commits[i] = append(commits[i], timeEach(t, again, (*floor).append)...)
				return
			}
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

func timeEach[T any](t *testing.T, tables []T, request func(T) (time.Duration, error)) (s samples) {
	for _, table := range tables {
		took, err := request(table)
		must(t, err)
		s = append(s, took)
	}
	return s
}

// comparison takes the times of the catalogs, and last those of the floor.
func comparison(label string, times []samples) []string {
	factor := ratio(times[reference].median(), times[serac].median())
	overFloor := ratio(times[serac].median(), times[len(times)-1].median())
	return append(row(label, times, samples.String), figure(factor)+"×", figure(overFloor)+"×")
}
