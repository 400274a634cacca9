package datafile_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/iceberg-go"
	"github.com/go-json-experiment/json/v1"

	"github.com/serac-catalog/serac/internal/iceberg/datafile"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

func mustWrite(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rowsToWrite parses a schema's fields, and rows of it.
func rowsToWrite(t testing.TB, fields, rows string) (*iceberg.Schema, arrow.RecordBatch) {
	t.Helper()
	schema := new(iceberg.Schema)
	mustWrite(t, json.Unmarshal([]byte(`{"type":"struct","schema-id":0,"fields":[`+fields+`]}`), schema))
	columns, err := datafile.ArrowSchema(schema)
	mustWrite(t, err)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, columns, strings.NewReader(rows))
	mustWrite(t, err)
	return schema, batch
}

func writtenField(id int, name, kind string) string {
	if !strings.HasPrefix(kind, "{") {
		kind = `"` + kind + `"`
	}
	return fmt.Sprintf(`{"id":%d,"name":%q,"type":%s,"required":false}`, id, name, kind)
}

func startWriter(t testing.TB, out io.Writer, schema *iceberg.Schema, properties map[string]string) *datafile.Writer {
	t.Helper()
	format, err := datafile.NewFormat(schema, properties, math.MaxInt64)
	mustWrite(t, err)
	w, err := format.NewWriter(out)
	mustWrite(t, err)
	return w
}

func writeBatches(t testing.TB, schema *iceberg.Schema, properties map[string]string, batches ...arrow.RecordBatch) ([]byte, manifest.File) {
	t.Helper()
	var content bytes.Buffer
	w := startWriter(t, &content, schema, properties)
	for _, batch := range batches {
		mustWrite(t, w.Write(batch))
	}
	described, err := w.Close()
	mustWrite(t, err)
	return content.Bytes(), described
}

func TestColumnsMayHaveNullsInSomeBatchesOnly(t *testing.T) {
	fields := strings.Join([]string{writtenField(1, "a", "long"), writtenField(2, "b", "string"), writtenField(3, "c", "boolean"), writtenField(4, "d", "decimal(20,0)")}, ",")
	schema, empty := rowsToWrite(t, fields, `[{}]`)
	_, filled := rowsToWrite(t, fields, `[{"a":1,"b":"x","c":true,"d":"2"},{"a":2,"b":"y","c":false,"d":"3"}]`)
	_, described := writeBatches(t, schema, nil, empty, filled, empty, filled)
	if got := fmt.Sprint(described.Rows, described.NullCounts); got != "6 [{1 2} {2 2} {3 2} {4 2}]" {
		t.Errorf("got the rows and nulls %s", got)
	}
}

// The encoder's memory goes by the size of its pages, times the number of columns.
func TestPagesAreShorterTheMoreColumnsThereAre(t *testing.T) {
	const columns = 500
	var fields, values []string
	for id := 1; id <= columns; id++ {
		fields, values = append(fields, writtenField(id, fmt.Sprint("c", id), "string")), append(values, fmt.Sprintf(`"c%d":%q`, id, strings.Repeat("x", 4000)))
	}
	schema, row := rowsToWrite(t, strings.Join(fields, ","), "[{"+strings.Join(values, ",")+"}]")
	content, _ := writeBatches(t, schema, map[string]string{"parquet.enable.dictionary": "false"}, slices.Repeat([]arrow.RecordBatch{row}, 20)...)
	reader, err := file.NewParquetReader(bytes.NewReader(content))
	mustWrite(t, err)
	pages, err := reader.RowGroup(0).GetColumnPageReader(0)
	mustWrite(t, err)
	if !pages.Next() || len(pages.Page().Data())*columns > 12<<20 {
		t.Errorf("the first page has %d bytes", len(pages.Page().Data()))
	}
}

func TestWrittenBoundsAreCutAndRoundedUp(t *testing.T) {
	for _, c := range []struct{ kind, mode, value, want string }{
		{"string", "truncate(2)", `"ab"`, `[{1 ab}] [{1 ab}]`},
		{"string", " Truncate(2)\n", `"富士山"`, `[{1 富士}] [{1 富壬}]`},
		{"string", "truncate(2)", `"a\udbff\udfffz"`, "[{1 a\U0010ffff}] [{1 b}]"},
		{"string", "truncate(1)", `"\udbff\udfffz"`, "[{1 \U0010ffff}] []"},
		{"string", "truncate(1)", `"\ud7ffz"`, "[{1 \ud7ff}] [{1 \ue000}]"},
		{"string", "", `""`, `[{1 }] [{1 }]`},
		{"string", "", `"abcdefghijklmnopq"`, `[{1 abcdefghijklmnop}] [{1 abcdefghijklmnoq}]`},
		{"string", "full", `"abcdefghijklmnopq"`, `[{1 abcdefghijklmnopq}] [{1 abcdefghijklmnopq}]`},
		{"string", "counts", `"a"`, `[] []`},
		{"binary", "truncate(2)", `"Af8A"`, "[{1 \x01\xff}] [{1 \x02}]"},
		{"binary", "truncate(2)", `"//8A"`, "[{1 \xff\xff}] []"},
		{"float", "", `0`, "[{1 \x00\x00\x00\x80}] [{1 \x00\x00\x00\x00}]"},
		{"float", "", `"-0"`, "[{1 \x00\x00\x00\x80}] [{1 \x00\x00\x00\x00}]"},
		{"decimal(9,0)", "", `"128"`, "[{1 \x00\x80}] [{1 \x00\x80}]"},
		{"decimal(38,0)", "", `"-128"`, "[{1 \x80}] [{1 \x80}]"},
	} {
		schema, batch := rowsToWrite(t, writtenField(1, "a b", c.kind), `[{"a b":`+c.value+`}]`)
		_, f := writeBatches(t, schema, map[string]string{"write.metadata.metrics.column.a b": c.mode}, batch)
		if got := fmt.Sprint(f.LowerBounds, f.UpperBounds); got != c.want {
			t.Errorf("%s %s in mode %q has the bounds %q, want %q", c.kind, c.value, c.mode, got, c.want)
		}
	}
}

func TestABadWritePropertyIsNamed(t *testing.T) {
	schema, _ := rowsToWrite(t, writtenField(1, "v", "int"), `[]`)
	for name, value := range map[string]string{
		"write.parquet.compression-codec": "lzo", "write.parquet.compression-level": "23", "write.parquet.page-version": "3",
		"write.parquet.row-group-limit": "0", "write.parquet.page-size-bytes": "1MB", "write.parquet.bloom-filter-enabled.column.v": "yes",
		"write.metadata.metrics.default": "truncate(0)", "write.metadata.metrics.column.v": "16",
	} {
		if _, err := datafile.NewFormat(schema, map[string]string{name: value}, math.MaxInt64); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s = %s gives %v", name, value, err)
		}
	}
}

func TestABloomFilterIsWrittenForAColumnByItsIcebergName(t *testing.T) {
	schema, batch := rowsToWrite(t, writtenField(1, "a b", "long")+","+writtenField(2, "c", "long"), `[{"a b":1,"c":1}]`)
	content, _ := writeBatches(t, schema, map[string]string{"write.parquet.bloom-filter-enabled.column.a b": "TRUE"}, batch)
	reader, err := file.NewParquetReader(bytes.NewReader(content))
	mustWrite(t, err)
	chunks := reader.MetaData().RowGroups[0].Columns
	if got := fmt.Sprint(chunks[0].MetaData.PathInSchema, chunks[0].MetaData.IsSetBloomFilterOffset(), chunks[1].MetaData.IsSetBloomFilterOffset()); got != "[a_x20b] true false" {
		t.Errorf("got %s", got)
	}
}

func TestWideRowsAreWrittenInBoundedMemory(t *testing.T) {
	const rowBytes, batchRows, batches = 1 << 20, 16, 20
	row := `{"v":"` + strings.Repeat("x", rowBytes) + `"}`
	schema, batch := rowsToWrite(t, writtenField(1, "v", "string"), "["+strings.Repeat(row+",", batchRows-1)+row+"]")
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	w := startWriter(t, io.Discard, schema, map[string]string{"parquet.enable.dictionary": "false"})
	before := heap()
	for range batches {
		mustWrite(t, w.Write(batch))
	}
	if held := heap() - before; held > 96<<20 {
		t.Errorf("the writer holds %d MiB of the %d that it was given", held>>20, batchRows*batches)
	}
	f, err := w.Close()
	mustWrite(t, err)
	if len(f.SplitOffsets) != 3 || f.Rows != batchRows*batches {
		t.Errorf("%d rows are in %d row groups, want %d in 3", f.Rows, len(f.SplitOffsets), batchRows*batches)
	}
}

func TestAFailureOfTheOutputIsReturned(t *testing.T) {
	schema, batch := rowsToWrite(t, writtenField(1, "v", "int"), `[{"v":1}]`)
	from, to := io.Pipe()
	go func() {
		_, _ = io.CopyN(io.Discard, from, int64(len("PAR1")))
		_ = from.CloseWithError(io.ErrShortWrite)
	}()
	w := startWriter(t, to, schema, nil)
	mustWrite(t, w.Write(batch))
	if _, err := w.Close(); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
}
