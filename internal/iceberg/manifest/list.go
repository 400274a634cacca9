package manifest

import (
	"errors"
	"fmt"
	"strconv"
)

// Listed is all that a manifest list says of one manifest. Format 1 lets the counts be nil.
type Listed struct {
	Path              string     `avro:"manifest_path"`
	Length            int64      `avro:"manifest_length"`
	SpecID            int32      `avro:"partition_spec_id"`
	Content           int32      `avro:"content"`
	SequenceNumber    int64      `avro:"sequence_number"`
	MinSequenceNumber int64      `avro:"min_sequence_number"`
	AddedBy           int64      `avro:"added_snapshot_id"`
	AddedFiles        *int32     `avro:"added_files_count"`
	ExistingFiles     *int32     `avro:"existing_files_count"`
	DeletedFiles      *int32     `avro:"deleted_files_count"`
	AddedRows         *int64     `avro:"added_rows_count"`
	ExistingRows      *int64     `avro:"existing_rows_count"`
	DeletedRows       *int64     `avro:"deleted_rows_count"`
	Partitions        *[]Summary `avro:"partitions"`
	KeyMetadata       *[]byte    `avro:"key_metadata"`
	FirstRowID        *int64     `avro:"first_row_id"`
}

// Summary bounds one partition field's values in a manifest.
type Summary struct {
	ContainsNull bool    `avro:"contains_null"`
	ContainsNaN  *bool   `avro:"contains_nan"`
	Lower        *[]byte `avro:"lower_bound"`
	Upper        *[]byte `avro:"upper_bound"`
}

// Counted reports whether none of the counts is nil.
func (m *Listed) Counted() bool {
	return m.AddedFiles != nil && m.ExistingFiles != nil && m.DeletedFiles != nil && m.AddedRows != nil && m.ExistingRows != nil && m.DeletedRows != nil
}

// WithoutFiles returns the entry with every count at 0.
func (m Listed) WithoutFiles() Listed {
	m.AddedFiles, m.ExistingFiles, m.DeletedFiles = new(int32), new(int32), new(int32)
	m.AddedRows, m.ExistingRows, m.DeletedRows = new(int64), new(int64), new(int64)
	return m
}

// Count adds a file to the counts of an entry that is Counted.
func (m *Listed) Count(e *Entry) {
	files, rows := m.ExistingFiles, m.ExistingRows
	switch e.Status {
	case Added:
		files, rows = m.AddedFiles, m.AddedRows
	case Deleted:
		files, rows = m.DeletedFiles, m.DeletedRows
	}
	*files, *rows = *files+1, *rows+max(e.Rows, 0)
}

// ErrTooLarge is for a list or a block that takes over MaxBytes in memory, which its compressed length does not bound.
var ErrTooLarge = errors.New("the file is too large once unpacked")

// weight is about what an entry takes in memory.
func (m *Listed) weight() int {
	length := func(b *[]byte) int {
		if b == nil {
			return 0
		}
		return len(*b)
	}
	size := 256 + len(m.Path) + length(m.KeyMetadata)
	if m.Partitions != nil {
		for _, s := range *m.Partitions {
			size += 96 + length(s.Lower) + length(s.Upper)
		}
	}
	return size
}

// List is a whole manifest list.
type List struct {
	FormatVersion int
	Manifests     []Listed
}

// Footprint is about what the list takes in memory.
func (l List) Footprint() (size int) {
	for i := range l.Manifests {
		size += l.Manifests[i].weight()
	}
	return size
}

var wholeList = &projection{name: "manifest list", fields: listFields, needs: "manifest_path"}

// ReadList refuses a list that has a field which Listed lacks, so that writing it again loses nothing.
func ReadList(content []byte) (List, error) {
	c, err := open(content, wholeList)
	if err != nil {
		return List{}, err
	}
	if c.unknown != "" {
		return List{}, fmt.Errorf("the manifest list has the unknown field %.100q", c.unknown)
	}
	return readList(c)
}

// ReadKnown is ReadList, but passes over unknown fields as Java does.
func ReadKnown(content []byte) (List, error) {
	c, err := open(content, wholeList)
	if err != nil {
		return List{}, err
	}
	return readList(c)
}

func readList(c container) (List, error) {
	list, size := List{FormatVersion: versionOf(c)}, 0
	err := each(c, func(m *Listed) error {
		size += m.weight()
		if size > MaxBytes {
			return ErrTooLarge
		}
		list.Manifests = append(list.Manifests, *m)
		return nil
	})
	if err != nil {
		return List{}, err
	}
	return list, nil
}

// versionOf tells a list's format version by its fields if the header does not, as DuckDB's does not.
func versionOf(c container) int {
	switch stated, err := strconv.Atoi(string(c.header.Meta["format-version"])); {
	case err == nil:
		return stated
	case c.has["first_row_id"]:
		return 3
	case c.has["sequence_number"]:
		return 2
	}
	return 1
}
