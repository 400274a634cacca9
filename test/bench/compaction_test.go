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

// eventsPerFile makes a file of python/events.py 500 kB long.
const eventsPerFile = 17_500

// sortColumn is random in every file, so sorting moves every row.
const sortColumn = "user_id"

// eventLake is a catalog's folder, whose server is started anew for each measure, so that its peak is that one's.
type eventLake struct {
	t            *testing.T
	binary, data string
	server       server
	uri          string
}

func newEventLake(t *testing.T) *eventLake {
	if runtime.GOOS != "linux" {
		t.Skip("the peak of a process's memory is read from Linux's /proc")
	}
	l := &eventLake{t: t, binary: program.Build(t, "./cmd/serac", "serac"), data: t.TempDir()}
	l.restart()
	rig.Remote(t, l.uri).CreateNamespace("db").Is(http.StatusOK)
	return l
}

func (l *eventLake) restart() {
	if l.server.process != nil {
		must(l.t, l.server.process.Stop())
	}
	l.server = start(l.t, "Serac", l.binary, "serve", "--listen", "127.0.0.1:0", "--data", l.data, "--log-level", "warn")
	l.uri = announcement.FindStringSubmatch(l.server.process.Stdout.String())[1]
}

// run reads what a command prints as JSON, unless into is nil.
func (l *eventLake) run(cmd *exec.Cmd, into any) {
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

func (l *eventLake) events(into any, args ...string) {
	l.run(program.Python(l.t, nil, append([]string{"python/events.py", l.uri}, args...)...), into)
}

// eventSums is what PyIceberg and pyarrow find in a table.
type eventSums struct {
	Files   int               `json:"files"`
	Bytes   int64             `json:"bytes"`
	Ordered bool              `json:"ordered"`
	Sums    map[string]uint64 `json:"sums"`
}

func (l *eventLake) write(table string, files, rows int) (written eventSums) {
	l.events(nil, "write", table, strconv.Itoa(files), strconv.Itoa(rows))
	l.events(&written, "sum", table)
	return written
}

// outcome returns the cells that describe a compacted table, which must have the rows that it had before.
func (l *eventLake) outcome(table string, before eventSums, sorted bool) []string {
	var after eventSums
	l.events(&after, "sum", table)
	if !maps.Equal(after.Sums, before.Sums) || after.Files >= before.Files || after.Ordered != sorted {
		l.t.Fatalf("%s had %+v, and now has %+v", table, before, after)
	}
	return []string{count(after.Files), figure(megabytes(after.Bytes))}
}

// compact times the command from exec to exit, on a copy of a table.
func (l *eventLake) compact(source string, before eventSums, sorted bool) (label string, seconds float64, cells []string) {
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

func (l *eventLake) copy(source, table string, sorted bool) {
	l.events(nil, "copy", source, table, map[bool]string{true: sortColumn}[sorted])
}

// sparkRewrites times only the calls, in a Spark that has done both once on a smaller table, so that its code is compiled.
func (l *eventLake) sparkRewrites(source string) (tables map[bool]string, seconds map[string]float64) {
	l.write("db.warm", size(100, 5), size(eventsPerFile, 10))
	script, err := filepath.Abs("python/spark_rewrite.py")
	must(l.t, err)
	args := []string{script, l.uri, program.Tool(l.t, "test-bench", "jars/spark")}
	for _, from := range []string{"db.warm", source} {
		tables = map[bool]string{false: from + "_spark", true: from + "_spark_sorted"}
		l.copy(from, tables[false], false)
		l.copy(from, tables[true], true)
		args = append(args, tables[false]+":binpack", tables[true]+":sort")
	}
	cmd := exec.CommandContext(l.t.Context(), program.Tool(l.t, "test-bench", "engines/bin/python"), args...)
	cmd.Dir = l.t.TempDir()
	cmd.Env = program.Env(l.t, "SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_DIRS="+cmd.Dir)
	l.run(cmd, &seconds)
	return tables, seconds
}

func inputOf(before eventSums) string {
	return figure(megabytes(before.Bytes)) + " MB in " + count(before.Files) + " files"
}

// measureCompaction has Serac and Spark each compact copies of one table, with default settings.
func measureCompaction(t *testing.T, _ *field) {
	l := newEventLake(t)
	before := l.write("db.events", size(2000, 5), size(eventsPerFile, 100))
	tables, spark := l.sparkRewrites("db.events")
	rows := [][]string{{"Run", "Seconds", "Peak, MB", "Files", "MB", "Spark's time over Serac's"}}
	for _, sorted := range []bool{false, true} {
		label, seconds, cells := l.compact("db.events", before, sorted)
		theirs := spark[tables[sorted]]
		rows = append(rows,
			slices.Concat([]string{"Serac, " + label}, cells, []string{figure(theirs / seconds)}),
			slices.Concat([]string{"Spark, " + label, figure(theirs), ""}, l.outcome(tables[sorted], before, sorted), []string{""}))
	}
	printTable("Compacting "+inputOf(before), rows...)
}

// measureLargeCompaction shows that memory does not grow with the table. It needs 40 GB of disk.
func measureLargeCompaction(t *testing.T, _ *field) {
	l := newEventLake(t)
	before := l.write("db.events", size(20_000, 5), size(eventsPerFile, 100))
	rows := [][]string{{"Run", "Seconds", "Peak, MB", "Files", "MB"}}
	for _, sorted := range []bool{false, true} {
		label, _, cells := l.compact("db.events", before, sorted)
		rows = append(rows, append([]string{"Serac, " + label}, cells...))
	}
	printTable("Compacting "+inputOf(before), rows...)
}
