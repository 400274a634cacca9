// Package policy reads a table's maintenance policy, and applies it to the table's metadata.
//
// It does no I/O and links no job, so the API judges a table's health by the very rules
// that the jobs follow.
//
// It may import the ground.
package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/property"
)

// Compaction tunes the job "compact".
type Compaction struct {
	// TargetBytes is the table's target file size, or SliceBytes if that is less.
	TargetBytes, SliceBytes int64
	MinFiles, BusyFiles     int64
	Quiet                   time.Duration
}

// ReadCompaction names every property that has a bad value.
func ReadCompaction(properties map[string]string) (c Compaction, _ error) {
	var errs [5]error
	c.TargetBytes, errs[0] = property.TargetFileSize.Number(properties)
	c.SliceBytes, errs[1] = property.CompactSlice.Number(properties)
	c.MinFiles, errs[2] = property.CompactMinFiles.Number(properties)
	c.BusyFiles, errs[3] = property.CompactBusyFiles.Number(properties)
	c.Quiet, errs[4] = property.CompactQuiet.Duration(properties)
	c.TargetBytes = min(c.TargetBytes, c.SliceBytes)
	return c, errors.Join(errs[:]...)
}

const (
	// HeavyDeleteShare is the part of a data file's rows that must be deleted for the file to be rewritten, whatever its size.
	HeavyDeleteShare = 0.1
	// ManyDeleteFiles is the number of delete files at which opening them starts to show in a scan.
	ManyDeleteFiles = 10
)

// IsSmall is Iceberg's rule for a file that is worth merging.
func IsSmall(size, target int64) bool { return size < target-target/4 }

// WhyNotRewrite says why neither data files nor manifests of a table can be rewritten, or "" if they can.
func WhyNotRewrite(table *metadata.Table) string {
	switch {
	case table.Encrypted():
		return "the table is encrypted"
	case table.FormatVersion() > 2:
		return fmt.Sprintf("the table has format version %d, whose row lineage a rewrite would not keep", table.FormatVersion())
	}
	return ""
}

// WhyNotCompact says why the data files of a table cannot be rewritten, or "" if they can.
func WhyNotCompact(table *metadata.Table) string {
	if why := WhyNotRewrite(table); why != "" {
		return why
	}
	if table.FormatVersion() > 2 {
		return fmt.Sprintf("the table has format version %d, whose row lineage a rewrite would not keep", table.FormatVersion())
	}
	return ""
}

// WhyNotEncode says why data files cannot be written as a table's properties ask, or "" if they can.
func WhyNotEncode(properties map[string]string) string {
	if format, set := properties["write.format.default"]; set && !strings.EqualFold(format, "parquet") {
		return fmt.Sprintf("the table's write.format.default is %.40q, and only Parquet is written", format)
	}
	codec, set := properties["write.parquet.compression-codec"]
	codec = strings.ToLower(codec)
	if set && !slices.Contains([]string{"zstd", "gzip", "snappy", "brotli", "uncompressed"}, codec) {
		return fmt.Sprintf("the table's write.parquet.compression-codec is %.40q, which is not written", codec)
	}
	return ""
}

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

// WhyNotWalk says why no job can learn which files a table uses, or "" if one can.
func WhyNotWalk(table *metadata.Table) string {
	if table.Encrypted() {
		return "the table is encrypted, so its manifests cannot be read"
	}
	return ""
}

// Expiry is what has expired at one moment.
type Expiry struct {
	Snapshots []int64
	Refs      []string
	// Next is when the clock alone may add to it, or zero for never.
	Next time.Time
}

// young reports whether a snapshot is within an age, and notes when it no longer will be.
func (e *Expiry) young(s metadata.Snapshot, maxAgeMS int64, now time.Time) bool {
	if s.TimestampMS < now.UnixMilli()-maxAgeMS {
		return false
	}
	if end := s.TimestampMS + maxAgeMS + 1; end > s.TimestampMS && end < never && (e.Next.IsZero() || end < e.Next.UnixMilli()) {
		e.Next = time.UnixMilli(end)
	}
	return true
}

// never is the year 3000, in milliseconds.
const never = 32_503_680_000_000

// Choose applies the specification's snapshot retention policy, as Java's RemoveSnapshots does.
// On a table that rebases appends, a branch also keeps the parent of its oldest young snapshot:
// that was its head when the period of retention began, so a writer may still build on it.
func (r Retention) Choose(table *metadata.Table, now time.Time) (e Expiry) {
	byID := make(map[int64]metadata.Snapshot, len(table.Snapshots()))
	for _, s := range table.Snapshots() {
		byID[s.ID] = s
	}
	parent := func(s metadata.Snapshot) (metadata.Snapshot, bool) {
		if s.Parent == nil {
			return s, false
		}
		s, found := byID[*s.Parent]
		return s, found
	}
	kept, tagged, onBranch := map[int64]bool{}, map[int64]bool{}, map[int64]bool{}
	for _, ref := range table.Retentions() {
		head := byID[ref.Snapshot]
		switch {
		case ref.Name != "main" && !e.young(head, cmp.Or(ref.MaxRefAgeMS, r.maxRefAgeMS), now):
			e.Refs = append(e.Refs, ref.Name)
			continue
		case !ref.IsBranch:
			tagged[head.ID] = true
			continue
		}
		least, maxAge := cmp.Or(ref.MinSnapshots, r.minSnapshots), cmp.Or(ref.MaxSnapshotAgeMS, r.maxSnapshotAgeMS)
		// Clients write the parents, so they may form a circle.
		steps, child := int64(0), head
		for s, ok := head, true; ok && steps < int64(len(byID)); s, ok = parent(s) {
			stays := steps < least || r.rebases && e.young(child, maxAge, now) || e.young(s, maxAge, now)
			if !stays {
				break
			}
			kept[s.ID], child = true, s
			steps++
		}
		for s, ok := head, true; ok && !onBranch[s.ID]; s, ok = parent(s) {
			onBranch[s.ID] = true
		}
	}
	for _, s := range table.Snapshots() {
		if !kept[s.ID] && !tagged[s.ID] && (onBranch[s.ID] || !e.young(s, r.maxSnapshotAgeMS, now)) {
			e.Snapshots = append(e.Snapshots, s.ID)
		}
	}
	return e
}
