package datafile

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// openChunk opens a column in a row group. That includes one of fixed-length values in DELTA_BYTE_ARRAY, as Java's version 2 pages have for UUIDs and wide
// decimals. arrow-go decodes that only for values of any length, so it is told that they are such.
func (r *Reader) openChunk(group *file.RowGroupReader, column *schema.Column, index int) (file.ColumnChunkReader, error) {
	about, err := group.MetaData().ColumnChunk(index)
	if err != nil {
		return nil, err
	}
	r.properties.PageStreamingEnabled = r.streamsPages && about.TotalUncompressedSize() >= minStreamedBytes
	if column.PhysicalType() != parquet.Types.FixedLenByteArray || !slices.Contains(about.Encodings(), parquet.Encodings.DeltaByteArray) {
		return group.Column(index)
	}
	pages, err := group.GetColumnPageReader(index)
	if err != nil {
		return nil, err
	}
	anyLength := schema.NewColumn(schema.NewByteArrayNode(column.Name(), parquet.Repetitions.Optional, noID), column.MaxDefinitionLevel(), column.MaxRepetitionLevel())
	chunk := file.NewColumnReader(anyLength, deltaPages{pages, column.TypeLength()}, memory.DefaultAllocator, r.parquet.BufferPool()) //nolint:staticcheck // It has no successor that takes other pages.
	return deltaChunk{chunk.(*file.ByteArrayColumnChunkReader), column.TypeLength()}, nil
}

// deltaPages puts its length before each value of the dictionary, which the chunk's first pages may use.
type deltaPages struct {
	file.PageReader
	length int
}

func (p deltaPages) Page() file.Page {
	page := p.PageReader.Page()
	if dictionary, ok := page.(*file.DictionaryPage); ok {
		return p.withLengths(dictionary)
	}
	if page != nil && parquet.Encoding(page.Encoding()) == parquet.Encodings.Plain {
		panic("a chunk has both plain and delta pages") // Its reader has no other way to fail.
	}
	return page
}

func (p deltaPages) GetDictionaryPage() (*file.DictionaryPage, error) {
	page, err := p.PageReader.GetDictionaryPage()
	if page == nil || err != nil {
		return page, err
	}
	return p.withLengths(page), nil
}

func (p deltaPages) withLengths(page *file.DictionaryPage) *file.DictionaryPage {
	var values []byte
	for value := range slices.Chunk(page.Data(), p.length) {
		values = append(binary.LittleEndian.AppendUint32(values, uint32(len(value))), value...) //nolint:gosec // within a page
	}
	return file.NewDictionaryPage(memory.NewBufferBytes(values), page.NumValues(), parquet.Encoding(page.Encoding()))
}

// deltaChunk is a pageReader of fixed-length values again.
type deltaChunk struct {
	*file.ByteArrayColumnChunkReader
	length int
}

func (c deltaChunk) ReadBatchInPage(n int64, values []parquet.FixedLenByteArray, definitions, repetitions []int16) (int64, int, error) {
	decoded := make([]parquet.ByteArray, n)
	entries, read, err := c.ByteArrayColumnChunkReader.ReadBatchInPage(n, decoded, definitions, repetitions)
	for i, value := range decoded[:read] {
		if len(value) != c.length {
			return 0, 0, errors.New("a value has the wrong length")
		}
		values[i] = parquet.FixedLenByteArray(value)
	}
	return entries, read, err
}
