package compact

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/iceberg-go"
)

const (
	// maxKeyBytes bounds a slice's equality deletes, however wide their columns are.
	maxKeyBytes = 64 << 20
	// maxMaskedRows bounds a slice's position deletes, which take a bit for each row.
	maxMaskedRows = 512 << 20
)

// mask says which rows of a slice's inputs are deleted.
type mask struct {
	inputs     map[string]*file
	positions  map[string][]byte // a bitmap for each input that has deletes
	maskedRows int64
	// hasPositions says that a position delete file was read.
	hasPositions bool
	equalities   map[string]*equality // by their field ids
	keyBytes     int
}

// equality is the deletes that compare the same columns.
type equality struct {
	columns []keyColumn
	// deleted has the highest sequence number of each key.
	deleted map[string]int64
	encoder
}

// keyColumn is a field, and the positions that lead to it through structs.
type keyColumn struct {
	id    int
	route []int
}

func keyColumns(schema *iceberg.Schema, ids []int) (columns []keyColumn, err error) {
	var walk func(fields []iceberg.NestedField, route []int)
	walk = func(fields []iceberg.NestedField, route []int) {
		for i, field := range fields {
			switch kind := field.Type.(type) {
			case *iceberg.StructType:
				walk(kind.FieldList, append(slices.Clone(route), i))
			case iceberg.Float32Type, iceberg.Float64Type: // Engines disagree on when those are equal.
			case iceberg.PrimitiveType:
				if slices.Contains(ids, field.ID) {
					columns = append(columns, keyColumn{field.ID, append(slices.Clone(route), i)})
				}
			}
		}
	}
	walk(schema.Fields(), nil)
	if len(ids) == 0 || len(columns) != len(ids) {
		return nil, unfitf("deletes by the fields %v, one of which was dropped or cannot be compared", ids)
	}
	return columns, nil
}

// key is valid until the next call.
func (e *equality) key(batch arrow.RecordBatch, row int) []byte {
	e.bytes = e.bytes[:0]
	for _, c := range e.columns {
		column := batch.Column(c.route[0])
		for _, i := range c.route[1:] {
			if !column.IsNull(row) {
				column = column.(*array.Struct).Field(i)
			}
		}
		e.value(c.id, column, row)
	}
	return e.bytes
}

func newMask(inputs []*file) *mask {
	m := &mask{inputs: map[string]*file{}, positions: map[string][]byte{}, equalities: map[string]*equality{}}
	for _, input := range inputs {
		m.inputs[input.path] = input
	}
	return m
}

// addPositions returns every data file that the delete file names.
func (m *mask) addPositions(ctx context.Context, d *file, in *parquetInput) ([]string, error) {
	named := map[string]bool{}
	m.hasPositions = true
	err := in.eachOf(ctx, in.reader.PositionDeletes(), func(batch arrow.RecordBatch, _ int64) error {
		paths, positions := batch.Column(0).(*array.String), batch.Column(1).(*array.Int64)
		for i := range paths.Len() {
			if !named[paths.Value(i)] {
				named[strings.Clone(paths.Value(i))] = true
			}
			input, at := m.inputs[paths.Value(i)], positions.Value(i)
			if input == nil || !d.reaches(input.sequence) || d.target != "" && d.target != input.path {
				continue
			}
			if err := m.deletePosition(input.path, at); err != nil {
				return err
			}
		}
		return nil
	})
	return slices.Collect(maps.Keys(named)), err
}

// deletePosition grows a file's bitmap as needed, since its manifest's count of rows may be wrong.
// It ignores a position that no file can have: checkRows refuses a file of that many rows.
func (m *mask) deletePosition(path string, at int64) error {
	if at < 0 || at >= maxMaskedRows {
		return nil
	}
	if missing := at/8 + 1 - int64(len(m.positions[path])); missing > 0 {
		m.maskedRows += 8 * missing
		if m.maskedRows > maxMaskedRows {
			return unfitf("position deletes apply to files of more than %d rows", maxMaskedRows)
		}
		m.positions[path] = append(m.positions[path], make([]byte, missing)...)
	}
	bitutil.SetBit(m.positions[path], int(at))
	return nil
}

// checkRows refuses a data file that is too long for its position deletes to have been recorded.
func (m *mask) checkRows(in *parquetInput) error {
	if m.hasPositions && in.reader.Rows() > maxMaskedRows {
		return unfitf("position deletes may apply to %q, which has more than %d rows", in.path, maxMaskedRows)
	}
	return nil
}

func (m *mask) addEqualities(ctx context.Context, d *file, in *parquetInput, schema *iceberg.Schema) error {
	for _, id := range d.equalityIDs {
		if !in.reader.Has(id) {
			return unfitf("%q does not hold field %d, by which it deletes", d.path, id)
		}
	}
	ids := slices.Sorted(slices.Values(d.equalityIDs))
	columns, err := keyColumns(schema, ids)
	if err != nil {
		return err
	}
	name := fmt.Sprint(ids)
	if m.equalities[name] == nil {
		m.equalities[name] = &equality{columns: columns, deleted: map[string]int64{}}
	}
	// The delete file has only some columns, so its routes differ from those of the data.
	selected := map[int]iceberg.Void{}
	for _, id := range ids {
		selected[id] = iceberg.Void{}
	}
	pruned, err := iceberg.PruneColumns(schema, selected, false)
	if err != nil {
		return err
	}
	own := &equality{}
	own.columns, err = keyColumns(pruned, ids)
	if err != nil {
		return err
	}
	deleted := m.equalities[name].deleted
	return in.each(ctx, pruned, func(batch arrow.RecordBatch, _ int64) error {
		for row := range int(batch.NumRows()) {
			key := string(own.key(batch, row))
			m.keyBytes += len(key)
			if m.keyBytes > maxKeyBytes {
				return unfitf("the equality deletes that apply have more than %d bytes of keys", maxKeyBytes)
			}
			deleted[key] = max(deleted[key], d.sequence)
		}
		return nil
	})
}

// kept returns the runs of a batch's rows that stay, as starts and ends.
func (m *mask) kept(input *file, batch arrow.RecordBatch, first int64) (runs [][2]int) {
	positions, rows := m.positions[input.path], int(batch.NumRows())
	if positions == nil && len(m.equalities) == 0 {
		return [][2]int{{0, rows}}
	}
	for row := range rows {
		deleted := int(first)+row < 8*len(positions) && bitutil.BitIsSet(positions, int(first)+row)
		for _, e := range m.equalities {
			deleted = deleted || e.deleted[string(e.key(batch, row))] > input.sequence
		}
		switch last := len(runs) - 1; {
		case deleted:
		case last >= 0 && runs[last][1] == row:
			runs[last][1]++
		default:
			runs = append(runs, [2]int{row, row + 1})
		}
	}
	return runs
}
