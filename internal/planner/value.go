package planner

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/iceberg/literal"
)

// value is a column's value as literal.Plain gives it. It is nil if unknown.
type value = any

// valueOf reads Iceberg's binary form of a single value, also that of a type which the column had before. It is
// nil for bytes of another width.
//
//nolint:gosec // the numbers are in two's complement
func valueOf(t iceberg.Type, raw string) value {
	var n int64
	switch len(raw) {
	case 4:
		n = int64(int32(binary.LittleEndian.Uint32([]byte(raw))))
	case 8:
		n = int64(binary.LittleEndian.Uint64([]byte(raw)))
	}
	switch t.(type) {
	case iceberg.StringType, iceberg.BinaryType, iceberg.FixedType:
		return raw // A bound may be cut short.
	case iceberg.UUIDType:
		return when(len(raw) == len(uuid.Nil), raw)
	case iceberg.BooleanType:
		return when(len(raw) == 1, literal.Plain(raw != "\x00"))
	case iceberg.Int32Type, iceberg.DateType:
		return when(len(raw) == 4, n)
	case iceberg.Int64Type:
		return when(len(raw) == 4 || len(raw) == 8, n)
	case iceberg.TimeType, iceberg.TimestampTzType, iceberg.TimestampTzNsType:
		return when(len(raw) == 8, n)
	case iceberg.TimestampType:
		return timestampOf(n, len(raw), microsPerDay)
	case iceberg.TimestampNsType:
		return timestampOf(n, len(raw), microsPerDay*1000)
	case iceberg.Float32Type, iceberg.Float64Type:
		if len(raw) == 4 {
			return float64(math.Float32frombits(uint32(n)))
		}
		return when(len(raw) == 8 && t == iceberg.PrimitiveTypes.Float64, math.Float64frombits(uint64(n)))
	case iceberg.DecimalType:
		const width = 16
		if raw == "" || len(raw) > width {
			return nil
		}
		whole := append(bytes.Repeat([]byte{0xff * (raw[0] >> 7)}, width-len(raw)), raw...)
		return decimal128.New(int64(binary.BigEndian.Uint64(whole)), binary.BigEndian.Uint64(whole[8:]))
	}
	return nil
}

func when(known bool, v value) value {
	if !known {
		return nil
	}
	return v
}

// timestampOf takes four bytes for a day, from when the column was a date.
func timestampOf(n int64, width int, perDay int64) value {
	if width == 4 {
		return when(n*perDay/perDay == n, n*perDay)
	}
	return when(width == 8, n)
}

// bytesOf is the inverse of valueOf, and gives the bytes that manifest.Read would.
//
//nolint:gosec // the numbers are in two's complement
func bytesOf(t iceberg.Type, v value) string {
	var bits uint64
	switch v := v.(type) {
	case string:
		return v
	case decimal128.Num:
		raw := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(v.HighBits())), v.LowBits())
		for len(raw) > 1 && raw[0] == 0xff*(raw[1]>>7) {
			raw = raw[1:]
		}
		return string(raw)
	case int64:
		bits = uint64(v)
	case float64:
		bits = math.Float64bits(v)
		if t == iceberg.PrimitiveTypes.Float32 {
			bits = uint64(math.Float32bits(float32(v)))
		}
	}
	raw := string(binary.LittleEndian.AppendUint64(nil, bits))
	switch t.(type) {
	case iceberg.BooleanType:
		return raw[:1]
	case iceberg.Int32Type, iceberg.DateType, iceberg.Float32Type:
		return raw[:4]
	}
	return raw
}

// boundOf reads a lower or an upper bound. It is nil for one that no value of the type can have.
func boundOf(t iceberg.Type, raw string) value {
	v := valueOf(t, raw)
	switch t := t.(type) {
	case iceberg.StringType:
		return when(utf8.ValidString(raw), v)
	case iceberg.DecimalType:
		number, ok := v.(decimal128.Num)
		return when(ok && t.Precision() > 0 && number.FitsInPrecision(int32(t.Precision())), v) //nolint:gosec // at most 38
	}
	return when(!isNaN(v), v)
}

func isNaN(v value) bool {
	f, ok := v.(float64)
	return ok && math.IsNaN(f)
}

// compare is not ok unless both values are known and of one kind.
func compare(a, b value) (order int, ok bool) {
	switch a := a.(type) {
	case int64:
		b, ok := b.(int64)
		return cmp.Compare(a, b), ok
	case float64:
		b, ok := b.(float64)
		return cmp.Compare(a, b), ok
	case string:
		b, ok := b.(string)
		return cmp.Compare(a, b), ok
	case decimal128.Num:
		b, ok := b.(decimal128.Num)
		return a.Cmp(b), ok
	}
	return 0, false
}

// below reports whether a is known to be less than b.
func below(a, b value) bool {
	order, ok := compare(a, b)
	return ok && order < 0
}

const microsPerDay = 24 * 60 * 60 * 1e6

// spell returns a value as the table specification has single values in JSON, or nil if it is unknown.
func spell(t iceberg.Type, v value) any {
	switch v := v.(type) {
	case int64:
		return spellInteger(t, v)
	case float64:
		return spellFloat(t, v)
	case string:
		switch t.(type) {
		case iceberg.StringType:
			return v
		case iceberg.UUIDType:
			return uuid.UUID([]byte(v)).String()
		}
		return upperHex(v)
	case decimal128.Num:
		return v.ToString(int32(t.(iceberg.DecimalType).Scale())) //nolint:gosec // at most 38
	}
	return nil
}

func spellInteger(t iceberg.Type, n int64) any {
	const micros, nanos, utc = "T15:04:05.000000", "T15:04:05.000000000", "+00:00"
	switch t.(type) {
	case iceberg.BooleanType:
		return n != 0
	case iceberg.DateType:
		return spellTime(iceberg.Date(n).ToTime(), "") //nolint:gosec // it was a date
	case iceberg.TimeType:
		return time.UnixMicro(n).UTC().Format(micros[1:])
	case iceberg.TimestampType:
		return spellTime(time.UnixMicro(n), micros)
	case iceberg.TimestampTzType:
		return spellTime(time.UnixMicro(n), micros) + utc
	case iceberg.TimestampNsType:
		return spellTime(time.Unix(0, n), nanos)
	case iceberg.TimestampTzNsType:
		return spellTime(time.Unix(0, n), nanos) + utc
	}
	return n
}

func spellTime(at time.Time, clock string) string {
	text := at.UTC().Format(time.DateOnly + clock)
	if at.UTC().Year() > 9999 {
		return "+" + text // ISO 8601
	}
	return text
}

func spellFloat(t iceberg.Type, f float64) any {
	bits := 64
	if t.Equals(iceberg.PrimitiveTypes.Float32) {
		bits = 32
	}
	text := strconv.FormatFloat(f, 'g', -1, bits)
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return strings.NewReplacer("+", "", "Inf", "Infinity").Replace(text)
	case !strings.ContainsAny(text, ".e"):
		text += ".0" // Java takes no whole number for a float.
	}
	return jsontext.Value(text)
}
