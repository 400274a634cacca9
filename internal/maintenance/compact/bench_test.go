package compact_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/maintenance/compact"
	"github.com/serac-catalog/serac/test/bigtable"
	"github.com/serac-catalog/serac/test/killpoints"
	"github.com/serac-catalog/serac/test/rig"
	"github.com/serac-catalog/serac/test/stream"
)

// BenchmarkLargeTable compacts one partition of a table of 100,000 files, and loses ten commits to a writer.
func BenchmarkLargeTable(b *testing.B) {
	const losses = 10
	s := killpoints.NewSite(b, rig.Local(b))
	s.Client.CreateNamespace("db").Is(200)
	least := bigtable.FilesPerPartition + 1
	bigtable.Create(s.Client, s.Objects, "db", "t", bigtable.Shape{Files: 100_000, Properties: map[string]string{setting + "min-files": fmt.Sprint(least)}})
	s.Ruins() // Those files hold no rows.
	table := stream.Open(s.Client, s.Objects, "db", "t")
	var retrying time.Duration
	for b.Loop() {
		b.StopTimer()
		var files []iceberg.DataFile
		for range least {
			files = append(files, table.Write(`{"id":1,"part":-1}`)...)
		}
		table.Commit(files)
		var lost time.Time
		outrun := func(send func() error) error {
			if !lost.IsZero() {
				retrying += time.Since(lost)
			}
			table.Commit(table.Write(`{"id":1,"part":-2}`))
			lost = time.Now()
			return send()
		}
		last := func(send func() error) error { retrying += time.Since(lost); return send() }
		b.StartTimer()
		c := s.Catalog(rig.WithWrites(append(slices.Repeat([]rig.Write{outrun}, losses), last)...))
		result, err := killpoints.Maintain(b.Context(), c, compact.Data{}, "db", "t", s.Options())
		if rig.Must(b, err); result.Counts["added-data-files"] == 0 {
			b.Fatalf("the run came to %v", result)
		}
	}
	b.ReportMetric(float64(retrying.Milliseconds())/float64(b.N*losses), "ms/retry")
}
