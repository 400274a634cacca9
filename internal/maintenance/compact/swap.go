package compact

import (
	"context"
	"reflect"
	"slices"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/maintenance/selection"
)

// swap is the snapshot that puts slices' outputs in the place of their inputs.
type swap struct {
	*draft
	*dataRun
	// slices loses those that conflict with a newer head.
	slices []*selection.Slice
	tally  tally
}

func (s *swap) propose(ctx context.Context, h *live.Head) (*proposal, error) {
	if !s.rewriter.Suits(h.Table) {
		return nil, nil
	}
	now, err := s.index.Read(ctx, s.files, h)
	if err != nil {
		return nil, err
	}
	isNew := func(f *live.File) bool { return len(s.planned.ByKey[f.Key]) == 0 }
	newDeletes := slices.DeleteFunc(slices.Clone(now.All), func(f *live.File) bool { return f.Content == manifest.Data || !isNew(f) })
	rewrites := len(s.slices) > 0
	if err := s.rewriter.ReadTargets(ctx, mayName(s.slices, newDeletes)); err != nil {
		return nil, err
	}
	s.slices = slices.DeleteFunc(s.slices, func(done *selection.Slice) bool { return !allows(now, done, newDeletes, s.rewriter.Named) })
	if rewrites && len(s.slices) == 0 {
		return nil, nil
	}
	// New ones wait for the next run. A stream's would make each attempt write its manifests again.
	removed := s.countChanges(slices.DeleteFunc(selection.Spent(now, s.slices, s.rewriter.Named), isNew))
	if len(removed) == 0 {
		return nil, nil
	}
	rewritten, kept := s.without(h, removed)
	p := &proposal{summary: s.tally.summary(totalsOf(now.All))}
	if s.version >= 3 && slices.ContainsFunc(h.Manifests, lacksRowIDs) {
		p.landed = s.learnRowIDs
	}
	for _, r := range append(s.additions(), rewritten...) {
		m, err := s.manifest(ctx, s.files, h, r)
		if err != nil {
			return nil, err
		}
		p.manifests = append(p.manifests, m)
	}
	p.manifests = append(p.manifests, kept...)
	return p, nil
}

func lacksRowIDs(m manifest.Listed) bool { return m.Content == manifest.Data && m.FirstRowID == nil }

// learnRowIDs tells the slices that are yet to be rewritten which ids this snapshot, the first since an upgrade, gave their rows.
// If the table cannot be read, they end as conflicts.
func (s *swap) learnRowIDs(ctx context.Context) {
	h, err := s.readHead(ctx)
	if err != nil || h == nil {
		return
	}
	now, err := s.index.Read(ctx, s.files, h)
	if err != nil {
		return
	}
	for _, waiting := range s.plan.Slices {
		for _, input := range waiting.Inputs {
			if found := now.ByKey[input.Key]; len(waiting.Outputs) == 0 && len(found) == 1 {
				input.FirstRowID = found[0].FirstRowID
			}
		}
	}
}

// mayName returns the deletes that could name a slice's input: those in its partition, and those under another spec, as DuckDB lists them.
func mayName(done []*selection.Slice, deletes []*live.File) []*live.File {
	return slices.DeleteFunc(slices.Clone(deletes), func(d *live.File) bool {
		return !slices.ContainsFunc(done, func(s *selection.Slice) bool {
			return d.Partition == s.Inputs[0].Partition || d.Partition.Spec.ID != s.Inputs[0].Partition.Spec.ID
		})
	})
}

// allows reports whether a slice's outputs can still stand for its inputs. It compares states
// and not history, so it holds after a rollback, and when the snapshots between have expired.
func allows(now *live.Files, s *selection.Slice, newDeletes []*live.File, named live.Targets) bool {
	inputs := make(map[string]bool, len(s.Inputs))
	for _, input := range s.Inputs {
		inputs[input.Path] = true
		// Rows that have got their first ids meanwhile would get others from the outputs.
		if found := now.ByKey[input.Key]; len(found) != 1 || found[0].Sequence != input.Sequence || !reflect.DeepEqual(found[0].FirstRowID, input.FirstRowID) {
			return false
		}
	}
	namesInput := func(d *live.File) bool {
		return slices.ContainsFunc(named[d.Key], func(path string) bool { return inputs[path] })
	}
	applied := make(map[string]int64, len(s.Deletes))
	for _, d := range s.Deletes {
		applied[d.Key] = d.Sequence
	}
	found := map[string]bool{}
	for _, d := range now.DeletesOf(s.Inputs) {
		sequence, known := applied[d.Key]
		switch _, read := named[d.Key]; {
		case known && sequence == d.Sequence:
			found[d.Key] = true
		case d.Content == manifest.EqualityDeletes && d.Reaches(s.Sequence):
			// It applies to the outputs as it does to the inputs.
		case !read || namesInput(d):
			return false
		}
	}
	return len(found) == len(applied) && !slices.ContainsFunc(newDeletes, namesInput)
}

// countChanges makes the tally, and returns the keys of the files that the snapshot removes.
func (s *swap) countChanges(spent []*live.File) (removed map[string]bool) {
	s.tally, removed = tally{}, map[string]bool{}
	gone, changed := spent, map[*live.Partition]bool{}
	for _, done := range s.slices {
		gone = append(gone, done.Inputs...)
		for _, output := range done.Outputs {
			s.tally.add(output)
		}
	}
	for _, f := range gone {
		removed[f.Key], changed[f.Partition] = true, true
		s.tally.remove(f)
	}
	s.tally["changed-partition-count"] = int64(len(changed))
	return removed
}

// additions returns a manifest of outputs for each spec.
func (s *swap) additions() (recipes []recipe) {
	for _, done := range s.slices {
		if len(done.Outputs) == 0 {
			continue
		}
		on := manifestKind{int32(done.Inputs[0].Partition.Spec.ID), manifest.Data} //nolint:gosec // ids have 32 bits
		i := slices.IndexFunc(recipes, func(r recipe) bool { return r.manifestKind == on })
		if i < 0 {
			i, recipes = len(recipes), append(recipes, recipe{manifestKind: on})
		}
		recipes[i].added = append(recipes[i].added, done)
	}
	return recipes
}

// without returns what takes the place of the manifests that lose files, and the others.
func (s *swap) without(h *live.Head, removed map[string]bool) (recipes []recipe, kept []manifest.Listed) {
	removedFrom := map[string][]string{}
	var touched []manifest.Listed
	for _, m := range h.Manifests {
		listed := s.index.In(m)
		for _, f := range listed {
			if removed[f.Key] {
				removedFrom[m.Path] = append(removedFrom[m.Path], f.Key)
			}
		}
		if len(removedFrom[m.Path]) > 0 {
			touched = append(touched, m)
		} else if len(listed) > 0 {
			kept = append(kept, m)
		}
	}
	for _, group := range groupByKind(touched) {
		for _, bin := range live.Pack(group, live.ManifestLength, manifestTarget(h.Table), live.MaxBinFiles) {
			r := recipe{manifestKind: kindOf(bin[0]), sources: bin}
			for _, m := range bin {
				r.removed = append(r.removed, removedFrom[m.Path]...)
			}
			recipes = append(recipes, r)
		}
	}
	return recipes, kept
}
