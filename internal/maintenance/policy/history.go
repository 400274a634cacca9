package policy

import (
	"cmp"
	"slices"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// history links a table's snapshots to their parents. A snapshot is known by its index in the
// table's list. Clients write the parents, so they may form a circle.
type history struct {
	index map[int64]int
	// none is the index after the last snapshot's. It stands for a parent that the table lacks, and is its own parent.
	none    int
	parents []int
}

// branch is a branch's head and the retention that holds for it. minSnapshots is at least 1.
type branch struct {
	head, minSnapshots int
	maxAgeMS           int64
}

func newHistory(snapshots []metadata.Snapshot) history {
	n := len(snapshots)
	h := history{index: make(map[int64]int, n), none: n, parents: slices.Repeat([]int{n}, n+1)}
	for i, s := range snapshots {
		h.index[s.ID] = i
	}
	for i, s := range snapshots {
		if s.Parent == nil {
			continue
		}
		if parent, found := h.index[*s.Parent]; found {
			h.parents[i] = parent
		}
	}
	return h
}

// ancestors marks the branches' heads and all their ancestors.
func (h history) ancestors(branches []branch) []bool {
	marked := make([]bool, len(h.parents))
	for _, b := range branches {
		for s := b.head; !marked[s]; s = h.parents[s] {
			marked[s] = true
		}
	}
	return marked
}

// keptByCount marks the newest minSnapshots of each branch. All branches are walked together, and timed to
// end together. So the first to reach a snapshot has the most steps left, and any later one can stop there.
func (h history) keptByCount(branches []branch) []bool {
	heads := map[int][]int{}
	for _, b := range branches {
		heads[b.minSnapshots] = append(heads[b.minSnapshots], b.head)
	}
	kept := make([]bool, len(h.parents))
	var walks []int
	for left := h.none; left > 0; left-- {
		reached := append(walks, heads[left]...)
		walks = reached[:0]
		for _, s := range reached {
			if !kept[s] {
				kept[s], walks = true, append(walks, h.parents[s])
			}
		}
	}
	return kept
}

// lastByCount returns for each branch the last snapshot that keptByCount marks, or none if the branch is too short.
// It goes up by 1, 2, 4 and so on generations, as the binary digits of the distance say.
func (h history) lastByCount(branches []branch) []int {
	last, farthest := make([]int, len(branches)), 0
	for i, b := range branches {
		last[i], farthest = b.head, max(farthest, b.minSnapshots-1)
	}
	ancestors := h.parents
	for generations := 1; generations <= farthest; generations *= 2 {
		for i, b := range branches {
			if (b.minSnapshots-1)&generations != 0 {
				last[i] = ancestors[last[i]]
			}
		}
		doubled := make([]int, len(ancestors))
		for s, ancestor := range ancestors {
			doubled[s] = ancestors[ancestor]
		}
		ancestors = doubled
	}
	return last
}

// keptByAge marks the snapshots that follow those of keptByCount on each branch, for as long as keeps
// allows the step from a child to its parent. A step that keeps allows for one age it must allow for
// any greater. So the branches go from the least age up, and each skips the steps taken before it.
func (h history) keptByAge(branches []branch, keeps func(child, parent int, maxAgeMS int64) bool) []bool {
	branches = slices.Clone(branches)
	slices.SortFunc(branches, func(a, b branch) int { return cmp.Compare(a.maxAgeMS, b.maxAgeMS) })
	// skipTo is a union-find forest, whose roots are the snapshots from which no step has been taken.
	skipTo := make([]int, len(h.parents))
	for s := range skipTo {
		skipTo[s] = s
	}
	skip := func(s int) int {
		for skipTo[s] != s {
			skipTo[s] = skipTo[skipTo[s]]
			s = skipTo[s]
		}
		return s
	}
	kept := make([]bool, len(h.parents))
	for i, last := range h.lastByCount(branches) {
		for s := skip(last); h.parents[s] != h.none && keeps(s, h.parents[s], branches[i].maxAgeMS); s = skip(s) {
			kept[h.parents[s]] = true
			skipTo[s] = skip(h.parents[s])
			if skipTo[s] == s { // every step of a circle has been taken
				skipTo[s] = h.none
			}
		}
	}
	return kept
}
