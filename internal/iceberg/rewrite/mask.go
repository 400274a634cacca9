package rewrite

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/sorting"
)

const (
	// maxKeyBytes bounds a task's equality deletes, however wide their columns are.
	maxKeyBytes = 64 << 20
	// maxMaskedRows bounds a task's position deletes, which take a bit for each row.
	maxMaskedRows = 512 << 20
)

// mask says which rows of a task's inputs are deleted.
type mask struct {
	inputs     map[string]*live.File
	positions  map[string][]byte // a bitmap for each input that has deletes
	maskedRows int64
	// hasPositions says that a position delete file or a deletion vector was read.
	hasPositions bool
	// hasVector marks the inputs whose position delete files no longer count.
	hasVector map[string]bool
	// refused says why a delete that names only this input could not be read. The other inputs can do without it.
	refused    map[string]error
	equalities map[string]*equality // by their field ids
	keyBytes   int
}

// equality is the deletes that compare the same columns.
type equality struct {
	key *sorting.Key
	// deleted has the highest sequence number of each key.
	deleted map[string]int64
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
			return live.Unfitf("position deletes apply to files of more than %d rows", maxMaskedRows)
		}
		m.positions[path] = append(m.positions[path], make([]byte, missing)...)
	}
	bitutil.SetBit(m.positions[path], int(at))
	return nil
}

// checkRows refuses a data file whose position deletes are not all recorded, because it is too long or they could not be read.
func (m *mask) checkRows(in *parquetInput) error {
	if m.hasPositions && in.Rows() > maxMaskedRows {
		return live.Unfitf("position deletes may apply to %q, which has more than %d rows", in.path, maxMaskedRows)
	}
	return m.refused[in.path]
}

// apply returns the rows of a batch that stay, or nil if none does. It joins their runs, as Arrow's filters do not take every nested type.
func (m *mask) apply(input *live.File, batch arrow.RecordBatch, first int64) (arrow.RecordBatch, error) {
	runs := m.kept(input, batch, first)
	if len(runs) == 0 {
		return nil, nil
	}
	if runs[0] == [2]int64{0, batch.NumRows()} {
		return batch, nil
	}
	columns := make([]arrow.Array, batch.NumCols())
	for i, column := range batch.Columns() {
		pieces := make([]arrow.Array, len(runs))
		for j, run := range runs {
			pieces[j] = array.NewSlice(column, run[0], run[1])
		}
		var err error
		columns[i], err = array.Concatenate(pieces, memory.DefaultAllocator)
		if err != nil {
			return nil, live.Unfitf("deletes cannot be applied to the column %q: %v", batch.ColumnName(i), err)
		}
	}
	return array.NewRecordBatch(batch.Schema(), columns, int64(columns[0].Len())), nil
}

// kept returns the runs of a batch's rows that stay, as starts and ends.
func (m *mask) kept(input *live.File, batch arrow.RecordBatch, first int64) (runs [][2]int64) {
	positions := m.positions[input.Path]
	if positions == nil && len(m.equalities) == 0 {
		return [][2]int64{{0, batch.NumRows()}}
	}
	deleted := make([]bool, batch.NumRows())
	for row := range deleted {
		deleted[row] = int(first)+row < 8*len(positions) && bitutil.BitIsSet(positions, int(first)+row)
	}
	var key []byte
	for _, e := range m.equalities {
		appendKey := e.key.Of(batch)
		for row := range deleted {
			key = appendKey(key[:0], row)
			deleted[row] = deleted[row] || e.deleted[string(key)] > input.Sequence
		}
	}
	for row := range batch.NumRows() {
		switch last := len(runs) - 1; {
		case deleted[row]:
		case last >= 0 && runs[last][1] == row:
			runs[last][1]++
		default:
			runs = append(runs, [2]int64{row, row + 1})
		}
	}
	return runs
}
