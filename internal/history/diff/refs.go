package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/text/phrase"
)

type refs map[string]metadata.Retention

// refs returns them as they were before the later snapshots, whose parents are given.
func (s State) refs(later map[int64]*int64) refs {
	all := refs{}
	if s.Table == nil {
		return all
	}
	for _, ref := range s.Table.Retentions() {
		head := &ref.Snapshot
		for i := 0; i < len(later) && head != nil; i++ {
			if parent, isLater := later[*head]; isLater {
				head = parent
			}
		}
		if head != nil {
			ref.Snapshot = *head
			all[ref.Name] = ref
		}
	}
	return all
}

func kindOf(ref metadata.Retention) string {
	if ref.IsBranch {
		return "branch"
	}
	return "tag"
}

// movesBetween puts main first. A branch that became a tag was removed and created.
func movesBetween(before, after refs) (moves []journal.RefMove) {
	for name, old := range before {
		if ref, kept := after[name]; !kept || ref.IsBranch != old.IsBranch {
			moves = append(moves, journal.RefMove{Name: name, Type: kindOf(old), From: &old.Snapshot})
		}
	}
	for name, ref := range after {
		switch old, had := before[name]; {
		case !had || ref.IsBranch != old.IsBranch:
			moves = append(moves, journal.RefMove{Name: name, Type: kindOf(ref), To: &ref.Snapshot})
		case old.Snapshot != ref.Snapshot:
			moves = append(moves, journal.RefMove{Name: name, Type: kindOf(ref), From: &old.Snapshot, To: &ref.Snapshot})
		}
	}
	rank := map[string]int{"main": -1}
	slices.SortStableFunc(moves, func(a, b journal.RefMove) int {
		return cmp.Or(cmp.Compare(rank[a.Name], rank[b.Name]), strings.Compare(a.Name, b.Name))
	})
	return moves
}

// labelBranches gives each step the first of the moved branches that leads to it.
func labelBranches(steps []step, moves []journal.RefMove) {
	byID := make(map[int64]*step, len(steps))
	for i := range steps {
		byID[steps[i].ID] = &steps[i]
	}
	for _, move := range moves {
		for id := move.To; move.Type == "branch" && id != nil && byID[*id] != nil; {
			s := byID[*id]
			delete(byID, s.ID) // clients write the parents, so they may form a circle
			s.branch, id = move.Name, s.Parent
		}
	}
}

// parentsOf has for each branch the parents of the steps on it, by their ids.
func parentsOf(steps []step) map[string]map[int64]*int64 {
	parents := map[string]map[int64]*int64{}
	for _, s := range steps {
		if parents[s.branch] == nil {
			parents[s.branch] = map[int64]*int64{}
		}
		parents[s.branch][s.ID] = s.Parent
	}
	return parents
}

// move says nothing of a branch that only grew by snapshots that have been told.
func (w *writer) move(m journal.RefMove, parents map[string]map[int64]*int64) {
	base, own := m.To, parents[m.Name]
	for i := 0; i < len(own) && base != nil && !same(base, m.From); i++ {
		if parent, isStep := own[*base]; isStep {
			base = parent
		}
	}
	switch name := phrase.Name(m.Name); {
	case same(m.From, m.To):
	case m.To == nil:
		w.say("refs", removed, "Removed the %s %s, which was at snapshot %d", m.Type, name, *m.From)
	case same(base, m.From) && (m.From != nil || m.Name == "main"):
	case m.From == nil:
		w.say("refs", added, "Created the %s %s at snapshot %d", m.Type, name, *m.To)
	default:
		jump, back, rows := w.jump(m, base), "", ""
		if jump.Back {
			back = " back"
		}
		if jump.Records > 0 {
			rows = ", which added " + phrase.Count(jump.Records, "row")
		} else if jump.Records < 0 {
			rows = ", which took away " + phrase.Count(-jump.Records, "row")
		}
		w.say("refs", altered, "Moved the %s %s%s from snapshot %d to %d%s", m.Type, name, back, *m.From, *m.To, rows)
	}
}

// jump describes a branch's way to the base that its new snapshots follow.
func (w *writer) jump(m journal.RefMove, base *int64) journal.Jump {
	if m.Type != "branch" || w.Lost != "" {
		return m.Jump
	}
	// Of one version the record says it all, to every reader. Of several, a reader who may not open old files learns what a load tells.
	if len(w.Records) == 1 && w.Records[0].Commit != nil {
		for _, recorded := range w.Records[0].Commit.Refs {
			if recorded.Name == m.Name && same(recorded.From, m.From) && recorded.Jump != (journal.Jump{}) {
				return recorded.Jump
			}
		}
	}
	if w.Public != nil {
		return journal.JumpOf(w.Public, w.Public, *m.From, base)
	}
	return journal.JumpOf(w.Before.Table, w.After.Table, *m.From, base)
}

func same(a, b *int64) bool { return a == b || a != nil && b != nil && *a == *b }

func (w *writer) retentions(before, after refs) {
	public := State{Table: w.Public}.refs(nil)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		ref := after[name]
		switch rules := retentionOf(ref); {
		case rules == retentionOf(before[name]):
		case w.mayTell(func(*metadata.Table) bool { return rules == retentionOf(public[name]) }):
			w.say("refs", altered, "Set the retention of the %s %s to %s", kindOf(ref), phrase.Name(name), cmp.Or(rules, "the table's"))
		default:
			w.say("refs", altered, "Changed the retention of the %s %s", kindOf(ref), phrase.Name(name))
		}
	}
}

func retentionOf(ref metadata.Retention) string {
	var rules []string
	for i, n := range []int64{ref.MinSnapshots, ref.MaxSnapshotAgeMS, ref.MaxRefAgeMS} {
		if n > 0 {
			rules = append(rules, []string{"min-snapshots-to-keep ", "max-snapshot-age-ms ", "max-ref-age-ms "}[i]+phrase.Number(n))
		}
	}
	return strings.Join(rules, " and ")
}
