//go:build engines

package engines_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/test/program"
)

// runOldClient runs java/OldClient.java, and checks what it saw.
func runOldClient(t testing.TB, c catalog, settings string) {
	t.Helper()
	args := []string{
		"-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
		"-cp", filepath.Join(tool(t, "jars", "old-client"), "*"), filepath.Join("java", "OldClient.java"),
	}
	for name, value := range properties(settings) {
		args = append(args, name+"="+value)
	}
	var log strings.Builder
	java := exec.CommandContext(t.Context(), "java", args...)
	java.Env, java.Stderr = program.Env(t, c.AWS.Env()...), &log
	out, err := java.Output()
	if err != nil {
		t.Fatalf("OldClient: %v\n%s%s", err, out, &log)
	}
	equal(t, []string{
		"version 1.6.1",
		"namespaces [old client.inner level]",
		"tables [old client.inner level.day trips]",
		"rows [Record(1, Eiger, null), Record(2, Dom, 4545)]",
		"views [old client.inner level.high trips]",
		"view 2 SELECT peak FROM `day trips` WHERE height > 4000",
	}, strings.Split(strings.TrimSpace(string(out)), "\n"))
}

func TestAnOlderJavaClientWritesWhatSparkReads(t *testing.T) {
	runOldClient(t, served(t), printed(t, "java", served(t).URI))
	spark := sparkIn(t, served(t), "newer")
	spark.want(t, "SELECT * FROM `old client`.`inner level`.`day trips`", "1|Eiger|NULL", "2|Dom|4545")
	spark.want(t, "SELECT * FROM `old client`.`inner level`.`high trips`", "Dom")
}
