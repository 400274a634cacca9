package sorting

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
)

// shape is how Arrow lays out the values of a type. In a row's bytes each value is 0 for a null, or else 1 and what its shape says.
type shape uint8

const (
	onlyNulls shape = iota
	bit             // a byte
	fixed           // its bytes
	variable        // its length and its bytes
	fields          // each field
	elements        // their number, and each. A map's are structs.
)

func shapeOf(t arrow.DataType) (_ shape, width int, children []arrow.Field) {
	switch t := t.(type) {
	case *arrow.NullType:
		return onlyNulls, 0, nil
	case *arrow.BooleanType:
		return bit, 0, nil
	case arrow.ExtensionType:
		return shapeOf(t.StorageType())
	case arrow.FixedWidthDataType:
		return fixed, t.Bytes(), nil
	case *arrow.StructType:
		return fields, 0, t.Fields()
	case arrow.ListLikeType:
		return elements, 0, []arrow.Field{t.ElemField()}
	}
	return variable, 0, nil
}

// view reads a column's buffers.
type view struct {
	shape         shape
	width, offset int
	// valid is nil if there are no nulls.
	valid, values []byte
	offsets       []int32
	children      []view
}

func viewOfRows(batch arrow.RecordBatch) *view {
	rows := &view{shape: fields}
	for _, column := range batch.Columns() {
		rows.children = append(rows.children, viewOf(column.Data()))
	}
	return rows
}

func viewOf(data arrow.ArrayData) view {
	buffer := func(i int) []byte {
		if i >= len(data.Buffers()) || data.Buffers()[i] == nil {
			return nil
		}
		return data.Buffers()[i].Bytes()
	}
	v := view{offset: data.Offset(), values: buffer(1)}
	v.shape, v.width, _ = shapeOf(data.DataType())
	if data.NullN() != 0 {
		v.valid = buffer(0)
	}
	if v.shape == variable || v.shape == elements {
		v.offsets, v.values = arrow.Int32Traits.CastFromBytes(buffer(1)), buffer(2)
	}
	for _, child := range data.Children() {
		v.children = append(v.children, viewOf(child))
	}
	return v
}

func appendLength(out []byte, length int) []byte {
	return binary.LittleEndian.AppendUint32(out, uint32(length)) //nolint:gosec // A row has at most 128 MiB.
}

// appendFixed spares the commonest values a call to copy them.
func appendFixed(out, value []byte) []byte {
	if len(value) == 8 {
		return binary.LittleEndian.AppendUint64(out, binary.LittleEndian.Uint64(value))
	}
	return append(out, value...)
}

func cutLength(in []byte) (length int, rest []byte) {
	return int(binary.LittleEndian.Uint32(in)), in[4:]
}

func (v *view) appendFields(out []byte, at int) []byte {
	for i := range v.children {
		out = v.children[i].appendValue(out, at)
	}
	return out
}

func (v *view) appendValue(out []byte, at int) []byte {
	at += v.offset
	if v.shape == onlyNulls || len(v.valid) > 0 && !bitutil.BitIsSet(v.valid, at) {
		return append(out, 0)
	}
	out = append(out, 1)
	switch v.shape {
	case bit:
		return append(out, v.values[at/8]>>(at%8)&1)
	case fixed:
		return appendFixed(out, v.values[at*v.width:][:v.width])
	case fields:
		return v.appendFields(out, at)
	}
	start, end := int(v.offsets[at]), int(v.offsets[at+1])
	out = appendLength(out, end-start)
	if v.shape == variable {
		return append(out, v.values[start:end]...)
	}
	for element := start; element < end; element++ {
		out = v.children[0].appendValue(out, element)
	}
	return out
}
