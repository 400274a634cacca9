package manifest

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxTypes and maxDepth are far above any manifest's. They end a schema that names its own types over and over.
const maxTypes, maxDepth = 20_000, 32

// noID is the id of a field that has none.
const noID = -1

// avroType is as much of a writer's type as says how its values are laid out. Avro's libraries refuse
// schemas that Iceberg's readers take, for their names, their defaults or a type that is defined twice.
type avroType struct {
	// kind is a primitive's name, or "record", "array", "map", "fixed" or "union".
	kind, logical string
	// serial gives each record and fixed a name of its own, and size is a fixed's.
	serial, size int
	// parts are a union's branches, or the one type of an array's or a map's values.
	parts  []*avroType
	fields []avroField
}

type avroField struct {
	id   int
	name string
	*avroType
}

// nonNull returns the type of an optional field's values.
func (t *avroType) nonNull() *avroType {
	for _, branch := range t.parts {
		if t.kind == "union" && branch.kind != "null" {
			return branch
		}
	}
	return t
}

func parseAvroSchema(text []byte) (*avroType, error) {
	var root any
	if err := json.Unmarshal(text, &root, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, fmt.Errorf("its Avro schema is not JSON: %w", err)
	}
	return (&schemaParser{named: map[string]any{}}).parse(root, 0)
}

type schemaParser struct {
	// named holds the types that were defined so far, by their names without a namespace.
	named map[string]any
	types int
}

func bare(name string) string { return name[strings.LastIndex(name, ".")+1:] }

func (p *schemaParser) parse(node any, depth int) (*avroType, error) {
	p.types++
	if p.types > maxTypes || depth > maxDepth {
		return nil, errors.New("its Avro schema is too large or too deep")
	}
	switch node := node.(type) {
	case []any:
		return p.withParts(&avroType{kind: "union"}, depth, node...)
	case map[string]any:
		return p.parseObject(node, depth)
	case string:
		switch node {
		case "null", "boolean", "int", "long", "float", "double", "bytes", "string":
			return &avroType{kind: node}, nil
		}
		if defined, found := p.named[bare(node)]; found {
			return p.parse(defined, depth+1)
		}
	}
	return nil, fmt.Errorf("its Avro schema has the type %.40q, which is not defined", fmt.Sprint(node))
}

func (p *schemaParser) withParts(t *avroType, depth int, nodes ...any) (*avroType, error) {
	for _, node := range nodes {
		part, err := p.parse(node, depth+1)
		if err != nil {
			return nil, err
		}
		t.parts = append(t.parts, part)
	}
	return t, nil
}

func (p *schemaParser) parseObject(node map[string]any, depth int) (*avroType, error) {
	t := &avroType{serial: p.types, size: wholeNumber(node["size"])}
	t.kind, _ = node["type"].(string)
	t.logical, _ = node["logicalType"].(string)
	if name, ok := node["name"].(string); ok && (t.kind == "record" || t.kind == "fixed" || t.kind == "enum") {
		p.named[bare(name)] = node
	}
	switch t.kind {
	case "fixed":
		return t, nil
	case "enum":
		return &avroType{kind: "int"}, nil // It is laid out as one.
	case "array":
		return p.withParts(t, depth, node["items"])
	case "map":
		return p.withParts(t, depth, node["values"])
	case "record":
		fields, _ := node["fields"].([]any)
		for _, node := range fields {
			f, _ := node.(map[string]any)
			kind, err := p.parse(f["type"], depth+1)
			if err != nil {
				return nil, err
			}
			name, _ := f["name"].(string)
			t.fields = append(t.fields, avroField{wholeNumber(f["field-id"]), name, kind})
		}
		return t, nil
	}
	inner, err := p.parse(node["type"], depth+1)
	if err == nil && t.logical != "" {
		inner.logical = t.logical
	}
	return inner, err
}

// wholeNumber reads a small number, or its text. It gives noID for anything else.
func wholeNumber(node any) int {
	text, quoted := node.(string)
	if f, ok := node.(float64); ok && !quoted {
		text = strconv.FormatFloat(f, 'f', -1, 64)
	}
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return noID
	}
	return int(n)
}
