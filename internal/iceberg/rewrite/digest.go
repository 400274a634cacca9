package rewrite

import (
	"hash/maphash"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/serac-catalog/serac/internal/iceberg/live"
)

// digest is the sum of rows' hashes, so it does not depend on their order. That of a task's outputs must equal that of the rows it read.
type digest struct {
	rows int64
	sum  uint64
}

func (d *digest) check(read digest) error {
	if *d != read {
		return live.Unfitf("the %d rows that were written differ from the %d that were read", d.rows, read.rows)
	}
	return nil
}

func (d *digest) add(batch arrow.RecordBatch) {
	rows := make([]uint64, batch.NumRows())
	hashFields(rows, batch.Columns(), 0)
	for _, hash := range rows {
		d.sum += hash
	}
	d.rows += batch.NumRows()
}

// nullHash and the constants of mix are arbitrary.
const nullHash = 0x9e3779b97f4a7c15

var digestSeed = maphash.MakeSeed()

func mix(hash, value uint64) uint64 {
	high, low := bits.Mul64(hash^value^0xa0761d6478bd642f, 0xe7037ed1a0b428db)
	return high ^ low
}

// hashFields mixes the values of some columns, from a row on, into the hashes of their rows or structs.
func hashFields(hashes []uint64, columns []arrow.Array, from int) {
	values := make([]uint64, len(hashes))
	for _, column := range columns {
		hashValues(values, column, from)
		for i, value := range values {
			hashes[i] = mix(hashes[i], value)
		}
	}
}

// hashValues fills hashes with those of a column's values, from a row on.
func hashValues(hashes []uint64, column arrow.Array, from int) {
	if len(hashes) == 0 {
		return
	}
	clear(hashes)
	hashIgnoringNulls(hashes, column, from)
	for i := 0; column.NullN() > 0 && i < len(hashes); i++ {
		if column.IsNull(from + i) {
			hashes[i] = nullHash
		}
	}
}

func hashIgnoringNulls(hashes []uint64, column arrow.Array, from int) {
	switch c := column.(type) {
	case *array.Null:
	case *array.Boolean:
		for i := range hashes {
			if c.Value(from + i) {
				hashes[i] = 1
			}
		}
	case *array.Int32, *array.Date32, *array.Float32:
		for i, value := range arrow.GetValues[uint32](c.Data(), 1)[from:][:len(hashes)] {
			hashes[i] = uint64(value)
		}
	case *array.Int64, *array.Time64, *array.Timestamp, *array.Float64:
		copy(hashes, arrow.GetValues[uint64](c.Data(), 1)[from:])
	case *array.Decimal128:
		for i, value := range c.Values()[from:][:len(hashes)] {
			hashes[i] = mix(mix(0, value.LowBits()), uint64(value.HighBits())) //nolint:gosec // the bits are wanted
		}
	case *array.String:
		for i := range hashes {
			hashes[i] = maphash.String(digestSeed, c.Value(from+i))
		}
	case interface{ Value(row int) []byte }:
		for i := range hashes {
			hashes[i] = maphash.Bytes(digestSeed, c.Value(from+i))
		}
	case array.ExtensionArray:
		hashIgnoringNulls(hashes, c.Storage(), from)
	case *array.Struct:
		fields := make([]arrow.Array, c.NumField())
		for i := range fields {
			fields[i] = c.Field(i)
		}
		hashFields(hashes, fields, from)
	case array.ListLike:
		hashLists(hashes, c, from)
	default:
		panic("a column of the type " + column.DataType().String() + " cannot be rewritten")
	}
}

// hashLists takes a map for a list of its keys with their values.
func hashLists(hashes []uint64, lists array.ListLike, from int) {
	first, _ := lists.ValueOffsets(from)
	_, last := lists.ValueOffsets(from + len(hashes) - 1)
	elements := make([]uint64, last-first)
	hashValues(elements, lists.ListValues(), int(first))
	for i := range hashes {
		start, end := lists.ValueOffsets(from + i)
		for _, element := range elements[start-first : end-first] {
			hashes[i] = mix(hashes[i], element)
		}
	}
}
