package policy

import (
	"cmp"
	"errors"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/property"
)

// Retention is a table's settings for expiry. A ref's own come before them.
type Retention struct {
	minSnapshots, maxSnapshotAgeMS, maxRefAgeMS int64
	// rebases says that the table rebases appends, which it can do only while their parent is there.
	rebases bool
}

// ReadRetention names every property that has a bad value.
func ReadRetention(properties map[string]string) (r Retention, _ error) {
	var errs [3]error
	r.minSnapshots, errs[0] = property.MinSnapshots.Number(properties)
	r.maxSnapshotAgeMS, errs[1] = property.MaxSnapshotAge.Number(properties)
	r.maxRefAgeMS, errs[2] = property.MaxRefAge.Number(properties)
	r.rebases = property.RebaseAppends.IsTrue(properties)
	return r, errors.Join(errs[:]...)
}

// Expiry is what has expired at one moment.
type Expiry struct {
	Snapshots []int64
	Refs      []string
	// Next is when the clock alone may add to it, or zero for never.
	Next time.Time
}

// young reports whether a timestamp is within an age, and notes in Next when it no longer will be.
func (e *Expiry) young(timestampMS, maxAgeMS int64, now time.Time) bool {
	if timestampMS < now.UnixMilli()-maxAgeMS {
		return false
	}
	if end := timestampMS + maxAgeMS + 1; end > timestampMS && end < never && (e.Next.IsZero() || end < e.Next.UnixMilli()) {
		e.Next = time.UnixMilli(end)
	}
	return true
}

// never is the year 3000, in milliseconds.
const never = 32_503_680_000_000

// Choose applies the specification's snapshot retention policy, as Java's RemoveSnapshots does.
// On a table that rebases appends, a branch also keeps the parent of its oldest young snapshot:
// that was its head when the period of retention began, so a writer may still build on it.
//
// It takes O(n log n) time for n snapshots and refs, however much history the branches share.
func (r Retention) Choose(table *metadata.Table, now time.Time) (e Expiry) {
	snapshots := table.Snapshots()
	h := newHistory(snapshots)
	var branches []branch
	tagged := map[int64]bool{}
	for _, ref := range table.Retentions() {
		head := h.index[ref.Snapshot]
		switch {
		case ref.Name != "main" && !e.young(snapshots[head].TimestampMS, cmp.Or(ref.MaxRefAgeMS, r.maxRefAgeMS), now):
			e.Refs = append(e.Refs, ref.Name)
		case ref.IsBranch:
			branches = append(branches, branch{
				head:         head,
				minSnapshots: int(min(cmp.Or(ref.MinSnapshots, r.minSnapshots), int64(len(snapshots)))),
				maxAgeMS:     cmp.Or(ref.MaxSnapshotAgeMS, r.maxSnapshotAgeMS),
			})
		default:
			tagged[ref.Snapshot] = true
		}
	}
	onBranch, byCount := h.ancestors(branches), h.keptByCount(branches)
	byAge := h.keptByAge(branches, func(child, parent int, maxAgeMS int64) bool {
		timestampMS := snapshots[parent].TimestampMS
		if r.rebases {
			timestampMS = max(timestampMS, snapshots[child].TimestampMS)
		}
		return e.young(timestampMS, maxAgeMS, now)
	})
	for i, s := range snapshots {
		if !byCount[i] && !byAge[i] && !tagged[s.ID] && (onBranch[i] || !e.young(s.TimestampMS, r.maxSnapshotAgeMS, now)) {
			e.Snapshots = append(e.Snapshots, s.ID)
		}
	}
	return e
}
