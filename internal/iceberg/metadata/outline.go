package metadata

import (
	"slices"
	"strings"
)

// Column is a field of a schema, at any depth.
type Column struct {
	ID int
	// Parent is nil at the top level. Path is the dotted name from there.
	Parent     *Column
	Name, Path string
	// Type is only "struct", "list" or "map" for a column whose parts are columns themselves.
	Type                 string
	Required, Identifier bool
	// Default is the JSON of the value that is written when a writer gives none.
	Doc, Default string
}

// IsSortable reports whether a row has one value of the column, and its values have an order.
func (c *Column) IsSortable() bool {
	for above := c.Parent; above != nil; above = above.Parent {
		if above.Type != "struct" {
			return false
		}
	}
	kind, _, _ := strings.Cut(c.Type, "(")
	return !slices.Contains([]string{"struct", "list", "map", "variant", "geometry", "geography"}, kind)
}

// SchemaJSON returns the current schema's id, and its entry in the file. That must not be modified.
func (t *Table) SchemaJSON() (id int, document []byte) {
	return t.schemaID, lookup(t.schemas, t.schemaID).raw
}

// Columns returns the current schema in its own order, each column before its parts.
func (t *Table) Columns() []*Column { return t.schema.outline() }

// RenamedColumns returns the current columns under the paths that they had in earlier schemas, the latest first.
func (t *Table) RenamedColumns() (renamed []*Column) {
	current := t.Columns()
	for _, stored := range slices.Backward(t.schemas) {
		earlier, err := loadSchema(&stored)
		if err != nil {
			continue
		}
		for _, c := range current {
			if was, found := earlier.byID[c.ID]; found && was.path != c.Path {
				former := *c
				former.Path = was.path
				renamed = append(renamed, &former)
			}
		}
	}
	return renamed
}

// ParseSchema returns the id and the columns of an entry of a file's schemas.
func ParseSchema(document []byte) (id int, columns []*Column, err error) {
	v, err := scanFile("schema", document)
	if err != nil {
		return 0, nil, err
	}
	id = v.get("schema-id").integer()
	if s := readSchema(v); s != nil {
		return id, s.outline(), nil
	}
	return 0, nil, v.t.err
}

func (s *schema) outline() []*Column {
	all := make([]*Column, 0, len(s.byID))
	var add func(fields []field, parent *Column)
	add = func(fields []field, parent *Column) {
		for _, f := range fields {
			c := &Column{ID: f.id, Parent: parent, Name: f.name, Path: s.byID[f.id].path, Type: f.typ.name, Required: f.required, Default: string(f.writeDefault)}
			_, c.Identifier = slices.BinarySearch(s.identifiers, f.id)
			if f.doc != nil {
				c.Doc = *f.doc
			}
			all = append(all, c)
			add(f.typ.fields, c)
		}
	}
	add(s.root.fields, nil)
	return all
}

// Term is a field of a partition spec, which has a Name, or of a sort order, which has a Direction and a NullOrder.
type Term struct {
	SourceID int
	// Source is the path of that column, or "" if it has been dropped.
	Source, Transform          string
	Name, Direction, NullOrder string
}

// Partitioning returns the default spec, without the void fields that format 1 leaves in place of dropped ones.
func (t *Table) Partitioning() []Term {
	return slices.DeleteFunc(t.publicTerms(lookup(t.specs, t.specID)), func(term Term) bool { return term.Transform == "void" })
}

// HasPartitionedSpec reports whether any spec has a field that is not void, and so whether files may lie in several partitions.
func (t *Table) HasPartitionedSpec() bool {
	return slices.ContainsFunc(t.specs, func(spec definition) bool {
		return slices.ContainsFunc(spec.terms, func(f term) bool { return f.transform != "void" })
	})
}

// SortOrder returns the default order.
func (t *Table) SortOrder() []Term { return t.publicTerms(lookup(t.orders, t.orderID)) }

// SortOrderID returns the id of the default order.
func (t *Table) SortOrderID() int { return t.orderID }

func (t *Table) publicTerms(d *definition) []Term {
	return convert(d.terms, func(f term) Term {
		return Term{f.source, t.schema.byID[f.source].path, f.transform, f.name, f.direction, f.nullOrder}
	})
}

// TextPartitions returns, by spec id, the positions of the partition fields whose values are strings or binaries.
func (t *Table) TextPartitions() (map[int][]int, error) {
	isText := map[int]bool{}
	for i := range t.schemas {
		s, err := loadSchema(&t.schemas[i])
		if err != nil {
			return nil, err
		}
		for id, col := range s.byID {
			isText[id] = isText[id] || col.typ.oneOf("string", "binary")
		}
	}
	positions := map[int][]int{}
	for _, spec := range t.specs {
		for i, f := range spec.terms {
			if isText[f.source] && (f.kind == "identity" || f.kind == "truncate") {
				positions[spec.id] = append(positions[spec.id], i)
			}
		}
	}
	return positions, nil
}

// Retains reports whether t still lists the schema, the spec and the order that were in use in another state.
func (t *Table) Retains(other *Table) bool {
	lists := func(all []definition, d *definition) bool {
		return slices.ContainsFunc(all, func(own definition) bool { return own.digest == d.digest })
	}
	return lists(t.schemas, lookup(other.schemas, other.schemaID)) && lists(t.specs, lookup(other.specs, other.specID)) &&
		lists(t.orders, lookup(other.orders, other.orderID))
}

// KeyIDs returns the ids of the table's encryption keys, and nothing of the keys themselves.
func (t *Table) KeyIDs() []string {
	return convert(t.keys, func(key encryptionKey) string { return key.id })
}

func convert[T, U any](all []T, to func(T) U) []U {
	converted := make([]U, len(all))
	for i, each := range all {
		converted[i] = to(each)
	}
	return converted
}
