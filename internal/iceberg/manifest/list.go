package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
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

// Owner is the snapshot that a list belongs to.
type Owner struct {
	ID                         int64
	Parent                     *int64
	SequenceNumber, FirstRowID int64
}

// EncodeAt returns the list of a snapshot that Serac adds, and how many row ids it gave out. It gives them
// to each data manifest that has none, as old ones have not after an upgrade to format 3. The manifests must be Counted.
func (l List) EncodeAt(snapshotID int64, place metadata.Place) (content []byte, rowIDs int64, err error) {
	for i := range l.Manifests {
		if m := &l.Manifests[i]; l.FormatVersion >= 3 && m.Content == 0 && m.FirstRowID == nil {
			m.FirstRowID = new(place.FirstRowID + rowIDs)
			rowIDs += *m.AddedRows + *m.ExistingRows
		}
	}
	owner := Owner{ID: snapshotID, SequenceNumber: place.SequenceNumber, FirstRowID: place.FirstRowID}
	if place.Parent != nil {
		owner.Parent = &place.Parent.ID
	}
	content, err = l.Encode(owner)
	return content, rowIDs, err
}

// Encode returns the list as a file of its format version, which is 1 to 3.
func (l List) Encode(of Owner) ([]byte, error) {
	number := func(n int64) []byte { return strconv.AppendInt(nil, n, 10) }
	header := map[string][]byte{"format-version": number(int64(l.FormatVersion)), "snapshot-id": number(of.ID), "parent-snapshot-id": []byte("null")}
	if of.Parent != nil {
		header["parent-snapshot-id"] = number(*of.Parent)
	}
	if l.FormatVersion >= 2 {
		header["sequence-number"] = number(of.SequenceNumber)
	}
	if l.FormatVersion >= 3 {
		header["first-row-id"] = number(of.FirstRowID)
	}
	text := listSchema(l.FormatVersion)
	parsed, known := listSchemas.Load(text)
	if !known {
		parsed, _ = listSchemas.LoadOrStore(text, avro.MustParse(text))
	}
	var file bytes.Buffer
	w, err := ocf.NewWriter(&file, parsed.(*avro.Schema), ocf.WithSchema(text), ocf.WithMetadata(header), ocf.WithCodec(deflate{ocf.DeflateCodec(1)}))
	if err != nil {
		return nil, err
	}
	for _, m := range l.Manifests {
		m.Partitions = withEmptyBounds(m.Partitions)
		if err := w.Encode(&m); err != nil {
			return nil, errors.Join(err, w.Close())
		}
	}
	err = w.Close()
	return file.Bytes(), err
}

// withEmptyBounds replaces pointers to nil slices, which Avro's encoder writes as null. Readers take
// a null bound to mean that every value is null, and pass the manifest over.
func withEmptyBounds(summaries *[]Summary) *[]Summary {
	if summaries == nil {
		return nil
	}
	present := func(bound *[]byte) *[]byte {
		if bound != nil && *bound == nil {
			return &[]byte{}
		}
		return bound
	}
	all := make([]Summary, len(*summaries))
	for i, s := range *summaries {
		all[i] = Summary{s.ContainsNull, s.ContainsNaN, present(s.Lower), present(s.Upper)}
	}
	return &all
}

var listSchemas sync.Map

// listSchema is the specification's manifest_file, with the field ids by which readers know its parts.
func listSchema(version int) string {
	required := func(id int, name, kind string) string {
		return `,{"name":"` + name + `","type":` + kind + `,"field-id":` + strconv.Itoa(id) + `}`
	}
	optional := func(id int, name, kind string) string { return required(id, name, `["null",`+kind+`],"default":null`) }
	const integer, long, boolean, binary = `"int"`, `"long"`, `"boolean"`, `"bytes"`
	fields, count := required(500, "manifest_path", `"string"`)+required(501, "manifest_length", long)+required(502, "partition_spec_id", integer), optional
	if version >= 2 {
		fields, count = fields+required(517, "content", integer)+required(515, "sequence_number", long)+required(516, "min_sequence_number", long), required
	}
	summary := required(509, "contains_null", boolean) + optional(518, "contains_nan", boolean) + optional(510, "lower_bound", binary) + optional(511, "upper_bound", binary)
	fields += required(503, "added_snapshot_id", long) +
		count(504, "added_files_count", integer) + count(505, "existing_files_count", integer) + count(506, "deleted_files_count", integer) +
		count(512, "added_rows_count", long) + count(513, "existing_rows_count", long) + count(514, "deleted_rows_count", long) +
		optional(507, "partitions", `{"type":"array","element-id":508,"items":{"type":"record","name":"r508","fields":[`+summary[1:]+`]}}`) +
		optional(519, "key_metadata", binary)
	if version >= 3 {
		fields += optional(520, "first_row_id", long)
	}
	return `{"type":"record","name":"manifest_file","fields":[` + fields[1:] + `]}`
}

// deflate is the codec that every reader has. It reuses compressors, since making one costs more than a small list.
type deflate struct{ ocf.Codec }

var compressors sync.Pool

func (deflate) Compress(block []byte) ([]byte, error) {
	var packed bytes.Buffer
	w, _ := compressors.Get().(*flate.Writer)
	if w == nil {
		w, _ = flate.NewWriter(nil, flate.BestSpeed) // it fails only for a level out of range
	}
	defer compressors.Put(w)
	w.Reset(&packed)
	_, err := w.Write(block)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}
