//go:build engines

package engines_test

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/test/program"
)

func TestFlinkCommitsASnapshotPerCheckpoint(t *testing.T) {
	// Each completed checkpoint releases a few more rows. Timing decides which later one holds them.
	const count, perCheckpoint, fewestCheckpoints = 12, 2, 3
	c, dir := served(t), t.TempDir()
	classPath := filepath.Join(tool(t, "jars", "flink"), "*") + ":" + dir
	runToEnd(t, program.Env(t), "javac", "-proc:none", "-cp", classPath, "-d", dir, filepath.Join("java", "FlinkInsert.java"))
	checkpoints := strings.Fields(runToEnd(t, program.Env(t, c.AWS.Env()...),
		"java", "-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Djava.io.tmpdir="+dir, "-cp", classPath,
		// Flink's own launcher opens these for Kryo, which copies Iceberg's file descriptions.
		"--add-opens=java.base/java.nio=ALL-UNNAMED", "--add-opens=java.base/java.util=ALL-UNNAMED",
		"FlinkInsert", dir, strconv.Itoa(count), strconv.Itoa(perCheckpoint),
		printed(t, "flink", c.URI),
		"CREATE DATABASE serac.flink",
		"CREATE TABLE serac.flink.readings (id BIGINT, station STRING) PARTITIONED BY (station)",
		"INSERT INTO serac.flink.readings SELECT f0, 's' || CAST(MOD(f0, 2) AS STRING) FROM numbers"))
	if len(checkpoints) < fewestCheckpoints {
		t.Fatalf("the rows were spread over too few checkpoints: %v", checkpoints)
	}

	var rows []string
	for id := range count {
		rows = append(rows, fmt.Sprintf("%d|s%d", id, id%2))
	}
	slices.Sort(rows)
	equal(t, rows, sharedPyIceberg(t).call(t, "scan", "flink.readings"))
	// After a run of idle checkpoints, Flink commits a snapshot with no rows.
	sparkSession(t).want(t, `
		SELECT summary['flink.job-id'], summary['flink.max-committed-checkpoint-id'], summary['added-records']
		FROM serac.flink.readings.snapshots WHERE summary['added-records'] IS NOT NULL`, checkpoints...)
}

// runToEnd runs a program with exactly env, and returns its standard output.
func runToEnd(t testing.TB, env []string, binary string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), callPatience)
	defer cancel()
	var log strings.Builder
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Env, cmd.Stderr = env, &log
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", filepath.Base(binary), err, out, log.String())
	}
	return string(out)
}
