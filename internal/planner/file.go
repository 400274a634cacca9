package planner

import (
	"fmt"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

// file is a live entry of a manifest.
type file struct {
	*manifest.Entry
	layout  *layout
	schemas *schemas
}

// contentFile is the protocol's DataFile or DeleteFile.
type contentFile struct {
	Content      string         `json:"content"`
	Path         string         `json:"file-path"`
	Format       string         `json:"file-format"`
	SpecID       int            `json:"spec-id"`
	Partition    jsontext.Value `json:"partition"`
	Size         int64          `json:"file-size-in-bytes"`
	Records      int64          `json:"record-count"`
	KeyMetadata  string         `json:"key-metadata,omitempty"`
	SplitOffsets []int64        `json:"split-offsets,omitempty"`
	SortOrderID  *int           `json:"sort-order-id,omitzero"`
	FirstRowID   *int64         `json:"first-row-id,omitzero"`

	ColumnSizes *byColumn[int64]  `json:"column-sizes,omitzero"`
	ValueCounts *byColumn[int64]  `json:"value-counts,omitzero"`
	NullCounts  *byColumn[int64]  `json:"null-value-counts,omitzero"`
	NaNCounts   *byColumn[int64]  `json:"nan-value-counts,omitzero"`
	LowerBounds *byColumn[string] `json:"lower-bounds,omitzero"`
	UpperBounds *byColumn[string] `json:"upper-bounds,omitzero"`

	EqualityIDs []int `json:"equality-ids,omitempty"`
	// Referenced is not in the protocol's schema, but Java cannot read a deletion vector without it.
	Referenced    string `json:"referenced-data-file,omitempty"`
	ContentOffset *int64 `json:"content-offset,omitzero"`
	ContentSize   *int64 `json:"content-size-in-bytes,omitzero"`
}

type byColumn[V any] struct {
	Keys   []int `json:"keys"`
	Values []V   `json:"values"`
}

// add appends a column's statistic. It makes the list if there is none, since an empty one is left out.
func (all *byColumn[V]) add(id int, v V) *byColumn[V] {
	if all == nil {
		all = &byColumn[V]{}
	}
	all.Keys, all.Values = append(all.Keys, id), append(all.Values, v)
	return all
}

var contents = map[int32]string{manifest.Data: "data", manifest.PositionDeletes: "position-deletes", manifest.EqualityDeletes: "equality-deletes"}

// describe includes the statistics of some columns. It mends the partition of a data file first.
func (f *file) describe(columns []int) (contentFile, error) {
	if f.Content == manifest.Data {
		if err := f.mendPartition(); err != nil {
			return contentFile{}, err
		}
	}
	partition, err := f.layout.spell(f.Partition)
	c := contentFile{
		Content: contents[f.Content], Path: f.Path, Format: strings.ToLower(f.Format),
		SpecID: f.layout.spec.ID, Partition: partition, Size: f.Size, Records: f.Rows,
		KeyMetadata: upperHex(string(f.KeyMetadata)), SplitOffsets: f.SplitOffsets, SortOrderID: f.SortOrderID, FirstRowID: f.FirstRowID,
		EqualityIDs: f.EqualityIDs, ContentOffset: f.ContentOffset, ContentSize: f.ContentSize,
	}
	for _, id := range columns {
		c.addStatistics(f, id)
	}
	return c, err
}

// addStatistics leaves out those that cannot be true, on which a client would fail or lose rows.
func (c *contentFile) addStatistics(f *file, id int) {
	t := f.schemas.typeOf(id)
	s := f.statistics(id, t)
	if size, found := f.ColumnSizes.Of(id); found {
		c.ColumnSizes = c.ColumnSizes.add(id, size)
	}
	if s.values != uncounted {
		c.ValueCounts = c.ValueCounts.add(id, s.values)
	}
	if s.nulls != uncounted {
		c.NullCounts = c.NullCounts.add(id, s.nulls)
	}
	if s.nans != uncounted {
		c.NaNCounts = c.NaNCounts.add(id, s.nans)
	}
	if s.badBounds && isComparable(t) {
		return
	}
	// The protocol's example has typed values, but Java and iceberg-go read only the binary form.
	spell := func(stored string, bound value) string {
		if t == iceberg.PrimitiveTypes.Timestamp || t == iceberg.PrimitiveTypes.TimestampNs {
			stored = bytesOf(t, bound) // Java does not scale a bound from when the column was a date.
		}
		return upperHex(stored)
	}
	if stored, found := f.LowerBounds.Of(id); found {
		c.LowerBounds = c.LowerBounds.add(id, spell(stored, s.lower))
	}
	if stored, found := f.UpperBounds.Of(id); found {
		c.UpperBounds = c.UpperBounds.add(id, spell(stored, s.upper))
	}
}

func upperHex(content string) string { return fmt.Sprintf("%X", content) }

// marshal escapes what Lambda's envelope would, so that the envelope at most doubles a page.
func marshal(v any) ([]byte, error) { return json.Marshal(v, jsontext.EscapeForHTML(true)) }
