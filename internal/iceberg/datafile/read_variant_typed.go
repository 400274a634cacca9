package datafile

import (
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/arrow-go/v18/parquet/variant"
	"github.com/google/uuid"
)

// typedReader reads a variant's shredded primitive.
func (v *variantScan) typedReader(stored *storedField) (readFunc, error) {
	c := v.addCursor(stored.column)
	encode := v.encoder(c.column)
	if stored.kind != "primitive" || encode == nil {
		return nil, v.invalid("no variant is shredded as a %s of %s (%s)", stored.kind, c.column.PhysicalType(), c.column.LogicalType())
	}
	return func(int16) error {
		value := c.value()
		c.advance()
		if err := encode(value); err != nil {
			return v.invalid("%v", err)
		}
		return v.count(len(value.bytes))
	}, nil
}

// encoder appends a column's values with the variant type that the shredding specification gives it. It is nil if there is none.
func (v *variantScan) encoder(column *schema.Column) func(scalar) error {
	switch t := column.LogicalType().(type) {
	case schema.NoLogicalType:
		return v.plainEncoder(column.PhysicalType())
	case schema.IntLogicalType:
		if t.IsSigned() {
			return v.integerEncoder(int(t.BitWidth()) / 8)
		}
	case schema.DecimalLogicalType:
		if t.Scale() <= decimal128.MaxPrecision {
			return v.decimalEncoder(column.PhysicalType(), uint8(t.Scale())) //nolint:gosec // at most 38
		}
	case schema.DateLogicalType:
		return v.numberEncoder(variant.PrimitiveDate, 4)
	case schema.TimeLogicalType:
		if t.TimeUnit() == schema.TimeUnitMicros {
			return v.numberEncoder(variant.PrimitiveTimeMicrosNTZ, 8)
		}
	case schema.TimestampLogicalType:
		if t.TimeUnit() != schema.TimeUnitMillis {
			return func(s scalar) error {
				return v.out.AppendTimestamp(arrow.Timestamp(s.number), t.TimeUnit() == schema.TimeUnitMicros, t.IsAdjustedToUTC())
			}
		}
	case schema.StringLogicalType:
		return func(s scalar) error { return v.out.AppendString(string(s.bytes)) }
	case schema.UUIDLogicalType:
		return func(s scalar) error { return v.out.AppendUUID(uuid.UUID(s.bytes)) }
	}
	return nil
}

func (v *variantScan) plainEncoder(physical parquet.Type) func(scalar) error {
	switch physical {
	case parquet.Types.Boolean:
		return func(s scalar) error { return v.out.AppendBool(s.number != 0) }
	case parquet.Types.Int32, parquet.Types.Int64:
		return v.integerEncoder(physical.ByteSize())
	case parquet.Types.Float:
		return v.numberEncoder(variant.PrimitiveFloat, 4)
	case parquet.Types.Double:
		return v.numberEncoder(variant.PrimitiveDouble, 8)
	case parquet.Types.ByteArray:
		return func(s scalar) error { return v.out.AppendBinary(s.bytes) }
	}
	return nil
}

// integerEncoder keeps the width, which readers show. The builder's own method takes the narrowest.
func (v *variantScan) integerEncoder(length int) func(scalar) error {
	kinds := [...]variant.PrimitiveType{1: variant.PrimitiveInt8, 2: variant.PrimitiveInt16, 4: variant.PrimitiveInt32, 8: variant.PrimitiveInt64}
	encode, unused := v.numberEncoder(kinds[length], length), 64-8*length
	return func(s scalar) error {
		if s.number<<unused>>unused != s.number {
			return errors.New("an integer is too wide for its column")
		}
		return encode(s)
	}
}

// numberEncoder is for the types that are a header and a number's low bytes.
func (v *variantScan) numberEncoder(kind variant.PrimitiveType, length int) func(scalar) error {
	header := []byte{byte(kind << 2)} //nolint:gosec // A type has six bits.
	return func(s scalar) error {
		return errors.Join(v.out.UnsafeAppendEncoded(header), v.out.UnsafeAppendEncoded(littleEndian(s.number, length)))
	}
}

func (v *variantScan) decimalEncoder(physical parquet.Type, scale uint8) func(scalar) error {
	return func(s scalar) error {
		switch physical {
		case parquet.Types.Int32:
			return v.out.AppendDecimal4(scale, decimal.Decimal32(s.number)) //nolint:gosec // It was stored in 32 bits.
		case parquet.Types.Int64:
			return v.out.AppendDecimal8(scale, decimal.Decimal64(s.number))
		}
		n, ok := fromBigEndian(s.bytes)
		if !ok {
			return errors.New("a decimal is empty or has more than 128 bits")
		}
		return v.out.AppendDecimal16(scale, n)
	}
}
