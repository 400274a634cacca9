package manifest

import (
	"cmp"
	"math"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// UUIDSigns records the signs that the two halves of some UUIDs have. Java orders the halves as signed
// numbers and other readers as bytes, so bounds hold for all readers only if neither sign varies.
type UUIDSigns uint8

// With adds a UUID's.
func (s UUIDSigns) With(id []byte) UUIDSigns { return s | 1<<(id[0]>>7<<1|id[8]>>7) }

// Vary reports whether the two orders can differ.
func (s UUIDSigns) Vary() bool { return s&(s-1) != 0 }

// summarizer gathers the Summary of one partition field.
type summarizer struct {
	metadata.Primitive
	hasNull, hasNaN, hasValue bool
	lower, upper              Value
	signs                     UUIDSigns
}

func (s *summarizer) add(v Value) {
	switch {
	case v.Null:
		s.hasNull = true
		return
	case s.Kind == "uuid":
		s.signs = s.signs.With([]byte(v.Bytes))
	case s.isFloat() && math.IsNaN(s.float(v)):
		s.hasNaN = true
		return
	}
	if !s.hasValue || s.compare(v, s.lower) < 0 {
		s.lower = v
	}
	if !s.hasValue || s.compare(v, s.upper) > 0 {
		s.upper = v
	}
	s.hasValue = true
}

func (s *summarizer) isFloat() bool { return s.Kind == "float" || s.Kind == "double" }

// bound gives a float's zero a sign. Java puts the negative one first, and other readers take both for equal.
func (s *summarizer) bound(v Value, sign byte) *[]byte {
	content := []byte(v.Bytes)
	if s.isFloat() && s.float(v) == 0 {
		content[len(content)-1] = sign
	}
	return &content
}

func (s *summarizer) float(v Value) float64 {
	if f, ok := v.stored(s.Primitive).(float32); ok {
		return float64(f)
	}
	return v.stored(s.Primitive).(float64)
}

func (s *summarizer) compare(a, b Value) int {
	switch stored := a.stored(s.Primitive).(type) {
	case int32:
		return cmp.Compare(stored, b.stored(s.Primitive).(int32))
	case int64:
		return cmp.Compare(stored, b.stored(s.Primitive).(int64))
	case float32, float64:
		return cmp.Compare(s.float(a), s.float(b))
	}
	if s.Kind == "decimal" {
		length := decimalBytes(s.Size)
		return cmp.Or(cmp.Compare(signOf(b.Bytes), signOf(a.Bytes)), cmp.Compare(extended(a.Bytes, length), extended(b.Bytes, length)))
	}
	return cmp.Compare(a.Bytes, b.Bytes)
}

// summarize returns nil if no bounds hold in every reader's order, since a summary without bounds says that every value is null.
func summarize(fields []summarizer) *[]Summary {
	all := make([]Summary, len(fields))
	for i, s := range fields {
		if s.signs.Vary() {
			return nil
		}
		all[i] = Summary{ContainsNull: s.hasNull, ContainsNaN: &s.hasNaN}
		if s.hasValue {
			all[i].Lower, all[i].Upper = s.bound(s.lower, 0x80), s.bound(s.upper, 0)
		}
	}
	return &all
}
