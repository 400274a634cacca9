package manifest

import (
	"bytes"
	"errors"
	"strconv"

	"github.com/google/uuid"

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
// It changes them in place.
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
		m := &l.Manifests[i]
		if m.SequenceNumber == Unassigned && m.AddedBy == snapshotID {
			m.SequenceNumber = place.SequenceNumber
			if m.MinSequenceNumber == Unassigned {
				m.MinSequenceNumber = place.SequenceNumber
			}
		}
		if l.FormatVersion >= 3 && m.Content == 0 && m.FirstRowID == nil {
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
	var file bytes.Buffer
	w, err := create(&file, schemaOf("manifest_file", listFields(), l.FormatVersion, ""), wholeList, header, marker)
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
