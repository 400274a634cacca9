package selection

import (
	"math"
	"slices"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

// Spent returns the deletes that apply to nothing once the slices have replaced their inputs.
func Spent(files *live.Files, done []*Slice, named live.Targets) (spent []*live.File) {
	gone := map[string]bool{}
	oldest, oldestOfAll := map[*live.Partition]int64{}, int64(math.MaxInt64)
	stays := func(p *live.Partition, sequence int64) {
		if known, ok := oldest[p]; !ok || sequence < known {
			oldest[p] = sequence
		}
		oldestOfAll = min(oldestOfAll, sequence)
	}
	for _, s := range done {
		stays(s.Inputs[0].Partition, s.Sequence)
		for _, input := range s.Inputs {
			gone[input.Path] = true
		}
	}
	for _, f := range files.All {
		if f.Content == manifest.Data && !gone[f.Path] {
			stays(f.Partition, f.Sequence)
		}
	}
	isLive := func(path string) bool { return len(files.ByKey[path]) > 0 && !gone[path] }
	for _, d := range files.All {
		sequence, hasData := oldest[d.Partition]
		var needed bool
		switch targets, read := named[d.Key]; {
		case d.Content == manifest.Data || len(files.ByKey[d.Key]) > 1:
			continue
		case d.Target != "":
			needed = isLive(d.Target)
		case d.IsGlobal():
			needed = d.Reaches(oldestOfAll)
		case d.Content == manifest.PositionDeletes: // Its partition proves nothing, since DuckDB can list it under another.
			needed = !read || slices.ContainsFunc(targets, isLive)
		default:
			needed = hasData && d.Reaches(sequence)
		}
		if !needed {
			spent = append(spent, d)
		}
	}
	return spent
}
