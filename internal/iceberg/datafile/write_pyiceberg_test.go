//go:build integration

package datafile_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/go-json-experiment/json/v1"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/test/program"
)

// writtenValues has each type, and then values of it.
var writtenValues = [][]string{
	{"boolean", "true", "false"},
	{"int", "-2147483648", "-1", "0", "2147483647"},
	{"long", "-9007199254740993", "5", "9007199254740993"},
	{"float", "-1.5", "0", `"-0"`, `"Inf"`, `"NaN"`},
	{"double", `"-Inf"`, "0", `"-0"`, "0.1", `"NaN"`},
	{"decimal(9,2)", `"-1234567.89"`, `"1.28"`, `"0"`},
	{"decimal(18,0)", `"-129"`, `"999999999999999999"`, `"255"`},
	{"decimal(20,0)", `"-99999999999999999999"`, `"-1"`, `"32768"`},
	{"decimal(38,10)", `"-1"`, `"1234567890123456789012345678.0123456789"`, `"0"`},
	{"date", `"1969-12-31"`, `"2024-02-29"`},
	{"time", `"00:00:00"`, `"23:59:59.999999"`},
	{"timestamp", `"1969-12-31T23:59:59.999999"`, `"2024-02-29T12:00:00"`},
	{"timestamptz", `"1969-12-31T23:59:59.999999Z"`, `"2024-02-29T12:00:00Z"`},
	{"string", `""`, `"a"`, `"` + strings.Repeat("富", 20) + `"`, `"` + strings.Repeat("z", 5000) + `"`},
	{"binary", `""`, `"AP8="`, `"gICAgICAgICAgICAgICAgICA"`},
	{"fixed[3]", `"AP+A"`, `"/wAA"`},
	{"uuid", `"00000000-0000-4000-8000-000000000000"`, `"10000000-0000-4000-8000-000000000000"`, `"f0000000-0000-4000-8000-000000000000"`},
	{
		`{"type":"struct","fields":[{"id":101,"name":"needed","type":"int","required":true},` + writtenField(102, "s", "string") + `]}`,
		`{"needed":7}`, `{"needed":9,"s":"x"}`,
	},
	{`{"type":"list","element-id":103,"element-required":false,"element":"double"}`, `[]`, `[null]`, `[1,"NaN",null]`, `[-4,2]`},
	{
		`{"type":"map","key-id":104,"key":"string","value-id":105,"value-required":false,"value":{"type":"list","element-id":106,"element-required":true,"element":"long"}}`,
		`[]`, `[{"key":"k","value":[3,1]},{"key":"","value":null}]`, `[{"key":"l","value":[]}]`,
	},
}

// randomRowsToWrite draws each column from a few of its values, so that the bounds differ from file to file.
func randomRowsToWrite(random *rand.Rand, count int) (fields, rows string) {
	var columns []string
	members := make([][]string, count)
	for i, kind := range writtenValues {
		name, pool := fmt.Sprint("c", i), append([]string{"null"}, kind[1:]...)
		columns = append(columns, writtenField(i+1, name, kind[0]))
		random.Shuffle(len(pool), func(a, b int) { pool[a], pool[b] = pool[b], pool[a] })
		pool = pool[:1+random.IntN(len(pool))]
		for row := range members {
			members[row] = append(members[row], fmt.Sprintf("%q:%s", name, pool[random.IntN(len(pool))]))
		}
	}
	objects := make([]string, count)
	for row := range members {
		objects[row] = "{" + strings.Join(members[row], ",") + "}"
	}
	return strings.Join(columns, ","), "[" + strings.Join(objects, ",") + "]"
}

func TestPyIcebergAgreesWithWrittenFilesAndTheirStatistics(t *testing.T) {
	const files, rowCount = 40, 30
	folder, random := t.TempDir(), rand.New(rand.NewPCG(18, 1))
	for n := range files {
		fields, rows := randomRowsToWrite(random, rowCount)
		schema, batch := rowsToWrite(t, fields, rows)
		properties := map[string]string{
			"write.parquet.compression-codec": []string{"zstd", "gzip", "snappy", "brotli", "uncompressed"}[n%5],
			"write.parquet.page-version":      fmt.Sprint(1 + n%2), "write.parquet.row-group-limit": fmt.Sprint(2 + random.IntN(rowCount)),
			"write.parquet.bloom-filter-enabled.column.c5": fmt.Sprint(n%3 == 0), "write.parquet.bloom-filter-max-bytes": "1024",
		}
		cut := 1 + random.Int64N(rowCount-1)
		content, described := writeBatches(t, schema, properties, batch.NewSlice(0, cut), batch.NewSlice(cut, rowCount))
		for _, bounds := range []manifest.ByColumn[string]{described.LowerBounds, described.UpperBounds} {
			for i := range bounds {
				bounds[i].Value = hex.EncodeToString([]byte(bounds[i].Value))
			}
		}
		facts, err := json.Marshal(map[string]any{"schema": schema, "properties": properties, "file": described})
		mustWrite(t, err)
		for ending, data := range map[string][]byte{".parquet": content, ".json": facts, ".arrow": arrowStream(t, batch)} {
			mustWrite(t, os.WriteFile(filepath.Join(folder, fmt.Sprint(n, ending)), data, 0o600))
		}
	}
	out, err := program.Python(t, nil, "-B", "testdata/judge_written.py", folder).CombinedOutput()
	if want := fmt.Sprintln(files, "files agree"); err != nil || string(out) != want {
		t.Errorf("%v\n%.3000s", err, out)
	}
}

func arrowStream(t *testing.T, batch arrow.RecordBatch) []byte {
	var stream bytes.Buffer
	w := ipc.NewWriter(&stream, ipc.WithSchema(batch.Schema()))
	mustWrite(t, w.Write(batch))
	mustWrite(t, w.Close())
	return stream.Bytes()
}
