package sorting

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// Key makes bytes of some of a row's values. They sort as the rows should, and are equal only for equal values.
type Key struct {
	fields []keyField
	// interleaved is for a z-order, whose bytes only hold each field's key behind its length.
	interleaved bool
}

type keyField struct {
	// route is the positions that lead to the column, through structs.
	route                 []int
	transform             transform
	descending, nullsLast bool
}

// NewKey returns that of a sort order, for batches of a schema. A term without a direction is ascending, with nulls first.
func NewKey(schema *iceberg.Schema, terms []metadata.Term) (*Key, error) {
	k := &Key{}
	for _, term := range terms {
		route := routeTo(schema.Fields(), term.SourceID)
		if route == nil {
			return nil, fmt.Errorf("field %d is no single value of a row", term.SourceID)
		}
		k.fields = append(k.fields, keyField{route, parseTransform(term.Transform), term.Direction == "desc", term.NullOrder == "nulls-last"})
	}
	return k, nil
}

// NewZOrder returns a key that gives each term the same weight. Only a Sorter can use it.
func NewZOrder(schema *iceberg.Schema, terms []metadata.Term) (*Key, error) {
	k, err := NewKey(schema, terms)
	if err != nil {
		return nil, err
	}
	k.interleaved = len(terms) > 1
	return k, nil
}

func routeTo(within []iceberg.NestedField, id int) []int {
	for i, field := range within {
		if _, primitive := field.Type.(iceberg.PrimitiveType); primitive && field.ID == id {
			return []int{i}
		}
		if nested, isStruct := field.Type.(*iceberg.StructType); isStruct {
			if rest := routeTo(nested.FieldList, id); rest != nil {
				return append([]int{i}, rest...)
			}
		}
	}
	return nil
}

// AppendKey appends the key of one of a batch's rows.
type AppendKey func(out []byte, row int) []byte

// Of returns the keys of a batch.
func (k *Key) Of(batch arrow.RecordBatch) AppendKey {
	parts := make([]AppendKey, len(k.fields))
	for i, field := range k.fields {
		parts[i] = field.of(batch)
	}
	return func(out []byte, row int) []byte {
		for _, part := range parts {
			if !k.interleaved {
				out = part(out, row)
				continue
			}
			start := len(out)
			out = part(appendLength(out, 0), row)
			appendLength(out[:start], len(out)-start-4)
		}
		return out
	}
}

func (f keyField) of(batch arrow.RecordBatch) AppendKey {
	path := []arrow.Array{batch.Column(f.route[0])}
	for _, i := range f.route[1:] {
		path = append(path, path[len(path)-1].(*array.Struct).Field(i))
	}
	appendValue := f.transform.of(path[len(path)-1])
	path = slices.DeleteFunc(path, func(column arrow.Array) bool { return column.NullN() == 0 })
	null := byte(0)
	if f.nullsLast {
		null = 2
	}
	return func(out []byte, row int) []byte {
		if appendValue == nil || slices.ContainsFunc(path, func(column arrow.Array) bool { return column.IsNull(row) }) {
			return append(out, null)
		}
		start := len(out) + 1
		out = appendValue(append(out, 1), row)
		for i := start; f.descending && i < len(out); i++ {
			out[i] = ^out[i]
		}
		return out
	}
}

const signBit = 1 << 63

func appendInteger(out []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(out, uint64(n)^signBit) //nolint:gosec // the bits are wanted
}

// appendFloat puts -0 before 0, and every NaN last, as Java does.
func appendFloat(out []byte, f float64) []byte {
	bits := math.Float64bits(f)
	switch {
	case math.IsNaN(f):
		return binary.BigEndian.AppendUint64(out, math.MaxUint64)
	case bits&signBit != 0:
		return binary.BigEndian.AppendUint64(out, ^bits)
	}
	return binary.BigEndian.AppendUint64(out, bits|signBit)
}

func appendDecimal(out []byte, n decimal128.Num) []byte {
	return binary.BigEndian.AppendUint64(appendInteger(out, n.HighBits()), n.LowBits())
}

// appendBytes ends them with 0 0, which sorts before any longer value, and writes a 0 among them as 0 1.
func appendBytes(out, value []byte) []byte {
	for {
		before, after, found := bytes.Cut(value, []byte{0})
		if !found {
			return append(append(out, before...), 0, 0)
		}
		out, value = append(append(out, before...), 0, 1), after
	}
}
