package compact

import (
	"cmp"
	"math"
	"slices"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

// liveFiles are the data and delete files of a head, arranged by the rules for which delete applies to what.
type liveFiles struct {
	all []*file
	// data holds each partition's data files, oldest first.
	data map[*partition][]*file
	// byPath has more than one entry for a file that was appended twice.
	byPath map[string][]*file
	// A delete file is in one of these three.
	ofFile      map[string][]*file
	ofPartition map[*partition][]*file
	global      []*file
}

func newLiveFiles(live []*file) *liveFiles {
	c := &liveFiles{
		all: live, data: map[*partition][]*file{}, byPath: make(map[string][]*file, len(live)),
		ofFile: map[string][]*file{}, ofPartition: map[*partition][]*file{},
	}
	slices.SortStableFunc(live, func(a, b *file) int { return cmp.Compare(a.sequence, b.sequence) })
	for _, f := range live {
		c.byPath[f.path] = append(c.byPath[f.path], f)
		switch {
		case f.content == manifest.Data:
			c.data[f.partition] = append(c.data[f.partition], f)
		case f.target != "":
			c.ofFile[f.target] = append(c.ofFile[f.target], f)
		case f.isGlobal():
			c.global = append(c.global, f)
		default:
			c.ofPartition[f.partition] = append(c.ofPartition[f.partition], f)
		}
	}
	return c
}

func (f *file) isGlobal() bool {
	return f.content == manifest.EqualityDeletes && f.partition.spec.Unpartitioned()
}

// reaches reports whether a delete file is new enough for data of a sequence number.
func (f *file) reaches(sequence int64) bool {
	return f.sequence > sequence || f.sequence == sequence && f.content == manifest.PositionDeletes
}

// deletesOf returns the delete files that may apply to data files of one partition.
func (c *liveFiles) deletesOf(inputs []*file) (deletes []*file) {
	oldest := int64(math.MaxInt64)
	for _, input := range inputs {
		oldest = min(oldest, input.sequence)
		for _, d := range c.ofFile[input.path] {
			if d.reaches(input.sequence) {
				deletes = append(deletes, d)
			}
		}
	}
	for _, shared := range [][]*file{c.ofPartition[inputs[0].partition], c.global} {
		first, _ := slices.BinarySearchFunc(shared, oldest, func(d *file, sequence int64) int { return cmp.Compare(d.sequence, sequence) })
		for _, d := range shared[first:] {
			if d.reaches(oldest) {
				deletes = append(deletes, d)
			}
		}
	}
	return deletes
}

// allows reports whether a slice's outputs can still stand for its inputs. It compares states
// and not history, so it holds after a rollback, and when the snapshots between have expired.
// named has the data files that each position delete names, where it was read.
func (c *liveFiles) allows(s *slice, named map[string][]string) bool {
	inputs := make(map[string]bool, len(s.inputs))
	for _, input := range s.inputs {
		inputs[input.path] = true
		if now := c.byPath[input.path]; len(now) != 1 || now[0].sequence != input.sequence {
			return false
		}
	}
	applied := make(map[string]int64, len(s.deletes))
	for _, d := range s.deletes {
		applied[d.path] = d.sequence
	}
	found := map[string]bool{}
	for _, d := range c.deletesOf(s.inputs) {
		sequence, known := applied[d.path]
		switch targets, read := named[d.path]; {
		case known && sequence == d.sequence:
			found[d.path] = true
		case d.content == manifest.EqualityDeletes && d.reaches(s.sequence):
			// It applies to the outputs as it does to the inputs.
		case !read || slices.ContainsFunc(targets, func(path string) bool { return inputs[path] }):
			return false
		}
	}
	return len(found) == len(applied)
}

// spent returns the delete files that apply to nothing once the slices have replaced their inputs.
func (c *liveFiles) spent(done []*slice, named map[string][]string) (spent []*file) {
	gone := map[string]bool{}
	oldest, oldestOfAll := map[*partition]int64{}, int64(math.MaxInt64)
	stays := func(p *partition, sequence int64) {
		if known, ok := oldest[p]; !ok || sequence < known {
			oldest[p] = sequence
		}
		oldestOfAll = min(oldestOfAll, sequence)
	}
	for _, s := range done {
		stays(s.inputs[0].partition, s.sequence)
		for _, input := range s.inputs {
			gone[input.path] = true
		}
	}
	for _, f := range c.all {
		if f.content == manifest.Data && !gone[f.path] {
			stays(f.partition, f.sequence)
		}
	}
	live := func(path string) bool { return len(c.byPath[path]) > 0 && !gone[path] }
	for _, d := range c.all {
		sequence, hasData := oldest[d.partition]
		var needed bool
		switch targets, read := named[d.path]; {
		case d.content == manifest.Data || len(c.byPath[d.path]) > 1:
			continue
		case d.target != "":
			needed = live(d.target)
		case d.isGlobal():
			needed = d.reaches(oldestOfAll)
		case d.content == manifest.PositionDeletes: // Its partition proves nothing, since DuckDB can list it under another.
			needed = !read || slices.ContainsFunc(targets, live)
		default:
			needed = hasData && d.reaches(sequence)
		}
		if !needed {
			spent = append(spent, d)
		}
	}
	return spent
}
