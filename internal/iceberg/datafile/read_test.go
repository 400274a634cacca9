package datafile_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/iceberg/datafile"
)

func readBatches(content []byte, mapping iceberg.NameMapping, wanted *iceberg.Schema) (batches []arrow.RecordBatch, _ error) {
	reader, err := datafile.Open(bytes.NewReader(content), int64(len(content)), mapping)
	if err != nil {
		return nil, err
	}
	for batch, err := range reader.Batches(datafile.Projection{Schema: wanted}) {
		if err != nil {
			return nil, err
		}
		batches = append(batches, batch)
	}
	return batches, nil
}

// expectRead checks that a file gives rows, which are a JSON array, in small batches, or else that it is refused.
func expectRead(t *testing.T, content []byte, mapping iceberg.NameMapping, wanted *iceberg.Schema, rows, refusal string) {
	t.Helper()
	batches, err := readBatches(content, mapping, wanted)
	if (err != nil) != (refusal != "") || err != nil && !strings.Contains(err.Error(), refusal) {
		t.Fatalf("got the error %v, want %q", err, refusal)
	}
	if err != nil {
		return
	}
	columns, err := datafile.ArrowSchema(wanted)
	if err != nil {
		t.Fatal(err)
	}
	want, _, err := array.RecordFromJSON(memory.DefaultAllocator, columns, strings.NewReader(rows))
	if err != nil {
		t.Fatal(err)
	}
	var at int64
	for _, batch := range batches {
		for i, column := range batch.Columns() {
			if size := column.Data().SizeInBytes(); size > 5<<20 {
				t.Errorf("a batch's column has %d bytes", size)
			}
			if !arrow.TypeEqual(column.DataType(), columns.Field(i).Type, arrow.CheckMetadata()) {
				t.Errorf("got the type %s, want %s", column.DataType(), columns.Field(i).Type)
			}
		}
		if part := want.NewSlice(at, at+batch.NumRows()); !array.RecordEqual(part, batch) {
			t.Fatalf("from row %d: got %.500v, want %.500v", at, batch, part)
		}
		at += batch.NumRows()
	}
	if at != want.NumRows() {
		t.Errorf("got %d rows, want %d", at, want.NumRows())
	}
}

// storeLevels returns a file of one BYTE_ARRAY column, written entry by entry.
func storeLevels(t *testing.T, field schema.Node, values []parquet.ByteArray, definitions, repetitions []int16) []byte {
	t.Helper()
	var content bytes.Buffer
	w := file.NewParquetWriter(&content, schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, schema.FieldList{field}, -1)))
	group, err := w.AppendRowGroupChecked()
	if err != nil {
		t.Fatal(err)
	}
	column, err := group.NextColumn()
	if err != nil {
		t.Fatal(err)
	}
	_, err = column.(*file.ByteArrayColumnChunkWriter).WriteBatch(values, definitions, repetitions)
	if err := errors.Join(err, column.Close(), group.Close(), w.Close()); err != nil {
		t.Fatal(err)
	}
	return content.Bytes()
}

func oneColumn(t iceberg.Type) *iceberg.Schema {
	return iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "v", Type: t})
}

// PyArrow cannot write these.
func TestListsOfOlderWritersAreRead(t *testing.T) {
	required, repeated := parquet.Repetitions.Required, parquet.Repetitions.Repeated
	wrap := func(name string, child schema.Node) schema.Node {
		return schema.MustGroup(schema.NewGroupNode(name, repeated, schema.FieldList{child}, -1))
	}
	list := func(entry schema.Node) schema.Node {
		return schema.MustGroup(schema.NewGroupNodeConverted("v", required, schema.FieldList{entry}, schema.ConvertedTypes.List, 1))
	}
	text := iceberg.PrimitiveTypes.String
	record := &iceberg.StructType{FieldList: []iceberg.NestedField{{ID: 3, Name: "x", Type: text}}}
	const texts, records = `[{"v":["a","b"]},{"v":[]},{"v":["c"]}]`, `[{"v":[{"x":"a"},{"x":"b"}]},{"v":[]},{"v":[{"x":"c"}]}]`
	for name, c := range map[string]struct {
		stored  schema.Node
		element iceberg.Type
		rows    string
	}{
		"bare repeated": {schema.NewByteArrayNode("v", repeated, 1), text, texts},
		"two levels":    {list(schema.NewByteArrayNode("item", repeated, 2)), text, texts},
		"Hive":          {list(wrap("bag", schema.NewByteArrayNode("array_element", required, -1))), text, texts},
		"Avro":          {list(wrap("array", schema.NewByteArrayNode("x", required, 3))), record, records},
		"Thrift":        {list(wrap("v_tuple", schema.NewByteArrayNode("x", required, 3))), record, records},
	} {
		t.Run(name, func(t *testing.T) {
			content := storeLevels(t, c.stored, []parquet.ByteArray{{'a'}, {'b'}, {'c'}}, []int16{1, 1, 0, 1}, []int16{0, 1, 0, 0})
			expectRead(t, content, nil, oneColumn(&iceberg.ListType{ElementID: 2, Element: c.element}), c.rows, "")
		})
	}
}

func TestDecimalsAndEnumsInByteArraysAreRead(t *testing.T) {
	stored := func(as schema.LogicalType, values ...parquet.ByteArray) []byte {
		node := schema.Must(schema.NewPrimitiveNodeLogical("v", parquet.Repetitions.Required, as, parquet.Types.ByteArray, -1, 1))
		return storeLevels(t, node, values, nil, nil)
	}
	expectRead(t, stored(schema.EnumLogicalType{}, []byte("RED")), nil, oneColumn(iceberg.PrimitiveTypes.String), `[{"v":"RED"}]`, "")
	decimal, wanted := schema.NewDecimalLogicalType(5, 2), oneColumn(iceberg.DecimalTypeOf(38, 2))
	expectRead(t, stored(decimal, []byte{0x80}, []byte{0, 0x80}), nil, wanted, `[{"v":"-1.28"},{"v":"1.28"}]`, "")
	expectRead(t, stored(decimal, append([]byte{0x80}, make([]byte, 15)...)), nil, wanted, "", "not exactly")
}

func TestAnAbsentColumnTakesThePartitionsValueBeforeItsDefault(t *testing.T) {
	content := storeLevels(t, schema.NewByteArrayNode("dropped", parquet.Repetitions.Required, 9), []parquet.ByteArray{{'a'}, {'b'}}, nil, nil)
	reader, err := datafile.Open(bytes.NewReader(content), int64(len(content)), nil)
	if err != nil {
		t.Fatal(err)
	}
	seven, eight, null := map[int][]byte{1: {7, 0, 0, 0}}, map[int][]byte{1: {8, 0, 0, 0}}, map[int][]byte{1: nil}
	for want, p := range map[string]datafile.Projection{
		"[7 7]":            {Identity: seven, Defaults: eight},
		"[8 8]":            {Defaults: eight},
		"[(null) (null)]":  {Identity: null},
		"engines disagree": {Identity: null, Defaults: eight},
		"not of the type":  {Defaults: map[int][]byte{1: {8}}},
	} {
		p.Schema = oneColumn(iceberg.PrimitiveTypes.Int32)
		var got string
		for batch, err := range reader.Batches(p) {
			if err != nil {
				got += err.Error()
			} else {
				got += batch.Column(0).String()
			}
		}
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestARowThatWouldExhaustMemoryIsRefused(t *testing.T) {
	const copies = 2100 // of one value in the dictionary
	values, ones := slices.Repeat([]parquet.ByteArray{make([]byte, 64<<10)}, copies), slices.Repeat([]int16{1}, copies)
	content := storeLevels(t, schema.NewByteArrayNode("v", parquet.Repetitions.Repeated, 1), values, ones, append([]int16{0}, ones[1:]...))
	expectRead(t, content, nil, oneColumn(&iceberg.ListType{ElementID: 2, Element: iceberg.PrimitiveTypes.Binary}), "", "a row has more than 128 MiB")
}
