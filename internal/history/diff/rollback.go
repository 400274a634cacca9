package diff

import (
	"maps"
	"slices"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/text/phrase"
)

// maxAreaBytes holds about 300 sentences, and keeps all areas of a rollback within one stored item.
const maxAreaBytes = 48 << 10

// Rollback is what a rollback does to a table.
type Rollback struct {
	// Differences lead from the state that it replaces to its result.
	Differences []Change `dynamodbav:"differences,omitempty" json:"differences"`
	// Kept says where the result is not the earlier state, so as to guard the table.
	Kept []string `dynamodbav:"kept,omitempty" json:"kept"`
	// Truncated says that a list ends with a count of the rest.
	Truncated bool `dynamodbav:"truncated,omitempty" json:"truncated"`
}

// DescribeRollback has a sentence for each snapshot, where Describe sums them up.
func DescribeRollback(current, earlier, next *metadata.Table) Rollback {
	w := newWriter(Span{Before: State{Table: current}, After: State{Table: next}}, true)
	w.layout()
	arrived := missingFrom(current.Snapshots(), next.Snapshots())
	made := missingFrom(earlier.Snapshots(), arrived)
	w.eachSnapshot(missingFrom(next.Snapshots(), current.Snapshots()), removed, "Removed")
	w.eachSnapshot(missingFrom(made, arrived), added, "Brought back")
	w.newHeads(made)
	was, is := w.Before.refs(nil), w.After.refs(nil)
	for _, move := range movesBetween(was, is) {
		w.move(move, nil)
	}
	w.retentions(was, is)
	w.properties()
	w.attachments()

	kept := newWriter(Span{}, true)
	isMade := idsOf(made)
	maps.DeleteFunc(is, func(_ string, ref metadata.Retention) bool { return isMade[ref.Snapshot] })
	kept.keptRefs(State{Table: earlier}.refs(nil), is)
	kept.keptProperties(earlier.Properties(), next.Properties())
	r := Rollback{Differences: w.changes(), Truncated: len(w.unlisted)+len(kept.unlisted) > 0}
	for _, c := range kept.changes() {
		r.Kept = append(r.Kept, c.Text)
	}
	return r
}

// newHeads describes the snapshots that the rollback itself makes.
func (w *writer) newHeads(made []metadata.Snapshot) {
	for _, s := range made {
		if s.Parent == nil {
			w.say("data", added, "Added the empty snapshot %d, so that no engine reads another as the table's", s.ID)
			continue
		}
		w.say("data", added, "Added the snapshot %d, with the rows of %d and the partition bounds that it had lost", s.ID, *s.Parent)
	}
}

func (w *writer) eachSnapshot(snapshots []metadata.Snapshot, sign, verb string) {
	for _, s := range snapshots {
		made := step{Snapshot: journal.SnapshotOf(s.ID, s.Parent, s.Summary())}
		w.say("data", sign, "%s the snapshot %d of %s (%s%s)", verb, s.ID, moment(s.TimestampMS), made.operation(), made.counts())
	}
}

func (w *writer) keptRefs(earlier, next refs) {
	for _, name := range slices.Sorted(maps.Keys(next)) {
		ref := next[name]
		switch old, had := earlier[name]; {
		case !had || old.Snapshot != ref.Snapshot || old.IsBranch != ref.IsBranch:
			w.say("refs", altered, "The %s %s stays at snapshot %d", kindOf(ref), phrase.Name(name), ref.Snapshot)
		case old != ref:
			w.say("refs", altered, "The %s %s keeps its retention", kindOf(ref), phrase.Name(name))
		}
	}
}

func (w *writer) keptProperties(earlier, next map[string]string) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(earlier)), maps.Keys(next))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		old, had := earlier[key]
		switch value, has := next[key]; {
		case !has:
			w.say("properties", altered, "%s stays unset", phrase.Name(key))
		case !had || old != value:
			w.say("properties", altered, "%s stays %s", phrase.Name(key), phrase.Quoted(value))
		}
	}
}
