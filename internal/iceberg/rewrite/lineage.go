package rewrite

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/iceberg/live"
)

// lineageFields follow a table's own in the files of format 3. Where they are null, a row inherits them from its file.
func lineageFields() []iceberg.NestedField {
	return []iceberg.NestedField{
		{ID: 2147483540, Name: "_row_id", Type: iceberg.PrimitiveTypes.Int64},
		{ID: 2147483539, Name: "_last_updated_sequence_number", Type: iceberg.PrimitiveTypes.Int64},
	}
}

// withLineage writes out what rows inherit, since in a new file they would inherit something else.
// The rows of a file from before format 3 may have no ids yet. They get them from the new file.
func withLineage(batch arrow.RecordBatch, from *live.File, first int64) arrow.RecordBatch {
	columns := slices.Clone(batch.Columns())
	ids, sequences := &columns[len(columns)-2], &columns[len(columns)-1]
	if from.FirstRowID != nil {
		*ids = withoutNulls(*ids, func(row int) int64 { return *from.FirstRowID + first + int64(row) })
	}
	*sequences = withoutNulls(*sequences, func(int) int64 { return from.Sequence })
	return array.NewRecordBatch(batch.Schema(), columns, batch.NumRows())
}

func withoutNulls(column arrow.Array, inherited func(row int) int64) arrow.Array {
	values := slices.Clone(column.(*array.Int64).Int64Values())
	for row := range values {
		if column.IsNull(row) {
			values[row] = inherited(row)
		}
	}
	filled := array.NewInt64Builder(memory.DefaultAllocator)
	filled.AppendValues(values, nil)
	return filled.NewArray()
}
