package datafile

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/iceberg-go"
)

// flatColumn copies many values at a time. It is for a column that is not nested, and is stored just as it is wanted.
// Most are, and reading them row by row would take longer than all the rest of a compaction.
type flatColumn struct {
	*cursor
	field iceberg.NestedField
	// copyRun appends the cursor's next n values, or as many blanks. It returns the length of their text.
	copyRun func(n int, null bool) (bytes int)
	// texts are the cursor's decoded values, if they vary in length.
	texts []parquet.ByteArray

	// expected is about how many rows a batch has.
	expected, rows, nulls int
	valid, values         []byte
	offsets               []int32
}

// flatColumn returns nil for a field that must be read row by row.
func (s *scan) flatColumn(wanted iceberg.NestedField, stored *storedField) *flatColumn {
	if _, isIdentity := s.Identity[wanted.ID]; isIdentity || stored == nil || stored.kind != "primitive" {
		return nil
	}
	column := s.parquet.MetaData().Schema.Column(stored.column)
	if !isStoredAs(column, wanted.Type) {
		return nil
	}
	f := &flatColumn{cursor: bareCursor(column, stored.column, s.Rows(), maxFlatAhead), field: wanted, expected: int(min(s.Rows(), maxBatchRows, int64(maxBatchBytes/bytesPerValue/s.columns.NumFields())))}
	switch column.PhysicalType() {
	case parquet.Types.Int32:
		f.copyRun = numberCopier[int32](f)
	case parquet.Types.Int64:
		f.copyRun = numberCopier[int64](f)
	case parquet.Types.Float:
		f.copyRun = numberCopier[float32](f)
	case parquet.Types.Double:
		f.copyRun = numberCopier[float64](f)
	default:
		f.texts, f.copyRun = decodeInto(f.cursor, lengthOfTexts), f.copyTexts
	}
	return f
}

// isStoredAs reports whether a column's values are those of a type, with nothing to convert or to check.
func isStoredAs(column *schema.Column, wanted iceberg.Type) bool {
	is := func(physical parquet.Type, logical ...schema.LogicalType) bool {
		return column.PhysicalType() == physical && slices.ContainsFunc(logical, column.LogicalType().Equals)
	}
	none := schema.NoLogicalType{}
	switch wanted.(type) {
	case iceberg.Int32Type:
		return is(parquet.Types.Int32, none, schema.NewIntLogicalType(32, true))
	case iceberg.Int64Type:
		return is(parquet.Types.Int64, none, schema.NewIntLogicalType(64, true))
	case iceberg.Float32Type:
		return is(parquet.Types.Float, none)
	case iceberg.Float64Type:
		return is(parquet.Types.Double, none)
	case iceberg.DateType:
		return is(parquet.Types.Int32, schema.DateLogicalType{})
	case iceberg.TimestampType, iceberg.TimestampTzType:
		stored, isTimestamp := column.LogicalType().(schema.TimestampLogicalType)
		return isTimestamp && stored.TimeUnit() == schema.TimeUnitMicros
	case iceberg.StringType:
		return is(parquet.Types.ByteArray, schema.StringLogicalType{})
	case iceberg.BinaryType:
		return is(parquet.Types.ByteArray, none)
	}
	return false
}

func numberCopier[T int32 | int64 | float32 | float64](f *flatColumn) func(int, bool) int {
	decoded, width := decodeInto(f.cursor, func([]T) int { return 0 }), f.column.PhysicalType().ByteSize()
	return func(n int, null bool) int {
		f.values = withRoom(f.values, max(n*width, f.expected*width-len(f.values)))
		if null {
			f.values = append(f.values, make([]byte, n*width)...)
		} else {
			f.values = append(f.values, arrow.GetBytes(decoded[f.nextValue:][:n])...)
		}
		return 0
	}
}

func lengthOfTexts(texts []parquet.ByteArray) (bytes int) {
	for _, text := range texts {
		bytes += len(text)
	}
	return bytes
}

func (f *flatColumn) copyTexts(n int, null bool) (bytes int) {
	values, offsets := f.values, f.offsets
	if offsets == nil {
		offsets = make([]int32, 1, 1+f.expected)
	}
	if !null {
		values = withRoom(values, lengthOfTexts(f.texts[f.nextValue:][:n]))
	}
	for i := range n {
		if !null {
			values = append(values, f.texts[f.nextValue+i]...)
		}
		offsets = append(offsets, int32(len(values))) //nolint:gosec // A batch is far below 2 GiB.
	}
	bytes, f.values, f.offsets = len(values)-len(f.values), values, offsets
	return bytes
}

// ready returns how many of the next rows can be taken: from 1 to most, and no more than have about so many bytes of text.
func (f *flatColumn) ready(most, bytes int) (int, error) {
	if _, err := f.peek(); err != nil {
		return 0, err
	}
	most = min(most, f.decoded-f.entry)
	if f.decodedBytes <= bytes {
		return most, nil
	}
	// So many values lie in at least so many rows.
	for i, text := range f.texts[f.nextValue:][:min(most, f.decodedValues-f.nextValue)] {
		if bytes -= len(text); bytes < 0 {
			return i + 1, nil
		}
	}
	return most, nil
}

// take copies rows that are ready, and returns the length of their text.
func (f *flatColumn) take(rows int) (bytes int, _ error) {
	levels, defined := f.definitions[f.entry:][:rows], f.column.MaxDefinitionLevel()
	f.valid = append(f.valid, make([]byte, (f.rows+rows+7)/8-len(f.valid))...)
	for len(levels) > 0 {
		run, null := len(levels), levels[0] < defined
		if f.decodedValues < f.decoded {
			for run = 1; run < len(levels) && levels[run] < defined == null; {
				run++
			}
		}
		if null && f.field.Required {
			return 0, fmt.Errorf("the required column %q has a null", f.field.Name)
		}
		bytes += f.copyRun(run, null)
		if null {
			f.nulls += run
		} else {
			bitutil.SetBitsTo(f.valid, int64(f.rows), int64(run), true)
			f.nextValue += run
		}
		levels, f.rows, f.entry = levels[run:], f.rows+run, f.entry+run
	}
	return bytes, nil
}

// finish returns the rows that were taken.
func (f *flatColumn) finish(dataType arrow.DataType) arrow.Array {
	values := memory.NewBufferWithAllocator(f.values, recycler{})
	defer values.Release()
	buffers := []*memory.Buffer{memory.NewBufferBytes(f.valid), values}
	if f.texts != nil {
		buffers = slices.Insert(buffers, 1, memory.NewBufferBytes(arrow.GetBytes(f.offsets)))
	}
	data := array.NewData(dataType, f.rows, buffers, nil, f.nulls, 0)
	defer data.Release()
	f.expected, f.rows, f.nulls, f.valid, f.values, f.offsets = f.rows, 0, 0, nil, nil, nil
	return array.MakeFromData(data)
}
