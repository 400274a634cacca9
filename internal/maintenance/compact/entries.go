package compact

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/iceberg/literal"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/objects"
)

// deletedPathID is the column file_path of a position delete file.
const deletedPathID = 2147483546

// file is a live data or delete file, without its column metrics.
type file struct {
	path                           string
	content                        iceberg.ManifestEntryContent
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
	spec   iceberg.PartitionSpec
	values map[int]any
}

// index remembers the manifests of a run, so that a newer head costs only its new ones.
type index struct {
	manifests  map[string][]*file
	partitions map[string]*partition
}

// files returns the live files of a head.
func (x *index) files(ctx context.Context, files objects.Store, h *head) ([]*file, error) {
	known := make(map[string][]*file, len(h.manifests))
	var unread []iceberg.ManifestFile
	for _, m := range h.manifests {
		listed, ok := x.manifests[m.FilePath()]
		known[m.FilePath()] = listed
		if !ok {
			unread = append(unread, m)
		}
	}
	err := eachEntry(ctx, files, unread, func(m iceberg.ManifestFile, entry iceberg.ManifestEntry) error {
		f, err := x.describe(h.layout, entry)
		known[m.FilePath()] = append(known[m.FilePath()], f)
		return err
	})
	if err != nil {
		return nil, err
	}
	x.manifests = known
	var live []*file
	for _, m := range slices.Backward(h.manifests) { // Format 1 shows age in no other way.
		live = append(live, known[m.FilePath()]...)
	}
	return live, nil
}

func (x *index) describe(l *layout, entry iceberg.ManifestEntry) (*file, error) {
	d := entry.DataFile()
	spec, err := l.spec(d.SpecID())
	if err != nil {
		return nil, err
	}
	key, err := partitionKey(spec, d)
	if err != nil {
		return nil, err
	}
	if x.partitions[key] == nil {
		x.partitions[key] = &partition{key: key, spec: spec, values: d.Partition()}
	}
	f := &file{
		path: d.FilePath(), content: d.ContentType(), size: d.FileSizeBytes(), rows: d.Count(),
		sequence: max(entry.SequenceNum(), 0), snapshot: entry.SnapshotID(), partition: x.partitions[key], equalityIDs: d.EqualityFieldIDs(),
	}
	switch {
	case f.size < 0 || f.rows < 0:
		return nil, unfitf("%q has a negative size or number of rows", f.path)
	case len(d.KeyMetadata()) > 0:
		f.flaw = "is encrypted"
	case !strings.EqualFold(string(d.FileFormat()), string(iceberg.ParquetFile)):
		f.flaw = "is not Parquet"
	}
	if f.content != iceberg.EntryContentPosDeletes {
		return f, nil
	}
	if target := d.ReferencedDataFile(); target != nil {
		f.target = *target
	} else if lower := d.LowerBoundValues()[deletedPathID]; bytes.Equal(lower, d.UpperBoundValues()[deletedPathID]) {
		f.target = string(lower)
	}
	return f, nil
}

// partitionKey is the same for equal tuples, whichever writer typed them and whether or not
// a column has been widened since.
func partitionKey(spec iceberg.PartitionSpec, d iceberg.DataFile) (string, error) {
	values := d.Partition()
	key := fmt.Append(nil, spec.ID())
	for _, field := range spec.Fields() {
		value, found := values[field.FieldID]
		if _, void := field.Transform.(iceberg.VoidTransform); void {
			continue
		} else if !found {
			return "", unfitf("the manifest entry of %q has no partition field %d", d.FilePath(), field.FieldID)
		}
		// A value that iceberg-go has left undecoded has no plain form.
		key = fmt.Appendf(key, "/%#v", cmp.Or(literal.Plain(value), value))
	}
	return string(key), nil
}

// eachEntry visits the live entries of manifests, in order.
func eachEntry(ctx context.Context, files objects.Store, manifests []iceberg.ManifestFile, visit func(iceberg.ManifestFile, iceberg.ManifestEntry) error) error {
	size := func(m iceberg.ManifestFile) int64 { return min(max(m.Length(), 0), manifest.MaxBytes) }
	return readInOrder(ctx, files, manifests, iceberg.ManifestFile.FilePath, size, func(m iceberg.ManifestFile, content []byte, err error) error {
		if err != nil {
			return err
		}
		live := int32(0)
		err = decodeEntries(m, content, func(entry iceberg.ManifestEntry) error {
			if entry.Status() == iceberg.EntryStatusDELETED {
				return nil
			}
			live++
			return visit(m, entry)
		})
		// Avro has no end mark, so a manifest that was cut between two blocks reads well.
		if want := m.AddedDataFiles() + m.ExistingDataFiles(); err == nil && live != want {
			return unfitf("the manifest %q has %d live files, and its list says %d", m.FilePath(), live, want)
		}
		return err
	})
}

func decodeEntries(m iceberg.ManifestFile, content []byte, visit func(iceberg.ManifestEntry) error) (err error) {
	defer recovered(&err)
	reader, err := iceberg.NewManifestReader(m, bytes.NewReader(content))
	if err != nil {
		return unfitf("the manifest %q cannot be read: %v", m.FilePath(), err)
	}
	defer func() { _ = reader.Close() }() // It only frees a codec.
	for {
		entry, err := reader.ReadEntry()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return unfitf("the manifest %q cannot be read: %v", m.FilePath(), err)
		}
		if err := visit(entry); err != nil {
			return err
		}
	}
}
