package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/twmb/avro/ocf"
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

// ErrTooLarge is for a list that takes over MaxBytes in memory, which its compressed length does not bound.
var ErrTooLarge = errors.New("the manifest list is too large once unpacked")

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

// ReadList refuses a list that has a field which Listed lacks, so that writing it again loses nothing.
func ReadList(content []byte) (List, error) {
	records, err := ocf.NewReader(bytes.NewReader(content))
	if err != nil {
		return List{}, fmt.Errorf("not a manifest list: %w", err)
	}
	defer records.Close()
	var list List
	list.FormatVersion, err = strconv.Atoi(string(records.Metadata()["format-version"]))
	if err != nil {
		list.FormatVersion = versionOf(records.Schema().String())
	}
	for size := 0; ; {
		var m struct {
			Listed
			// Java called the counts so until 1.4.
			OldAdded    *int32 `avro:"added_data_files_count"`
			OldExisting *int32 `avro:"existing_data_files_count"`
			OldDeleted  *int32 `avro:"deleted_data_files_count"`
		}
		if err := records.Decode(&m); errors.Is(err, io.EOF) {
			return list, nil
		} else if err != nil {
			return List{}, fmt.Errorf("damaged or unknown manifest list: %w", err)
		}
		m.AddedFiles, m.ExistingFiles, m.DeletedFiles = cmp.Or(m.AddedFiles, m.OldAdded), cmp.Or(m.ExistingFiles, m.OldExisting), cmp.Or(m.DeletedFiles, m.OldDeleted)
		size += m.weight()
		if size > MaxBytes {
			return List{}, ErrTooLarge
		}
		list.Manifests = append(list.Manifests, m.Listed)
	}
}

// versionOf tells a list's format version by its fields, since DuckDB leaves it out of the header.
func versionOf(schema string) int {
	switch {
	case strings.Contains(schema, `"first_row_id"`):
		return 3
	case strings.Contains(schema, `"sequence_number"`):
		return 2
	}
	return 1
}
