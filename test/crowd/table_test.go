//go:build integration

package crowd_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/test/program"
	"github.com/serac-catalog/serac/test/rig"
)

const (
	namespace, tableName = "db", "crowded"
	identifier           = namespace + "." + tableName
)

// client is a program that runs writers, each with a connection and a table object of its own.
type client struct {
	name    string
	command func(t *testing.T) []string
	// kinds are the kinds of commit that it can make.
	kinds []string
}

var pyIceberg = client{
	name:  "PyIceberg",
	kinds: []string{"append", "append", "append", "overwrite"},
	command: func(t *testing.T) []string {
		return []string{program.Tool(t, "test-crowd", "venv/bin/python"), "python/writers.py"}
	},
}

var java = client{
	name:  "Java",
	kinds: []string{"append", "spark-stream", "flink", "overwrite", "dynamic-overwrite"},
	command: func(t *testing.T) []string {
		jars := filepath.Join(program.Tool(t, "test-crowd", "conformance/dependency"), "*")
		// The JVM's optimizing compiler costs more CPU than it saves in so short a run.
		return []string{"java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", jars, "java/Writers.java"}
	},
}

// outcome is how one writer's commit went. Error is empty if it landed.
type outcome struct {
	Tries   int
	Seconds float64
	Error   string
}

// table has a partition for each writer.
type table struct {
	t   *testing.T
	uri string
	// env points clients at the table's storage.
	env []string
	// labels has, for each partition, the labels of the rows that it must hold.
	labels [][]string
}

// createTable creates a table without properties, and gives each partition a row for overwrites to replace.
func createTable(t *testing.T, uri string, env []string, writers int, namespaceProperties rig.Object) *table {
	c := rig.Remote(t, uri)
	c.Post("namespaces", rig.Object{"namespace": []string{namespace}, "properties": namespaceProperties}).Is(http.StatusOK)
	c.CreateTable(namespace, tableName, rig.Object{
		"schema": rig.Object{"type": "struct", "fields": []rig.Object{
			{"id": 1, "name": "writer", "type": "long", "required": false},
			{"id": 2, "name": "label", "type": "string", "required": false},
		}},
		"partition-spec": rig.Object{"fields": []rig.Object{{"source-id": 1, "name": "writer", "transform": "identity"}}},
	}).Is(http.StatusOK)
	tb := &table{t: t, uri: uri, env: env}
	tb.run([]string{program.Tool(t, "test-crowd", "venv/bin/python"), "python/seed.py"}, strconv.Itoa(writers))
	for range writers {
		tb.labels = append(tb.labels, []string{"seed"})
	}
	return tb
}

// burst has one writer for each partition commit a row with the label, all at once. The writers
// are of the given kinds in turn. All must land, and the table must then have the right rows.
func (tb *table) burst(c client, label string, kinds []string) {
	tb.t.Helper()
	args := []string{label}
	for writer := range tb.labels {
		args = append(args, kinds[writer%len(kinds)])
	}
	var outcomes []outcome
	rig.Must(tb.t, json.Unmarshal(tb.run(c.command(tb.t), args...), &outcomes))
	if len(outcomes) != len(tb.labels) {
		tb.t.Fatalf("%d writers reported, want %d", len(outcomes), len(tb.labels))
	}

	landedByTries, seconds := map[int]int{}, 0.0
	for writer, o := range outcomes {
		kind := kinds[writer%len(kinds)]
		seconds = max(seconds, o.Seconds)
		if o.Error != "" {
			tb.t.Errorf("writer %d (%s) failed after %.1f s: %s", writer, kind, o.Seconds, o.Error)
			continue
		}
		landedByTries[o.Tries]++
		if strings.HasSuffix(kind, "overwrite") {
			tb.labels[writer] = nil
		}
		tb.labels[writer] = append(tb.labels[writer], label)
	}
	tb.t.Logf("%d %s writers took %.1f s; those that landed, by their tries: %v", len(outcomes), c.name, seconds, landedByTries)
	tb.checkRows()
}

func (tb *table) checkRows() {
	tb.t.Helper()
	var want []string
	for writer, labels := range tb.labels {
		for _, label := range labels {
			want = append(want, fmt.Sprintf("%d:%s", writer, label))
		}
	}
	got := strings.Fields(string(tb.run([]string{program.Tool(tb.t, "test-crowd", "engines/bin/python"), "python/rows.py"})))
	slices.Sort(want)
	slices.Sort(got)
	if !slices.Equal(got, want) {
		tb.t.Errorf("DuckDB read\n%v, want\n%v", got, want)
	}
}

// rebased counts the snapshots that the catalog rebased.
func (tb *table) rebased() (count int) {
	var loaded struct {
		Metadata struct {
			Snapshots []struct{ Summary map[string]string }
		}
	}
	rig.Remote(tb.t, tb.uri).Get(rig.TablePath(namespace, tableName)).Is(http.StatusOK).Into(&loaded)
	for _, snapshot := range loaded.Metadata.Snapshots {
		if snapshot.Summary["serac.rebased-from"] != "" {
			count++
		}
	}
	return count
}

// run runs a command with the catalog's URI, the table's name and args, and returns its output.
func (tb *table) run(command []string, args ...string) []byte {
	tb.t.Helper()
	cmd := exec.CommandContext(tb.t.Context(), command[0], slices.Concat(command[1:], []string{tb.uri, identifier}, args)...)
	var stderr strings.Builder
	cmd.Env, cmd.Stderr = program.Env(tb.t, tb.env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		tb.t.Fatalf("%s: %v\n%s", command[len(command)-1], err, &stderr)
	}
	return out
}
