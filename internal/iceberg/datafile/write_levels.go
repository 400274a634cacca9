package datafile

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// leafPath is the arrays that lead from a batch's column down to one of Parquet's.
type leafPath []pathStep

type pathStep struct {
	values   arrow.Array
	nullable bool
}

// leafPaths appends those of a field's columns. The field is as the file has it.
func leafPaths(all []leafPath, above leafPath, field arrow.Field, values arrow.Array) []leafPath {
	path := append(slices.Clip(above), pathStep{values, field.Nullable})
	switch a := values.(type) {
	case *array.Struct:
		children, fields := make([]arrow.Array, a.NumField()), field.Type.(*arrow.StructType).Fields()
		for i := range children {
			children[i] = a.Field(i)
		}
		for i, child := range knownColumns(children, len(fields)) {
			all = leafPaths(all, path, fields[i], child)
		}
		return all
	case array.ListLike:
		return leafPaths(all, path, field.Type.(arrow.ListLikeType).ElemField(), a.ListValues())
	}
	return append(all, path)
}

// leafValues returns the values that some rows have at the end of the path. The caller releases them.
func (p leafPath) leafValues(from, to int) arrow.Array {
	for _, step := range p {
		if lists, ok := step.values.(array.ListLike); ok && from < to {
			from, to = elementsOf(lists, from, to)
		} else if ok {
			from, to = 0, 0
		}
	}
	return array.NewSlice(p[len(p)-1].values, int64(from), int64(to))
}

// columnLevels are those of one column's entries. pqarrow works them out too, but only for one column after another.
type columnLevels struct{ definitions, repetitions []int16 }

// of replaces the levels with those of some rows.
func (l *columnLevels) of(p leafPath, from, to int) {
	l.definitions, l.repetitions = l.definitions[:0], l.repetitions[:0]
	if len(p) == 1 && p[0].values.NullN() == 0 { // The usual case is worth its own loop.
		l.definitions, l.repetitions = slices.Grow(l.definitions, to-from)[:to-from], nil
		for i := range l.definitions {
			l.definitions[i] = 1
		}
		return
	}
	for row := from; row < to; row++ {
		l.add(p, row, levels{}, 0)
	}
}

// add appends the entries of a value. at has the levels of what holds it, and repetition is that of its first entry.
func (l *columnLevels) add(p leafPath, i int, at levels, repetition int16) {
	step := p[0]
	isNull := step.nullable && (step.values.IsNull(i) || step.values.DataType().ID() == arrow.NULL)
	if step.nullable && !isNull {
		at.definition++
	}
	if isNull || len(p) == 1 {
		l.append(at.definition, repetition)
		return
	}
	lists, isList := step.values.(array.ListLike)
	if !isList {
		l.add(p[1:], i, at, repetition)
		return
	}
	start, end := lists.ValueOffsets(i)
	if start == end {
		l.append(at.definition, repetition)
	}
	for element := int(start); element < int(end); element++ {
		l.add(p[1:], element, at.inEntry(), repetition)
		repetition = at.inEntry().repetition
	}
}

func (l *columnLevels) append(definition, repetition int16) {
	l.definitions, l.repetitions = append(l.definitions, definition), append(l.repetitions, repetition)
}
