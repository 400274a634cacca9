package datafile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/iceberg-go"
)

// noID is the id of a field that has none in the file or the name mapping.
const noID = -1

// storedField is a field of a file, with the wrappers that Parquet puts around lists and maps taken off.
type storedField struct {
	name string
	id   int
	// idInOtherCase is what the name mapping would give a field that has no id, if letter case did not count.
	idInOtherCase int
	// kind is "struct", "list", "map", "variant" or "primitive".
	kind string
	// children are a struct's fields, a list's element, or a map's key and value.
	children []*storedField
	// parts are the fields of a variant, which go by name and have no ids.
	parts []*storedField
	// levels are those of a value that is not null. The entries of a list or map have both one higher.
	levels
	// column is the index of a primitive's column, or of the first one below a nested field.
	column int
}

// levels are Parquet's: how many fields on the path to a value are optional or repeated, and how many are repeated.
type levels struct{ definition, repetition int16 }

func (l levels) inEntry() levels { return levels{l.definition + 1, l.repetition + 1} }

func (f *storedField) has(id int) bool {
	return slices.ContainsFunc(f.children, func(child *storedField) bool { return child.id == id || child.has(id) })
}

// child returns nil if no child has the name.
func (f *storedField) child(name string) *storedField {
	for _, child := range f.children {
		if child.name == name {
			return child
		}
	}
	return nil
}

func (f *storedField) lacksIDs() bool {
	return slices.ContainsFunc(f.children, func(child *storedField) bool { return child.id == noID || child.lacksIDs() })
}

// storedFields returns the struct of a file's columns.
func storedFields(columns *schema.Schema, mapping iceberg.NameMapping) (*storedField, error) {
	w := &schemaWalk{}
	root := &storedField{kind: "struct", children: w.fields(columns.Root(), levels{})}
	if w.err != nil {
		return nil, w.err
	}
	if !root.lacksIDs() {
		return root, nil
	}
	return root, root.applyMapping(mapping)
}

// schemaWalk visits a Parquet schema in the order of its columns.
type schemaWalk struct {
	columns int
	err     error
}

func (w *schemaWalk) fields(group *schema.GroupNode, parent levels) []*storedField {
	if group.NumFields() == 0 {
		w.err = fmt.Errorf("the group %q has no fields", group.Name())
	}
	fields := make([]*storedField, group.NumFields())
	for i := range fields {
		fields[i] = w.field(group.Field(i), parent)
	}
	return fields
}

func (w *schemaWalk) field(node schema.Node, parent levels) *storedField {
	switch node.RepetitionType() {
	case parquet.Repetitions.Optional:
		parent.definition++
	case parquet.Repetitions.Repeated: // Outside a list or map, that is a required list of required elements.
		element := w.value(node, parent.inEntry())
		list := &storedField{name: node.Name(), id: element.id, kind: "list", children: []*storedField{element}, levels: parent, column: element.column}
		element.id = noID
		return list
	}
	return w.value(node, parent)
}

// value describes a node whose own repetition is already counted in at.
func (w *schemaWalk) value(node schema.Node, at levels) *storedField {
	f := &storedField{name: node.Name(), id: max(int(node.FieldID()), noID), kind: "primitive", levels: at, column: w.columns}
	group, nested := node.(*schema.GroupNode)
	if !nested {
		w.columns++
		return f
	}
	if _, isVariant := group.LogicalType().(schema.VariantLogicalType); isVariant {
		f.kind, f.parts = "variant", w.fields(group, at)
		return f
	}
	_, isList := group.LogicalType().(schema.ListLogicalType)
	_, isMap := group.LogicalType().(schema.MapLogicalType)
	if !isList && !isMap {
		f.kind, f.children = "struct", w.fields(group, at)
		return f
	}
	if group.NumFields() != 1 || group.Field(0).RepetitionType() != parquet.Repetitions.Repeated {
		w.err = fmt.Errorf("the list or map %q does not consist of one repeated field", f.name)
		return f
	}
	entry, isGroup := group.Field(0).(*schema.GroupNode)
	switch {
	case isMap && (!isGroup || entry.NumFields() != 2):
		w.err = fmt.Errorf("the map %q does not consist of keys and values", f.name)
	case isMap:
		f.kind, f.children = "map", w.fields(entry, at.inEntry())
	case !isGroup || entry.NumFields() > 1 || entry.Name() == "array" || entry.Name() == f.name+"_tuple":
		// In a two-level list, the repeated field is itself the element.
		f.kind, f.children = "list", []*storedField{w.value(group.Field(0), at.inEntry())}
	default:
		f.kind, f.children = "list", w.fields(entry, at.inEntry())
	}
	return f
}

// entryNames are what a name mapping calls the children of lists and maps, whatever a file calls them.
var entryNames = map[string][]string{"list": {"element"}, "map": {"key", "value"}}

// applyMapping gives ids to the fields below f, in a file where some have none.
func (f *storedField) applyMapping(mapping []iceberg.MappedField) error {
	for i, child := range f.children {
		name := child.name
		if f.kind != "struct" {
			name = entryNames[f.kind][i]
		}
		mapped := findMapped(mapping, func(other string) bool { return other == name })
		similar := findMapped(mapping, func(other string) bool { return strings.EqualFold(other, name) })
		child.idInOtherCase = similar.ID()
		if child.id == noID {
			child.id = mapped.ID()
		}
		// In such a file Java goes by the ids that there are, and PyIceberg by the mapping alone.
		if mapped.ID() != noID && mapped.ID() != child.id {
			return fmt.Errorf("the column %q has the id %d in the file, and %d in the name mapping", name, child.id, mapped.ID())
		}
		if err := child.applyMapping(mapped.Fields); err != nil {
			return err
		}
	}
	return nil
}

// findMapped returns a field without an id if no name matches.
func findMapped(mapping []iceberg.MappedField, matches func(name string) bool) *iceberg.MappedField {
	for i := range mapping {
		if slices.ContainsFunc(mapping[i].Names, matches) {
			return &mapping[i]
		}
	}
	return &iceberg.MappedField{}
}
