package datafile

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

// maxBoundBytes is the length past which Parquet's writers leave bounds out.
const maxBoundBytes = 4096

// columnStats describes a column's values in a row group or a file. A column's type decides which extent it uses.
type columnStats struct {
	// values counts those that are not null.
	values, nans int64
	integers     extent[int64]
	floats       extent[float64]
	bytes        byteExtent
	signs        manifest.UUIDSigns
}

// extent is the least and the greatest of some numbers.
type extent[T int64 | float64] struct {
	lower, upper T
	set          bool
}

func (e *extent[T]) add(v T) {
	switch {
	case !e.set:
		*e = extent[T]{v, v, true}
	case v < e.lower:
		e.lower = v
	case v > e.upper:
		e.upper = v
	}
}

// byteExtent is the least and the greatest of some byte strings. It keeps only enough of a long one to show that it is too long.
type byteExtent struct {
	lower, upper []byte
	set          bool
}

func (e *byteExtent) add(v []byte) {
	v = v[:min(len(v), maxBoundBytes+1)]
	if !e.set || bytes.Compare(v, e.lower) < 0 {
		e.lower = append(e.lower[:0], v...)
	}
	if !e.set || bytes.Compare(v, e.upper) > 0 {
		e.upper = append(e.upper[:0], v...)
	}
	e.set = true
}

func (s *columnStats) merge(other *columnStats) {
	s.values, s.nans, s.signs = s.values+other.values, s.nans+other.nans, s.signs|other.signs
	switch {
	case other.integers.set:
		s.integers.add(other.integers.lower)
		s.integers.add(other.integers.upper)
	case other.floats.set:
		s.floats.add(other.floats.lower)
		s.floats.add(other.floats.upper)
	case other.bytes.set:
		s.bytes.add(other.bytes.lower)
		s.bytes.add(other.bytes.upper)
	}
}

// bounded reports whether there are bounds that hide no row from any reader. Those built
// on Arrow overlook a NaN that lies beside bounds, and Java has its own order of UUIDs.
func (s *columnStats) bounded() bool {
	return s.values > 0 && s.nans == 0 && !s.signs.Vary() && max(len(s.bytes.lower), len(s.bytes.upper)) <= maxBoundBytes
}

// observe adds the values of some rows to their column's statistics. What lies under a null does not count.
func (p leafPath) observe(from, to int, stats *columnStats) {
	values := p[0].values
	for from < to && values.DataType().ID() != arrow.NULL {
		end := to
		if values.NullN() > 0 {
			for end = from; end < to && values.IsValid(end); {
				end++
			}
		}
		switch lists, isList := values.(array.ListLike); {
		case from == end:
		case isList:
			first, last := elementsOf(lists, from, end)
			p[1:].observe(first, last, stats)
		case len(p) > 1:
			p[1:].observe(from, end, stats)
		default:
			stats.add(values, from, end)
		}
		from = end + 1
	}
}

// add takes in a run of primitive values without nulls.
func (s *columnStats) add(values arrow.Array, from, to int) {
	s.values += int64(to - from)
	switch a := values.(type) {
	case *array.Boolean:
		for i := from; i < to; i++ {
			if a.Value(i) {
				s.integers.add(1)
			} else {
				s.integers.add(0)
			}
		}
	case *array.Int32, *array.Date32:
		addIntegers(s, arrow.GetValues[int32](a.Data(), 1)[from:to])
	case *array.Int64, *array.Time64, *array.Timestamp:
		addIntegers(s, arrow.GetValues[int64](a.Data(), 1)[from:to])
	case *array.Float32:
		addFloats(s, a.Float32Values()[from:to])
	case *array.Float64:
		addFloats(s, a.Float64Values()[from:to])
	case *array.Decimal128:
		s.addDecimals(a.Values()[from:to])
	case *array.String:
		s.addByteStrings(a.ValueBytes(), a.ValueOffsets(), from, to)
	case *array.Binary:
		s.addByteStrings(a.ValueBytes(), a.ValueOffsets(), from, to)
	case *array.FixedSizeBinary:
		for i := from; i < to; i++ {
			s.bytes.add(a.Value(i))
		}
	case array.ExtensionArray:
		uuids := a.Storage().(*array.FixedSizeBinary)
		for i := from; i < to; i++ {
			s.bytes.add(uuids.Value(i))
			s.signs = s.signs.With(uuids.Value(i))
		}
	default:
		panic("no column is written as " + values.DataType().String())
	}
}

func addIntegers[T int32 | int64](s *columnStats, values []T) {
	lower, upper := values[0], values[0]
	for _, v := range values {
		lower, upper = min(lower, v), max(upper, v)
	}
	s.integers.add(int64(lower))
	s.integers.add(int64(upper))
}

func addFloats[T float32 | float64](s *columnStats, values []T) {
	for _, v := range values {
		if math.IsNaN(float64(v)) {
			s.nans++
			continue
		}
		s.floats.add(float64(v))
	}
}

// addByteStrings takes content that begins at the first of the offsets.
func (s *columnStats) addByteStrings(content []byte, offsets []int32, from, to int) {
	for i := from; i < to; i++ {
		s.bytes.add(content[offsets[i]-offsets[0] : offsets[i+1]-offsets[0]])
	}
}

// addDecimals keeps 16 bytes, big-endian and with the sign bit flipped, which sort as the numbers do.
func (s *columnStats) addDecimals(values []decimal128.Num) {
	var sortable [16]byte
	for _, v := range values {
		binary.BigEndian.PutUint64(sortable[:], uint64(v.HighBits())^1<<63) //nolint:gosec // the bits are wanted
		binary.BigEndian.PutUint64(sortable[8:], v.LowBits())
		s.bytes.add(sortable[:])
	}
}
