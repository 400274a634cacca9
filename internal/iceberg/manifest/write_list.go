package manifest

import (
	"bytes"
	"errors"
	"strconv"
	"sync"

	"github.com/google/uuid"
	"github.com/klauspost/compress/flate"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// Owner is the snapshot that a list belongs to.
type Owner struct {
	ID                         int64
	Parent                     *int64
	SequenceNumber, FirstRowID int64
}

// EncodeAt returns the list of a snapshot that Serac adds, and how many row ids it gave out. It gives them
// to each data manifest that has none, as old ones have not after an upgrade to format 3. The manifests must be Counted.
func (l List) EncodeAt(snapshotID int64, place metadata.Place) (content []byte, rowIDs int64, err error) {
	content, rowIDs, _, err = l.EncodeOnto(Packed{}, snapshotID, place)
	return content, rowIDs, err
}

// Packed is the last manifests of a list, as Avro blocks. A later list that ends with the same ones can copy them.
type Packed struct {
	count  int
	marker [16]byte
	blocks []byte
}

// EncodeOnto is EncodeAt for a list that ends with tail. If that is empty, it also returns the whole list as one.
func (l List) EncodeOnto(tail Packed, snapshotID int64, place metadata.Place) (content []byte, rowIDs int64, _ Packed, err error) {
	l.Manifests = l.Manifests[:len(l.Manifests)-tail.count]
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
	if tail.count > 0 {
		content, _, err = l.encode(owner, tail.marker)
		return append(content, tail.blocks...), rowIDs, tail, err
	}
	tail = Packed{count: len(l.Manifests), marker: uuid.New()}
	content, tail.blocks, err = l.encode(owner, tail.marker)
	return content, rowIDs, tail, err
}

// Encode returns the list as a file of its format version, which is 1 to 3.
func (l List) Encode(of Owner) ([]byte, error) {
	content, _, err := l.encode(of, uuid.New())
	return content, err
}

// encode returns the file, and the part of it that follows the header.
func (l List) encode(of Owner, marker [16]byte) (content, blocks []byte, _ error) {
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
	w, err := ocf.NewWriter(&file, parsed.(*avro.Schema), ocf.WithSchema(text), ocf.WithMetadata(header), ocf.WithSyncMarker(marker), ocf.WithCodec(deflate{ocf.DeflateCodec(1)}))
	if err != nil {
		return nil, nil, err
	}
	for _, m := range l.Manifests {
		m.Partitions = withEmptyBounds(m.Partitions)
		if err := w.Encode(&m); err != nil {
			return nil, nil, errors.Join(err, w.Close())
		}
	}
	err = w.Close()
	_, blocks, _ = bytes.Cut(file.Bytes(), marker[:]) // the header ends with it
	return file.Bytes(), blocks, err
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
