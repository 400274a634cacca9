package datafile

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/iceberg-go"
	"github.com/google/uuid"
)

// scalar is one primitive value, whose type is known from elsewhere.
type scalar struct {
	// number is a boolean, a whole number, a time, the bits of a float or double, or the low half of a decimal.
	// high is a decimal's other half. An INT96 has its nanoseconds in number and its Julian day in high.
	number, high int64
	bytes        []byte
}

//nolint:gosec // These conversions keep the bits.
func (v scalar) float() float32 { return math.Float32frombits(uint32(v.number)) }

//nolint:gosec // These conversions keep the bits.
func (v scalar) double() float64 { return math.Float64frombits(uint64(v.number)) }

//nolint:gosec // These conversions keep the bits.
func (v scalar) decimal() decimal128.Num { return decimal128.New(v.high, uint64(v.number)) }

//nolint:gosec // These conversions keep the bits.
func doubleScalar(f float64) scalar { return scalar{number: int64(math.Float64bits(f))} }

//nolint:gosec // These conversions keep the bits.
func decimalScalar(n decimal128.Num) scalar {
	return scalar{number: int64(n.LowBits()), high: n.HighBits()}
}

// fromLittleEndian reads a signed number of 4 or 8 bytes.
//
//nolint:gosec // These conversions keep the bits.
func fromLittleEndian(content []byte) int64 {
	if len(content) == 4 {
		return int64(int32(binary.LittleEndian.Uint32(content)))
	}
	return int64(binary.LittleEndian.Uint64(content))
}

// fromBigEndian reads a decimal's unscaled number. It is not ok if that is empty or needs more than 128 bits.
func fromBigEndian(content []byte) (_ decimal128.Num, ok bool) {
	for len(content) > 16 && content[0] == 0xff*(content[1]>>7) {
		content = content[1:]
	}
	if len(content) == 0 || len(content) > 16 {
		return decimal128.Num{}, false
	}
	var wide [16]byte
	for i := range 16 - len(content) {
		wide[i] = 0xff * (content[0] >> 7)
	}
	copy(wide[16-len(content):], content)
	return decimal128.New(int64(binary.BigEndian.Uint64(wide[:8])), binary.BigEndian.Uint64(wide[8:])), true //nolint:gosec // two's complement
}

// fitsPrecision is decimal128's own check, but for the lowest number, which has no absolute value.
func fitsPrecision(n decimal128.Num, t iceberg.DecimalType) bool {
	return n.Abs().Sign() >= 0 && n.FitsInPrecision(int32(t.Precision())) //nolint:gosec // at most 38
}

// equal takes all NaNs for one value, as partitions do.
func (v scalar) equal(other scalar, t iceberg.Type) bool {
	if v.number == other.number {
		return v.high == other.high && bytes.Equal(v.bytes, other.bytes)
	}
	switch t.(type) {
	case iceberg.Float32Type:
		return math.IsNaN(float64(v.float())) && math.IsNaN(float64(other.float()))
	case iceberg.Float64Type:
		return math.IsNaN(v.double()) && math.IsNaN(other.double())
	}
	return false
}

// parseScalar reads Iceberg's binary form for single values. It is not ok if that is no value of the type.
func parseScalar(content []byte, t iceberg.Type) (_ scalar, ok bool) {
	switch t := t.(type) {
	case iceberg.BooleanType:
		if len(content) == 1 {
			return scalar{number: int64(min(content[0], 1))}, true
		}
	case iceberg.Int32Type, iceberg.DateType:
		if len(content) == 4 {
			return scalar{number: fromLittleEndian(content)}, true
		}
	case iceberg.Float32Type:
		if len(content) == 4 {
			return scalar{number: int64(binary.LittleEndian.Uint32(content))}, true
		}
	case iceberg.Int64Type, iceberg.Float64Type, iceberg.TimeType,
		iceberg.TimestampType, iceberg.TimestampTzType, iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		if len(content) == 8 {
			return scalar{number: fromLittleEndian(content)}, true
		}
	case iceberg.DecimalType:
		n, ok := fromBigEndian(content)
		return decimalScalar(n), ok && fitsPrecision(n, t)
	case iceberg.StringType, iceberg.BinaryType:
		return scalar{bytes: content}, true
	case iceberg.FixedType:
		return scalar{bytes: content}, len(content) == t.Len()
	case iceberg.UUIDType:
		return scalar{bytes: content}, len(content) == len(uuid.Nil)
	}
	return scalar{}, false
}

// appender returns the function that copies a scalar into a builder of its type. The type unknown has none.
func appender(builder array.Builder) func(scalar) {
	switch b := builder.(type) {
	case *array.BooleanBuilder:
		return func(v scalar) { b.Append(v.number != 0) }
	case *array.Int32Builder:
		return numberAppender(b.Append)
	case *array.Int64Builder:
		return numberAppender(b.Append)
	case *array.Date32Builder:
		return numberAppender(b.Append)
	case *array.Time64Builder:
		return numberAppender(b.Append)
	case *array.TimestampBuilder:
		return numberAppender(b.Append)
	case *array.Float32Builder:
		return func(v scalar) { b.Append(v.float()) }
	case *array.Float64Builder:
		return func(v scalar) { b.Append(v.double()) }
	case *array.Decimal128Builder:
		return func(v scalar) { b.Append(v.decimal()) }
	case *array.StringBuilder:
		return func(v scalar) { b.BinaryBuilder.Append(v.bytes) }
	case *array.BinaryBuilder:
		return func(v scalar) { b.Append(v.bytes) }
	case *array.FixedSizeBinaryBuilder:
		return func(v scalar) { b.Append(v.bytes) }
	case *extensions.UUIDBuilder:
		return func(v scalar) { b.Append(uuid.UUID(v.bytes)) }
	}
	return nil
}

func numberAppender[T int32 | int64 | arrow.Date32 | arrow.Time64 | arrow.Timestamp](add func(T)) func(scalar) {
	return func(v scalar) { add(T(v.number)) }
}
