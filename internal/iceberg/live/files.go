package live

import (
	"cmp"
	"math"
	"slices"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

// Files are the data and delete files of a head, arranged by the rules for which delete applies to what.
type Files struct {
	// All and each partition's Data have the oldest first.
	All  []*File
	Data map[*Partition][]*File
	// ByKey has more than one entry for a file that was appended twice.
	ByKey map[string][]*File
	// A delete file is in one of these three.
	ofFile      map[string][]*File
	ofPartition map[*Partition][]*File
	global      []*File
}

// Targets has the data files that position delete files name, by their Key, for those that have been read.
type Targets map[string][]string

func arrange(all []*File) *Files {
	c := &Files{
		All: all, Data: map[*Partition][]*File{}, ByKey: make(map[string][]*File, len(all)),
		ofFile: map[string][]*File{}, ofPartition: map[*Partition][]*File{},
	}
	slices.SortStableFunc(all, func(a, b *File) int { return cmp.Compare(a.Sequence, b.Sequence) })
	for _, f := range all {
		c.ByKey[f.Key] = append(c.ByKey[f.Key], f)
		switch {
		case f.Content == manifest.Data:
			c.Data[f.Partition] = append(c.Data[f.Partition], f)
		case f.Target != "":
			c.ofFile[f.Target] = append(c.ofFile[f.Target], f)
		case f.IsGlobal():
			c.global = append(c.global, f)
		default:
			c.ofPartition[f.Partition] = append(c.ofPartition[f.Partition], f)
		}
	}
	return c
}

// IsGlobal reports whether a delete file applies to all partitions.
func (f *File) IsGlobal() bool {
	return f.Content == manifest.EqualityDeletes && f.Partition.Spec.Unpartitioned()
}

// Reaches reports whether a delete file is new enough for data of a sequence number.
func (f *File) Reaches(sequence int64) bool {
	return f.Sequence > sequence || f.Sequence == sequence && f.Content == manifest.PositionDeletes
}

// OwnDeletes returns the deletes that apply to a data file, and name no other.
func (c *Files) OwnDeletes(data *File) []*File {
	return slices.DeleteFunc(slices.Clone(c.ofFile[data.Path]), func(d *File) bool { return !d.Reaches(data.Sequence) })
}

// DeletesOf returns the deletes that may apply to data files of one partition.
func (c *Files) DeletesOf(data []*File) (deletes []*File) {
	if len(data) == 0 {
		return nil
	}
	oldest := int64(math.MaxInt64)
	for _, f := range data {
		oldest, deletes = min(oldest, f.Sequence), append(deletes, c.OwnDeletes(f)...)
	}
	for _, shared := range [][]*File{c.ofPartition[data[0].Partition], c.global} {
		first, _ := slices.BinarySearchFunc(shared, oldest, func(d *File, sequence int64) int { return cmp.Compare(d.Sequence, sequence) })
		for _, d := range shared[first:] {
			if d.Reaches(oldest) {
				deletes = append(deletes, d)
			}
		}
	}
	return deletes
}

// TotalSize adds up the recorded sizes.
func TotalSize(files []*File) (size int64) {
	for _, f := range files {
		size += f.Size
	}
	return size
}
