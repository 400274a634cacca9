package compact

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"

	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
	"github.com/serac-catalog/serac/internal/objects"
)

// maxEqualityDeletes bounds the keys that a slice holds in memory.
const maxEqualityDeletes = 1_000_000

// slice is data files of one partition that are rewritten together.
type slice struct {
	inputs, deletes []*file
	// sequence is that of the snapshot that was read. The outputs get it, so that
	// equality deletes up to it, which they hold, no longer apply, and later ones do.
	sequence int64
	outputs  []manifest.File
}

func fileSize(f *file) int64 { return f.size }

func totalSize(files []*file) (size int64) {
	for _, f := range files {
		size += f.size
	}
	return size
}

// leftAlone counts the files that cannot be rewritten, and keeps the first reason.
type leftAlone struct {
	count  int
	reason string
}

func (l *leftAlone) add(count int, reason string) {
	l.count, l.reason = l.count+count, cmp.Or(l.reason, reason)
}

func (l *leftAlone) String() string {
	if l.count == 0 {
		return ""
	}
	return fmt.Sprintf("%d of the small files stay as they are: %s", l.count, l.reason)
}

// planner chooses the slices of one head.
type planner struct {
	policy.Compaction
	head      *head
	liveFiles *liveFiles
	locations []objects.Location
	left      *leftAlone
	requested bool
}

// plan also returns when the first partition that is still being written will be quiet.
func (p *planner) plan(now time.Time) (planned []*slice, next time.Time) {
	written, deleted := p.lastWrites(), newDeletedRows(p.liveFiles, p.requested)
	byKey := func(a, b *partition) int { return cmp.Compare(a.key, b.key) }
	for _, part := range slices.SortedFunc(maps.Keys(p.liveFiles.data), byKey) {
		small := slices.DeleteFunc(slices.Clone(p.liveFiles.data[part]), func(f *file) bool { return !policy.IsSmall(f.size, p.TargetBytes) })
		merges := len(small) > 0 && int64(len(small)+len(p.liveFiles.deletesOf(small))) >= p.MinFiles
		isHeavy := deleted.within(part)
		chosen := slices.DeleteFunc(slices.Clone(p.liveFiles.data[part]), func(f *file) bool {
			return !isHeavy(f) && (!merges || !policy.IsSmall(f.size, p.TargetBytes))
		})
		if len(chosen) == 0 {
			continue
		}
		deletes := p.liveFiles.deletesOf(chosen)
		count := int64(len(chosen) + len(deletes))
		if quietAt := written[part].Add(p.Quiet); p.Quiet > 0 && quietAt.After(now) && count < p.BusyFiles {
			next = maintenance.Earliest(next, quietAt)
			continue
		}
		chosen = p.readable(chosen, deletes)
		if len(deletes) == 0 {
			chosen = withoutOutliers(chosen, fileSize, p.TargetBytes)
		}
		for _, bin := range pack(chosen, fileSize, p.TargetBytes) {
			if s := (&slice{inputs: bin, deletes: p.liveFiles.deletesOf(bin), sequence: p.head.snapshot.SequenceNumber}); s.gains() {
				planned = append(planned, s)
			}
		}
	}
	return planned, next
}

// gains is false for a slice whose output would be planned again, for ever.
func (s *slice) gains() bool {
	return len(s.inputs) > 1 || len(s.inputs) == 1 &&
		slices.ContainsFunc(s.deletes, func(d *file) bool {
			return d.target == s.inputs[0].path || d.target == "" && d.sequence > s.inputs[0].sequence
		})
}

// lastWrites leaves out rewrites, and files whose snapshot has expired.
func (p *planner) lastWrites() map[*partition]time.Time {
	recent := map[int64]time.Time{}
	for _, s := range p.head.table.Snapshots() {
		if s.Summary()["operation"] != "replace" {
			recent[s.ID] = time.UnixMilli(s.TimestampMS)
		}
	}
	written := map[*partition]time.Time{}
	for _, f := range p.liveFiles.all {
		if at := recent[f.snapshot]; at.After(written[f.partition]) {
			written[f.partition] = at
		}
	}
	return written
}

// readable returns the data files that can be read, with all their deletes.
func (p *planner) readable(small, deletes []*file) []*file {
	// Of the deletes that files share, the newest that cannot be applied holds back the most.
	var barrier *file
	var barred string
	var keys int64
	for _, d := range slices.Backward(slices.SortedFunc(slices.Values(deletes), byReach)) {
		if d.target != "" {
			continue
		}
		barred = p.flaw(d)
		if d.content == manifest.EqualityDeletes {
			keys += min(d.rows, maxEqualityDeletes+1)
			if keys > maxEqualityDeletes {
				barred = fmt.Sprintf("more than %d equality deletes apply", maxEqualityDeletes)
			}
		}
		if barred != "" {
			barrier = d
			break
		}
	}
	return slices.DeleteFunc(small, func(f *file) bool {
		reason := p.flaw(f)
		for _, d := range p.liveFiles.ofFile[f.path] {
			reason = cmp.Or(reason, p.flaw(d))
		}
		if barrier != nil && barrier.reaches(f.sequence) {
			reason = cmp.Or(reason, barred)
		}
		if reason != "" {
			p.left.add(1, reason)
		}
		return reason != ""
	})
}

// byReach puts last the delete file that applies to the newest data.
func byReach(a, b *file) int {
	return cmp.Or(cmp.Compare(a.sequence, b.sequence), cmp.Compare(b.content, a.content))
}

func (p *planner) flaw(f *file) string {
	at, err := objects.ParseFile(f.path)
	switch {
	case f.flaw != "":
		return fmt.Sprintf("%q %s", f.path, f.flaw)
	case err != nil || !slices.ContainsFunc(p.locations, func(l objects.Location) bool { return l.Contains(at) }):
		return fmt.Sprintf("%q is outside the table's locations", f.path)
	case len(p.liveFiles.byPath[f.path]) > 1:
		return fmt.Sprintf("%q is in the table more than once", f.path)
	case f.size > p.SliceBytes:
		return fmt.Sprintf("%q is larger than a slice", f.path)
	case f.content == manifest.EqualityDeletes:
		if _, err := keyColumns(p.head.schema, f.equalityIDs); err != nil {
			return fmt.Sprintf("%q %v", f.path, err)
		}
	}
	return ""
}

// maxBinFiles bounds the time of one bin, which for tiny files is that of their reads.
const maxBinFiles = 2000

// withoutOutliers leaves out items that dwarf all the smaller ones together. A stream would
// otherwise have its one big file copied again for every few rows.
func withoutOutliers[T any](items []T, size func(T) int64, target int64) []T {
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

// pack fills bins of up to target bytes. It keeps the order, and so whatever clustering time gave.
func pack[T any](items []T, size func(T) int64, target int64) (bins [][]T) {
	start, filled := 0, int64(0)
	for i, item := range items {
		if i > start && (filled+size(item) > target || i-start == maxBinFiles) {
			bins, start, filled = append(bins, items[start:i]), i, 0
		}
		filled += size(item)
	}
	if start < len(items) {
		bins = append(bins, items[start:])
	}
	return bins
}
