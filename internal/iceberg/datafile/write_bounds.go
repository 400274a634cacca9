package datafile

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/parquet"
	parquetmeta "github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

// describe puts each row group's statistics into the footer, and returns the whole file's.
func (w *Writer) describe(footer *parquetmeta.FileMetaData) manifest.File {
	file := manifest.File{Content: manifest.Data, Format: "PARQUET", Rows: footer.NumRows}
	for _, group := range footer.RowGroups {
		first := group.Columns[0].MetaData
		start := first.DataPageOffset
		if first.GetDictionaryPageOffset() > 0 {
			start = first.GetDictionaryPageOffset()
		}
		file.SplitOffsets = append(file.SplitOffsets, start)
	}
	for i, column := range w.format.columns {
		var whole columnStats
		var size, valuesAndNulls int64
		for g, group := range footer.RowGroups {
			chunk, stats := group.Columns[i].MetaData, &w.groups[g][i]
			stored := allocate(&chunk.Statistics)
			stored.NullCount = new(chunk.NumValues - stats.values)
			if stats.bounded() && isOrdered(column.kind) {
				stored.MinValue, stored.MaxValue = column.parquetBounds(stats)
				stored.IsMinValueExact, stored.IsMaxValueExact = new(true), new(true)
			}
			whole.merge(stats)
			size, valuesAndNulls = size+chunk.TotalCompressedSize, valuesAndNulls+chunk.NumValues
		}
		if !column.mode.counts {
			continue
		}
		addMetric(&file.ColumnSizes, column.id, size)
		addMetric(&file.ValueCounts, column.id, valuesAndNulls)
		addMetric(&file.NullCounts, column.id, valuesAndNulls-whole.values)
		// Without a count of NaNs, Java takes the bounds for all there is, and deletes whole files by them.
		if column.physical == parquet.Types.Float || column.physical == parquet.Types.Double {
			addMetric(&file.NaNCounts, column.id, whole.nans)
		}
		if column.mode.boundLength > 0 && whole.bounded() {
			column.addBounds(&file, &whole)
		}
	}
	return file
}

// allocate sets a field whose type arrow-go does not export.
func allocate[T any](field **T) *T {
	*field = new(T)
	return *field
}

func addMetric[V any](to *manifest.ByColumn[V], id int, value V) {
	*to = append(*to, manifest.Metric[V]{Key: id, Value: value})
}

// parquetBounds returns bounds in Parquet's plain encoding. They are never nil.
func (c leafColumn) parquetBounds(s *columnStats) (lower, upper []byte) {
	if _, ok := c.kind.(iceberg.DecimalType); ok {
		return c.parquetDecimal(s.bytes.lower), c.parquetDecimal(s.bytes.upper)
	}
	// Some readers put -0 before 0, and others take them for equal.
	least, greatest := s.floats.lower, s.floats.upper
	if least == 0 {
		least = math.Copysign(0, -1)
	}
	if greatest == 0 {
		greatest = math.Abs(greatest)
	}
	switch c.physical {
	case parquet.Types.Boolean:
		return littleEndian(s.integers.lower, 1), littleEndian(s.integers.upper, 1)
	case parquet.Types.Int32:
		return littleEndian(s.integers.lower, 4), littleEndian(s.integers.upper, 4)
	case parquet.Types.Int64:
		return littleEndian(s.integers.lower, 8), littleEndian(s.integers.upper, 8)
	case parquet.Types.Float:
		return littleEndian(math.Float32bits(float32(least)), 4), littleEndian(math.Float32bits(float32(greatest)), 4)
	case parquet.Types.Double:
		return littleEndian(math.Float64bits(least), 8), littleEndian(math.Float64bits(greatest), 8)
	}
	return append([]byte{}, s.bytes.lower...), append([]byte{}, s.bytes.upper...)
}

func littleEndian[T int64 | uint32 | uint64](n T, length int) []byte {
	return binary.LittleEndian.AppendUint64(nil, uint64(n))[:length]
}

// twosComplement returns the 16 big-endian bytes of a decimal that addDecimals has kept.
func twosComplement(sortable []byte) []byte {
	return append([]byte{sortable[0] ^ 0x80}, sortable[1:]...)
}

func (c leafColumn) parquetDecimal(sortable []byte) []byte {
	number := twosComplement(sortable)
	if c.physical == parquet.Types.FixedLenByteArray {
		return number[len(number)-c.length:]
	}
	slices.Reverse(number)
	return number[:c.physical.ByteSize()]
}

// icebergDecimal has as few bytes as keep the sign.
func icebergDecimal(sortable []byte) []byte {
	number := twosComplement(sortable)
	for len(number) > 1 && number[0] == 0xff*(number[1]>>7) {
		number = number[1:]
	}
	return number
}

// addBounds gives them in Iceberg's form for single values, which is Parquet's but for decimals.
func (c leafColumn) addBounds(file *manifest.File, s *columnStats) {
	lower, upper := c.parquetBounds(s)
	switch c.kind.(type) {
	case iceberg.DecimalType:
		lower, upper = icebergDecimal(s.bytes.lower), icebergDecimal(s.bytes.upper)
	case iceberg.BinaryType:
		lower, upper = lower[:min(len(lower), c.mode.boundLength)], roundBytesUp(upper, c.mode.boundLength)
	case iceberg.StringType:
		if !utf8.Valid(lower) || !utf8.Valid(upper) {
			return // Readers could not decode them.
		}
		letters := bytes.Runes(lower)
		lower, upper = []byte(string(letters[:min(len(letters), c.mode.boundLength)])), roundTextUp(upper, c.mode.boundLength)
	}
	addMetric(&file.LowerBounds, c.id, string(lower))
	if upper != nil {
		addMetric(&file.UpperBounds, c.id, string(upper))
	}
}

// roundBytesUp returns a value of at most length bytes that is not less than v, or nil if there is none.
func roundBytesUp(v []byte, length int) []byte {
	if len(v) <= length {
		return v
	}
	for i := length - 1; i >= 0; i-- {
		if v[i] < 0xff {
			return append(v[:i:i], v[i]+1)
		}
	}
	return nil
}

// roundTextUp is roundBytesUp for a length in code points.
func roundTextUp(v []byte, length int) []byte {
	const lastBeforeSurrogates, firstAfterSurrogates = 0xd7ff, 0xe000
	letters := bytes.Runes(v)
	if len(letters) <= length {
		return v
	}
	for i := length - 1; i >= 0; i-- {
		next := letters[i] + 1
		if letters[i] == lastBeforeSurrogates {
			next = firstAfterSurrogates
		}
		if next <= utf8.MaxRune {
			return []byte(string(append(letters[:i], next)))
		}
	}
	return nil
}
