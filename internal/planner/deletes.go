package planner

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

const (
	// maxDeleteBytes bounds the delete files of one scan, which are all held at once.
	maxDeleteBytes = 128 << 20
	// deleteOverhead is about what one takes beside its text, and spanOverhead each of its columns.
	deleteOverhead, spanOverhead = 250, 120
)

// deleteFile is what is kept of one while data files go by.
type deleteFile struct {
	json []byte
	// upTo is the highest sequence number of the data files that it applies to.
	upTo             int64
	vector, equality bool
	partition        manifest.Partition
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

// reach is where a delete file applies: to one data file, in a partition, or, if it is zero, everywhere.
type reach struct {
	path string
	kind partitionKind
	spec int
	// partition is the key of a known one.
	partition string
}

type partitionKind int

const (
	knownPartition partitionKind = iota + 1
	// unknownPartition holds a spec's delete files whose partitions have an unknown value.
	unknownPartition
	// everyPartition holds all that a spec's partitions do, for data files whose own have an unknown value.
	everyPartition
)

// deletes follows "Scan Planning" in the table specification.
type deletes struct {
	within map[reach][]*deleteFile
	size   int
}

func newDeletes() *deletes { return &deletes{within: map[reach][]*deleteFile{}} }

func (d *deletes) add(f *file) error {
	described, err := f.describe(nil)
	if err != nil {
		return err
	}
	one := &deleteFile{upTo: f.SequenceNumber, vector: described.Format == "puffin", equality: f.Content == manifest.EqualityDeletes, partition: f.Partition}
	spec := f.layout.spec
	places := []reach{{kind: knownPartition, spec: spec.ID, partition: f.Partition.Key()}, {kind: everyPartition, spec: spec.ID}}
	if !f.Partition.Known() {
		places[0] = reach{kind: unknownPartition, spec: spec.ID}
	}
	switch named := f.Target(); {
	case one.equality:
		one.upTo--
		if spec.Unpartitioned() {
			places = []reach{{}}
		}
		for _, id := range f.EqualityIDs {
			t := f.schemas.typeOf(id)
			one.keys = append(one.keys, key{id, t, f.span(id, t).ordered(t)})
		}
	case named != "":
		described.Referenced, places = named, []reach{{path: named}}
	case one.vector:
		return fmt.Errorf("the deletion vector in %s names no data file", described.Path)
	default:
		one.paths = f.span(manifest.DeletedPathID, iceberg.PrimitiveTypes.String)
		one.paths.upper = endOfPrefix(one.paths.upper)
	}
	one.json, err = marshal(described)
	if err != nil {
		return err
	}
	d.size += len(one.json) + len(described.Referenced) + deleteOverhead + len(one.keys)*spanOverhead
	if d.size > maxDeleteBytes {
		return invalid("The scan has more than %d MiB of entries for delete files. Compact the table, narrow the filter, or plan on the client", maxDeleteBytes>>20)
	}
	for _, where := range places {
		d.within[where] = append(d.within[where], one)
	}
	return nil
}

// seal comes between the last add and the first applyingTo.
func (d *deletes) seal() {
	for _, files := range d.within {
		slices.SortStableFunc(files, func(a, b *deleteFile) int { return cmp.Compare(a.upTo, b.upTo) })
	}
}

// applyingTo gives a data file the position deletes of every partition that may be its own, since those name
// their rows' files. An equality delete of another partition would delete too much, so there it refuses.
func (d *deletes) applyingTo(f *file) (all []*deleteFile, _ error) {
	if len(d.within) == 0 {
		return nil, nil
	}
	spec := f.layout.spec.ID
	places := []reach{{}, {kind: knownPartition, spec: spec, partition: f.Partition.Key()}, {kind: unknownPartition, spec: spec}, {path: f.Path}}
	if !f.Partition.Known() {
		places = []reach{{}, {kind: everyPartition, spec: spec}, {path: f.Path}}
	}
	var positions, vectors []*deleteFile
	for _, where := range places {
		files, unsure := d.within[where], where.kind == unknownPartition || where.kind == everyPartition
		for _, one := range files[sort.Search(len(files), func(i int) bool { return files[i].upTo >= f.SequenceNumber }):] {
			switch {
			case unsure && differ(one.partition, f.Partition):
			case one.vector:
				vectors = append(vectors, one)
			case !one.equality:
				if !below(f.Path, one.paths.lower) && !below(one.paths.upper, f.Path) {
					positions = append(positions, one)
				}
			case slices.ContainsFunc(one.keys, func(k key) bool { return k.apartFrom(f.span(k.id, k.t).ordered(k.t)) }):
			case unsure:
				return nil, fmt.Errorf("a partition value is missing, so it is not known whether an equality delete file applies to %.200s", f.Path)
			default:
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
	return nil, fmt.Errorf("%s has %d deletion vectors", f.Path, len(vectors))
}

// differ reports whether two partitions of one spec are known not to be the same.
func differ(a, b manifest.Partition) bool {
	for i := range a {
		if !a[i].Unknown && !b[i].Unknown && a[i] != b[i] {
			return true
		}
	}
	return false
}

// apartFrom reports whether two spans can have no value in common. Null equals null here.
func (s span) apartFrom(other span) bool {
	if (s.mayHaveNull && other.mayHaveNull) || (s.mayHaveNaN && other.mayHaveNaN) {
		return false
	}
	return !s.mayHaveValue || !other.mayHaveValue || below(s.upper, other.lower) || below(other.upper, s.lower)
}
