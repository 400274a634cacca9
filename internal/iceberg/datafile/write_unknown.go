package datafile

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// knownFields leaves out the fields of the type unknown, at any depth. The specification keeps them out of data
// files, since the column may later get any type, which a stored column would not have.
func knownFields(fields []arrow.Field) []arrow.Field {
	known := slices.DeleteFunc(slices.Clone(fields), func(f arrow.Field) bool { return f.Type.ID() == arrow.NULL })
	if len(known) == 0 { // Parquet has no empty groups.
		return fields
	}
	for i, field := range known {
		known[i] = withKnownFields(field)
	}
	return known
}

func withKnownFields(field arrow.Field) arrow.Field {
	switch t := field.Type.(type) {
	case *arrow.StructType:
		field.Type = arrow.StructOf(knownFields(t.Fields())...)
	case *arrow.ListType:
		field.Type = arrow.ListOfField(withKnownFields(t.ElemField()))
	case *arrow.MapType:
		field.Type = arrow.MapOfFields(withKnownFields(t.KeyField()), withKnownFields(t.ItemField()))
	}
	return field
}

// knownColumns returns the columns of a batch or a struct whose fields knownFields has kept, which are so many.
func knownColumns[T interface{ DataType() arrow.DataType }](columns []T, kept int) []T {
	if len(columns) == kept {
		return columns
	}
	return slices.DeleteFunc(slices.Clone(columns), func(column T) bool { return column.DataType().ID() == arrow.NULL })
}
