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

// Presumed stands in for reading position delete files: one that is too old for all the data that it could be about names nothing.
// That is its partition's, and any under another spec, as DuckDB lists them.
func (c Chooser) Presumed() live.Targets {
	oldest := map[int]int64{}
	for part, data := range c.Files.Data {
		if known, ok := oldest[part.Spec.ID]; !ok || data[0].Sequence < known {
			oldest[part.Spec.ID] = data[0].Sequence
		}
	}
	named, fit := live.Targets{}, newFitness(c)
	for _, d := range c.Files.All {
		if !HasUnknownTargets(d) || MayApplyInPartition(c.Files, d) || fit.flaw(d) != "" {
			continue
		}
		named[d.Key] = nil
		for spec, sequence := range oldest {
			if spec != d.Partition.Spec.ID && d.Reaches(sequence) {
				delete(named, d.Key)
			}
		}
	}
	return named
}

// HasUnknownTargets reports whether a file is a position delete file of which only its rows say what it applies to.
func HasUnknownTargets(f *live.File) bool {
	return f.Content == manifest.PositionDeletes && f.Target == ""
}

// MayApplyInPartition reports whether a delete file's partition has data that is old enough for it.
func MayApplyInPartition(files *live.Files, d *live.File) bool {
	data := files.Data[d.Partition]
	return len(data) > 0 && d.Reaches(data[0].Sequence)
}
