package sorting

import (
	"bytes"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

const (
	// A batch is at most as large as the data file reader's.
	maxBatchBytes = 4 << 20
	maxBatchRows  = 20_000
)

// batcher turns records back into batches. It ends them where the key changes, if it can, since a file may end only there.
type batcher struct {
	schema           *arrow.Schema
	emit             func(Batch) error
	rows             builder
	bytes, mostBytes int
	lastKey          []byte
	continues        bool
}

func newBatcher(schema *arrow.Schema, mostBytes int64, emit func(Batch) error) *batcher {
	return &batcher{schema: schema, mostBytes: int(max(1, min(mostBytes, maxBatchBytes))), emit: emit, rows: newBuilder(arrow.StructOf(schema.Fields()...))}
}

func (b *batcher) add(key, row []byte) error {
	same := bytes.Equal(key, b.lastKey)
	filled := max(float64(b.rows.length)/maxBatchRows, float64(b.bytes)/float64(b.mostBytes))
	if filled >= 1 || !same && (b.continues || filled >= 0.9) {
		if err := b.flush(); err != nil {
			return err
		}
		b.continues = same
	}
	b.rows.readFields(row)
	b.rows.length++
	b.bytes, b.lastKey = b.bytes+len(row), append(b.lastKey[:0], key...)
	return nil
}

func (b *batcher) flush() error {
	if b.rows.length == 0 {
		return nil
	}
	columns := make([]arrow.Array, len(b.rows.children))
	for i := range columns {
		columns[i] = array.MakeFromData(b.rows.children[i].finish())
	}
	batch := array.NewRecordBatch(b.schema, columns, int64(b.rows.length))
	b.rows.length, b.bytes = 0, 0
	return b.emit(Batch{batch, b.continues})
}

// builder fills a column's buffers from the bytes that a view wrote.
type builder struct {
	dataType             arrow.DataType
	shape                shape
	width, length, nulls int
	valid, values        []byte
	offsets              []int32
	children             []builder
}

func newBuilder(t arrow.DataType) builder {
	b := builder{dataType: t, offsets: []int32{0}}
	var children []arrow.Field
	b.shape, b.width, children = shapeOf(t)
	for _, child := range children {
		b.children = append(b.children, newBuilder(child.Type))
	}
	return b
}

func appendBit(bits []byte, at int, value byte) []byte {
	if at%8 == 0 {
		return append(bits, value)
	}
	bits[at/8] |= value << (at % 8)
	return bits
}

func (b *builder) readFields(in []byte) (rest []byte) {
	for i := range b.children {
		in = b.children[i].readValue(in)
	}
	return in
}

//nolint:gosec // A batch is far below 2 GiB.
func (b *builder) readValue(in []byte) (rest []byte) {
	if in[0] == 0 {
		b.addNull()
		return in[1:]
	}
	in, b.valid = in[1:], appendBit(b.valid, b.length, 1)
	b.length++
	switch b.shape {
	case bit:
		b.values = appendBit(b.values, b.length-1, in[0])
		return in[1:]
	case fixed:
		b.values = appendFixed(b.values, in[:b.width])
		return in[b.width:]
	case fields:
		return b.readFields(in)
	}
	length, in := cutLength(in)
	b.offsets = append(b.offsets, b.offsets[len(b.offsets)-1]+int32(length))
	if b.shape == variable {
		b.values = append(b.values, in[:length]...)
		return in[length:]
	}
	for range length {
		in = b.children[0].readValue(in)
	}
	return in
}

func (b *builder) addNull() {
	b.valid = appendBit(b.valid, b.length, 0)
	switch b.shape {
	case bit:
		b.values = appendBit(b.values, b.length, 0)
	case fixed:
		b.values = append(b.values, make([]byte, b.width)...)
	case fields:
		for i := range b.children {
			b.children[i].addNull()
		}
	default:
		b.offsets = append(b.offsets, b.offsets[len(b.offsets)-1])
	}
	b.length, b.nulls = b.length+1, b.nulls+1
}

// finish returns the column, and begins the next with as much room.
func (b *builder) finish() arrow.ArrayData {
	valid, values := memory.NewBufferBytes(b.valid), memory.NewBufferBytes(b.values)
	offsets := memory.NewBufferBytes(arrow.Int32Traits.CastToBytes(b.offsets))
	buffers := [][]*memory.Buffer{
		onlyNulls: {nil}, bit: {valid, values}, fixed: {valid, values}, variable: {valid, offsets, values}, fields: {valid}, elements: {valid, offsets},
	}[b.shape]
	children := make([]arrow.ArrayData, len(b.children))
	for i := range children {
		children[i] = b.children[i].finish()
	}
	data := array.NewData(b.dataType, b.length, buffers, children, b.nulls, 0)
	b.length, b.nulls = 0, 0
	b.valid, b.values, b.offsets = make([]byte, 0, len(b.valid)), make([]byte, 0, len(b.values)+len(b.values)/8), make([]int32, 1, len(b.offsets))
	return data
}
