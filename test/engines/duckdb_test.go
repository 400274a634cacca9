//go:build engines

package engines_test

import (
	"testing"

	"github.com/serac-catalog/serac/internal/server/connect"
)

// duckDB returns DuckDB, with the catalog attached as serac.
func duckDB(t testing.TB, c catalog) *shell {
	t.Helper()
	keys, err := c.AWS.Config().Credentials.Retrieve(t.Context())
	check(t, err)
	duck := startShell(t, "engines", "duckdb_shell.py", c.AWS.Env()...)
	duck.sql(t, filled(t, c.settings(t, "duckdb", connect.None), "{ACCESS_KEY}", keys.AccessKeyID, "{SECRET_KEY}", keys.SecretAccessKey))
	return duck
}

var sharedDuckDB = shared(func(t testing.TB) *shell { return duckDB(t, served(t)) })

func TestDuckDBReadsSparksTable(t *testing.T) {
	table := sparkTable(t)
	sharedDuckDB(t).want(t, "FROM serac."+table.Namespace+"."+table.Name, table.Rows...)
}

func TestDuckDBWritesTablesThatOthersRead(t *testing.T) {
	duck, spark := sharedDuckDB(t), sparkIn(t, served(t), "ducks")
	duck.sql(t,
		"CREATE TABLE serac.ducks.t (id bigint, name varchar)",
		"INSERT INTO serac.ducks.t VALUES (1, 'teal'), (2, 'eider'), (3, 'smew')",
		"DELETE FROM serac.ducks.t WHERE id = 2")
	spark.want(t, "SELECT * FROM t", "1|teal", "3|smew")

	spark.sql(t, "INSERT INTO t VALUES (4, 'scaup')")
	duck.sql(t, "UPDATE serac.ducks.t SET name = upper(name) WHERE id = 4")
	rows := []string{"1|teal", "3|smew", "4|SCAUP"}
	duck.want(t, "FROM serac.ducks.t", rows...)
	spark.want(t, "SELECT * FROM t", rows...)
	equal(t, rows, sharedPyIceberg(t).call(t, "scan", "ducks.t"))

	duck.sql(t, "DROP TABLE serac.ducks.t")
	spark.want(t, "SHOW TABLES")
}

func TestDuckDBCommitsToTwoTablesOrToNeither(t *testing.T) {
	duck, py := duckDB(t, served(t)), sharedPyIceberg(t)
	duck.sql(t,
		"CREATE SCHEMA serac.ledger",
		"CREATE TABLE serac.ledger.debits AS SELECT 1::bigint AS id",
		"CREATE TABLE serac.ledger.credits AS SELECT 1::bigint AS id",
		"BEGIN", "INSERT INTO serac.ledger.debits VALUES (2)", "INSERT INTO serac.ledger.credits VALUES (2)", "COMMIT",
		"BEGIN", "INSERT INTO serac.ledger.debits VALUES (3)", "INSERT INTO serac.ledger.credits VALUES (3)")
	py.call(t, "append", "ledger.credits", []row{{"id": 9}})
	duck.refuses(t, "COMMIT", "Requirement failed")
	equal(t, []string{"1", "2"}, py.call(t, "scan", "ledger.debits"))
	equal(t, []string{"1", "2", "9"}, py.call(t, "scan", "ledger.credits"))
}

// DuckDB lists such a delete under the new spec, although its data file has the old one.
func TestPlansAndCompactionHaveDuckDBsDeletesAfterAChangeOfSpec(t *testing.T) {
	l := startLake(t)
	duck := duckDB(t, catalog{URI: l.CheckedURL, AWS: sharedAWS(t)})
	for table, c := range map[string]struct{ from, to string }{
		"db.added":    {"", "kind"},
		"db.replaced": {"PARTITIONED BY (zone)", "kind"},
		"db.widened":  {"PARTITIONED BY (zone)", "kind, zone"},
		"db.vectors":  {"PARTITIONED BY (zone) WITH ('format-version' = '3')", "kind"},
	} {
		duck.sql(t,
			"CREATE TABLE serac."+table+" (id bigint, zone varchar, kind varchar) "+c.from,
			"INSERT INTO serac."+table+" VALUES (1, 'a', 'x'), (2, 'a', 'x'), (3, 'b', 'y')",
			"ALTER TABLE serac."+table+" SET PARTITIONED BY ("+c.to+")",
			"INSERT INTO serac."+table+" VALUES (4, 'a', 'x'), (5, 'a', 'x')",
			"DELETE FROM serac."+table+" WHERE id IN (1, 4)")
		rows := []string{"2|a|x", "5|a|x", "3|b|y"}
		duck.want(t, "FROM serac."+table, rows...)
		l.wantPlanned(t, table, "true", rows...)
		l.wantPlanned(t, table, "zone = 'a' AND kind = 'x'", rows[:2]...)
	}
	// When Spark's own plan loses this row too, the warning in docs/guides/planning.md can go.
	sparkSession(t).want(t, "SELECT id FROM "+l.inSpark+".db.replaced", "1", "2", "3", "5")
	for _, table := range []string{"db.added", "db.replaced", "db.widened", "db.vectors"} {
		l.run(t, table, "compact", "removed-delete-files")
		duck.want(t, "SELECT id FROM serac."+table, "2", "3", "5")
		sparkSession(t).want(t, "SELECT id FROM "+l.inSpark+"."+table, "2", "3", "5")
	}
}
