package planner

import (
	"math"

	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

// uncounted stands for a count that a writer left out, or that cannot be true.
const uncounted = -1

// statistics is what a file's entry says of one column, less what cannot be true.
type statistics struct {
	values, nulls, nans int64
	// lower and upper are nil unless both bounds can be true, or one is absent and the other can.
	lower, upper value
	// hasBounds and hasNaN say that the entry has a bound or counts a NaN, true or not. badBounds is for bounds that are not.
	hasBounds, badBounds, hasNaN bool
}

// statistics reads a column's as those of the type t.
func (f *file) statistics(id int, t iceberg.Type) statistics {
	c, most := f.schemas.latest[id], int64(math.MaxInt64)
	if f.Rows >= 0 && !c.repeated {
		most = f.Rows
	}
	count := func(all manifest.ByColumn[int64]) int64 {
		if n, found := all.Of(id); found && n >= 0 && n <= most {
			return n
		}
		return uncounted
	}
	nans, _ := f.NaNCounts.Of(id)
	lower, hasLower := f.LowerBounds.Of(id)
	upper, hasUpper := f.UpperBounds.Of(id)
	s := statistics{values: count(f.ValueCounts), nulls: count(f.NullCounts), nans: count(f.NaNCounts), hasBounds: hasLower || hasUpper, hasNaN: nans > 0}
	if hasLower {
		s.lower = boundOf(t, lower)
	}
	if hasUpper {
		s.upper = boundOf(t, upper)
	}
	if hasLower && s.lower == nil || hasUpper && s.upper == nil || inverted(t, s.lower, s.upper) {
		s.lower, s.upper, s.badBounds = nil, nil, true
	}

	total := s.values
	if total == uncounted {
		total = most
	}
	// ClickHouse gave each file the counts of its whole insert. A bound shows that some value is neither null nor NaN.
	if others := total - max(s.nulls, 0); others < max(s.nans, 0) || others == max(s.nans, 0) && s.hasBounds && !c.repeated {
		s.nulls, s.nans = uncounted, uncounted
	}
	// Java counted no nulls for a float whose struct is null.
	if s.nulls == 0 && c.inOptional && isFloat(t) {
		s.nulls = uncounted
	}
	return s
}

// span is what a file's statistics say of a column.
func (f *file) span(id int, t iceberg.Type) span {
	s := f.statistics(id, t)
	// Counts of fewer values than there are rows say nothing of the other rows.
	partial := s.values != uncounted && s.values < f.Rows
	counted := s.values != uncounted && !partial && !s.hasBounds
	onlyNulls := counted && s.nulls == s.values
	return span{
		lower: s.lower, upper: endOfMillisecond(t, s.upper),
		mayHaveValue: !counted || max(s.nulls, 0)+max(s.nans, 0) != s.values,
		mayHaveNull:  s.nulls != 0 || partial,
		mayHaveNaN:   !onlyNulls && s.nans != 0,
		hasNaN:       s.hasNaN,
	}
}

// endOfMillisecond allows for Delta UniForm, which cuts a timestamp's upper bound to milliseconds.
func endOfMillisecond(t iceberg.Type, upper value) value {
	switch t.(type) {
	case iceberg.TimestampType, iceberg.TimestampTzType:
		if micros, ok := upper.(int64); ok && micros%1000 == 0 {
			return min(micros, math.MaxInt64-999) + 999
		}
	}
	return upper
}

// cutSummaryBytes is the length to which DuckDB cut a string's upper bound in a manifest list, without rounding it up.
const cutSummaryBytes = 16

// summarySpan is what a manifest list says of a partition field.
func summarySpan(t iceberg.Type, summary manifest.Summary) span {
	s := span{mayHaveValue: true, mayHaveNull: summary.ContainsNull, mayHaveNaN: summary.ContainsNaN == nil || *summary.ContainsNaN}
	s.hasNaN = s.mayHaveNaN
	if summary.Lower != nil && summary.Upper != nil {
		s.lower, s.upper = boundOf(t, string(*summary.Lower)), boundOf(t, string(*summary.Upper))
		if _, isText := t.(iceberg.StringType); isText && len(*summary.Upper) == cutSummaryBytes {
			s.upper = endOfPrefix(s.upper)
		}
	}
	// ClickHouse writes a summary with no bounds and no nulls for a field that it does not summarize.
	if s.lower == nil || s.upper == nil || inverted(t, s.lower, s.upper) {
		s.lower, s.upper, s.mayHaveNull, s.mayHaveNaN, s.hasNaN = nil, nil, true, true, true
	}
	return s
}

// endOfPrefix returns a bound above all text that starts with a prefix. UTF-8 never has the byte 0xff.
func endOfPrefix(prefix value) value {
	if text, ok := prefix.(string); ok {
		return text + "\xff"
	}
	return nil
}

// inverted passes over UUIDs, which writers order in two ways.
func inverted(t iceberg.Type, lower, upper value) bool {
	_, isUUID := t.(iceberg.UUIDType)
	return !isUUID && below(upper, lower)
}

func isFloat(t iceberg.Type) bool {
	switch t.(type) {
	case iceberg.Float32Type, iceberg.Float64Type:
		return true
	}
	return false
}
