package planner

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/iceberg/literal"
)

// value is a column's value as literal.Plain gives it. It is nil if unknown.
type value = any

// boundOf reads a lower or an upper bound. One that cannot be trusted is unknown.
func boundOf(t iceberg.Type, raw []byte) value {
	if raw == nil {
		return nil
	}
	switch t.(type) {
	case iceberg.StringType, iceberg.BinaryType, iceberg.FixedType:
		return string(raw) // They may be cut short.
	case iceberg.Int64Type:
		if len(raw) == 4 { // The column was an int then.
			return int64(int32(binary.LittleEndian.Uint32(raw))) //nolint:gosec // two's complement
		}
	case iceberg.Float64Type:
		if len(raw) == 4 {
			t = iceberg.PrimitiveTypes.Float32
		}
	}
	bound, err := iceberg.LiteralFromBytes(t, raw)
	if err != nil || isNaN(literal.Plain(bound.Any())) {
		return nil
	}
	return literal.Plain(bound.Any())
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

// spell returns a partition value as the table specification has single values in JSON.
func spell(t iceberg.Type, held any) (any, error) {
	if day, ok := held.(iceberg.Date); ok {
		// The column may have become a timestamp since.
		switch t.(type) {
		case iceberg.TimestampType:
			held = int64(day) * microsPerDay
		case iceberg.TimestampNsType:
			held = int64(day) * microsPerDay * 1000
		}
	}
	switch v := literal.Plain(held).(type) {
	case int64:
		return spellInteger(t, v), nil
	case float64:
		return spellFloat(t, v), nil
	case string:
		switch t.(type) {
		case iceberg.StringType:
			return v, nil
		case iceberg.UUIDType:
			id, err := uuid.ParseBytes([]byte(v))
			if len(v) == len(id) {
				id, err = uuid.FromBytes([]byte(v))
			}
			return id.String(), err
		}
		return upperHex([]byte(v)), nil
	case decimal128.Num:
		if d, ok := t.(iceberg.DecimalType); ok {
			return v.ToString(int32(d.Scale())), nil //nolint:gosec // at most 38
		}
	}
	if held != nil {
		return nil, fmt.Errorf("a partition of the type %s holds a %T", t, held)
	}
	return nil, nil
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
