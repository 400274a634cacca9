package manifest

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/twmb/avro/ocf"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// blockSize is what Java writes for a field that format 1 requires and nobody reads.
const blockSize = 64 << 20

// Writer makes one manifest, in memory.
type Writer struct {
	spec      metadata.Spec
	listed    Listed
	summaries []summarizer
	file      bytes.Buffer
	records   *ocf.Writer
}

// NewWriter begins a manifest of a snapshot. Its content is Data, or 1 for deletes.
func NewWriter(spec metadata.Spec, formatVersion int, content int32, snapshotID int64) (*Writer, error) {
	if spec.SchemaJSON == nil {
		return nil, fmt.Errorf("no schema has the columns of partition spec %d", spec.ID)
	}
	w := &Writer{spec: spec, listed: Listed{
		SpecID: int32(spec.ID), Content: content, SequenceNumber: Unassigned, MinSequenceNumber: Unassigned, AddedBy: snapshotID, //nolint:gosec // ids have 32 bits
	}.WithoutFiles()}
	var fields []string
	for _, f := range spec.Fields {
		kind := avroTypeOf(f)
		if kind == "" {
			return nil, fmt.Errorf("the partition field %.100q has the transform %.40q, or a type, that is not known", f.Name, f.Transform)
		}
		fields = append(fields, fmt.Sprintf(`{"name":%q,"type":["null",%s],"default":null,"field-id":%d}`, avroNameOf(f), kind, f.ID))
		w.summaries = append(w.summaries, summarizer{Primitive: f.Type})
	}
	header := map[string][]byte{
		"format-version": []byte(strconv.Itoa(formatVersion)), "schema": spec.SchemaJSON, "schema-id": []byte(strconv.Itoa(spec.SchemaID)),
		"partition-spec": spec.FieldsJSON, "partition-spec-id": []byte(strconv.Itoa(spec.ID)),
	}
	if formatVersion >= 2 {
		header["content"] = []byte(map[int32]string{Data: "data", 1: "deletes"}[content])
	}
	var err error
	w.records, err = create(&w.file, schemaOf("manifest_entry", entryFields(formatVersion), formatVersion, strings.Join(fields, ",")), wholeEntry, header, uuid.New())
	return w, err
}

// avroNameOf replaces a name that Avro does not allow. Readers go by the id.
func avroNameOf(f metadata.PartitionField) string {
	const letters, replaced = "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", "_partition_"
	if strings.IndexAny(f.Name, letters) != 0 || strings.Trim(f.Name, letters+"0123456789") != "" || strings.HasPrefix(f.Name, replaced) {
		return fmt.Sprint(replaced, f.ID)
	}
	return f.Name
}

// Add writes an entry as it is given. A sequence number that is Unassigned is left for the list to give.
func (w *Writer) Add(e *Entry) error {
	if len(e.Partition) != len(w.spec.Fields) || !e.Partition.Known() {
		return fmt.Errorf("the partition of %q does not fit partition spec %d", e.Path, w.spec.ID)
	}
	stored := storedEntry{entryHeader: entryHeader{Status: e.Status, Snapshot: &e.SnapshotID}}
	if e.SequenceNumber != Unassigned {
		stored.Sequence = &e.SequenceNumber
	}
	if e.FileSequenceNumber != Unassigned {
		stored.FileSequence = &e.FileSequenceNumber
	}
	stored.File.File, stored.File.BlockSize, stored.File.Tuple = e.File, blockSize, make(map[string]any, len(e.Partition))
	stored.File.Format = strings.ToUpper(e.Format)
	for i, v := range e.Partition {
		stored.File.Tuple["p"+strconv.Itoa(i)] = v.stored(w.spec.Fields[i].Type)
		w.summaries[i].add(v)
	}
	m := &w.listed
	m.Count(e)
	if e.Status != Deleted && e.SequenceNumber != Unassigned && (m.MinSequenceNumber == Unassigned || e.SequenceNumber < m.MinSequenceNumber) {
		m.MinSequenceNumber = e.SequenceNumber
	}
	return w.records.Encode(&stored)
}

// Finish returns the file, and its entry for List.EncodeAt, which gives it its sequence number.
func (w *Writer) Finish(path string) ([]byte, Listed, error) {
	err := w.records.Close()
	w.listed.Path, w.listed.Length, w.listed.Partitions = path, int64(w.file.Len()), summarize(w.summaries)
	return w.file.Bytes(), w.listed, err
}
