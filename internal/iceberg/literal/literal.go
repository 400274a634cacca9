// Package literal reads single values from text. iceberg-go reads whole numbers and decimals
// by way of floats, which changes the long ones.
//
// It may import nothing of Serac.
package literal

import (
	"encoding/hex"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"
	"github.com/google/uuid"
)

// decimalNumber bounds the digits and the exponent, and so the cost of reading one.
var decimalNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+]?[0-9]{0,400}\.?[0-9]{0,400}([eE][-+]?[0-9]{1,3})?$`)
})

const microsPerDay = 24 * 60 * 60 * 1e6

// Parse reads a JSON value, given without its quotes if it had any. It is not ok if the text is
// no value of that kind. The literal is nil if t cannot hold the value exactly.
func Parse(t iceberg.Type, text string, quoted bool) (_ iceberg.Literal, ok bool) {
	switch t := t.(type) {
	case iceberg.BooleanType:
		b, err := strconv.ParseBool(text)
		return iceberg.BoolLiteral(b), err == nil
	case iceberg.StringType:
		return iceberg.StringLiteral(text), quoted
	case iceberg.UUIDType:
		id, err := uuid.Parse(text)
		return iceberg.UUIDLiteral(id), err == nil
	case iceberg.BinaryType, iceberg.FixedType:
		content, err := hex.DecodeString(text)
		return exactly(iceberg.BinaryLiteral(content), t), quoted && err == nil
	case iceberg.Float32Type, iceberg.Float64Type:
		f, err := strconv.ParseFloat(text, 64)
		if math.IsNaN(f) {
			return nil, true
		}
		return exactly(iceberg.Float64Literal(f), t), err == nil
	case iceberg.DecimalType:
		n, ok := scaled(text, t.Scale())
		if n == nil || n.BitLen() > 127 {
			return nil, ok
		}
		return iceberg.DecimalLiteral{Val: decimal128.FromBigInt(n), Scale: t.Scale()}, true
	case iceberg.DateType, iceberg.TimeType, iceberg.TimestampType, iceberg.TimestampTzType:
		if quoted {
			return convertTime(t, text)
		}
	case iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		if quoted {
			return convertTime(t, text)
		}
		// Java writes microseconds and nanoseconds alike.
		return nil, decimalNumber().MatchString(text)
	}
	n, ok := scaled(text, 0)
	if n == nil || !n.IsInt64() {
		return nil, ok
	}
	return exactly(iceberg.Int64Literal(n.Int64()), t), true
}

// scaled returns a number times a power of ten, or nil if that is not whole.
func scaled(text string, scale int) (n *big.Int, isNumber bool) {
	if !decimalNumber().MatchString(text) {
		return nil, false
	}
	r, ok := new(big.Rat).SetString(text)
	if !ok || scale < 0 {
		return nil, ok
	}
	r.Mul(r, new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)))
	if !r.IsInt() {
		return nil, true
	}
	return r.Num(), true
}

func exactly(literal iceberg.Literal, t iceberg.Type) iceberg.Literal {
	converted, err := literal.To(t)
	switch converted.(type) {
	case iceberg.AboveMaxLiteral, iceberg.BelowMinLiteral:
		return nil
	}
	if err != nil {
		return nil
	}
	return converted
}

// timeLayouts take any fraction of a second. PyIceberg leaves the offset off a time in UTC.
var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly}

func convertTime(t iceberg.Type, text string) (iceberg.Literal, bool) {
	if t.Equals(iceberg.PrimitiveTypes.Time) {
		text = "1970-01-01T" + text
	}
	for _, layout := range timeLayouts {
		at, err := time.Parse(layout, text)
		if err != nil {
			continue
		}
		n, exact := at.UnixMicro(), at.Nanosecond()%1000 == 0
		switch t.(type) {
		case iceberg.DateType:
			n, exact = n/microsPerDay, layout == time.DateOnly
		case iceberg.TimestampNsType, iceberg.TimestampTzNsType:
			n, exact = at.UnixNano(), time.Unix(0, at.UnixNano()).Equal(at)
		}
		if !exact {
			return nil, true
		}
		return exactly(iceberg.Int64Literal(n), t), true
	}
	// Java gives a sign to a year outside 0 to 9999.
	return nil, len(text) > len(time.DateOnly) && (text[0] == '+' || text[0] == '-')
}

// Plain returns what iceberg-go holds in a literal, in a form that no type promotion changes: an
// int64, a float64, a string of bytes, or a decimal's unscaled number. It is nil for null, and for any other value.
func Plain(v any) any {
	switch v := v.(type) {
	case bool:
		if v {
			return int64(1)
		}
		return int64(0)
	case iceberg.Decimal:
		return v.Val
	}
	switch r := reflect.ValueOf(v); {
	case r.CanInt():
		return r.Int()
	case r.CanFloat():
		return r.Float()
	case r.Kind() == reflect.String:
		return r.String()
	case (r.Kind() == reflect.Slice || r.Kind() == reflect.Array) && r.Type().Elem().Kind() == reflect.Uint8:
		content := make([]byte, r.Len())
		reflect.Copy(reflect.ValueOf(content), r)
		return string(content)
	}
	return nil
}
