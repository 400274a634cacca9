package datafile_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/iceberg-go"
)

// namesAB is a variant's metadata with the names a and b.
const namesAB = "\x01\x02\x00\x01\x02ab"

func part(name string, t arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: t, Nullable: true}
}

func shreddedAs(typed arrow.DataType, more ...arrow.Field) *arrow.StructType {
	return arrow.StructOf(append(more, part("value", arrow.BinaryTypes.Binary), part("typed_value", typed))...)
}

// inJSON is how Arrow's JSON has bytes.
func inJSON(content string) string {
	return `"` + base64.StdEncoding.EncodeToString([]byte(content)) + `"`
}

func rowOfVariants(parts string) string {
	return fmt.Sprintf(`[{"v":[{"metadata":%s,%s},null,{"metadata":%[1]s,%[2]s}]}]`, inJSON(namesAB), parts)
}

// storeVariants returns a file of one row, with a list of a variant, a null, and the variant again. It has no annotation.
func storeVariants(t *testing.T, typed arrow.DataType, parts string) []byte {
	t.Helper()
	column := part("v", arrow.ListOf(shreddedAs(typed, part("metadata", arrow.BinaryTypes.Binary))))
	column.Metadata = arrow.MetadataFrom(map[string]string{"PARQUET:field_id": "1"})
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{column}, nil), strings.NewReader(rowOfVariants(parts)))
	mustWrite(t, err)
	var content bytes.Buffer
	w, err := pqarrow.NewFileWriter(batch.Schema(), &content, nil, pqarrow.DefaultWriterProps())
	mustWrite(t, err)
	mustWrite(t, w.Write(batch))
	mustWrite(t, w.Close())
	return content.Bytes()
}

// Spark judges the types that it has, in test/engines.
func TestShreddedVariantsArePutTogetherOrRefused(t *testing.T) {
	const one, onlyA = "\x0c\x01", "\x02\x01\x00\x00\x02\x0c\x01"
	small := arrow.PrimitiveTypes.Int8
	object := func(name string) arrow.DataType { return arrow.StructOf(part(name, shreddedAs(small))) }
	for name, c := range map[string]struct {
		typed                 arrow.DataType
		parts, value, refusal string
	}{
		"a small long":   {arrow.PrimitiveTypes.Int64, `"typed_value":1`, "\x18\x01\x00\x00\x00\x00\x00\x00\x00", ""},
		"nanoseconds":    {arrow.FixedWidthTypes.Timestamp_ns, `"typed_value":"1970-01-01T00:00:00.000000002Z"`, "\x48\x02\x00\x00\x00\x00\x00\x00\x00", ""},
		"a time":         {arrow.FixedWidthTypes.Time64us, `"typed_value":"00:00:00.000003"`, "\x44\x03\x00\x00\x00\x00\x00\x00\x00", ""},
		"a uuid":         {extensions.NewUUIDType(), `"typed_value":"30313233-3435-3637-3839-616263646566"`, "\x500123456789abcdef", ""},
		"another type":   {arrow.BinaryTypes.String, `"value":` + inJSON(one), one, ""},
		"neither":        {small, `"value":null`, "\x00", ""},
		"an array":       {arrow.ListOf(shreddedAs(small)), `"typed_value":[{"typed_value":1},{}]`, "\x03\x02\x00\x02\x03" + one + "\x00", ""},
		"a field absent": {object("a"), `"typed_value":{"a":{}}`, "\x02\x00\x00", ""},
		"partly shredded": {
			object("b"), `"typed_value":{"b":{"typed_value":2}},"value":` + inJSON(onlyA), "\x02\x02\x00\x01\x00\x02\x04" + one + "\x0c\x02", "",
		},
		"both":            {small, `"typed_value":1,"value":` + inJSON(one), "", "both a value and a typed_value"},
		"a field in both": {object("a"), `"typed_value":{"a":{}},"value":` + inJSON(onlyA), "", `"a" is also in the value`},
		"no object":       {object("a"), `"typed_value":{"a":{}},"value":` + inJSON(one), "", "is no object"},
		"a cut object":    {object("b"), `"typed_value":{"b":{}},"value":` + inJSON(onlyA[:6]), "", "is no object"},
		"a new name":      {object("c"), `"typed_value":{"c":{"typed_value":1}}`, "", `lacks the name "c"`},
		"no bytes":        {small, `"value":""`, "", "is empty"},
		"unsigned":        {arrow.PrimitiveTypes.Uint32, `"typed_value":1`, "", "no variant is shredded as"},
		"a bare field":    {arrow.StructOf(part("a", small)), `"value":null`, "", "does not consist of value and typed_value"},
	} {
		t.Run(name, func(t *testing.T) {
			wanted := oneColumn(&iceberg.ListType{ElementID: 2, Element: iceberg.VariantType{}})
			expectRead(t, storeVariants(t, c.typed, c.parts), nil, wanted, rowOfVariants(`"value":`+inJSON(c.value)), c.refusal)
		})
	}
}

func TestTheTypesOfFormat3AreAnnotatedAndHaveNoFalseBounds(t *testing.T) {
	variant, shape := `{"metadata":`+inJSON(namesAB)+`,"value":"AA=="}`, inJSON("\x01\x07\x00\x00\x00\x00\x00\x00\x00")
	rows := `[{"v":` + variant + `,"g":` + shape + `,"list":[{"v":` + variant + `,"g":` + shape + `},null,{}],"at":"1970-01-01T00:00:00.000000001Z"},{}]`
	element := `{"type":"struct","fields":[` + writtenField(7, "u", "unknown") + "," + writtenField(8, "v", "variant") + "," + writtenField(9, "g", "geography(srid:4269, karney)") + "]}"
	schema, batch := rowsToWrite(t, strings.Join([]string{
		writtenField(1, "u", "unknown"), writtenField(2, "v", "variant"), writtenField(3, "g", "geometry"),
		writtenField(4, "list", `{"type":"list","element-id":6,"element-required":false,"element":`+element+"}"), writtenField(5, "at", "timestamptz_ns"),
	}, ","), rows)
	content, described := writeBatches(t, schema, nil, batch)
	// A mapping must not matter to a file whose only fields without ids are a variant's.
	expectRead(t, content, iceberg.NameMapping{{Names: []string{"v"}, FieldID: new(3)}}, schema, rows, "")
	const oneNanosecond = "[{5 \x01\x00\x00\x00\x00\x00\x00\x00}]"
	if got := fmt.Sprint(described.NullCounts, described.LowerBounds, described.UpperBounds); got != "[{3 1} {9 3} {5 1}] "+oneNanosecond+" "+oneNanosecond {
		t.Errorf("got the metrics %q", got)
	}
	reader, err := file.NewParquetReader(bytes.NewReader(content))
	mustWrite(t, err)
	var got []string
	for i, chunk := range reader.MetaData().RowGroups[0].Columns {
		node := reader.MetaData().Schema.Column(i).SchemaNode()
		if node.FieldID() < 0 {
			node = node.Parent()
		}
		got = append(got, fmt.Sprintf("%d %.44s %t", node.FieldID(), node.LogicalType(), chunk.MetaData.Statistics.IsSetMinValue()))
	}
	const want = "2 Variant false, 2 Variant false, 3 Geometry(crs=OGC:CRS84) false, 8 Variant false, 8 Variant false, " +
		"9 Geography(crs=srid:4269, algorithm=karney) false, 5 Timestamp(isAdjustedToUTC=true, timeUnit=nan true"
	if got := strings.Join(got, ", "); got != want {
		t.Errorf("got the columns %s", got)
	}
}
