package compact

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"

	"github.com/apache/arrow-go/v18/parquet"
	parquetfile "github.com/apache/arrow-go/v18/parquet/file"
	parquetmeta "github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// parquetMagic ends a file, after its footer and the footer's length.
const parquetMagic = "PAR1"

// columnFacts is what the values of a column show.
type columnFacts struct {
	isFloat     bool
	nulls, nans int64
	signs       manifest.UUIDSigns
	// unbounded says that bounds of the whole file would hide a row from some reader.
	unbounded bool
}

// checkStatistics compares a new file's statistics with its values, since readers skip row groups by
// them. It returns the file without the bounds that would hide a row, and each column's facts by field id.
//
// Parquet leaves out a long bound, and iceberg-go would then give the other row groups' as the file's.
// Readers built on Arrow overlook a NaN that lies beside bounds, and Java has its own order of UUIDs.
func checkStatistics(content []byte) (_ []byte, columns map[int]*columnFacts, err error) {
	defer recovered(&err)
	reader, err := parquetfile.NewParquetReader(bytes.NewReader(content))
	if err != nil {
		return nil, nil, err
	}
	footer, columns := reader.MetaData(), map[int]*columnFacts{}
	for i := range footer.Schema.NumColumns() {
		facts := &columnFacts{}
		columns[int(footer.Schema.Column(i).SchemaNode().FieldID())] = facts
		for group := range footer.NumRowGroups() {
			chunk, err := readChunk(reader.RowGroup(group), i)
			if err != nil {
				return nil, nil, err
			}
			facts.add(chunk)
			stats := footer.RowGroups[group].Columns[i].MetaData.Statistics
			if stats == nil {
				continue
			}
			stats.NullCount = &chunk.nulls
			if chunk.unbounded {
				stats.Min, stats.Max, stats.MinValue, stats.MaxValue, stats.IsMinValueExact, stats.IsMaxValueExact = nil, nil, nil, nil, nil, nil
			}
		}
	}
	end := len(content) - len(parquetMagic) - 4
	file := bytes.NewBuffer(content[:end-int(binary.LittleEndian.Uint32(content[end:]))])
	length, err := footer.WriteTo(file, nil)
	return append(binary.LittleEndian.AppendUint32(file.Bytes(), uint32(length)), parquetMagic...), columns, err //nolint:gosec // a slice is at most 1 GiB
}

func (f *columnFacts) add(chunk *columnFacts) {
	f.isFloat, f.nulls, f.nans, f.signs = chunk.isFloat, f.nulls+chunk.nulls, f.nans+chunk.nans, f.signs|chunk.signs
	f.unbounded = f.unbounded || chunk.unbounded || f.signs.Vary()
}

// readChunk returns the facts of one column in one row group.
func readChunk(group *parquetfile.RowGroupReader, column int) (*columnFacts, error) {
	described, err := group.MetaData().ColumnChunk(column)
	if err != nil {
		return nil, err
	}
	stats, err := described.Statistics()
	if err != nil {
		return nil, err
	}
	values, err := group.Column(column)
	if err != nil {
		return nil, err
	}
	defer values.Close() //nolint:errcheck // it reads from memory
	f := &columnFacts{}
	float := func(v float64) {
		if math.IsNaN(v) {
			f.nans++
		}
	}
	switch r := values.(type) {
	case *parquetfile.BooleanColumnChunkReader:
		err = scanChunk(f, r, stats, compareBooleans, nil)
	case *parquetfile.Int32ColumnChunkReader:
		err = scanChunk(f, r, stats, cmp.Compare[int32], nil)
	case *parquetfile.Int64ColumnChunkReader:
		err = scanChunk(f, r, stats, cmp.Compare[int64], nil)
	case *parquetfile.Float32ColumnChunkReader:
		f.isFloat, err = true, scanChunk(f, r, stats, cmp.Compare[float32], func(v float32) { float(float64(v)) })
	case *parquetfile.Float64ColumnChunkReader:
		f.isFloat, err = true, scanChunk(f, r, stats, cmp.Compare[float64], float)
	case *parquetfile.ByteArrayColumnChunkReader:
		err = scanChunk(f, r, stats, func(a, b parquet.ByteArray) int { return bytes.Compare(a, b) }, nil)
	case *parquetfile.FixedLenByteArrayColumnChunkReader:
		err = scanFixed(f, r, stats)
	default:
		err = fmt.Errorf("a column was written as %s", values.Type())
	}
	f.unbounded = f.unbounded || f.nans > 0 || f.signs.Vary()
	return f, err
}

func scanFixed(f *columnFacts, r *parquetfile.FixedLenByteArrayColumnChunkReader, stats parquetmeta.TypedStatistics) error {
	type fixed = parquet.FixedLenByteArray
	unsigned := func(a, b fixed) int { return bytes.Compare(a, b) }
	switch r.Descriptor().LogicalType().(type) {
	case schema.UUIDLogicalType:
		return scanChunk(f, r, stats, unsigned, func(v fixed) { f.signs = f.signs.With(v) })
	case schema.DecimalLogicalType:
		return scanChunk(f, r, stats, func(a, b fixed) int { return cmp.Or(cmp.Compare(a[0]^0x80, b[0]^0x80), unsigned(a, b)) }, nil)
	}
	return scanChunk(f, r, stats, unsigned, nil)
}

func compareBooleans(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

type chunkReader[T any] interface {
	HasNext() bool
	Err() error
	ReadBatchInPage(size int64, values []T, definitions, repetitions []int16) (levels int64, read int, err error)
}

// scanChunk counts the nulls, and notes whether a value lies outside the bounds. visit may be nil.
func scanChunk[T any](f *columnFacts, r chunkReader[T], stats parquetmeta.TypedStatistics, compare func(a, b T) int, visit func(T)) error {
	var lower, upper T
	bounds, bounded := stats.(interface {
		Min() T
		Max() T
	})
	bounded = bounded && stats.HasMinMax()
	if bounded {
		lower, upper = bounds.Min(), bounds.Max()
	}
	values, definitions, repetitions := make([]T, batchRows), make([]int16, batchRows), make([]int16, batchRows)
	for r.HasNext() {
		levels, read, err := r.ReadBatchInPage(batchRows, values, definitions, repetitions)
		if err != nil {
			return err
		}
		f.nulls += levels - int64(read)
		for _, v := range values[:read] {
			f.unbounded = f.unbounded || !bounded || compare(v, lower) < 0 || compare(v, upper) > 0
			if visit != nil {
				visit(v)
			}
		}
	}
	return r.Err()
}
