//go:build engines

package engines_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/serac-catalog/serac/test/program"
)

func (server trino) runsADbtProjectTwice(t *testing.T) {
	// dbt writes into its project, so it gets a copy.
	project := t.TempDir()
	check(t, os.CopyFS(project, os.DirFS(filepath.Join("dbt", "project"))))
	profile := filled(t, printed(t, "dbt", served(t).URI), "8080", server.port)
	check(t, os.WriteFile(filepath.Join(project, "profiles.yml"), []byte(profile), 0o600))
	run := func(ascents, totals, busy []string) {
		t.Helper()
		runToEnd(t, program.Env(t, "DO_NOT_TRACK=1"), tool(t, "dbt", "bin", "dbt"),
			"run", "--no-use-colors", "--project-dir", project, "--profiles-dir", project)
		equal(t, ascents, sharedPyIceberg(t).call(t, "scan", "dbt.ascents"))
		equal(t, totals, sharedPyIceberg(t).call(t, "scan", "dbt.totals"))
		server.want(t, "SELECT * FROM dbt.busy", busy...)
		// None of dbt's temporary tables, views or backups is left.
		server.want(t, "SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = 'dbt'",
			"ascents|BASE TABLE", "busy|VIEW", "reports|BASE TABLE", "totals|BASE TABLE")
	}

	server.sql(t,
		"CREATE SCHEMA dbt",
		"CREATE TABLE dbt.reports (id bigint, peak varchar, climbers bigint, day bigint)",
		"INSERT INTO dbt.reports VALUES (1, 'Eiger', 2, 1), (2, 'Eiger', 3, 1), (3, 'Dom', 4, 1)")
	run([]string{"1|Eiger|2|1", "2|Eiger|3|1", "3|Dom|4|1"}, []string{"Dom|4", "Eiger|5"}, []string{"Eiger|5"})

	// Report 2 is corrected and 4 is new. Report 5 is too late: only a rebuild would take it in.
	server.sql(t, "INSERT INTO dbt.reports VALUES (2, 'Eiger', 1, 2), (4, 'Dom', 2, 2), (5, 'Dom', 9, 1)")
	run([]string{"1|Eiger|2|1", "2|Eiger|1|2", "3|Dom|4|1", "4|Dom|2|2"}, []string{"Dom|6", "Eiger|3"}, []string{"Dom|6"})
}
