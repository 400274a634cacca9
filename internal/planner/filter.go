package planner

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/go-json-experiment/json/v1"

	"github.com/serac-catalog/serac/internal/iceberg/literal"
)

var (
	operations = map[string]iceberg.Operation{
		"is-null": iceberg.OpIsNull, "not-null": iceberg.OpNotNull, "is-nan": iceberg.OpIsNan, "not-nan": iceberg.OpNotNan,
		"lt": iceberg.OpLT, "lt-eq": iceberg.OpLTEQ, "gt": iceberg.OpGT, "gt-eq": iceberg.OpGTEQ, "eq": iceberg.OpEQ, "not-eq": iceberg.OpNEQ,
		"starts-with": iceberg.OpStartsWith, "not-starts-with": iceberg.OpNotStartsWith, "in": iceberg.OpIn, "not-in": iceberg.OpNotIn,
	}
	mirrored = map[iceberg.Operation]iceberg.Operation{
		iceberg.OpLT: iceberg.OpGT, iceberg.OpLTEQ: iceberg.OpGTEQ, iceberg.OpGT: iceberg.OpLT, iceberg.OpGTEQ: iceberg.OpLTEQ,
		iceberg.OpEQ: iceberg.OpEQ, iceberg.OpNEQ: iceberg.OpNEQ,
	}
)

// parseFilter reads the protocol's Predicate, in its present and its deprecated forms.
// iceberg-go's own parser knows only the latter, and not PyIceberg's timestamps.
func parseFilter(text []byte, in columns) (condition, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var node any
	if err := decoder.Decode(&node); err != nil {
		return nil, invalid("Invalid filter: %.200s", err.Error())
	}
	return in.predicate(node, false)
}

// predicate moves each "not" down to the tests, so that one which cannot be judged may count as true.
func (in columns) predicate(node any, negated bool) (condition, error) {
	if b, ok := node.(bool); ok {
		return constant(b != negated), nil
	}
	object, _ := node.(map[string]any)
	kind, _ := object["type"].(string)
	kind = strings.ToLower(kind)
	switch kind {
	case "":
		return nil, invalid(`Invalid filter: a predicate must be true, false, or an object with a "type"`)
	case "true", "false":
		return in.predicate(kind == "true", negated)
	case "literal":
		return in.predicate(object["value"], negated)
	case "not":
		return in.predicate(object["child"], !negated)
	case "and", "or":
		left, err := in.predicate(object["left"], negated)
		if err != nil {
			return nil, err
		}
		right, err := in.predicate(object["right"], negated)
		return junction{both: (kind == "and") != negated, left: left, right: right}, err
	}
	op, ok := operations[kind]
	if !ok {
		return nil, invalid("Invalid filter: there is no predicate of the type %.40q", kind)
	}
	if negated {
		op = op.Negate()
	}
	return in.test(op, object)
}

func (in columns) test(op iceberg.Operation, object map[string]any) (condition, error) {
	operand, other := object["child"], object["value"]
	if name, ok := object["term"].(string); ok {
		operand = map[string]any{"type": "reference", "name": name}
	} else if object["term"] != nil {
		operand = object["term"]
	} else if object["left"] != nil {
		operand, other = object["left"], object["right"]
	}
	if mirror, ok := mirrored[op]; ok && !isTerm(operand) && isTerm(other) {
		op, operand, other = mirror, other, operand
	}
	if operand == nil {
		return nil, invalid(`Invalid filter: a predicate lacks its "term", "child" or "left"`)
	}
	var nodes []any
	switch op {
	case iceberg.OpIsNull, iceberg.OpNotNull, iceberg.OpIsNan, iceberg.OpNotNan:
	case iceberg.OpIn, iceberg.OpNotIn:
		list := object["values"]
		if typed, ok := list.(map[string]any); ok {
			list = typed["values"]
		}
		var ok bool
		nodes, ok = list.([]any)
		if !ok {
			return nil, invalid(`Invalid filter: "in" and "not-in" need "values"`)
		}
	default:
		nodes = []any{other}
	}
	subject, err := in.term(operand)
	if isTerm(other) && err == nil {
		_, err = in.term(other)
		subject = nil
	}
	if subject == nil || err != nil {
		return constant(true), err
	}
	literals, exact := make([]iceberg.Literal, len(nodes)), true
	for i, node := range nodes {
		literals[i], err = parseLiteral(subject.resultType(), node)
		if err != nil {
			return nil, err
		}
		exact = exact && literals[i] != nil
	}
	if !exact {
		return constant(true), nil
	}
	return subject.bind(op, literals)
}

func isTerm(node any) bool {
	object, ok := node.(map[string]any)
	return ok && object["type"] != "literal"
}

// term returns nil for one that says nothing about files, such as an engine's own function.
func (in columns) term(node any) (*term, error) {
	if !isTerm(node) {
		return nil, nil
	}
	switch object := node.(map[string]any); object["type"] {
	case "reference":
		return in.reference(object)
	case "transform":
		return in.transformed(fmt.Sprint(object["transform"]), map[string]any{"type": "reference", "name": object["term"]})
	case "apply":
		// Another catalog's "year" need not be Iceberg's.
		function, _ := object["function"].(map[string]any)
		names, _ := function["identifier"].([]any)
		arguments, _ := object["arguments"].([]any)
		if function["catalog"] != "iceberg_functions" || len(names) != 1 || len(arguments) == 0 || len(arguments) > 2 {
			return nil, nil
		}
		name := fmt.Sprint(names[0])
		if len(arguments) == 2 {
			width, err := parseLiteral(iceberg.PrimitiveTypes.Int32, arguments[0])
			if width == nil {
				return nil, err
			}
			name += "[" + width.String() + "]"
		}
		return in.transformed(name, arguments[len(arguments)-1])
	default:
		return nil, invalid("Invalid filter: there is no term of the type %.40q", fmt.Sprint(object["type"]))
	}
}

func (in columns) reference(object map[string]any) (*term, error) {
	name, named := object["name"].(string)
	if !named {
		name, named = object["term"].(string)
	}
	if id, ok := object["id"].(json.Number); ok {
		n, _ := id.Int64()
		if _, ok := in.schema.FindFieldByID(int(n)); !ok {
			return nil, invalid("Invalid filter: the schema has no field with the id %.40s", id)
		}
		return in.plain[int(n)], nil
	}
	if !named {
		return nil, invalid(`Invalid filter: a reference needs a "name" or an "id"`)
	}
	field, err := in.find("filter", name)
	return in.plain[field.ID], err
}

func (in columns) transformed(name string, source any) (*term, error) {
	subject, err := in.term(source)
	if subject == nil || subject.transform != nil {
		return nil, err
	}
	transform, err := iceberg.ParseTransform(name)
	switch transform.(type) {
	case iceberg.IdentityTransform:
		return subject, nil
	case iceberg.UnknownTransform, iceberg.VoidTransform:
		return nil, nil
	}
	if err != nil || !transform.CanTransform(subject.field.Type) {
		return nil, invalid("Invalid filter: cannot apply %.40q to %.100q, of the type %s", name, subject.field.Name, subject.field.Type)
	}
	return &term{field: subject.field, transform: transform}, nil
}

// parseLiteral reads a filter's value for a term of type t. Clients do not know the type
// when they write it: Java sends a date as days or as text, and PyIceberg a double as text.
// The literal is nil if t cannot hold it exactly, since clients round in different ways.
func parseLiteral(t iceberg.Type, node any) (iceberg.Literal, error) {
	if wrapped, ok := node.(map[string]any); ok && wrapped["type"] == "literal" {
		node = wrapped["value"]
	}
	var text string
	switch node := node.(type) {
	case string:
		text = node
	case json.Number, bool:
		text = fmt.Sprint(node)
	default:
		return nil, invalid("Invalid filter: a literal must be a string, a number, true or false")
	}
	_, quoted := node.(string)
	parsed, ok := literal.Parse(t, text, quoted)
	if !ok {
		return nil, invalid("Invalid filter: %.100q is not a value of the type %s", text, t)
	}
	return parsed, nil
}
