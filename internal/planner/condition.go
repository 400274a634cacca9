package planner

import (
	"slices"
	"sort"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/iceberg/literal"
)

// condition is a filter without negation. One evaluation serves a manifest's partitions, a
// file's partition and a file's columns, since each gives a span for a field.
type condition interface {
	// mayMatch is false only if no row within the spans can match.
	mayMatch(of spans) bool
	// project returns a condition on a partition that holds wherever this one may.
	project(onto *layout) condition
}

type spans func(id int, t iceberg.Type) span

// span is what is known of a field's values in some rows.
type span struct {
	// lower and upper bound the values that are neither null nor NaN.
	lower, upper value
	// mayHaveValue is for those same values.
	mayHaveValue, mayHaveNull, mayHaveNaN bool
	// hasNaN is set where a writer has counted one.
	hasNaN bool
}

var anything = span{mayHaveValue: true, mayHaveNull: true, mayHaveNaN: true}

type constant bool

func (c constant) mayMatch(spans) bool       { return bool(c) }
func (c constant) project(*layout) condition { return c }

type junction struct {
	both        bool
	left, right condition
}

func (j junction) mayMatch(of spans) bool {
	if j.both {
		return j.left.mayMatch(of) && j.right.mayMatch(of)
	}
	return j.left.mayMatch(of) || j.right.mayMatch(of)
}

func (j junction) project(onto *layout) condition {
	return junction{j.both, j.left.project(onto), j.right.project(onto)}
}

// test is one predicate.
type test struct {
	predicate iceberg.BoundPredicate
	field     iceberg.NestedField
	// values are in order.
	values []value
}

func newTest(predicate iceberg.BoundPredicate) *test {
	t := &test{predicate: predicate, field: predicate.Ref().Field()}
	switch p := predicate.(type) {
	case iceberg.BoundLiteralPredicate:
		t.values = []value{literal.Plain(p.Literal().Any())}
	case iceberg.BoundSetPredicate:
		for _, member := range p.Literals().Members() {
			t.values = append(t.values, literal.Plain(member.Any()))
		}
		slices.SortFunc(t.values, func(a, b value) int {
			order, _ := compare(a, b)
			return order
		})
	}
	return t
}

func (t *test) project(onto *layout) condition {
	var all condition = constant(true)
	for _, part := range onto.fields {
		if part.SourceID() != t.field.ID || slices.ContainsFunc(t.values, part.overflows) {
			continue
		}
		// What cannot be projected only prunes less.
		unbound, err := part.Transform.Project(loneName, t.predicate)
		if unbound == nil || err != nil {
			continue
		}
		if projected, err := bindTo(part.FieldID, part.resultType, unbound); err == nil {
			all = junction{true, all, projected}
		}
	}
	return all
}

func (t *test) mayMatch(of spans) bool {
	if _, transformed := t.predicate.Term().(*iceberg.BoundTransform); transformed {
		return true
	}
	s := of(t.field.ID, t.field.Type).ordered(t.field.Type)
	switch op := t.predicate.Op(); op {
	case iceberg.OpIsNull:
		return s.mayHaveNull
	case iceberg.OpNotNull:
		return s.mayHaveValue || s.mayHaveNaN
	case iceberg.OpIsNan:
		return s.mayHaveNaN
	case iceberg.OpNotNan:
		return s.mayHaveValue || s.mayHaveNull
	case iceberg.OpEQ, iceberg.OpIn:
		return s.mayHaveValue && t.anyWithin(s)
	case iceberg.OpNEQ, iceberg.OpNotIn:
		return s.mayHaveNull || s.mayHaveNaN || s.mayHaveValue && (!same(s.lower, s.upper) || !t.anyWithin(s))
	case iceberg.OpStartsWith:
		prefix, _ := t.values[0].(string)
		return s.mayHaveValue && !below(s.upper, prefix) && (!below(prefix, s.lower) || startsWith(s.lower, prefix))
	case iceberg.OpNotStartsWith:
		prefix, _ := t.values[0].(string)
		return s.mayHaveNull || !startsWith(s.lower, prefix) || !startsWith(s.upper, prefix)
	default:
		// Engines disagree on where NaN sorts.
		return s.hasNaN || s.mayHaveValue && s.reaches(op, t.values[0])
	}
}

func (t *test) anyWithin(s span) bool {
	i := sort.Search(len(t.values), func(i int) bool { return !below(t.values[i], s.lower) })
	return i < len(t.values) && !below(s.upper, t.values[i])
}

func (s span) reaches(op iceberg.Operation, v value) bool {
	if op == iceberg.OpLT || op == iceberg.OpLTEQ {
		return !below(v, s.lower) && (op == iceberg.OpLTEQ || !same(v, s.lower))
	}
	return !below(s.upper, v) && (op == iceberg.OpGTEQ || !same(v, s.upper))
}

// ordered drops what a type does not bear out.
func (s span) ordered(t iceberg.Type) span {
	switch t.(type) {
	case iceberg.Float32Type, iceberg.Float64Type:
		return s
	case iceberg.UUIDType:
		// Java has ordered them as signed numbers, and Parquet as bytes.
		if !same(s.lower, s.upper) {
			s.lower, s.upper = nil, nil
		}
	}
	s.mayHaveNaN, s.hasNaN = false, false
	return s
}

// same reports whether every engine takes two values for equal, which rules out a float's two zeros.
func same(a, b value) bool {
	order, ok := compare(a, b)
	return ok && order == 0 && a != value(0.0)
}

func startsWith(v value, prefix string) bool {
	text, ok := v.(string)
	return ok && strings.HasPrefix(text, prefix)
}
