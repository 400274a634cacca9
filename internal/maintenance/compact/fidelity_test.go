package compact_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/maintenance/compact"
	"github.com/serac-catalog/serac/test/rig"
)

// samples has a value of each primitive type.
var samples = [][2]string{
	{"boolean", "true"}, {"int", "-2147483648"}, {"long", "9007199254740993"}, {"float", "1.5"}, {"double", "-0.1"},
	{"decimal(9,2)", `"-1234567.89"`}, {"decimal(38,10)", `"1234567890123456789012345678.0123456789"`},
	{"date", `"1969-12-31"`}, {"time", `"23:59:59.999999"`}, {"timestamp", `"1969-12-31T23:59:59.999999"`},
	{"timestamptz", `"2024-02-29T12:00:00Z"`}, {"string", `"富士山"`}, {"uuid", `"f79c3e09-677c-4bbd-a479-3f349cb785e7"`},
	{"fixed[3]", `"AP+A"`}, {"binary", `"AP8="`},
}

func column(id int, name, kind string) string {
	if !strings.HasPrefix(kind, "{") {
		kind = `"` + kind + `"`
	}
	return fmt.Sprintf(`{"id":%d,"name":%q,"type":%s,"required":false}`, id, name, kind)
}

func TestEveryTypeSurvivesWithRowsDeletedAroundIt(t *testing.T) {
	columns := []string{
		column(1, "a list", `{"type":"list","element-id":101,"element-required":false,"element":{"type":"struct","fields":[`+column(102, "x.y", "double")+`]}}`),
		column(2, "map", `{"type":"map","key-id":103,"key":"string","value-id":104,"value-required":false,
			"value":{"type":"list","element-id":105,"element-required":true,"element":"uuid"}}`),
		column(3, "struct", `{"type":"struct","fields":[{"id":106,"name":"needed","type":"int","required":true}]}`),
	}
	full := `{"a list":[{"x.y":1},null,{"x.y":null}],"struct":{"needed":1},
		"map":[{"key":"k","value":["f79c3e09-677c-4bbd-a479-3f349cb785e7"]},{"key":"","value":null}]`
	for i, sample := range samples {
		columns = append(columns, column(4+i, fmt.Sprint("c", i), sample[0]))
		full += fmt.Sprintf(`,"c%d":%s`, i, sample[1])
	}
	full += "}"
	l := newLake(t, rig.Object{"schema": schemaOf(columns...)})
	rows := []string{full, `{}`, full, `{"a list":[],"map":[],"c11":"","c14":""}`, full}
	l.addRows(rows[:2]...)
	l.addRows(rows[3:]...)
	want := l.Rows()
	l.compacts(2, 1, 0)

	l = newLake(t, rig.Object{"schema": schemaOf(columns...)})
	l.deleteAt(2, l.addRows(rows...))
	equal(t, counts{"removed-data-files": 1, "added-data-files": 1, "removed-delete-files": 1}, l.run(compact.Data{}).Counts)
	equal(t, want, l.Rows())
}

func TestEveryTypeOfPartitionValueSurvives(t *testing.T) {
	cases := [][3]string{{"timestamptz", `"1969-12-31T23:00:00Z"`, "day"}, {"string", `"x"`, "bucket[4]"}, {"decimal(9,2)", `"-1.25"`, "truncate[10]"}, {"int", "1", "void"}}
	for _, sample := range samples {
		cases = append(cases, [3]string{sample[0], sample[1], "identity"})
	}
	for _, c := range cases {
		t.Run(c[2]+" of "+c[0], func(t *testing.T) {
			l := newLake(t, rig.Object{"schema": schemaOf(idColumn, column(2, "v", c[0])), "partition-spec": specOf(2, "p", c[2])})
			l.addRows(`{"id":1,"v":` + c[1] + `}`)
			l.addRows(`{"id":2,"v":` + c[1] + `}`)
			want := l.live()[0].DataFile().Partition()
			equal(t, 2, l.run(compact.Manifests{}).Counts["removed-manifests"])
			l.compacts(2, 1, 0)
			equal(t, fmt.Sprint(want), fmt.Sprint(l.live()[0].DataFile().Partition()))
		})
	}
}

func TestColumnsAreMatchedByIDAcrossSchemas(t *testing.T) {
	l := newLake(t, rig.Object{"schema": schemaOf(idColumn, zoneColumn, column(3, "gone", "string"), column(4, "f", "float"), column(5, "d", "decimal(4,2)"))})
	l.addRows(`{"id":1,"zone":"a","gone":"old","f":1.5,"d":"1.25"}`)
	l.evolve(column(6, "gone", "string"), column(2, "id", "string"), column(1, "zone", "long"), column(4, "f", "double"), column(5, "d", "decimal(20,2)"))
	l.addRows(`{"zone":2,"id":"b","gone":"new"}`)
	l.compacts(2, 1, 0)
	equal(t, []string{"(null)|a|1|1.5|1.25", "new|b|2|(null)|(null)"}, l.Rows())
}

func TestNestedColumnsAddedLaterAreNullInOldRows(t *testing.T) {
	l := newLake(t, nil)
	l.add("a", 1)
	l.evolve(idColumn,
		column(3, "m", `{"type":"map","key-id":6,"key":"int","value-id":7,"value-required":true,"value":"string"}`),
		column(4, "l", `{"type":"list","element-id":8,"element-required":true,"element":"long"}`),
		column(5, "s", `{"type":"struct","fields":[{"id":9,"name":"needed","type":"int","required":true}]}`), column(10, "u", "uuid"))
	l.addRows(`{"id":2,"m":[{"key":1,"value":"v"}],"l":[1],"s":{"needed":1}}`)
	l.compacts(2, 1, 0)
	reader, err := file.NewParquetReader(bytes.NewReader(l.Read(t, l.live()[0].DataFile().FilePath())))
	rig.Must(t, err)
	var leaves []string
	for i := range reader.MetaData().Schema.NumColumns() {
		leaf := reader.MetaData().Schema.Column(i).SchemaNode()
		leaves = append(leaves, fmt.Sprint(leaf.FieldID(), " ", leaf.RepetitionType()))
	}
	equal(t, []string{"1 optional", "6 required", "7 required", "8 required", "9 required", "10 optional"}, leaves)
}

func TestFilesStayInTheirOwnPartitionSpec(t *testing.T) {
	for _, widening := range [][3]string{{"int", "long", "7"}, {"float", "double", "0.5"}, {"decimal(4,2)", "decimal(20,2)", `"-1.25"`}} {
		l := newLake(t, rig.Object{"schema": schemaOf(idColumn, column(2, "v", widening[0])), "partition-spec": specOf(2, "v", "identity")})
		row := `{"id":1,"v":` + widening[2] + `}`
		l.addRows(row)
		l.evolve(idColumn, column(2, "v", widening[1]))
		want := fmt.Sprint(l.addRows(row).Partition())
		l.repartition(rig.Object{"fields": []rig.Object{}})
		l.addRows(row)
		l.addRows(row)
		l.evolve(idColumn)
		l.compacts(4, 2, 0)
		got := map[int32]string{}
		for _, entry := range l.live() {
			got[entry.DataFile().SpecID()] = fmt.Sprint(entry.DataFile().Partition())
		}
		equal(t, map[int32]string{0: want, 1: "map[]"}, got)
	}
}

func TestFilesWithoutIDsAreReadByTheNameMapping(t *testing.T) {
	l := newLake(t, nil, "schema.name-mapping.default", `[{"field-id":1,"names":["id"]},{"field-id":2,"names":["zone","area"]}]`)
	old := iceberg.NewSchema(0, iceberg.NestedField{ID: 8, Name: "area", Type: iceberg.PrimitiveTypes.String}, iceberg.NestedField{ID: 9, Name: "id", Type: iceberg.PrimitiveTypes.Int32})
	l.commitOne(l.parquet(iceberg.EntryContentData, l.add("a", 1), old, false, `{"area":"b","id":2}`))
	l.compacts(2, 1, 0)
	equal(t, []string{"1|a", "2|b"}, l.Rows())
}

func TestMetricsAreTrueAndFollowTheTablesProperties(t *testing.T) {
	order := rig.Object{"order-id": 1, "fields": []rig.Object{{"source-id": 1, "transform": "identity", "direction": "asc", "null-order": "nulls-first"}}}
	l := newLake(t, rig.Object{"schema": schemaOf(idColumn, zoneColumn, column(3, "x", "double"), column(4, "top secret", "string")), "write-order": order},
		"write.metadata.metrics.column.top secret", "none", "write.parquet.compression-codec", "gzip", "write.parquet.row-group-limit", "1")
	l.addRows(`{"id":2,"zone":"a","x":"NaN","top secret":"s"}`, `{"id":3,"zone":"b","x":-1}`)
	l.addRows(`{"id":1,"zone":"`+strings.Repeat("z", 5000)+`"}`, `{"id":null,"x":2}`)
	elsewhere := l.At("elsewhere")
	l.Update(rig.SetProperty("write.data.path", elsewhere), rig.SetProperty("write.metadata.path", elsewhere+"/m/"))
	l.compacts(2, 1, 0)
	f := l.live()[0].DataFile()
	equal(t, map[int]int64{1: 4, 2: 4, 3: 4}, f.ValueCounts())
	equal(t, map[int]int64{1: 1, 2: 1, 3: 1}, f.NullValueCounts())
	equal(t, map[int]int64{3: 1}, f.NaNValueCounts())
	equal(t, []byte{1, 0, 0, 0}, f.LowerBoundValues()[1])
	equal(t, []byte{3, 0, 0, 0}, f.UpperBoundValues()[1])
	if upper, ok := f.UpperBoundValues()[2]; ok && string(upper) < "zzz" {
		t.Errorf("the upper bound %q hides a row", upper)
	}
	if upper, ok := f.UpperBoundValues()[3]; ok {
		equal(t, 2, math.Float64frombits(binary.LittleEndian.Uint64(upper)))
	}
	equal(t, nil, f.LowerBoundValues()[4])
	equal(t, new(1), f.SortOrderID())
	says(t, f.FilePath(), elsewhere+"/serac-")
	says(t, l.State.CurrentSnapshot().ManifestList, elsewhere+"/m/snap-")
	reader, err := file.NewParquetReader(bytes.NewReader(l.Read(t, f.FilePath())))
	rig.Must(t, err)
	chunk, err := reader.MetaData().RowGroup(0).ColumnChunk(0)
	rig.Must(t, err)
	equal(t, "GZIP", chunk.Compression().String())
}
