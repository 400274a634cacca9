package planner

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/apache/iceberg-go"
)

const (
	// maxDeleteBytes bounds the delete files of one scan, which are all held at once.
	maxDeleteBytes = 128 << 20
	// deleteOverhead is about what one takes beside its text, and spanOverhead each of its columns.
	deleteOverhead, spanOverhead = 250, 120
	// deletedPathID is the field of a position delete file that names a data file.
	deletedPathID = 2147483546
)

// deleteFile is what is kept of one while data files go by.
type deleteFile struct {
	json []byte
	// upTo is the highest sequence number of the data files that it applies to.
	upTo   int64
	vector bool
	// paths bounds the data files that a position delete file names.
	paths span
	keys  []key
}

// key is a column that an equality delete file matches on.
type key struct {
	id int
	t  iceberg.Type
	span
}

// reach is where a delete file applies: to one data file, in one partition, or, if it is zero, everywhere.
type reach struct {
	path      string
	spec      int32
	partition string
}

// deletes follows "Scan Planning" in the table specification.
type deletes struct {
	within map[reach][]*deleteFile
	typeOf func(id int) iceberg.Type
	size   int
	// needStatistics says that those of data files would rule out equality deletes.
	needStatistics bool
}

func (d *deletes) add(f *file) error {
	described := f.describe(nil)
	one := &deleteFile{upTo: f.sequence, vector: described.Format == "puffin"}
	where := reach{spec: f.layout.id, partition: string(f.partition)}
	if f.ContentType() == iceberg.EntryContentEqDeletes {
		one.upTo--
		d.needStatistics = true
		if f.layout.unpartitioned {
			where = reach{}
		}
		for _, id := range described.EqualityIDs {
			t := d.typeOf(id)
			one.keys = append(one.keys, key{id, t, f.span(id, t).ordered(t)})
		}
	} else if path := referenced(f); path != "" {
		described.Referenced, where = path, reach{path: path}
	} else if one.vector {
		return fmt.Errorf("the deletion vector in %s names no data file", described.Path)
	} else {
		one.paths = f.span(deletedPathID, iceberg.PrimitiveTypes.String)
	}
	text, err := marshal(described)
	if err != nil {
		return err
	}
	one.json = text
	d.size += len(one.json) + len(where.path) + deleteOverhead + len(one.keys)*spanOverhead
	if d.size > maxDeleteBytes {
		return invalid("The scan has more than %d MiB of entries for delete files. Compact the table, narrow the filter, or plan on the client", maxDeleteBytes>>20)
	}
	d.within[where] = append(d.within[where], one)
	return nil
}

// referenced returns the one data file that a position delete file names, or "".
func referenced(f *file) string {
	if path := f.ReferencedDataFile(); path != nil {
		return *path
	}
	if s := f.statistics(); bytes.Equal(s.lower[deletedPathID], s.upper[deletedPathID]) {
		return string(s.lower[deletedPathID])
	}
	return ""
}

// seal comes between the last add and the first applyingTo.
func (d *deletes) seal() {
	for _, files := range d.within {
		slices.SortStableFunc(files, func(a, b *deleteFile) int { return cmp.Compare(a.upTo, b.upTo) })
	}
}

func (d *deletes) applyingTo(f *file) (all []*deleteFile, err error) {
	if len(d.within) == 0 {
		return nil, nil
	}
	path := f.FilePath()
	var positions, vectors []*deleteFile
	for _, where := range []reach{{}, {spec: f.layout.id, partition: string(f.partition)}, {path: path}} {
		files := d.within[where]
		for _, one := range files[sort.Search(len(files), func(i int) bool { return files[i].upTo >= f.sequence }):] {
			switch {
			case one.vector:
				vectors = append(vectors, one)
			case one.keys == nil:
				if !below(path, one.paths.lower) && !below(one.paths.upper, path) {
					positions = append(positions, one)
				}
			case !slices.ContainsFunc(one.keys, func(k key) bool { return k.apartFrom(f.span(k.id, k.t).ordered(k.t)) }):
				all = append(all, one)
			}
		}
	}
	switch len(vectors) {
	case 0:
		return append(all, positions...), nil
	case 1:
		// It holds every earlier position.
		return append(all, vectors[0]), nil
	}
	return nil, fmt.Errorf("%s has %d deletion vectors", path, len(vectors))
}

// apartFrom reports whether two spans can have no value in common. Null equals null here.
func (s span) apartFrom(other span) bool {
	if (s.mayHaveNull && other.mayHaveNull) || (s.mayHaveNaN && other.mayHaveNaN) {
		return false
	}
	return !s.mayHaveValue || !other.mayHaveValue || below(s.upper, other.lower) || below(other.upper, s.lower)
}
