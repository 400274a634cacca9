package datafile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"
)

// readFunc appends a field's next value to its builder. The value must start at the given repetition level.
type readFunc func(repetition int16) error

// fieldsReader reads the wanted fields of a struct that is not null, or of a row.
func (s *scan) fieldsReader(wanted []iceberg.NestedField, stored *storedField, builder func(int) array.Builder) (readFunc, error) {
	byID, err := stored.childrenByID()
	if err != nil {
		return nil, err
	}
	cursorsBefore := len(s.cursors)
	readers := make([]readFunc, len(wanted))
	for i, field := range wanted {
		if child := byID[field.ID]; child != nil {
			readers[i], err = s.fieldReader(field, child, stored.definition, builder(i))
		} else {
			readers[i], err = s.absentReader(field, stored, builder(i))
		}
		if err != nil {
			return nil, err
		}
	}
	if len(s.cursors) == cursorsBefore {
		// No stored field is wanted, but only a column can say where the struct is null and how often it occurs.
		c := s.addCursor(stored.column)
		readers = append(readers, func(repetition int16) error { return c.skipValue(repetition, stored.levels) })
	}
	return inTurn(readers), nil
}

func (f *storedField) childrenByID() (map[int]*storedField, error) {
	byID := map[int]*storedField{}
	for _, child := range f.children {
		if child.id != noID && byID[child.id] != nil {
			return nil, fmt.Errorf("the columns %q and %q both have the id %d", byID[child.id].name, child.name, child.id)
		}
		byID[child.id] = child
	}
	return byID, nil
}

func inTurn(readers []readFunc) readFunc {
	return func(repetition int16) error {
		for _, read := range readers {
			if err := read(repetition); err != nil {
				return err
			}
		}
		return nil
	}
}

func (s *scan) addCursor(column int) *cursor {
	c := newCursor(s.parquet.MetaData().Schema.Column(column), column, s.Rows())
	s.cursors = append(s.cursors, c)
	return c
}

// fieldReader reads a stored field. parent is the definition level of the struct or entry that holds it.
func (s *scan) fieldReader(wanted iceberg.NestedField, stored *storedField, parent int16, builder array.Builder) (readFunc, error) {
	cursorsBefore := len(s.cursors)
	readValue, err := s.valueReader(wanted, stored, builder)
	if err != nil {
		return nil, err
	}
	below := s.cursors[cursorsBefore:]
	partitioned := s.partitionedBy(wanted)
	return func(repetition int16) error {
		next, err := below[0].peekWithin(repetition, parent)
		switch {
		case err != nil:
			return err
		case next.definition >= stored.definition:
			return readValue(repetition)
		case wanted.Required:
			return fmt.Errorf("the required column %q has a null", wanted.Name)
		case partitioned:
			return differsFromPartition(wanted)
		}
		builder.AppendNull()
		return s.skipEmpty(below, next)
	}, nil
}

// skipEmpty passes a null, or an empty list or map, which has the same levels in every column below it.
func (s *scan) skipEmpty(below []*cursor, at levels) error {
	for _, c := range below {
		next, err := c.peek()
		if err != nil {
			return err
		}
		if next != at {
			return c.outOfStep()
		}
		c.advance()
	}
	return s.count(bytesPerValue * (len(below) - 1))
}

// valueReader reads a value that is not null.
func (s *scan) valueReader(wanted iceberg.NestedField, stored *storedField, builder array.Builder) (readFunc, error) {
	if _, isVariant := wanted.Type.(iceberg.VariantType); isVariant {
		return s.variantReader(wanted.Name, stored, builder.(*array.StructBuilder))
	}
	nested, isNested := wanted.Type.(iceberg.NestedType)
	if !isNested && stored.kind == "primitive" {
		return s.primitiveReader(wanted, stored, builder)
	}
	if wanted.Type.Type() != stored.kind {
		return nil, fmt.Errorf("cannot promote the column %q from a %s to %s", wanted.Name, stored.kind, wanted.Type)
	}
	switch b := builder.(type) {
	case *array.MapBuilder:
		return s.entriesReader(nested.Fields(), stored, b.Append, b.KeyBuilder(), b.ItemBuilder())
	case *array.ListBuilder:
		return s.entriesReader(nested.Fields(), stored, b.Append, b.ValueBuilder())
	}
	b := builder.(*array.StructBuilder)
	readFields, err := s.fieldsReader(nested.Fields(), stored, b.FieldBuilder)
	return func(repetition int16) error {
		b.Append(true)
		return readFields(repetition)
	}, err
}

// entriesReader reads a list or a map. Elements, keys and values go by position, so they need no ids.
func (s *scan) entriesReader(wanted []iceberg.NestedField, stored *storedField, begin func(valid bool), builders ...array.Builder) (readFunc, error) {
	cursorsBefore, entry := len(s.cursors), stored.inEntry()
	readers := make([]readFunc, len(wanted))
	for i, child := range stored.children {
		if child.id != noID && child.id != wanted[i].ID {
			return nil, fmt.Errorf("the %s of the column %q has the id %d, not %d", wanted[i].Name, stored.name, child.id, wanted[i].ID)
		}
		field := wanted[i]
		field.Name = stored.name + "." + field.Name
		read, err := s.fieldReader(field, child, entry.definition, builders[i])
		if err != nil {
			return nil, err
		}
		readers[i] = read
	}
	readEntries := s.eachEntry(stored, s.cursors[cursorsBefore:], inTurn(readers))
	return func(repetition int16) error {
		begin(true)
		return readEntries(repetition)
	}, nil
}

// eachEntry reads the entries of a list or map that is not null, and whose columns are below.
func (s *scan) eachEntry(stored *storedField, below []*cursor, readEntry readFunc) readFunc {
	entry := stored.inEntry()
	return func(repetition int16) error {
		if first := below[0].current(); first.definition < entry.definition {
			return s.skipEmpty(below, first)
		}
		for ; ; repetition = entry.repetition {
			if err := readEntry(repetition); err != nil {
				return err
			}
			if more, err := below[0].repeats(entry.repetition); !more {
				return err
			}
		}
	}
}

func (s *scan) primitiveReader(wanted iceberg.NestedField, stored *storedField, builder array.Builder) (readFunc, error) {
	c := s.addCursor(stored.column)
	convert := converter(c.column, wanted.Type)
	if convert == nil {
		return nil, fmt.Errorf("cannot promote the column %q from %s (%s) to %s", wanted.Name, c.column.PhysicalType(), c.column.LogicalType(), wanted.Type)
	}
	identity, isIdentity := s.Identity[wanted.ID]
	partition, valid := parseScalar(identity, wanted.Type)
	add := appender(builder)
	return func(int16) error {
		v, exact := convert(c.value())
		if !exact {
			return fmt.Errorf("the column %q has a value that is not exactly of the type %s", wanted.Name, wanted.Type)
		}
		if isIdentity && (identity == nil || !valid || !v.equal(partition, wanted.Type)) {
			return differsFromPartition(wanted)
		}
		if err := s.count(len(v.bytes)); err != nil {
			return err
		}
		add(v)
		c.advance()
		return nil
	}, nil
}

// differsFromPartition is the error for rows that engines disagree on: Java reads the partition's value, others the file's.
func differsFromPartition(field iceberg.NestedField) error {
	return fmt.Errorf("the column %q has a value other than that of the file's partition", field.Name)
}

// partitionedBy reports whether the partition has a value other than null for a field, or for one within it.
func (s *scan) partitionedBy(field iceberg.NestedField) bool {
	return anyWithin(field, func(id int) bool { return s.Identity[id] != nil })
}

func anyWithin(field iceberg.NestedField, matches func(id int) bool) bool {
	nested, isNested := field.Type.(iceberg.NestedType)
	return matches(field.ID) || isNested && slices.ContainsFunc(nested.Fields(), func(f iceberg.NestedField) bool { return anyWithin(f, matches) })
}

// absentReader fills a field that the file lacks with the partition's value, else its initial default, else null.
func (s *scan) absentReader(wanted iceberg.NestedField, parent *storedField, builder array.Builder) (readFunc, error) {
	if err := s.checkAbsent(wanted, parent); err != nil {
		return nil, err
	}
	content, isIdentity := s.Identity[wanted.ID]
	if !isIdentity {
		content = s.Defaults[wanted.ID]
	}
	if content != nil {
		v, valid := parseScalar(content, wanted.Type)
		if !valid {
			return nil, fmt.Errorf("the partition value or default of the column %q is not of the type %s", wanted.Name, wanted.Type)
		}
		add := appender(builder)
		return func(int16) error { add(v); return s.count(len(v.bytes)) }, nil
	}
	switch {
	case s.Defaults[wanted.ID] != nil:
		return nil, fmt.Errorf("it lacks the column %q, and engines disagree on whether its default or the partition's null applies", wanted.Name)
	case s.partitionedBy(wanted):
		return nil, fmt.Errorf("it lacks the struct %q, which holds a partition column", wanted.Name)
	case wanted.Required:
		return nil, fmt.Errorf("it lacks the required column %q", wanted.Name)
	}
	return func(int16) error { builder.AppendNull(); return s.count(0) }, nil
}

// checkAbsent fails if the file may hold a field after all, although no child of parent has its id.
func (s *scan) checkAbsent(wanted iceberg.NestedField, parent *storedField) error {
	if anyWithin(wanted, s.Has) {
		return fmt.Errorf("it has the column %q, or a part of it, in another place than the schema", wanted.Name)
	}
	for _, child := range parent.children {
		switch {
		case child.id != noID:
		case !s.mapped:
			return fmt.Errorf("the column %q has no field id, and the table has no name mapping", child.name)
		case child.idInOtherCase == wanted.ID || strings.EqualFold(child.name, wanted.Name):
			return fmt.Errorf("the column %q seems to be %q, but the name mapping does not say so", child.name, wanted.Name)
		}
	}
	if !slices.ContainsFunc(s.root.children, func(f *storedField) bool { return f.id != noID }) {
		return errors.New("the name mapping has none of its columns")
	}
	return nil
}
