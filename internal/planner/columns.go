package planner

import "github.com/apache/iceberg-go"

// columns finds the fields that a request names.
type columns struct {
	schema        *iceberg.Schema
	caseSensitive bool
	// plain holds the fields that have one comparable value a row. Only their statistics prune.
	plain map[int]*term
}

func newColumns(schema *iceberg.Schema, caseSensitive bool) columns {
	in := columns{schema, caseSensitive, map[int]*term{}}
	in.addPlain(schema.Fields())
	return in
}

func (in columns) addPlain(fields []iceberg.NestedField) {
	for _, field := range fields {
		if t, ok := field.Type.(*iceberg.StructType); ok {
			in.addPlain(t.FieldList)
		} else if isComparable(field.Type) {
			in.plain[field.ID] = &term{field: field}
		}
	}
}

// isComparable reports whether a type's values have an order.
func isComparable(t iceberg.Type) bool {
	switch t.(type) {
	case iceberg.VariantType, iceberg.GeometryType, iceberg.GeographyType, iceberg.UnknownType:
		return false
	}
	_, primitive := t.(iceberg.PrimitiveType)
	return primitive
}

// find names the request's member in its error.
func (in columns) find(member, name string) (iceberg.NestedField, error) {
	field, ok := in.schema.FindFieldByName(name)
	if !ok && !in.caseSensitive {
		field, ok = in.schema.FindFieldByNameCaseInsensitive(name)
	}
	if !ok {
		return field, invalid("Invalid %s: cannot find the field %.200q in the schema with the id %d", member, name, in.schema.ID)
	}
	return field, nil
}

// term is a field, or a transform of one.
type term struct {
	field     iceberg.NestedField
	transform iceberg.Transform
}

func (t *term) resultType() iceberg.Type {
	if t.transform == nil {
		return t.field.Type
	}
	return t.transform.ResultType(t.field.Type)
}

// loneName is what a field is called while a predicate is bound to it. Its own name can
// hold dots, and so be another field's path.
const loneName = "field"

func (t *term) bind(op iceberg.Operation, literals []iceberg.Literal) (condition, error) {
	var subject iceberg.UnboundTerm = iceberg.Reference(loneName)
	if t.transform != nil {
		subject = iceberg.NewUnboundTransform(t.transform, subject)
	}
	var unbound iceberg.BooleanExpression
	switch {
	case op == iceberg.OpIn || op == iceberg.OpNotIn:
		unbound = iceberg.SetPredicate(op, subject, literals)
	case len(literals) == 0:
		unbound = iceberg.UnaryPredicate(op, subject)
	default:
		unbound = iceberg.LiteralPredicate(op, subject, literals[0])
	}
	bound, err := bindTo(t.field.ID, t.field.Type, unbound)
	if err != nil {
		return nil, invalid("Invalid filter on %.100q: %.200s", t.field.Name, err.Error())
	}
	return bound, nil
}

func bindTo(id int, t iceberg.Type, unbound iceberg.BooleanExpression) (condition, error) {
	bound, err := iceberg.BindExpr(iceberg.NewSchema(0, iceberg.NestedField{ID: id, Name: loneName, Type: t}), unbound, true)
	if err != nil {
		return nil, err
	}
	if predicate, ok := bound.(iceberg.BoundPredicate); ok {
		return newTest(predicate), nil
	}
	return constant(bound.Op() != iceberg.OpFalse), nil
}
