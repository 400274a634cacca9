//go:build integration

package bench

import (
	"slices"
	"testing"
)

// measureListing times the listing of one large namespace.
func measureListing(t *testing.T, f *field) {
	// unmeasured is how many listings warm that code up.
	tables, unmeasured := size(10000, 5), size(30, 1)
	servers := f.servers(t)
	namespaces := scratchOn(t, servers)
	must(t, inParallel(len(servers), func(i int) error {
		_, err := namespaces[i].newTables(tables, 0)
		return err
	}))
	times := make([]samples, len(servers))
	interleave(unmeasured+repeats(100), len(servers), func(i int) {
		names, took, err := namespaces[i].list()
		must(t, err)
		if distinct := len(slices.Compact(slices.Sorted(slices.Values(names)))); distinct != tables || len(names) != tables {
			t.Fatalf("%s listed %d names, %d of them distinct, want %d", servers[i].name, len(names), distinct, tables)
		}
		times[i] = append(times[i], took)
	})
	for i := range times {
		times[i] = times[i][unmeasured:]
	}
	factor := ratio(times[reference].median(), times[serac].median())
	printTable("Listing: median / p99, in ms", append(head("Tables", servers), "Serac is faster by"),
		append(row(count(tables), times, samples.String), figure(factor)+"×"))
}
