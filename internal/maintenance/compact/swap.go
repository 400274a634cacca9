package compact

import (
	"context"
	"slices"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

// swap is the snapshot that puts slices' outputs in the place of their inputs.
type swap struct {
	*draft
	*rewriter
	index *index
	// planned is the head that the slices were read from.
	planned *liveFiles
	// slices loses those that conflict with a newer head.
	slices []*slice
	tally  tally
}

func (s *swap) propose(ctx context.Context, h *head) (*proposal, error) {
	if !h.follows(s.layout) {
		return nil, nil
	}
	live, err := s.index.files(ctx, s.files, h)
	if err != nil {
		return nil, err
	}
	c := newLiveFiles(live)
	isNew := func(f *file) bool { return len(s.planned.byPath[f.path]) == 0 }
	for _, done := range s.slices {
		unread := slices.DeleteFunc(c.deletesOf(done.inputs), func(d *file) bool { return !isNew(d) })
		if err := s.readTargets(ctx, unread); err != nil {
			return nil, err
		}
	}
	rewrites := len(s.slices) > 0
	s.slices = slices.DeleteFunc(s.slices, func(done *slice) bool { return !c.allows(done, s.named) })
	if rewrites && len(s.slices) == 0 {
		return nil, nil
	}
	s.tally = tally{}
	removed, changed := map[string]bool{}, map[*partition]bool{}
	remove := func(gone []*file) {
		for _, f := range gone {
			removed[f.path], changed[f.partition] = true, true
			s.tally.remove(f)
		}
	}
	// New ones wait for the next run. A stream's would make each attempt write its manifests again.
	remove(slices.DeleteFunc(c.spent(s.slices, s.named), isNew))
	var recipes []recipe
	for _, done := range s.slices {
		remove(done.inputs)
		for _, output := range done.outputs {
			s.tally.add(output)
		}
		if len(done.outputs) == 0 {
			continue
		}
		on := done.inputs[0].partition.kind()
		i := slices.IndexFunc(recipes, func(r recipe) bool { return r.manifestKind == on })
		if i < 0 {
			i, recipes = len(recipes), append(recipes, recipe{manifestKind: on})
		}
		recipes[i].added = append(recipes[i].added, done)
	}
	if len(removed) == 0 {
		return nil, nil
	}
	s.tally["changed-partition-count"] = int64(len(changed))

	removedFrom := map[string][]string{}
	var touched, kept []manifest.Listed
	for _, m := range h.manifests {
		listed := s.index.manifests[m.Path]
		for _, f := range listed {
			if removed[f.path] {
				removedFrom[m.Path] = append(removedFrom[m.Path], f.path)
			}
		}
		if len(removedFrom[m.Path]) > 0 {
			touched = append(touched, m)
		} else if len(listed) > 0 {
			kept = append(kept, m)
		}
	}
	for _, group := range groupByKind(touched) {
		for _, bin := range pack(group, manifestLength, manifestTarget(h.layout)) {
			r := recipe{manifestKind: kindOf(bin[0]), sources: bin}
			for _, m := range bin {
				r.removed = append(r.removed, removedFrom[m.Path]...)
			}
			recipes = append(recipes, r)
		}
	}
	p := &proposal{summary: s.tally.summary(totalsOf(live))}
	for _, r := range recipes {
		m, err := s.manifest(ctx, s.files, h, r)
		if err != nil {
			return nil, err
		}
		p.manifests = append(p.manifests, m)
	}
	p.manifests = append(p.manifests, kept...)
	return p, nil
}
