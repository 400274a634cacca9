// Package selection chooses the files that compaction rewrites, from manifests alone.
//
// It links nothing that reads data, so the API can judge a table's health by the job's own choice.
//
// It may import policy and the ground.
package selection

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
	"github.com/serac-catalog/serac/internal/objects"
)

// maxSliceRows bounds a slice of files that compress very well. Its position deletes take a bit for each row.
const maxSliceRows = 512 << 20

// Slice is data files of one partition that are rewritten together.
type Slice struct {
	Inputs, Deletes []*live.File
	// Sequence is that of the snapshot that was read. The outputs get it, so that
	// equality deletes up to it, which they hold, no longer apply, and later ones do.
	Sequence int64
	Outputs  []manifest.File
}

// Gains is false for a slice whose output would be chosen again, for ever.
func (s *Slice) Gains() bool {
	return len(s.Inputs) > 1 || len(s.Inputs) == 1 &&
		slices.ContainsFunc(s.Deletes, func(d *live.File) bool {
			return d.Target == s.Inputs[0].Path || d.Target == "" && d.Sequence > s.Inputs[0].Sequence
		})
}

// Chooser is a head, and the circumstances of a run.
type Chooser struct {
	policy.Compaction
	Head      *live.Head
	Files     *live.Files
	Locations []objects.Location
	// Sorted says that the rows will be put in an order.
	Sorted bool
	// Requested says that someone asked for the run, which then does not wait for quiet.
	Requested bool
	// Refused has, by their Key, the files that a run has found unfit, and why.
	Refused map[string]string
}

// Read returns the files of a head. It fails with live.Unfit if no run could commit on top of that.
func Read(ctx context.Context, storage objects.Store, index *live.Index, h *live.Head) (*live.Files, error) {
	files, err := index.Read(ctx, storage, h)
	if err != nil {
		return nil, err
	}
	for _, spec := range index.Specs {
		if _, err := manifest.NewWriter(spec, h.Table.FormatVersion(), manifest.Data, 0); err != nil {
			return nil, live.Unfitf("manifests cannot be written: %v", err)
		}
	}
	return files, nil
}

// Plan is what a run would do.
type Plan struct {
	Slices []*Slice
	// More says that a sorted partition has more than a slice. The rest is for the next run, so that one run's files do not overlap.
	More bool
	// QuietAt is when the first partition that is still being written will be due.
	QuietAt time.Time
	Left    LeftAlone
	// small and deleted say why files were chosen. They include those that More stands for.
	small, deleted Work
}

// Choose plans a run.
func (c Chooser) Choose(now time.Time) *Plan {
	plan := &Plan{}
	written, deleted, fit := c.lastWrites(), newDeletedRows(c.Files, c.Requested), newFitness(c)
	byKey := func(a, b *live.Partition) int { return cmp.Compare(a.Key, b.Key) }
	for _, part := range slices.SortedFunc(maps.Keys(c.Files.Data), byKey) {
		isHeavy := deleted.within(part)
		chosen := c.worthRewriting(part, isHeavy)
		if len(chosen) == 0 {
			continue
		}
		deletes := c.Files.DeletesOf(chosen)
		isBusy := int64(len(chosen)+len(deletes)) >= c.BusyFiles
		if quietAt := written[part].Add(c.Quiet); !c.Requested && c.Quiet > 0 && quietAt.After(now) && !isBusy {
			if plan.QuietAt.IsZero() || quietAt.Before(plan.QuietAt) {
				plan.QuietAt = quietAt
			}
			continue
		}
		chosen = fit.readable(chosen, deletes, func(f *live.File, reason string) {
			plan.Left.Add(1, reason)
			if isHeavy(f) {
				plan.deleted.leave(reason)
			} else {
				plan.small.leave(reason)
			}
		})
		if len(deletes) == 0 {
			chosen = WithoutOutliers(chosen, func(f *live.File) int64 { return f.Size }, c.TargetBytes)
		}
		cut := c.cut(chosen)
		for _, s := range cut {
			c.explain(plan, s, isHeavy)
		}
		if c.Sorted && len(cut) > 1 {
			cut, plan.More = cut[:1], true
		}
		plan.Slices = append(plan.Slices, cut...)
	}
	return plan
}

// worthRewriting returns a partition's heavily deleted files, and its small ones if it has enough.
func (c Chooser) worthRewriting(part *live.Partition, isHeavy func(*live.File) bool) []*live.File {
	isLarge := func(f *live.File) bool { return !policy.IsSmall(f.Size, c.TargetBytes) }
	small := slices.DeleteFunc(slices.Clone(c.Files.Data[part]), isLarge)
	merges := int64(len(small)+len(c.Files.DeletesOf(small))) >= c.MinFiles
	return slices.DeleteFunc(slices.Clone(c.Files.Data[part]), func(f *live.File) bool { return !isHeavy(f) && (!merges || isLarge(f)) })
}

// explain counts a slice's inputs by what rewriting them is good for. A file that has none to merge with is there for its deletes.
func (c Chooser) explain(plan *Plan, s *Slice, isHeavy func(*live.File) bool) {
	small := slices.DeleteFunc(slices.Clone(s.Inputs), func(f *live.File) bool { return !policy.IsSmall(f.Size, c.TargetBytes) })
	if len(small) > 1 {
		plan.small.Files += len(small)
	}
	for _, f := range s.Inputs {
		if isHeavy(f) || len(s.Inputs) == 1 {
			plan.deleted.Files++
		}
	}
}

// cut returns the slices of a partition's files that gain. One that is not sorted becomes one file.
func (c Chooser) cut(files []*live.File) (gaining []*Slice) {
	limit, most := c.TargetBytes, live.MaxBinFiles
	if c.Sorted {
		limit, most = c.SliceBytes, math.MaxInt
	}
	weight := func(f *live.File) int64 {
		return max(f.Size, int64(min(1, float64(f.Rows)/maxSliceRows)*float64(limit)))
	}
	for _, bin := range live.Pack(files, weight, limit, most) {
		if s := (&Slice{Inputs: bin, Deletes: c.Files.DeletesOf(bin), Sequence: c.Head.Snapshot.SequenceNumber}); s.Gains() {
			gaining = append(gaining, s)
		}
	}
	return gaining
}

// lastWrites leaves out rewrites, and files whose snapshot has expired.
func (c Chooser) lastWrites() map[*live.Partition]time.Time {
	recent := map[int64]time.Time{}
	for _, s := range c.Head.Table.Snapshots() {
		if s.Summary()["operation"] != "replace" {
			recent[s.ID] = time.UnixMilli(s.TimestampMS)
		}
	}
	written := map[*live.Partition]time.Time{}
	for _, f := range c.Files.All {
		if at := recent[f.Snapshot]; at.After(written[f.Partition]) {
			written[f.Partition] = at
		}
	}
	return written
}

// WithoutOutliers leaves out items that dwarf all the smaller ones together. A stream would
// otherwise have its one big file copied again for every few rows.
func WithoutOutliers[T any](items []T, size func(T) int64, target int64) []T {
	bySize := slices.SortedFunc(slices.Values(items), func(a, b T) int { return cmp.Compare(size(a), size(b)) })
	var rest int64
	for _, item := range items {
		rest += size(item)
	}
	limit := target
	for _, item := range slices.Backward(bySize) {
		rest -= size(item)
		if size(item) <= max(4*rest, target/16) {
			break
		}
		limit = size(item)
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return size(item) >= limit })
}
