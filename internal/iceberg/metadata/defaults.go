package metadata

import (
	"bytes"
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
)

// readDefault checks a field's default against its type, and returns it in a form that Java reads.
func readDefault(v value, t *dataType) []byte {
	if !v.present() {
		return nil
	}
	raw := bytes.Clone(v.raw())
	switch t.kind {
	case "boolean":
		v.boolean()
	case "int":
		v.integer()
	case "long":
		v.long()
	case "float", "double":
		bits := 64
		if t.kind == "float" {
			bits = 32
		}
		if _, err := strconv.ParseFloat(string(raw), bits); err != nil {
			v.mismatch("a " + t.kind)
		}
		// Go and JavaScript write 1.0 as 1, which Java refuses here.
		if !bytes.ContainsAny(raw, ".eE") {
			raw = append(raw, ".0"...)
		}
	default:
		if v.first() != '"' || !fitsType(v.text(), t) {
			v.mismatch("a default that type " + excerpt(t.name) + " allows")
		}
	}
	return raw
}

// fitsType checks a default that JSON holds as a string. Java takes none for a nested, variant or spatial type.
func fitsType(text string, t *dataType) bool {
	switch t.kind {
	case "string":
		return true
	case "uuid":
		return isUUID(text)
	case "binary", "fixed":
		decoded, err := hex.DecodeString(text)
		return err == nil && (t.kind == "binary" || len(decoded) == t.size)
	case "decimal":
		return fitsDecimal(text, t)
	case "date":
		_, err := time.Parse(time.DateOnly, text)
		return err == nil
	case "time":
		_, ok := parseClock(text)
		return ok
	case "timestamp", "timestamp_ns":
		return fitsTimestamp(text, t)
	case "timestamptz", "timestamptz_ns":
		for _, utc := range []string{"+00:00", "-00:00", "Z"} {
			if local, ok := strings.CutSuffix(text, utc); ok {
				return fitsTimestamp(local, t)
			}
		}
	}
	return false
}

func isUUID(text string) bool {
	return len(text) == len(uuid.Nil.String()) && uuid.Validate(text) == nil
}

func fitsDecimal(text string, t *dataType) bool {
	number, power, scaled := strings.Cut(strings.ToUpper(text), "E")
	exponent, err := strconv.ParseInt(power, 10, 32)
	if scaled && err != nil {
		return false
	}
	if strings.HasPrefix(number, "-") || strings.HasPrefix(number, "+") {
		number = number[1:]
	}
	whole, fraction, _ := strings.Cut(number, ".")
	unscaled := whole + fraction
	return unscaled != "" && digits(unscaled) &&
		len(fraction)-int(exponent) == t.scale && len(strings.TrimLeft(unscaled, "0")) <= t.size
}

// parseClock reads a time of day. The first check shuts out forms that Go reads and Java does not.
func parseClock(text string) (time.Duration, bool) {
	if strings.Index(text, ":") != len("15") || len(text) > len("15:04:05.999999999") || strings.Contains(text, ",") {
		return 0, false
	}
	layout := time.TimeOnly
	if len(text) == len("15:04") {
		layout = "15:04"
	}
	clock, err := time.Parse(layout, text)
	return clock.Sub(clock.Truncate(24 * time.Hour)), err == nil
}

func fitsTimestamp(text string, t *dataType) bool {
	left, right, _ := strings.Cut(text, "T")
	day, err := time.Parse(time.DateOnly, left)
	clock, isClock := parseClock(right)
	if err != nil || !isClock {
		return false
	}
	at := day.Add(clock)
	return !strings.HasSuffix(t.kind, "_ns") || at.After(time.Unix(0, math.MinInt64)) && !at.After(time.Unix(0, math.MaxInt64))
}
