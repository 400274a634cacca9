//go:build integration

package bench

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/uuid"
	_ "modernc.org/sqlite"

	"github.com/serac-catalog/serac/internal/migrate"
	"github.com/serac-catalog/serac/test/program"
)

// importNamespaces is how many namespaces the tables are spread over. They are imported in order.
const importNamespaces = 10

// measureImport times the command from exec to exit, on a catalog in PyIceberg's SQLite layout.
func measureImport(t *testing.T, _ *field) {
	tables, lake, binary := size(10000, 2*importNamespaces), t.TempDir(), program.Build(t, "./cmd/serac", "serac")
	database := writeSQLCatalog(t, lake, tables)
	newCatalog := func() (server, func() *program.Process) {
		s := start(t, "Serac", binary, "serve", "--listen", "127.0.0.1:0", "--data", t.TempDir(), "--allow-root", lake, "--log-level", "warn")
		uri := announcement.FindStringSubmatch(s.process.Stdout.String())[1]
		return s, func() *program.Process {
			p, err := program.Start(t, binary, program.Env(t), "import", "sqlite://"+database, "--uri", uri, "--json")
			must(t, err)
			return p
		}
	}
	rows := [][]string{{"Run", "Imported", "Unchanged", "Seconds"}}
	measure := func(label string, s server, run func() *program.Process) (imported int) {
		started, p := time.Now(), run()
		<-p.Exited()
		seconds := time.Since(started).Seconds()
		must(t, p.Stop())
		var report migrate.Report
		must(t, json.Unmarshal([]byte(p.Stdout.String()), &report))
		counts, listed := report.Counts["table"], 0
		for i := range importNamespaces {
			names, _, err := namespace{client: s.client, name: fmt.Sprint("n", i)}.list()
			must(t, err)
			listed += len(names)
		}
		if listed != tables || counts[migrate.Imported]+counts[migrate.Unchanged] != tables {
			t.Fatalf("%s: the report counts %v and the catalog has %d tables, of %d", label, counts, listed, tables)
		}
		rows = append(rows, []string{label, count(counts[migrate.Imported]), count(counts[migrate.Unchanged]), figure(seconds)})
		return counts[migrate.Imported]
	}

	s, run := newCatalog()
	if measure("First", s, run) != tables || measure("Again", s, run) != 0 {
		t.Error("the first run must import every table, and the second none")
	}
	s, run = newCatalog()
	doomed := run()
	halfWay := func() bool {
		_, err := s.call(http.MethodGet, fmt.Sprintf("/namespaces/n%d/tables/t0", importNamespaces/2), "", nil)
		return err == nil
	}
	for giveUp := time.Now().Add(10 * program.Patience); !halfWay(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatal("the import did not get half-way")
		}
	}
	doomed.Kill()
	if left := measure("After SIGKILL half-way", s, run); left == tables || *full && left == 0 {
		t.Errorf("%d tables were left to import", left)
	}
	printTable("Importing "+count(tables)+" tables from SQLite", rows...)
}

func writeSQLCatalog(t *testing.T, lake string, tables int) (path string) {
	path = filepath.Join(t.TempDir(), "catalog.db")
	db, err := sql.Open("sqlite", path)
	must(t, err)
	tx, err := db.BeginTx(t.Context(), nil)
	must(t, err)
	_, err = tx.ExecContext(t.Context(), `CREATE TABLE iceberg_tables (catalog_name TEXT, table_namespace TEXT, table_name TEXT,
		metadata_location TEXT, previous_metadata_location TEXT, PRIMARY KEY (catalog_name, table_namespace, table_name))`)
	must(t, err)
	for i := range tables {
		namespace, name := fmt.Sprint("n", i%importNamespaces), fmt.Sprint("t", i/importNamespaces)
		folder, id := filepath.Join(lake, namespace, name), uuid.NewString()
		file := filepath.Join(folder, "metadata", "00000-"+id+".metadata.json")
		must(t, os.MkdirAll(filepath.Dir(file), 0o700))
		must(t, os.WriteFile(file, fmt.Appendf(nil, `{"format-version":1,"table-uuid":%q,"location":%q,"last-updated-ms":1,"last-column-id":1,`+
			`"partition-spec":[],"schema":{"type":"struct","fields":[{"id":1,"name":"id","type":"long","required":false}]}}`, id, "file://"+folder), 0o600))
		_, err = tx.ExecContext(t.Context(), "INSERT INTO iceberg_tables VALUES ('default', ?, ?, ?, NULL)", namespace, name, "file://"+file)
		must(t, err)
	}
	must(t, tx.Commit())
	must(t, db.Close())
	return path
}
