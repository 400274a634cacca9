//go:build engines

package engines_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/serac-catalog/serac/test/program"
)

// trinoNode is one small node on loopback.
const trinoNode = `
node.environment=test
node.bind-ip=127.0.0.1
node.internal-address=127.0.0.1
http-server.http.port=PORT
http-server.log.enabled=false
discovery.uri=http://127.0.0.1:PORT
web-ui.enabled=false
task.concurrency=1
query.max-hash-partition-count=1
query.min-hash-partition-count=1
`

// trino is a running server, and a client whose catalog is Serac.
type trino struct {
	*shell
	port string
}

// startTrino runs Trino with catalogs, which map a name to its settings.
func startTrino(t testing.TB, catalogs map[string]string, env ...string) trino {
	t.Helper()
	// Trino must be told its own address before it listens.
	ports, err := program.FreePorts(1)
	check(t, err)
	dir, port := t.TempDir(), ports[0]
	node := strings.ReplaceAll(trinoNode, "PORT", port) + "plugin.dir=" + tool(t, "trino", "plugin") + "\ncatalog.config-dir=" + filepath.Join(dir, "catalog")
	check(t, os.Mkdir(filepath.Join(dir, "catalog"), 0o700))
	for name, settings := range catalogs {
		check(t, os.WriteFile(filepath.Join(dir, "catalog", name+".properties"), []byte(settings), 0o600))
	}
	check(t, os.WriteFile(filepath.Join(dir, "config.properties"), []byte(node), 0o600))

	server, err := program.Start(t, tool(t, "trino-jdk", "bin", "java"), program.Env(t, env...),
		"-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Djdk.attach.allowAttachSelf=true",
		"-Djava.io.tmpdir="+dir, "-Dconfig="+filepath.Join(dir, "config.properties"),
		"-cp", filepath.Join(tool(t, "trino", "lib"), "*"), "io.trino.server.TrinoServer")
	check(t, err)
	giveUp := time.After(callPatience)
	for !strings.Contains(server.Stdout.String()+server.Stderr.String(), "SERVER STARTED") {
		select {
		case <-server.Exited():
			t.Fatal("Trino ended while it started")
		case <-giveUp:
			t.Fatal("Trino did not start")
		case <-time.After(100 * time.Millisecond):
		}
	}
	return trino{startShell(t, "dbt", "trino_shell.py", "TRINO_PORT="+port), port}
}
