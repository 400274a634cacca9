package compact

import (
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"
)

// encoder turns values into bytes, so that two of one type are equal exactly when their bytes are.
type encoder struct {
	bytes []byte
}

func (e *encoder) number(n uint64) { e.bytes = binary.LittleEndian.AppendUint64(e.bytes, n) }

// value appends row i of a column, which is the field id or lies within it.
func (e *encoder) value(id int, column arrow.Array, i int) {
	if column.IsNull(i) {
		e.bytes = append(e.bytes, 0)
		return
	}
	e.bytes = append(e.bytes, 1)
	switch c := column.(type) {
	case *array.Boolean:
		e.bytes = fmt.Append(e.bytes, c.Value(i))
	case *array.Int32:
		e.number(uint64(c.Value(i)))
	case *array.Int64:
		e.number(uint64(c.Value(i)))
	case *array.Date32:
		e.number(uint64(c.Value(i)))
	case *array.Time64:
		e.number(uint64(c.Value(i)))
	case *array.Timestamp:
		e.number(uint64(c.Value(i)))
	case *array.Float32:
		e.number(math.Float64bits(float64(c.Value(i))))
	case *array.Float64:
		e.number(math.Float64bits(c.Value(i)))
	case *array.Decimal128:
		e.number(uint64(c.Value(i).HighBits()))
		e.number(c.Value(i).LowBits())
	case *array.String:
		e.number(uint64(c.ValueLen(i)))
		e.bytes = append(e.bytes, c.Value(i)...)
	case *array.Binary:
		e.number(uint64(c.ValueLen(i)))
		e.bytes = append(e.bytes, c.Value(i)...)
	case *array.FixedSizeBinary:
		e.bytes = append(e.bytes, c.Value(i)...)
	case array.ExtensionArray:
		e.value(id, c.Storage(), i)
	case *array.Struct:
		for n := range c.NumField() {
			e.value(id, c.Field(n), i)
		}
	case *array.Map:
		e.value(id, c.List, i) // a list of its keys with their values
	case *array.List:
		start, end := c.ValueOffsets(i)
		e.number(uint64(end - start))
		for j := int(start); j < int(end); j++ {
			e.value(id, c.ListValues(), j)
		}
	default:
		panic(fmt.Sprintf("field %d has the type %s, which cannot be rewritten", id, column.DataType()))
	}
}

// digest is a hash of rows in their order. That of a rewrite's outputs must equal that of the rows it read.
type digest struct {
	encoder
	fields []iceberg.NestedField
	hash   maphash.Hash
	rows   int64
}

var digestSeed = maphash.MakeSeed()

func newDigest(schema *iceberg.Schema) *digest {
	d := &digest{fields: schema.Fields()}
	d.hash.SetSeed(digestSeed)
	return d
}

func (d *digest) add(batch arrow.RecordBatch, from, to int) {
	for row := from; row < to; row++ {
		d.bytes = d.bytes[:0]
		for n := range d.fields {
			d.value(d.fields[n].ID, batch.Column(n), row)
		}
		_, _ = d.hash.Write(d.bytes) // It never fails.
		d.rows++
	}
}
