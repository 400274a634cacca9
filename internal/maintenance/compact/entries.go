package compact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/objects"
)

// duckDBPathID is where DuckDB lists the bounds of manifest.DeletedPathID. A delete file's partition cannot
// stand in for them: DuckDB lists it under the current spec, whichever its data file has.
const duckDBPathID = 2147483646

// file is a live data or delete file, without its column metrics.
type file struct {
	path                           string
	content                        int32
	size, rows, sequence, snapshot int64
	partition                      *partition
	// flaw says why the file cannot be read, if the manifest shows that.
	flaw string
	// target is the one data file that a position delete names, if the manifest shows that.
	target      string
	equalityIDs []int
}

// partition is a tuple of one spec. An index has one for each, so pointers can be compared.
type partition struct {
	key    string
	spec   metadata.Spec
	values manifest.Partition
}

func (p *partition) kind() manifestKind { return manifestKind{int32(p.spec.ID), manifest.Data} } //nolint:gosec // ids have 32 bits

// index remembers the manifests of a run, so that a newer head costs only its new ones.
type index struct {
	specs      specs
	manifests  map[string][]*file
	partitions map[string]*partition
}

// files returns the live files of a head.
func (x *index) files(ctx context.Context, files objects.Store, h *head) ([]*file, error) {
	known := make(map[string][]*file, len(h.manifests))
	var unread []manifest.Listed
	for _, m := range h.manifests {
		listed, ok := x.manifests[m.Path]
		known[m.Path] = listed
		if _, err := x.specs.of(h, m.SpecID); err != nil {
			return nil, err
		}
		if !ok {
			unread = append(unread, m)
		}
	}
	err := eachEntry(ctx, files, x.specs, unread, func(m manifest.Listed, entry *manifest.Entry) error {
		f, err := x.describe(x.specs[m.SpecID], entry)
		known[m.Path] = append(known[m.Path], f)
		return err
	})
	if err != nil {
		return nil, err
	}
	x.manifests = known
	var live []*file
	for _, m := range slices.Backward(h.manifests) { // Format 1 shows age in no other way.
		live = append(live, known[m.Path]...)
	}
	return live, nil
}

func (x *index) describe(spec metadata.Spec, e *manifest.Entry) (*file, error) {
	key := fmt.Sprint(spec.ID, "/", e.Partition.Key())
	if x.partitions[key] == nil {
		x.partitions[key] = &partition{key: key, spec: spec, values: e.Partition}
	}
	// The path is copied, so that it does not keep the entry's statistics in memory.
	f := &file{
		path: strings.Clone(e.Path), content: e.Content, size: e.Size, rows: e.Rows,
		sequence: max(e.SequenceNumber, 0), snapshot: e.SnapshotID, partition: x.partitions[key], equalityIDs: e.EqualityIDs,
	}
	switch {
	case f.size < 0 || f.rows < 0:
		return nil, unfitf("%q has a negative size or number of rows", f.path)
	case len(e.KeyMetadata) > 0:
		f.flaw = "is encrypted"
	case !strings.EqualFold(e.Format, "parquet"):
		f.flaw = "is not Parquet"
	}
	if f.content == manifest.PositionDeletes {
		f.target = cmp.Or(e.Target(manifest.DeletedPathID), e.Target(duckDBPathID))
	}
	return f, nil
}

func manifestLength(m manifest.Listed) int64 { return min(max(m.Length, 0), manifest.MaxBytes) }

// eachEntry visits the live entries of manifests, in order. It refuses what engines would read in different ways.
func eachEntry(ctx context.Context, files objects.Store, known specs, manifests []manifest.Listed, visit func(manifest.Listed, *manifest.Entry) error) error {
	path := func(m manifest.Listed) string { return m.Path }
	return readInOrder(ctx, files, manifests, path, manifestLength, func(m manifest.Listed, content []byte, err error) error {
		if _, lasting := errors.AsType[unfit](err); lasting { // Some writers record too short a length.
			content, err = readFile(ctx, files, m.Path, manifest.MaxBytes)
		}
		if err != nil {
			return err
		}
		var failure error
		damage := manifest.Read(content, m, known[m.SpecID], manifest.WithStatistics, func(e *manifest.Entry) error {
			switch {
			case e.Status == manifest.Deleted:
			case !hasLiveFiles(m):
				failure = unfitf("the manifest %q has live files, and its list says that it has none", m.Path)
			case e.Content < manifest.Data || e.Content > manifest.EqualityDeletes || (e.Content == manifest.Data) != (m.Content == manifest.Data):
				failure = unfitf("the manifest %q has another content than its list says", m.Path)
			case !e.Partition.Known():
				failure = unfitf("the partition of %q is not known: partition spec %d has a transform that is not known, or does not fit it", e.Path, m.SpecID)
			default:
				failure = visit(m, e)
			}
			return failure
		})
		if failure == nil && damage != nil {
			return unfitf("the manifest %q cannot be read: %v", m.Path, damage)
		}
		return failure
	})
}
