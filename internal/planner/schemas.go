package planner

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// schemas are all of a table's, without their defaults, which a plan has no use for.
type schemas struct {
	current *iceberg.Schema
	byID    map[int]*iceberg.Schema
	// latest describes each field by the newest schema that has it, even if it has been dropped.
	latest map[int]column
}

// column is what decides how a field's statistics are read.
type column struct {
	t iceberg.Type
	// repeated is set inside a list or a map, and inOptional inside an optional field.
	repeated, inOptional bool
}

func readSchemas(table *metadata.Table) (*schemas, error) {
	var stored struct {
		CurrentID int              `json:"current-schema-id"`
		Schemas   []jsontext.Value `json:"schemas"`
	}
	if err := json.Unmarshal(table.JSON(), &stored, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, err
	}
	s, types := &schemas{byID: map[int]*iceberg.Schema{}, latest: map[int]column{}}, map[string]iceberg.Type{}
	for _, text := range stored.Schemas {
		id, outline, err := metadata.ParseSchema(text)
		if err != nil {
			return nil, err
		}
		s.byID[id] = s.convert(id, outline, types)
	}
	s.current = s.convert(stored.CurrentID, table.Columns(), types)
	return s, nil
}

// convert also records the columns as the latest. types holds those that have been parsed, by name.
func (s *schemas) convert(id int, outline []*metadata.Column, types map[string]iceberg.Type) *iceberg.Schema {
	parts := map[*metadata.Column][]iceberg.NestedField{}
	for _, c := range slices.Backward(outline) {
		inner := parts[c]
		slices.Reverse(inner)
		var t iceberg.Type
		switch c.Type {
		case "struct":
			t = &iceberg.StructType{FieldList: inner}
		case "list":
			t = &iceberg.ListType{ElementID: inner[0].ID, Element: inner[0].Type}
		case "map":
			t = &iceberg.MapType{KeyID: inner[0].ID, KeyType: inner[0].Type, ValueID: inner[1].ID, ValueType: inner[1].Type}
		default:
			if types[c.Type] == nil {
				types[c.Type] = parseType(c.Type)
			}
			t = types[c.Type]
		}
		parts[c.Parent] = append(parts[c.Parent], iceberg.NestedField{ID: c.ID, Name: c.Name, Type: t, Required: c.Required})
		described := column{t: t}
		for above := c.Parent; above != nil; above = above.Parent {
			described.repeated = described.repeated || above.Type != "struct"
			described.inOptional = described.inOptional || !above.Required
		}
		s.latest[c.ID] = described
	}
	slices.Reverse(parts[nil])
	return iceberg.NewSchema(id, parts[nil]...)
}

// parseType gives the type unknown, which prunes nothing, for one that iceberg-go refuses.
func parseType(name string) iceberg.Type {
	var field iceberg.NestedField
	if field.UnmarshalJSON(fmt.Appendf(nil, `{"id":1,"name":"a","required":false,"type":%q}`, name)) != nil {
		return iceberg.UnknownType{}
	}
	return field.Type
}

// typeOf returns a field's latest type.
func (s *schemas) typeOf(id int) iceberg.Type {
	return cmp.Or[iceberg.Type](s.latest[id].t, iceberg.UnknownType{})
}

// at returns the schema that a snapshot was written with, or the current one if that is not known.
func (s *schemas) at(snapshot *metadata.Snapshot) *iceberg.Schema {
	if snapshot == nil || snapshot.SchemaID() == nil {
		return s.current
	}
	return cmp.Or(s.byID[*snapshot.SchemaID()], s.current)
}
