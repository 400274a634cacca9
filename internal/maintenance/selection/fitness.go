package selection

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/objects"
)

// maxEqualityDeletes bounds the keys that a slice holds in memory.
const maxEqualityDeletes = 1_000_000

// LeftAlone counts the files that cannot be rewritten, and keeps the first reason.
type LeftAlone struct {
	count  int
	reason string
}

// Add counts more.
func (l *LeftAlone) Add(count int, reason string) {
	l.count, l.reason = l.count+count, cmp.Or(l.reason, reason)
}

func (l *LeftAlone) String() string {
	if l.count == 0 {
		return ""
	}
	return fmt.Sprintf("%d of the small files stay as they are: %s", l.count, l.reason)
}

// fitness tells from manifests which files cannot be rewritten.
type fitness struct {
	Chooser
	// comparable has the ids of the columns that an equality delete can go by.
	comparable map[int]bool
}

func newFitness(c Chooser) fitness {
	f := fitness{c, map[int]bool{}}
	for _, column := range c.Head.Table.Columns() {
		// Engines disagree on when floats are equal.
		f.comparable[column.ID] = column.IsSortable() && column.Type != "float" && column.Type != "double"
	}
	return f
}

// readable returns the data files that can be read, with all their deletes, and passes the others to leave.
func (c fitness) readable(data, deletes []*live.File, leave func(_ *live.File, reason string)) []*live.File {
	barrier, barred := c.barrier(deletes)
	return slices.DeleteFunc(data, func(f *live.File) bool {
		reason, vectors := c.flaw(f), 0
		for _, d := range c.Files.OwnDeletes(f) {
			reason = cmp.Or(reason, c.flaw(d))
			if d.Vector != nil {
				vectors++
			}
		}
		if vectors > 1 {
			reason = cmp.Or(reason, fmt.Sprintf("%q has more than one deletion vector", f.Path))
		}
		if barrier != nil && barrier.Reaches(f.Sequence) {
			reason = cmp.Or(reason, barred)
		}
		if reason != "" {
			leave(f, reason)
		}
		return reason != ""
	})
}

// barrier returns the newest of the deletes that files share which cannot be applied, since that holds back the most.
func (c fitness) barrier(deletes []*live.File) (_ *live.File, reason string) {
	byReach := func(a, b *live.File) int {
		return cmp.Or(cmp.Compare(b.Sequence, a.Sequence), cmp.Compare(a.Content, b.Content))
	}
	var keys int64
	for _, d := range slices.SortedFunc(slices.Values(deletes), byReach) {
		if d.Target != "" {
			continue
		}
		if d.Content == manifest.EqualityDeletes {
			keys += min(d.Rows, maxEqualityDeletes+1)
		}
		if keys > maxEqualityDeletes {
			return d, fmt.Sprintf("more than %d equality deletes apply", maxEqualityDeletes)
		}
		if reason := c.flaw(d); reason != "" {
			return d, reason
		}
	}
	return nil, ""
}

func (c fitness) flaw(f *live.File) string {
	at, err := objects.ParseFile(f.Path)
	switch {
	case c.Refused[f.Key] != "":
		return c.Refused[f.Key]
	case f.Flaw != "":
		return fmt.Sprintf("%q %s", f.Path, f.Flaw)
	case err != nil || !slices.ContainsFunc(c.Locations, func(l objects.Location) bool { return l.Contains(at) }):
		return fmt.Sprintf("%q is outside the table's locations", f.Path)
	case len(c.Files.ByKey[f.Key]) > 1:
		return fmt.Sprintf("%q is in the table more than once", f.Path)
	case f.Content == manifest.EqualityDeletes && (len(f.EqualityIDs) == 0 || slices.ContainsFunc(f.EqualityIDs, func(id int) bool { return !c.comparable[id] })):
		return fmt.Sprintf("%q deletes by the fields %v, one of which was dropped or cannot be compared", f.Path, f.EqualityIDs)
	}
	return ""
}
