//go:build engines

package engines_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/test/serve"
)

const compactedAtOnce = `'format-version' = '3', 'write.delete.mode' = 'merge-on-read', 'history.expire.max-snapshot-age-ms' = '1',
	'serac.maintenance.compact.min-files' = '2', 'serac.maintenance.manifests.min-files' = '2'`

// maintainInto runs the jobs on a table, which must end as one data file. It returns that file's path.
func maintainInto(t *testing.T, spark *shell, table string) string {
	t.Helper()
	_, name, _ := strings.Cut(table, ".")
	for _, job := range []string{"manifests", "compact", "expire", "orphans"} {
		out, err := serve.Run(t, nil, "maintain", table, "--job", job, "--yes", "--uri", served(t).URI)
		if t.Log(out); err != nil {
			t.Fatal(err)
		}
	}
	spark.sql(t, "REFRESH TABLE "+name)
	spark.want(t, "SELECT operation FROM "+table+".snapshots", "replace")
	spark.want(t, "SELECT content FROM "+table+".files", "0")
	return spark.sql(t, "SELECT file_path FROM "+table+".files")[0]
}

// plannedBySerac returns a query's rows when the catalog plans the scan.
func plannedBySerac(t *testing.T, spark *shell, table, query string) []string {
	t.Helper()
	spark.sql(t, "ALTER TABLE "+table+" SET TBLPROPERTIES ('scan-planning-mode' = 'server')", "REFRESH TABLE "+table)
	defer spark.sql(t, "ALTER TABLE "+table+" UNSET TBLPROPERTIES ('scan-planning-mode')", "REFRESH TABLE "+table)
	return spark.sql(t, query)
}

// shreddedFiles counts the data files that have a shredded variant.
func shreddedFiles(t *testing.T, spark *shell, table string) string {
	t.Helper()
	paths := strings.Join(spark.sql(t, "SELECT file_path FROM "+table+".data_files"), "','")
	return sharedDuckDB(t).sql(t, "SELECT count(DISTINCT file_name) FROM parquet_schema(['"+paths+"']) WHERE name = 'typed_value'")[0]
}

func TestMaintenanceKeepsSparksVariants(t *testing.T) {
	spark, duck := sparkIn(t, served(t), "variants"), sharedDuckDB(t)
	var wide []string
	for i := range 310 { // Spark shreds 300 fields, and leaves the rest in the value.
		wide = append(wide, fmt.Sprintf(`"k%d":"%s"`, i, strings.Repeat("é", i)))
	}
	// Each is a file, whose values decide how Spark shreds it.
	files := [][]string{{
		`parse_json('{"z":1,"a":{"x":[1,2,null],"y":"short"},"n":1.25}')`, `parse_json('{"z":70000,"a":{"x":[]},"n":null,"日":true}')`,
		`parse_json('{"z":"text","a":7,"list":[{"p":1},{"q":[2]},3]}')`, `parse_json('{}')`, `parse_json('{"a":null}')`, `null`, `parse_json('{"n":2}')`,
	}, {
		`to_variant_object(named_struct('day', date'1500-01-01', 'at', timestamp'1969-12-31 23:59:59.999999', 'local', timestamp_ntz'2024-02-29 12:00:00',
			'b', x'00ff', 'f', float('NaN'), 'd', double('-0.0'), 'l', 9007199254740993L, 'no', false,
			'd9', -1234567.89, 'd18', 123456789012345.678, 'd38', -1234567890123456789012345678.0123456789))`,
	}, {
		`parse_json('{` + strings.Join(wide, ",") + `}')`,
	}, {
		`parse_json('[[1,2],[],[3,null,"a"]]')`, `parse_json('[]')`, `parse_json('[[3]]')`,
	}, {
		`parse_json('-5')`, `parse_json('"five"')`, `parse_json('null')`, `null`,
	}}
	for name, shred := range map[string]bool{"whole": false, "shredded": true} {
		t.Run(name, func(t *testing.T) {
			table, id := "variants."+name, 0
			// Spark's vectorized reader fails on any file with a variant in a list, also its own.
			spark.sql(t, fmt.Sprintf(`CREATE TABLE %s (id int, v variant, s struct<n: int, v: variant>, list array<variant>, pairs map<string, struct<v: variant>>)
				TBLPROPERTIES (%s, 'write.parquet.shred-variants' = '%t', 'read.parquet.vectorization.enabled' = 'false')`, name, compactedAtOnce, shred))
			for _, values := range files {
				var rows []string
				for _, v := range values {
					id++
					rows = append(rows, fmt.Sprintf("(%d, %s)", id, v))
				}
				spark.sql(t, "INSERT INTO "+name+` SELECT id, v, if(id % 5 = 0, null, named_struct('n', id, 'v', v)),
					if(id % 3 = 0, array(), array(v, null, v)), if(id % 4 = 0, null, map('k', named_struct('v', v), 'none', null))
					FROM VALUES `+strings.Join(rows, ",")+" AS given(id, v)")
			}
			spark.sql(t, "ALTER TABLE "+name+" ADD COLUMN late variant", "DELETE FROM "+name+" WHERE id IN (7, 12)")
			if shred {
				spark.sql(t, "ALTER TABLE "+name+" WRITE ORDERED BY id DESC")
			}
			equal(t, shred, shreddedFiles(t, spark, table) != "0")
			query := "SELECT to_json(struct(*)), v IS NULL, schema_of_variant(v), schema_of_variant(s.v), _row_id FROM " + name
			const filter = " WHERE v IS NOT NULL AND try_variant_get(v, '$.k299', 'string') > 'a' OR try_variant_get(v, '$.z', 'int') > 1 OR s.v IS NULL"
			all, some := spark.sql(t, query), spark.sql(t, query+filter)
			equal(t, []int{14, 7}, []int{len(all), len(some)})
			duckQuery := "SELECT id, v::json, s.v::json, list::json, pairs::json, late FROM serac." + table
			inDuckDB := duck.sql(t, duckQuery)
			equal(t, some, plannedBySerac(t, spark, name, query+filter))

			output := maintainInto(t, spark, table)
			equal(t, all, spark.sql(t, query))
			equal(t, some, spark.sql(t, query+filter))
			equal(t, some, plannedBySerac(t, spark, name, query+filter))
			equal(t, inDuckDB, duck.sql(t, duckQuery))
			duck.want(t, "SELECT typeof(v), typeof(list) FROM '"+output+"' LIMIT 1", "VARIANT|VARIANT[]")
			if shred {
				duck.want(t, "SELECT id FROM '"+output+"' LIMIT 1", "16")
			}
		})
	}
}

func TestSparksVectorizedReaderTakesCompactedVariantsOfSparkAndDuckDB(t *testing.T) {
	spark, duck := sparkIn(t, served(t), "flat_variants"), sharedDuckDB(t)
	spark.sql(t, "CREATE TABLE t (id bigint, v variant) TBLPROPERTIES ("+compactedAtOnce+")",
		`INSERT INTO t SELECT id, if(id % 7 = 0, null, parse_json(if(id % 5 = 0, 'null', concat('{"n":', id, ',"k', id % 3, '":["', md5(string(id)), '"]}')))) FROM range(30000)`)
	spark.sql(t, "DELETE FROM t WHERE id % 1000 = 1")
	const query = "SELECT id, to_json(v), v IS NULL FROM t WHERE id >= 0"
	inSpark := spark.sql(t, query)
	// Spark cannot read this file, whose names are not sorted although it says so.
	duck.sql(t, `INSERT INTO serac.flat_variants.t SELECT -i, CASE i % 4 WHEN 0 THEN null WHEN 1 THEN i::variant
		ELSE {'z': i, 'a': [i::varchar, null], 'o': {'d': 1.5, 'day': date '2024-02-29'}}::variant END FROM range(1, 100) AS given(i)`)
	spark.sql(t, "REFRESH TABLE t")
	equal(t, "1", shreddedFiles(t, spark, "flat_variants.t"))
	const duckQuery = "SELECT id, v::json, v IS NULL FROM serac.flat_variants.t"
	inDuckDB := duck.sql(t, duckQuery)
	equal(t, []int{29970, 30069}, []int{len(inSpark), len(inDuckDB)})

	maintainInto(t, spark, "flat_variants.t")
	equal(t, true, strings.Contains(spark.sql(t, "EXPLAIN "+query)[0], "ColumnarToRow"))
	equal(t, inSpark, spark.sql(t, query))
	spark.want(t, "SELECT id, to_json(v) FROM t WHERE id IN (-1, -2)", "-1|1", `-2|{"a":["2",null],"o":{"d":1.5,"day":"2024-02-29"},"z":2}`)
	equal(t, inDuckDB, duck.sql(t, duckQuery))
}

func TestMaintenanceKeepsSparksShapes(t *testing.T) {
	spark, duck := sparkIn(t, served(t), "shapes"), sharedDuckDB(t)
	spark.sql(t, "SET spark.sql.geospatial.enabled = true")
	defer spark.sql(t, "RESET spark.sql.geospatial.enabled")
	spark.sql(t, `CREATE TABLE t (id int, flat geometry(4326), round geography(4326), s struct<web: geometry(3857)>, list array<geography(4326)>)
		TBLPROPERTIES (`+compactedAtOnce+")")
	const (
		point = "x'0101000000000000000000F03F0000000000000040'"
		line  = "x'01020000000200000000000000000008C00000000000001040000000000000144000000000000018C0'"
	)
	for id := 0; id < 8; id += 4 {
		spark.sql(t, fmt.Sprintf(`INSERT INTO t SELECT id, st_setsrid(st_geomfromwkb(wkb), 4326), st_geogfromwkb(wkb),
			named_struct('web', st_setsrid(st_geomfromwkb(wkb), 3857)), array(st_geogfromwkb(wkb), null)
			FROM VALUES (%d, %s), (%[1]d + 1, %[3]s), (%[1]d + 2, null), (%[1]d + 3, %[2]s) AS given(id, wkb)`, id, point, line))
	}
	spark.sql(t, "DELETE FROM t WHERE id = 1", "ALTER TABLE t WRITE ORDERED BY id DESC")
	const query = `SELECT id, hex(st_asbinary(flat)), hex(st_asbinary(round)), hex(st_asbinary(s.web)), st_srid(s.web),
		transform(list, g -> hex(st_asbinary(g))), _row_id FROM t`
	const types = "SELECT field_id, logical_type FROM parquet_schema('%s') WHERE logical_type LIKE 'Geo%%'"
	before, annotations := spark.sql(t, query), duck.sql(t, fmt.Sprintf(types, spark.sql(t, "SELECT file_path FROM shapes.t.data_files")[0]))
	equal(t, []int{7, 4}, []int{len(before), len(annotations)})
	equal(t, before, plannedBySerac(t, spark, "t", query))

	output := maintainInto(t, spark, "shapes.t")
	equal(t, before, spark.sql(t, query))
	equal(t, before, plannedBySerac(t, spark, "t", query))
	equal(t, annotations, duck.sql(t, fmt.Sprintf(types, output)))
	spark.want(t, "SELECT id FROM t WHERE flat IS NULL", "2", "6")
	spark.want(t, "SELECT null_value_counts[2], array_sort(map_keys(lower_bounds)) FROM shapes.t.files", "2|[1, 2147483539, 2147483540]")
	duck.want(t, "SELECT flat::varchar FROM '"+output+"' WHERE id IN (4, 5)", "POINT (1 2)", "LINESTRING (-3 4, 5 -6)")
}

func TestMaintenanceKeepsSparksUnknownColumns(t *testing.T) {
	spark := sparkIn(t, served(t), "unknowns")
	spark.sql(t, "CREATE TABLE t (id int, nothing void, s struct<nothing: void, n: int>) TBLPROPERTIES ("+compactedAtOnce+")",
		"INSERT INTO t VALUES (1, null, named_struct('nothing', null, 'n', 1)), (2, null, null), (3, null, null)",
		"INSERT INTO t VALUES (4, null, named_struct('nothing', null, 'n', null))",
		"DELETE FROM t WHERE id = 2", "ALTER TABLE t WRITE ORDERED BY id DESC")
	const query = "SELECT to_json(struct(*)) FROM t WHERE nothing IS NULL"
	before, inPyIceberg := spark.sql(t, query), sharedPyIceberg(t).call(t, "scan", "unknowns.t")
	equal(t, []int{3, 3}, []int{len(before), len(inPyIceberg)})
	output := maintainInto(t, spark, "unknowns.t")
	equal(t, before, spark.sql(t, query))
	equal(t, inPyIceberg, sharedPyIceberg(t).call(t, "scan", "unknowns.t"))
	sharedDuckDB(t).want(t, "SELECT count(*) FROM parquet_schema('"+output+"') WHERE name = 'nothing'", "0")
}
