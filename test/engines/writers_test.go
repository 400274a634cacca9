//go:build engines

package engines_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// sample is a row of id, zone, day, seen, price and ratio. All but the last follow from the id.
type sample struct {
	id    int
	ratio string
}

// values spells text as SQL and Python do, or as a shell prints it. Four ids in a row share a partition.
func (s sample) values(quote string) []string {
	partition := s.id / 4 % 3
	zone := []string{quote + "a/b é" + quote, quote + "c" + quote, "NULL"}[partition]
	day := []string{"2024-02-29", "2000-01-01", "1971-12-31"}[partition]
	quoted := func(format string, args ...any) string { return quote + fmt.Sprintf(format, args...) + quote }
	return []string{strconv.Itoa(s.id), zone, quoted("%s", day), quoted("%s 23:59:59.%06d", day, s.id+1), quoted("-%d.50", s.id), s.ratio}
}

// writer is how an engine does each thing to the table {table}, whose name is {name} in {namespace}.
type writer struct {
	// engine is its name in `serac connect`.
	engine, venv, script, function string
	// create makes a table of samples, and partitioned one that is partitioned.
	create, partitioned string
	// insert adds {rows}, and update sets the ratio of the row {id} to {ratio}, which makes it {rows}.
	insert, update string
	// remove deletes the row {id}. It is empty if the engine cannot.
	remove string
	scan   string
}

const (
	sqlTable = `serac.{table}`
	// ClickHouse takes a namespace as a part of the table's name.
	clickHouseTable   = "serac.`{table}`"
	clickHouseColumns = " (id Int64, zone Nullable(String), day Date, seen DateTime64(6), price Decimal(9, 2), ratio Float64)"

	pyTable       = `catalog.load_table("{table}")`
	pyCreate      = `catalog.create_table("{table}", SCHEMA)`
	pyPartitioned = "from pyiceberg.transforms import MonthTransform\n" +
		pyCreate + `.update_spec().add_identity("zone").add_identity("day").add_field("seen", MonthTransform()).commit()`

	dltResource = `
@dlt.resource(name="{name}", table_format="iceberg", primary_key="id", columns={"seen": {"timezone": False}})
def {name}(rows):
    yield rows
{name}_pipeline = dlt.pipeline("{name}", destination=destination, dataset_name="{namespace}")
`
)

var (
	clickHouseWriter = writer{
		engine: "clickhouse", venv: "writers", script: "clickhouse_shell.py", function: "sql",
		create:      "CREATE TABLE " + clickHouseTable + clickHouseColumns,
		partitioned: "CREATE TABLE " + clickHouseTable + clickHouseColumns + " PARTITION BY (zone, day, toMonthNumSinceEpoch(seen))",
		insert:      "INSERT INTO " + clickHouseTable + " VALUES {rows}",
		update:      "ALTER TABLE " + clickHouseTable + " UPDATE ratio = {ratio} WHERE id = {id}",
		remove:      "DELETE FROM " + clickHouseTable + " WHERE id = {id}",
		scan:        "SELECT * REPLACE (toString(seen) AS seen) FROM " + clickHouseTable,
	}
	polarsWriter = writer{
		engine: "polars", venv: "writers", script: "python_shell.py", function: "run",
		create: pyCreate, partitioned: pyPartitioned,
		insert: `pl.from_arrow(arrow({rows})).lazy().sink_iceberg(` + pyTable + `, mode="append")`,
		update: `pl.from_arrow(arrow({rows})).lazy().sink_iceberg(` + pyTable + `, mode="overwrite", overwrite_filter="id = {id}")`,
		remove: `pl.delete_iceberg(` + pyTable + `, pl.col("id") == {id})`,
		scan:   `rows = pl.scan_iceberg(` + pyTable + `).collect().to_arrow()`,
	}
	daftWriter = writer{
		engine: "daft", venv: "writers", script: "python_shell.py", function: "run",
		create: pyCreate, partitioned: pyPartitioned,
		insert: `daft.from_arrow(arrow({rows})).write_iceberg(` + pyTable + `)`,
		update: `daft.from_arrow(arrow({rows})).write_iceberg(` + pyTable + `, mode="overwrite", overwrite_filter="id = {id}")`,
		remove: `daft.from_arrow(SCHEMA.empty_table()).write_iceberg(` + pyTable + `, mode="overwrite", overwrite_filter="id = {id}")`,
		scan:   `rows = daft.read_iceberg(` + pyTable + `).to_arrow()`,
	}
	// dlt creates a table with its first rows.
	dltWriter = writer{
		engine: "dlt", venv: "writers", script: "python_shell.py", function: "run",
		create: dltResource,
		partitioned: dltResource + `from dlt.destinations.adapters import iceberg_adapter, iceberg_partition
{name} = iceberg_adapter({name}, partition=["zone", "day", iceberg_partition.month("seen")])`,
		insert: `{name}_pipeline.run({name}(arrow({rows})), write_disposition="append")`,
		update: `{name}_pipeline.run({name}(arrow({rows})), write_disposition={"disposition": "merge", "strategy": "upsert"})`,
		scan: `from dlt.common.libs.pyiceberg import get_iceberg_tables
rows = get_iceberg_tables({name}_pipeline)["{name}"].scan().to_arrow()`,
	}
	// DuckDB 1.4 writes to no partitioned table.
	oldDuckDBWriter = writer{
		engine: "duckdb", venv: "old-duckdb", script: "duckdb_shell.py", function: "sql",
		create: "CREATE TABLE " + sqlTable + " (id bigint, zone varchar, day date, seen timestamp, price decimal(9, 2), ratio double)",
		insert: "INSERT INTO " + sqlTable + " VALUES {rows}",
		update: "UPDATE " + sqlTable + " SET ratio = {ratio} WHERE id = {id}",
		remove: "DELETE FROM " + sqlTable + " WHERE id = {id}",
		scan:   "FROM " + sqlTable,
	}
)

// start runs the engine with its telemetry off, which Daft and dlt have. It fails the test if the
// engine asks for anything beyond loopback.
func (w writer) start(t testing.TB, settings string, env ...string) *shell {
	t.Helper()
	proxy := fence(t)
	s := startShell(t, w.venv, w.script, slices.Concat(env, []string{
		"DO_NOT_TRACK=1", "SCARF_NO_ANALYTICS=true", "DAFT_ANALYTICS_ENABLED=0", "RUNTIME__DLTHUB_TELEMETRY=false",
		"http_proxy=" + proxy, "https_proxy=" + proxy, "no_proxy=127.0.0.1", "TZ=UTC",
	})...)
	s.call(t, w.function, settings)
	return s
}

// sampleTable is a table that a writer changes, and the rows that it must have.
type sampleTable struct {
	writer
	shell *shell
	// name includes a namespace of one level.
	name string
	rows map[int]sample
}

func (w writer) table(s *shell, name string) *sampleTable {
	return &sampleTable{w, s, name, map[int]sample{}}
}

// do runs one of the writer's statements, which is about these rows.
func (s *sampleTable) do(t testing.TB, statement string, rows ...sample) []string {
	t.Helper()
	var tuples []string
	var last sample
	for _, last = range rows {
		tuples = append(tuples, "("+strings.Join(last.values("'"), ", ")+")")
	}
	namespace, name, _ := strings.Cut(s.name, ".")
	return s.shell.call(t, s.function, strings.NewReplacer("{table}", s.name, "{namespace}", namespace, "{name}", name,
		"{rows}", strings.Join(tuples, ", "), "{id}", strconv.Itoa(last.id), "{ratio}", last.ratio).Replace(statement))
}

func (s *sampleTable) add(t testing.TB, ids ...int) {
	t.Helper()
	var rows []sample
	for _, id := range ids {
		s.rows[id] = sample{id, "0.25"}
		rows = append(rows, s.rows[id])
	}
	s.do(t, s.insert, rows...)
}

// change updates one row, and deletes another if the engine can.
func (s *sampleTable) change(t testing.TB, updated, deleted int) {
	t.Helper()
	s.rows[updated] = sample{updated, "-7.5"}
	s.do(t, s.update, s.rows[updated])
	if s.remove != "" {
		s.do(t, s.remove, s.rows[deleted])
		delete(s.rows, deleted)
	}
}

// want returns the rows as a shell does.
func (s *sampleTable) want() (rows []string) {
	for _, row := range s.rows {
		rows = append(rows, strings.Join(row.values(""), "|"))
	}
	return slices.Sorted(slices.Values(rows))
}
