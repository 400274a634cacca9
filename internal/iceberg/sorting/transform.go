package sorting

import (
	"encoding/binary"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/twmb/murmur3"
)

// transform is one of Iceberg's. Only its order matters here, so its values need not be the specification's.
type transform struct {
	name  string
	width int64
}

// parseTransform takes one that the table's metadata has checked.
func parseTransform(text string) transform {
	name, width, _ := strings.Cut(strings.TrimSuffix(text, "]"), "[")
	n, _ := strconv.ParseInt(width, 10, 64)
	return transform{name, n}
}

// of returns what appends a column's values that are not null, or nil if all count as null.
func (t transform) of(column arrow.Array) AppendKey {
	if t.name == "void" {
		return nil
	}
	switch c := column.(type) {
	case *array.Boolean:
		return func(out []byte, row int) []byte { return strconv.AppendBool(out, c.Value(row)) }
	case *array.Int32:
		return integers(t, c.Int32Values(), 0)
	case *array.Int64:
		return integers(t, c.Int64Values(), 0)
	case *array.Time64:
		return integers(t, c.Time64Values(), 0)
	case *array.Date32:
		return integers(t, c.Date32Values(), day)
	case *array.Timestamp:
		return integers(t, c.TimestampValues(), c.DataType().(*arrow.TimestampType).Unit.Multiplier())
	case *array.Float32:
		return func(out []byte, row int) []byte { return appendFloat(out, float64(c.Value(row))) }
	case *array.Float64:
		return func(out []byte, row int) []byte { return appendFloat(out, c.Value(row)) }
	case *array.Decimal128:
		return func(out []byte, row int) []byte { return t.appendDecimal(out, c.Value(row)) }
	case *array.String:
		values := viewOf(c.Data())
		return func(out []byte, row int) []byte {
			return t.appendText(out, values.values[values.offsets[values.offset+row]:values.offsets[values.offset+row+1]])
		}
	case interface{ Value(row int) []byte }:
		return func(out []byte, row int) []byte { return t.appendBytes(out, c.Value(row)) }
	case array.ExtensionArray:
		return t.of(c.Storage())
	}
	return nil
}

const day = 24 * time.Hour

func floorDivide(n, divisor int64) int64 {
	if n%divisor < 0 {
		return n/divisor - 1
	}
	return n / divisor
}

// integers takes the unit of dates and timestamps, and 0 for other numbers.
func integers[T ~int32 | ~int64](t transform, values []T, unit time.Duration) AppendKey {
	apply := t.forIntegers(unit)
	return func(out []byte, row int) []byte { return appendInteger(out, apply(int64(values[row]))) }
}

func (t transform) forIntegers(unit time.Duration) func(int64) int64 {
	date := func(n int64) time.Time {
		return time.Unix(floorDivide(n, int64(day/unit))*int64(day/time.Second), 0).UTC()
	}
	switch t.name {
	case "bucket":
		return func(n int64) int64 {
			if unit == time.Nanosecond {
				n = floorDivide(n, int64(time.Microsecond))
			}
			return t.bucket(binary.LittleEndian.AppendUint64(nil, uint64(n))) //nolint:gosec // the bits are wanted
		}
	case "truncate":
		return func(n int64) int64 { return floorDivide(n, t.width) }
	case "hour":
		return func(n int64) int64 { return floorDivide(n, int64(time.Hour/unit)) }
	case "day":
		return func(n int64) int64 { return floorDivide(n, int64(day/unit)) }
	case "month":
		return func(n int64) int64 {
			year, month, _ := date(n).Date()
			return 12*int64(year) + int64(month)
		}
	case "year":
		return func(n int64) int64 { return int64(date(n).Year()) }
	}
	return func(n int64) int64 { return n }
}

func (t transform) bucket(value []byte) int64 {
	return int64(murmur3.Sum32(value)&math.MaxInt32) % t.width
}

func (t transform) appendDecimal(out []byte, n decimal128.Num) []byte {
	switch t.name {
	case "bucket": // The hash is of as few bytes as keep the sign.
		number := appendDecimal(nil, n)
		number[0] ^= 0x80
		for len(number) > 1 && number[0] == 0xff*(number[1]>>7) {
			number = number[1:]
		}
		return appendInteger(out, t.bucket(number))
	case "truncate":
		n = decimal128.FromBigInt(new(big.Int).Div(n.BigInt(), big.NewInt(t.width)))
	}
	return appendDecimal(out, n)
}

// appendText truncates by code points.
func (t transform) appendText(out, text []byte) []byte {
	if t.name != "truncate" {
		return t.appendBytes(out, text)
	}
	end := 0
	for count := int64(0); count < t.width && end < len(text); count++ {
		_, length := utf8.DecodeRune(text[end:])
		end += length
	}
	return appendBytes(out, text[:end])
}

func (t transform) appendBytes(out, value []byte) []byte {
	switch t.name {
	case "bucket":
		return appendInteger(out, t.bucket(value))
	case "truncate":
		value = value[:min(int64(len(value)), t.width)]
	}
	return appendBytes(out, value)
}
