package metadata

import (
	"slices"
	"strings"
)

// Primitive is a type that is not nested. Its zero value stands for one that is not known.
type Primitive struct {
	// Kind is the name without parameters.
	Kind string
	// Size is a fixed's length or a decimal's precision.
	Size, Scale int
}

// IsTimestamp reports whether it is one of the four timestamps.
func (p Primitive) IsTimestamp() bool { return strings.HasPrefix(p.Kind, "timestamp") }

// PartitionField is one field of a Spec.
type PartitionField struct {
	ID, SourceID int
	// Transform is as Java writes it, such as "bucket[16]".
	Name, Transform string
	// Type is that of the field's values, by the newest schema that has its column. A day is a date.
	// It is not known if the transform is not, or if no schema has the column.
	Type Primitive
}

// Spec is a partition spec, with what a manifest's header says of it.
type Spec struct {
	ID     int
	Fields []PartitionField
	// FieldsJSON is the spec's fields, and SchemaJSON the newest schema that has all their columns, or nil.
	FieldsJSON, SchemaJSON []byte
	SchemaID               int
}

// Unpartitioned reports whether all rows share one partition.
func (s Spec) Unpartitioned() bool {
	return !slices.ContainsFunc(s.Fields, func(f PartitionField) bool { return f.Transform != "void" })
}

// Spec returns one of the table's partition specs. It can parse old schemas, so keep the result.
func (t *Table) Spec(id int) (Spec, error) {
	d := lookup(t.specs, id)
	if d == nil {
		return Spec{}, invalid("The table has no partition spec %d", id)
	}
	spec := Spec{ID: id, FieldsJSON: encodePartitionFields(d.terms)}
	for _, f := range d.terms {
		spec.Fields = append(spec.Fields, PartitionField{ID: f.id, SourceID: f.source, Name: f.name, Transform: f.transform, Type: f.resultType(Primitive{})})
	}
	typed := make([]bool, len(d.terms))
	for _, stored := range slices.Backward(append(slices.Clone(t.schemas), *lookup(t.schemas, t.schemaID))) {
		s, err := loadSchema(&stored)
		if err != nil {
			return Spec{}, err
		}
		whole := true
		for i, f := range d.terms {
			col, found := s.byID[f.source]
			whole = whole && (found || f.kind == "void")
			if found && !typed[i] {
				spec.Fields[i].Type, typed[i] = f.resultType(Primitive{col.typ.kind, col.typ.size, col.typ.scale}), true
			}
		}
		if whole {
			spec.SchemaJSON, spec.SchemaID = s.encode(stored.id), stored.id
			break
		}
	}
	return spec, nil
}

func (t term) resultType(source Primitive) Primitive {
	switch t.kind {
	case "":
		return Primitive{}
	case "day":
		return Primitive{Kind: "date"}
	case "bucket", "year", "month", "hour":
		return Primitive{Kind: "int"}
	case "void":
		if source.Kind == "" {
			return Primitive{Kind: "int"}
		}
	}
	return source
}
