package metadata

import "slices"

// fieldOverhead is about the least JSON that a field takes beside its name.
const fieldOverhead = 40

// columns finds a schema's fields at any depth.
type columns struct {
	byID      map[int]column
	byName    map[string]int // dotted names
	byAlias   map[string]int // the same without the "element" or "value" above a struct, as Java also accepts
	highestID int
	nameBytes int
	v3Fault   error // why a table of format 1 or 2 cannot have this schema, if it cannot
}

type column struct {
	*field
	path       string
	repeated   bool // inside a list or map
	inOptional bool
}

// index checks the schema, and fills in its columns.
func (s *schema) index() error {
	count, own, flattened := measure(s.root.fields, 0)
	if limit := min(maxFlattenedNameBytes, maxNameExpansion*own); flattened > limit {
		return invalid("Invalid schema: its dotted column names take %d bytes, over the limit of %d", flattened, limit)
	}
	s.columns = columns{
		byID: make(map[int]column, count), byName: make(map[string]int, count), byAlias: map[string]int{}, nameBytes: flattened,
	}
	if err := s.add(&s.root, column{}, ""); err != nil {
		return err
	}
	slices.Sort(s.identifiers)
	s.identifiers = slices.Compact(s.identifiers)
	for _, id := range s.identifiers {
		if err := s.checkIdentifier(id); err != nil {
			return err
		}
	}
	return nil
}

// measure counts fields, their own size, and the length of their dotted names, without building those.
func measure(fields []field, prefix int) (count, own, flattened int) {
	for i := range fields {
		name := len(fields[i].name)
		c, o, f := measure(fields[i].typ.fields, prefix+name+1)
		count, own, flattened = count+c+1, own+o+name+fieldOverhead, flattened+f+prefix+name
	}
	return count, own, flattened
}

// add indexes the fields of t. The path of above, and alias, are the prefixes of their names.
func (c *columns) add(t *dataType, above column, alias string) error {
	for i := range t.fields {
		f := &t.fields[i]
		col := column{f, above.path + f.name, above.repeated || t.kind != "struct", above.inOptional}
		if err := c.insert(col); err != nil {
			return err
		}
		if _, taken := c.byAlias[alias+f.name]; !taken && alias != above.path {
			c.byAlias[alias+f.name] = f.id
		}
		if !f.typ.nested() {
			continue
		}
		inner := alias + f.name + "."
		if t.kind != "struct" && f.name != "key" && f.typ.kind == "struct" {
			inner = alias
		}
		col.path, col.inOptional = col.path+".", col.inOptional || !f.required
		if err := c.add(&f.typ, col, inner); err != nil {
			return err
		}
	}
	return nil
}

func (c *columns) insert(col column) error {
	if other, taken := c.byID[col.id]; taken {
		return invalid("Invalid schema: multiple fields with id %d: %s and %s", col.id, excerpt(other.path), excerpt(col.path))
	}
	if other, taken := c.byName[col.path]; taken {
		return invalid("Invalid schema: multiple fields for name %s: %d and %d", excerpt(col.path), other, col.id)
	}
	if col.required && col.typ.kind == "unknown" {
		return invalid("Invalid schema: %s has the type unknown, so it cannot be required", excerpt(col.path))
	}
	c.byID[col.id], c.byName[col.path], c.highestID = col, col.id, max(c.highestID, col.id)
	switch {
	case c.v3Fault != nil:
	case col.typ.needsV3():
		c.v3Fault = invalid("Invalid type for %s: %s is not supported until v3", excerpt(col.path), excerpt(col.typ.name))
	case col.initialDefault != nil:
		c.v3Fault = invalid("Invalid initial default for %s: non-null default (%s) is not supported until v3",
			excerpt(col.path), excerpt(col.initialDefault))
	}
	return nil
}

func (c *columns) find(name string) (id int, ok bool) {
	if id, ok := c.byName[name]; ok {
		return id, true
	}
	id, ok = c.byAlias[name]
	return id, ok
}

func (c *columns) checkIdentifier(id int) error {
	col, ok := c.byID[id]
	var reason string
	switch {
	case !ok:
		return invalid("Cannot add fieldId %d as an identifier field: field does not exist", id)
	case !col.typ.primitive():
		reason = "not a primitive type field"
	case !col.required:
		reason = "not a required field"
	case col.typ.oneOf("float", "double"):
		reason = "must not be float or double field"
	case col.repeated || col.inOptional:
		reason = "must not be nested in a list, a map or an optional field"
	default:
		return nil
	}
	return invalid("Cannot add field %s as an identifier field: %s", excerpt(col.path), reason)
}
