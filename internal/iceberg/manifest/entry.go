package manifest

import (
	"path"
	"slices"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// The statuses of an entry.
const (
	Existing = 0
	Added    = 1
	// Deleted only records a file's removal.
	Deleted = 2
)

// The contents of a file. A manifest of either kind of deletes has the content 1.
const (
	Data            = 0
	PositionDeletes = 1
	EqualityDeletes = 2
)

// Unassigned is a sequence number that the manifest list is yet to give, or that no writer recorded.
const Unassigned = -1

// Entry is one of a manifest's, with what it inherits from the list filled in.
type Entry struct {
	Status                                         int32
	SnapshotID, SequenceNumber, FileSequenceNumber int64
	File
}

// File is a data file or a delete file. Real writers get its Rows, Size and statistics wrong, so check them before you trust them.
type File struct {
	Content int32  `avro:"content"`
	Path    string `avro:"file_path"`
	// Format is in whatever letter case its writer chose.
	Format    string    `avro:"file_format"`
	Partition Partition `avro:"-"`
	Rows      int64     `avro:"record_count"`
	Size      int64     `avro:"file_size_in_bytes"`

	ColumnSizes ByColumn[int64] `avro:"column_sizes"`
	ValueCounts ByColumn[int64] `avro:"value_counts"`
	NullCounts  ByColumn[int64] `avro:"null_value_counts"`
	NaNCounts   ByColumn[int64] `avro:"nan_value_counts"`
	// Bounds are bytes, in Iceberg's form for single values.
	LowerBounds ByColumn[string] `avro:"lower_bounds"`
	UpperBounds ByColumn[string] `avro:"upper_bounds"`

	KeyMetadata  []byte  `avro:"key_metadata"`
	SplitOffsets []int64 `avro:"split_offsets"`
	EqualityIDs  []int   `avro:"equality_ids"`
	SortOrderID  *int    `avro:"sort_order_id"`
	FirstRowID   *int64  `avro:"first_row_id"`
	// Referenced is the one data file that a delete file applies to. The other two locate a deletion vector in its file.
	Referenced    *string `avro:"referenced_data_file"`
	ContentOffset *int64  `avro:"content_offset"`
	ContentSize   *int64  `avro:"content_size_in_bytes"`
}

// DeletedPathID is the field id of the column file_path of a position delete file.
const DeletedPathID = 2147483546

// DuckDBPathID is the field id under which DuckDB lists the bounds of that column.
const DuckDBPathID = 2147483646

// Target returns the one data file that a position delete file names, or "". Its partition cannot stand in
// for that: DuckDB lists a delete under the current spec, whichever its data file has.
func (f *File) Target() string {
	if f.Content != PositionDeletes {
		return ""
	}
	if f.Referenced != nil && *f.Referenced != "" {
		return *f.Referenced
	}
	for _, id := range []int{DeletedPathID, DuckDBPathID} {
		lower, _ := f.LowerBounds.Of(id)
		upper, _ := f.UpperBounds.Of(id)
		// Equal bounds may have been cut short, unless they end as a data file's name does.
		if lower == upper && slices.Contains([]string{".parquet", ".orc", ".avro"}, path.Ext(lower)) {
			return lower
		}
	}
	return ""
}

// Metric is a statistic of the column whose field id is Key.
type Metric[V any] struct {
	Key   int `avro:"key"`
	Value V   `avro:"value"`
}

// ByColumn is one kind of statistic. It is nil if the writer left it out.
type ByColumn[V any] []Metric[V]

// Of searches for a column's.
func (all ByColumn[V]) Of(id int) (value V, found bool) {
	for i := range all {
		if all[i].Key == id {
			return all[i].Value, true
		}
	}
	return value, false
}

// storedEntry is an Entry as a manifest holds it.
type storedEntry struct {
	entryHeader
	File storedFile `avro:"data_file"`
}

type entryHeader struct {
	Status       int32  `avro:"status"`
	Snapshot     *int64 `avro:"snapshot_id"`
	Sequence     *int64 `avro:"sequence_number"`
	FileSequence *int64 `avro:"file_sequence_number"`
}

type storedFile struct {
	File
	Tuple     map[string]any `avro:"partition"`
	BlockSize int64          `avro:"block_size_in_bytes"`
}

// decodedEntry is a storedEntry that Read uses over and over. Its statistics hide those of File, in the one
// shape that the Avro library decodes without reflection, and into the memory of the entry before.
type decodedEntry struct {
	entryHeader
	File struct {
		storedFile
		ColumnSizes *[]*Metric[int64]  `avro:"column_sizes"`
		ValueCounts *[]*Metric[int64]  `avro:"value_counts"`
		NullCounts  *[]*Metric[int64]  `avro:"null_value_counts"`
		NaNCounts   *[]*Metric[int64]  `avro:"nan_value_counts"`
		LowerBounds *[]*Metric[string] `avro:"lower_bounds"`
		UpperBounds *[]*Metric[string] `avro:"upper_bounds"`
	} `avro:"data_file"`
}

// blank forgets all that an Entry may share with it.
func (d *decodedEntry) blank() *decodedEntry {
	clear(d.File.Tuple)
	d.File.File = File{}
	return d
}

// file returns a copy, with its statistics.
func (d *decodedEntry) file() File {
	from, f := &d.File, d.File.File
	f.ColumnSizes, f.ValueCounts = copyMetrics(from.ColumnSizes), copyMetrics(from.ValueCounts)
	f.NullCounts, f.NaNCounts = copyMetrics(from.NullCounts), copyMetrics(from.NaNCounts)
	f.LowerBounds, f.UpperBounds = copyMetrics(from.LowerBounds), copyMetrics(from.UpperBounds)
	return f
}

// copyMetrics leaves out the nulls that some writers' schemas allow.
func copyMetrics[V any](decoded *[]*Metric[V]) ByColumn[V] {
	if decoded == nil {
		return nil
	}
	all := make(ByColumn[V], 0, len(*decoded))
	for _, m := range *decoded {
		if m != nil {
			all = append(all, *m)
		}
	}
	return all
}

// Detail says how much of each entry to read.
type Detail bool

// Statistics are most of an entry, and of the time that it takes.
const (
	WithStatistics    Detail = true
	WithoutStatistics Detail = false
)

func everyEntryField() []field { return entryFields(3) }

var (
	wholeEntry = &projection{name: "manifest file", fields: everyEntryField, needs: "file_path"}
	plainEntry = &projection{name: "manifest file", fields: everyEntryField, needs: "file_path",
		except: []string{"column_sizes", "value_counts", "null_value_counts", "nan_value_counts", "lower_bounds", "upper_bounds"}}
	entryPath = &projection{name: "manifest file", fields: everyEntryField, needs: "file_path", only: []string{"status", "data_file", "file_path"}}
)

// Read visits every entry of a manifest, also the Deleted ones, and visit may keep them. m is the list's entry for
// it, and spec the one that m names: writers get the manifest's own header wrong. After the last, Read fails
// if the manifest was cut short. An error of visit is returned as it is.
func Read(content []byte, m Listed, spec metadata.Spec, detail Detail, visit func(*Entry) error) error {
	p := plainEntry
	if detail == WithStatistics {
		p = wholeEntry
	}
	c, err := open(content, p)
	if err != nil {
		return err
	}
	tuples, live, nextRowID := newTupleReader(spec, c.partition), 0, m.FirstRowID
	err = eachInto(c, new(decodedEntry).blank, func(stored *decodedEntry) error {
		e := stored.inherit(m, stored.file())
		e.Partition = tuples.read(stored.File.Tuple)
		switch {
		case m.FirstRowID == nil || e.Content != Data:
			e.FirstRowID = nil
		case e.FirstRowID == nil && e.Status != Deleted:
			e.FirstRowID, nextRowID = nextRowID, new(*nextRowID+e.Rows)
		}
		if e.Status != Deleted {
			live++
		}
		return visit(e)
	})
	if err != nil {
		return err
	}
	return m.named().CheckWhole(content, live)
}

func (s *entryHeader) inherit(m Listed, f File) *Entry {
	// An old entry without a number is from format 1, where all are 0.
	e := &Entry{Status: s.Status, SnapshotID: m.AddedBy, FileSequenceNumber: Unassigned, File: f}
	if s.Status == Added || m.SequenceNumber == 0 {
		e.SequenceNumber, e.FileSequenceNumber = m.SequenceNumber, m.SequenceNumber
	}
	if s.Snapshot != nil {
		e.SnapshotID = *s.Snapshot
	}
	if s.Sequence != nil {
		e.SequenceNumber = *s.Sequence
	}
	if s.FileSequence != nil {
		e.FileSequenceNumber = *s.FileSequence
	}
	return e
}

// Files returns the data and delete files that are live in a manifest.
func Files(manifest []byte) (paths []string, _ error) {
	c, err := open(manifest, entryPath)
	if err != nil {
		return nil, err
	}
	type entry struct {
		Status int `avro:"status"`
		File   struct {
			Path string `avro:"file_path"`
		} `avro:"data_file"`
	}
	err = each(c, func(e *entry) error {
		if e.Status != Deleted {
			paths = append(paths, e.File.Path)
		}
		return nil
	})
	return paths, err
}

// Additions is what a manifest holds, for one that is to move to another place in a table's history.
type Additions struct {
	Files, Records, Bytes int64
	// Movable says that every entry adds an unencrypted data file in the given snapshot, and
	// inherits its sequence numbers and its row ids from the manifest list.
	Movable bool
}

// AdditionsOf reads a manifest that is said to be a snapshot's own.
func AdditionsOf(manifest []byte, snapshotID int64) (Additions, error) {
	c, err := open(manifest, plainEntry)
	if err != nil {
		return Additions{}, err
	}
	all := Additions{Movable: c.has["record_count"] && c.has["file_size_in_bytes"]}
	err = each(c, func(e *storedEntry) error {
		f := &e.File
		all.Files, all.Records, all.Bytes = all.Files+1, all.Records+f.Rows, all.Bytes+f.Size
		all.Movable = all.Movable && e.Status == Added && (e.Snapshot == nil || *e.Snapshot == snapshotID) &&
			e.Sequence == nil && e.FileSequence == nil && f.FirstRowID == nil &&
			f.Content == Data && len(f.KeyMetadata) == 0 && f.Rows >= 0 && all.Records >= 0
		return nil
	})
	return all, err
}
