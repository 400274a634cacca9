//go:build integration

package bench

import (
	"math/rand/v2"
	"testing"
)

// measureScale compares two Seracs whose catalogs differ in size. Each is asked about the
// same number of tables, spread evenly over all that it has.
func measureScale(t *testing.T, _ *field) {
	const rounds = 20
	sizes := []int{size(1000, rounds), size(100000, 2*rounds)}
	subjects := make([][]*table, len(sizes))
	for i, tables := range sizes {
		all, err := startSerac(t).scratch(t).newTables(tables, 0)
		must(t, err)
		for _, n := range rand.New(rand.NewPCG(1, 0)).Perm(sizes[0]) {
			subjects[i] = append(subjects[i], all[n*tables/sizes[0]])
		}
	}
	for _, tables := range subjects {
		timeEach(t, tables, (*table).append)
	}
	loads, commits := make([]samples, len(sizes)), make([]samples, len(sizes))
	interleave(min(repeats(rounds), rounds), len(sizes), func(i int) {
		tables := subjects[i][len(loads[i]):][:sizes[0]/rounds]
		loads[i] = append(loads[i], timeEach(t, tables, (*table).load)...)
		commits[i] = append(commits[i], timeEach(t, tables, (*table).append)...)
	})
	growth := func(label string, times []samples) []string {
		factor := ratio(times[1].median(), times[0].median())
		return append(row(label, times, samples.String), figure(factor)+"×")
	}
	printTable("Size of the catalog: median / p99, in ms",
		append(row("Request", sizes, func(n int) string { return count(n) + " tables" }), "Ratio"),
		growth("Load", loads), growth("Commit", commits))
}
