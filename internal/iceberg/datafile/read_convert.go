package datafile

import (
	"math"
	"math/big"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/iceberg-go"
	"github.com/google/uuid"
)

// convertFunc turns a stored value into one of the wanted type. It is not exact if that type cannot hold the value.
type convertFunc func(scalar) (_ scalar, exact bool)

func unchanged(v scalar) (scalar, bool) { return v, true }

// converter returns nil if a column is no encoding of the wanted type, nor of one that can be promoted to it.
func converter(column *schema.Column, wanted iceberg.Type) convertFunc {
	if _, onlyNulls := column.LogicalType().(schema.NullLogicalType); onlyNulls {
		return func(v scalar) (scalar, bool) { return v, false }
	}
	switch t := wanted.(type) {
	case iceberg.BooleanType:
		if column.PhysicalType() == parquet.Types.Boolean {
			return unchanged
		}
	case iceberg.Int32Type:
		return integerConverter(column, math.MinInt32, math.MaxInt32)
	case iceberg.Int64Type:
		return integerConverter(column, math.MinInt64, math.MaxInt64)
	case iceberg.Float32Type:
		return floatConverter(column)
	case iceberg.Float64Type:
		return doubleConverter(column)
	case iceberg.DecimalType:
		return decimalConverter(column, t)
	case iceberg.DateType:
		if _, isDate := column.LogicalType().(schema.DateLogicalType); isDate {
			return unchanged
		}
	case iceberg.TimeType:
		if stored, isTime := column.LogicalType().(schema.TimeLogicalType); isTime {
			return unitConverter(timeUnits[stored.TimeUnit()], time.Microsecond)
		}
	case iceberg.TimestampType, iceberg.TimestampTzType:
		return timestampConverter(column, time.Microsecond)
	case iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		return timestampConverter(column, time.Nanosecond)
	case iceberg.GeometryType, iceberg.GeographyType:
		switch column.LogicalType().(type) {
		case schema.GeometryLogicalType, schema.GeographyLogicalType:
			return unchanged
		}
		return bytesConverter(column, iceberg.PrimitiveTypes.Binary)
	default:
		return bytesConverter(column, wanted)
	}
	return nil
}

func integerConverter(column *schema.Column, lowest, highest int64) convertFunc {
	annotation, annotated := column.LogicalType().(schema.IntLogicalType)
	narrow := column.PhysicalType() == parquet.Types.Int32
	if !narrow && column.PhysicalType() != parquet.Types.Int64 || !annotated && !column.LogicalType().IsNone() {
		return nil
	}
	mask := int64(-1)
	if annotated && !annotation.IsSigned() {
		lowest = 0
		if narrow {
			mask = math.MaxUint32
		}
	}
	return func(v scalar) (scalar, bool) {
		v.number &= mask
		return v, lowest <= v.number && v.number <= highest
	}
}

func floatConverter(column *schema.Column) convertFunc {
	if column.PhysicalType() == parquet.Types.Float {
		return unchanged
	}
	if _, isHalf := column.LogicalType().(schema.Float16LogicalType); !isHalf {
		return nil
	}
	return func(v scalar) (scalar, bool) {
		half := float16.FromLEBytes(v.bytes)
		f := half.Float32()
		if bits := half.Uint16(); bits&0x7c00 == 0 { // arrow-go misreads subnormal numbers.
			f = float32(math.Copysign(math.Ldexp(float64(bits&0x3ff), -24), float64(f)))
		}
		return scalar{number: int64(math.Float32bits(f))}, true
	}
}

func doubleConverter(column *schema.Column) convertFunc {
	if column.PhysicalType() == parquet.Types.Double {
		return unchanged
	}
	toFloat := floatConverter(column)
	if toFloat == nil {
		return nil
	}
	return func(v scalar) (scalar, bool) {
		f, exact := toFloat(v)
		return doubleScalar(float64(f.float())), exact
	}
}

func decimalConverter(column *schema.Column, wanted iceberg.DecimalType) convertFunc {
	stored, isDecimal := column.LogicalType().(schema.DecimalLogicalType)
	shift := 0
	if isDecimal {
		shift = wanted.Scale() - int(stored.Scale())
	}
	if !isDecimal || max(shift, -shift) > decimal128.MaxPrecision {
		return nil
	}
	inBytes := column.PhysicalType() == parquet.Types.ByteArray || column.PhysicalType() == parquet.Types.FixedLenByteArray
	return func(v scalar) (scalar, bool) {
		n, exact := decimal128.FromI64(v.number), true
		if inBytes {
			n, exact = fromBigEndian(v.bytes)
		}
		if exact && shift != 0 {
			n, exact = shiftDecimal(n, shift)
		}
		return decimalScalar(n), exact && fitsPrecision(n, wanted)
	}
}

// shiftDecimal multiplies by ten to the power of shift.
func shiftDecimal(n decimal128.Num, shift int) (_ decimal128.Num, exact bool) {
	shifted, rest := n.BigInt(), new(big.Int)
	if shift > 0 {
		shifted.Mul(shifted, decimal128.GetScaleMultiplier(shift).BigInt())
	} else {
		shifted.QuoRem(shifted, decimal128.GetScaleMultiplier(-shift).BigInt(), rest)
	}
	if rest.Sign() != 0 || shifted.BitLen() > 127 {
		return n, false
	}
	return decimal128.FromBigInt(shifted), true
}

const (
	dayLength = 24 * time.Hour
	// julianEpoch is the Julian day of 1970-01-01.
	julianEpoch = 2440588
)

var timeUnits = map[schema.TimeUnitType]time.Duration{
	schema.TimeUnitMillis: time.Millisecond, schema.TimeUnitMicros: time.Microsecond, schema.TimeUnitNanos: time.Nanosecond,
}

// timestampConverter keeps the instant whether or not the file says that it is in UTC, as engines do.
func timestampConverter(column *schema.Column, unit time.Duration) convertFunc {
	switch stored := column.LogicalType().(type) {
	case schema.TimestampLogicalType:
		return unitConverter(timeUnits[stored.TimeUnit()], unit)
	case schema.DateLogicalType:
		return unitConverter(dayLength, unit)
	}
	if column.PhysicalType() != parquet.Types.Int96 {
		return nil
	}
	// Days and nanoseconds are converted apart, as their sum in nanoseconds overflows after 2262.
	fromDays, fromNanos := unitConverter(dayLength, unit), unitConverter(time.Nanosecond, unit)
	return func(v scalar) (scalar, bool) {
		midnight, dayFits := fromDays(scalar{number: v.high - julianEpoch})
		clock, clockFits := fromNanos(scalar{number: v.number})
		sum := midnight.number + clock.number
		return scalar{number: sum}, dayFits && clockFits && (sum < midnight.number) == (clock.number < 0)
	}
}

func unitConverter(from, to time.Duration) convertFunc {
	switch {
	case from == 0:
		return nil
	case from == to:
		return unchanged
	case from < to:
		divisor := int64(to / from)
		return func(v scalar) (scalar, bool) { return scalar{number: v.number / divisor}, v.number%divisor == 0 }
	}
	factor := int64(from / to)
	return func(v scalar) (scalar, bool) {
		return scalar{number: v.number * factor}, v.number*factor/factor == v.number
	}
}

// bytesConverter is for strings, binaries, fixeds and uuids.
func bytesConverter(column *schema.Column, wanted iceberg.Type) convertFunc {
	if column.PhysicalType() != parquet.Types.ByteArray && column.PhysicalType() != parquet.Types.FixedLenByteArray {
		return nil
	}
	isText := false
	switch column.LogicalType().(type) {
	case schema.StringLogicalType, schema.EnumLogicalType, schema.JSONLogicalType:
		isText = true
	case schema.NoLogicalType, schema.BSONLogicalType, schema.UUIDLogicalType:
	default:
		return nil
	}
	_, wantsString := wanted.(iceberg.StringType)
	_, wantsUUID := wanted.(iceberg.UUIDType)
	switch {
	case wantsString && column.PhysicalType() != parquet.Types.ByteArray:
		return nil
	case wantsString && isText:
		return unchanged
	case wantsString:
		return func(v scalar) (scalar, bool) { return v, utf8.Valid(v.bytes) }
	case wantsUUID && isText:
		return func(v scalar) (scalar, bool) {
			id, err := uuid.ParseBytes(v.bytes)
			return scalar{bytes: id[:]}, err == nil
		}
	}
	return func(v scalar) (scalar, bool) { return parseScalar(v.bytes, wanted) }
}
