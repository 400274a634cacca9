//go:build integration

package bench

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/serac-catalog/serac/test/program"
	"github.com/serac-catalog/serac/test/rig"
)

// shape is a kind of rows that python/tables.py writes, and how many of them make a file of 500 kB.
type shape struct {
	name string
	rows int
}

// Spark's time goes by the number of values, and Serac's more by their bytes, so one shape has few and the other many.
var randomValues, webEvents = shape{"random", 13_000}, shape{"events", 17_200}

// sortColumn is random in every file, so sorting moves every row.
const sortColumn = "user_id"

// compactionLake is a catalog's folder, whose server is started anew for each measure, so that its peak is that one's.
type compactionLake struct {
	t            *testing.T
	binary, data string
	server       server
	uri          string
}

func newCompactionLake(t *testing.T) *compactionLake {
	if runtime.GOOS != "linux" {
		t.Skip("the peak of a process's memory is read from Linux's /proc")
	}
	l := &compactionLake{t: t, binary: program.Build(t, "./cmd/serac", "serac"), data: t.TempDir()}
	l.restart()
	rig.Remote(t, l.uri).CreateNamespace("db").Is(http.StatusOK)
	return l
}

func (l *compactionLake) restart() {
	if l.server.process != nil {
		must(l.t, l.server.process.Stop())
	}
	l.server = start(l.t, "Serac", l.binary, "serve", "--listen", "127.0.0.1:0", "--data", l.data, "--log-level", "warn")
	l.uri = announcement.FindStringSubmatch(l.server.process.Stdout.String())[1]
}

// run reads what a command prints as JSON, unless into is nil.
func (l *compactionLake) run(cmd *exec.Cmd, into any) {
	var problems bytes.Buffer
	cmd.Stderr = &problems
	out, err := cmd.Output()
	if err != nil {
		l.t.Fatalf("%v: %v\n%s%s", cmd.Args, err, out, &problems)
	}
	if into != nil {
		must(l.t, json.Unmarshal(out, into))
	}
}

func (l *compactionLake) tables(into any, args ...string) {
	l.run(program.Python(l.t, nil, append([]string{"python/tables.py", l.uri}, args...)...), into)
}

// tableSums is what PyIceberg and pyarrow find in a table.
type tableSums struct {
	Files   int               `json:"files"`
	Bytes   int64             `json:"bytes"`
	Ordered bool              `json:"ordered"`
	Sums    map[string]uint64 `json:"sums"`
}

func (l *compactionLake) write(table string, of shape, files int) (written tableSums) {
	l.tables(nil, "write", table, of.name, strconv.Itoa(size(files, 5)), strconv.Itoa(size(of.rows, 100)))
	l.tables(&written, "sum", table)
	return written
}

// outcome returns the cells that describe a compacted table, which must have the rows that it had before.
func (l *compactionLake) outcome(table string, before tableSums, sorted bool) []string {
	var after tableSums
	l.tables(&after, "sum", table)
	if !maps.Equal(after.Sums, before.Sums) || after.Files >= before.Files || after.Ordered != sorted {
		l.t.Fatalf("%s had %+v, and now has %+v", table, before, after)
	}
	return []string{count(after.Files), figure(megabytes(after.Bytes))}
}

// compact times the command from exec to exit, on a copy of a table.
func (l *compactionLake) compact(source string, before tableSums, sorted bool) (label string, seconds float64, cells []string) {
	table, label := source+"_serac", "unsorted"
	if sorted {
		table, label = table+"_sorted", "sorted"
	}
	l.copy(source, table, sorted)
	l.restart()
	cmd := exec.CommandContext(l.t.Context(), l.binary, "maintain", table, "--job", "compact", "--uri", l.uri)
	cmd.Env = program.Env(l.t)
	started := time.Now()
	l.run(cmd, nil)
	seconds, peak := time.Since(started).Seconds(), peakMegabytes(l.t, l.server.process)
	return label, seconds, append([]string{figure(seconds), figure(peak)}, l.outcome(table, before, sorted)...)
}

func (l *compactionLake) copy(source, table string, sorted bool) {
	l.tables(nil, "copy", source, table, map[bool]string{true: sortColumn}[sorted])
}

func sparksCopy(source string, sorted bool) string {
	return source + "_spark_" + map[bool]string{false: "binpack", true: "sort"}[sorted]
}

// sparkRewrites times only the calls, in a Spark that has first done both on a smaller table, so that its code is compiled.
func (l *compactionLake) sparkRewrites(sources ...string) (seconds map[string]float64) {
	l.write("db.warm", webEvents, 100)
	script, err := filepath.Abs("python/spark_rewrite.py")
	must(l.t, err)
	args := []string{script, l.uri, program.Tool(l.t, "test-bench", "jars/spark")}
	for _, source := range append([]string{"db.warm"}, sources...) {
		for _, sorted := range []bool{false, true} {
			l.copy(source, sparksCopy(source, sorted), sorted)
			args = append(args, sparksCopy(source, sorted))
		}
	}
	cmd := exec.CommandContext(l.t.Context(), program.Tool(l.t, "test-bench", "engines/bin/python"), args...)
	cmd.Dir = l.t.TempDir()
	cmd.Env = program.Env(l.t, "SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_DIRS="+cmd.Dir)
	l.run(cmd, &seconds)
	return seconds
}

func inputOf(before tableSums) string {
	return figure(megabytes(before.Bytes)) + " MB in " + count(before.Files) + " files"
}

// measureCompaction has Serac and Spark each compact copies of the same tables, with default settings.
func measureCompaction(t *testing.T, _ *field) {
	l := newCompactionLake(t)
	shapes, inputs := []shape{randomValues, webEvents}, map[shape]tableSums{}
	var sources []string
	for _, of := range shapes[:size(len(shapes), 1)] {
		inputs[of], sources = l.write("db."+of.name, of, 2000), append(sources, "db."+of.name)
	}
	spark := l.sparkRewrites(sources...)
	for i, source := range sources {
		before, rows := inputs[shapes[i]], [][]string{{"Run", "Seconds", "Peak, MB", "Files", "MB", "Spark's time over Serac's"}}
		for _, sorted := range []bool{false, true} {
			label, seconds, cells := l.compact(source, before, sorted)
			theirs := sparksCopy(source, sorted)
			rows = append(rows,
				slices.Concat([]string{"Serac, " + label}, cells, []string{figure(spark[theirs] / seconds)}),
				slices.Concat([]string{"Spark, " + label, figure(spark[theirs]), ""}, l.outcome(theirs, before, sorted), []string{""}))
		}
		printTable("Compacting "+source+", "+inputOf(before), rows...)
	}
}

// measureLargeCompaction shows that memory does not grow with the table. It needs 40 GB of disk.
func measureLargeCompaction(t *testing.T, _ *field) {
	l := newCompactionLake(t)
	before := l.write("db.random", randomValues, 20_000)
	rows := [][]string{{"Run", "Seconds", "Peak, MB", "Files", "MB"}}
	for _, sorted := range []bool{false, true} {
		label, _, cells := l.compact("db.random", before, sorted)
		rows = append(rows, append([]string{"Serac, " + label}, cells...))
	}
	printTable("Compacting "+inputOf(before), rows...)
}
