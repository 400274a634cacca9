//go:build engines

package engines_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/test/serve"
)

// mergeOnRead also makes every job due at once.
const mergeOnRead = `'write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read', 'write.merge.mode' = 'merge-on-read',
	'serac.maintenance.compact.min-files' = '2', 'serac.maintenance.expire.grace-ms' = '0', 'history.expire.max-snapshot-age-ms' = '1'`

// keepsRows runs a job on a table, and fails the test unless Spark and DuckDB then read what Spark read before.
func keepsRows(t *testing.T, spark *shell, table, job, columns string) {
	t.Helper()
	query := "SELECT " + columns + " FROM "
	before := spark.sql(t, query+table)
	out, err := serve.Run(t, nil, "maintain", table, "--job", job, "--yes", "--uri", served(t).URI)
	if t.Log(out); err != nil {
		t.Fatal(err)
	}
	equal(t, before, spark.sql(t, "REFRESH TABLE "+table, query+table))
	equal(t, before, sharedDuckDB(t).sql(t, query+"serac."+table))
}

func TestCompactionKeepsSparksRowLineage(t *testing.T) {
	const (
		columns     = "id, zone, note"
		withLineage = columns + ", _row_id, _last_updated_sequence_number"
		upgrade     = "ALTER TABLE t SET TBLPROPERTIES ('format-version' = '3')"
	)
	insert := func(from int) string {
		return fmt.Sprintf("INSERT INTO t SELECT id, id %% 2, 'new' FROM range(%d, %d, 1, 1)", from, from+20)
	}
	change := func(remainder int) []string {
		return []string{
			fmt.Sprintf("DELETE FROM t WHERE id %% 7 = %d", remainder),
			fmt.Sprintf("UPDATE t SET note = 'updated' WHERE id %% 5 = %d", remainder),
			fmt.Sprintf(`MERGE INTO t USING (SELECT id * 11 + %d AS id FROM range(6)) s ON t.id = s.id WHEN MATCHED AND t.id < 15 THEN DELETE
				WHEN MATCHED THEN UPDATE SET note = 'merged' WHEN NOT MATCHED THEN INSERT (id, zone, note) VALUES (s.id, s.id %% 2, 'merged')`, remainder),
		}
	}
	for name, c := range map[string]struct {
		version, columns string
		then, deletes    []string
	}{
		"created":    {"3", withLineage, nil, []string{"PUFFIN"}},
		"upgraded":   {"2", withLineage, []string{upgrade, "DELETE FROM t WHERE id = 4"}, []string{"PARQUET", "PUFFIN"}},
		"unnumbered": {"2", columns, []string{upgrade}, []string{"PARQUET"}},
	} {
		t.Run(name, func(t *testing.T) {
			spark, table := sparkIn(t, served(t), "lineage_"+name), "lineage_"+name+".t"
			compact := func(columns string) {
				t.Helper()
				keepsRows(t, spark, table, "compact", columns)
				spark.want(t, "SELECT content, partition.zone FROM "+table+".files", "0|0", "0|1")
				spark.want(t, "SELECT count(*) - count(DISTINCT _row_id) FROM t", "0")
			}
			spark.sql(t, "CREATE TABLE t (id bigint, zone bigint, note string) PARTITIONED BY (zone) TBLPROPERTIES ('format-version' = '"+c.version+"', "+mergeOnRead+")")
			spark.sql(t, slices.Concat([]string{insert(0), insert(20)}, change(1), c.then)...)
			spark.want(t, "SELECT DISTINCT file_format FROM "+table+".delete_files", c.deletes...)
			compact(c.columns)
			spark.want(t, "SELECT DISTINCT _last_updated_sequence_number, id < 20 FROM t WHERE note = 'new'", "1|True", "2|False")

			spark.sql(t, append(change(2), insert(100))...)
			spark.want(t, "SELECT DISTINCT file_format FROM "+table+".delete_files", "PUFFIN")
			compact(withLineage)
			keepsRows(t, spark, table, "expire", withLineage)
			spark.want(t, "SELECT operation FROM "+table+".snapshots", "replace")
		})
	}
}

func TestCompactionSortsAsSparkDoes(t *testing.T) {
	const order = "grade DESC NULLS FIRST, bucket(4, name), truncate(2, name) DESC, id"
	spark := sparkIn(t, served(t), "ordered")
	spark.sql(t, "CREATE TABLE t (id bigint, grade int, name string) TBLPROPERTIES ("+mergeOnRead+")")
	for i := range 3 {
		spark.sql(t, fmt.Sprintf("INSERT INTO t SELECT id, nullif(id %% 4, 0) - 2, nullif(repeat(element_at(array('é', '富', '😀', 'ｚ', 'a'), int(id %% 5) + 1), id %% 7), '') FROM range(%d, 300, 3, 1)", i))
		spark.sql(t, "ALTER TABLE t WRITE ORDERED BY "+order)
	}
	spark.sql(t, "DELETE FROM t WHERE id % 10 = 0")
	keepsRows(t, spark, "ordered.t", "compact", "id, coalesce(grade, 0), coalesce(name, '')")

	spark.want(t, "SELECT content, sort_order_id FROM ordered.t.files", "0|1")
	inSQL := strings.NewReplacer("bucket", "system.bucket", "truncate", "system.truncate").Replace(order)
	spark.want(t, "SELECT count(*), count_if(place = stored) FROM (SELECT _pos AS stored, row_number() OVER (ORDER BY "+inSQL+") - 1 AS place FROM t)", "270|270")
}

// The first pages of price use a dictionary, which then overflows, and the others DELTA_BYTE_ARRAY, which only Spark's slower reader takes.
func TestCompactionReadsSparksVersion2Pages(t *testing.T) {
	spark := sparkIn(t, served(t), "paged")
	insert := "INSERT INTO t SELECT id, if(id % 9 = 0, null, if(id < 300, id % 3, id) - 1e21BD), id % 2 = 0, 'n' || id, array(id, null) FROM range(0, 900, 1, 1)"
	spark.sql(t, `CREATE TABLE t (id bigint, price decimal(30, 2), even boolean, name string, parts array<decimal(25, 0)>) TBLPROPERTIES (
		'read.parquet.vectorization.enabled' = 'false', 'write.parquet.page-version' = 'v2', 'write.parquet.compression-codec' = 'lz4_raw',
		'write.parquet.page-row-limit' = '100', 'write.parquet.dict-size-bytes' = '200', `+mergeOnRead+")", insert, insert)
	keepsRows(t, spark, "paged.t", "compact", "id, CAST(coalesce(price, 0) AS string), even, name")
	spark.want(t, "SELECT record_count FROM paged.t.files", "1800")
	spark.want(t, "SELECT count(*) FROM t WHERE parts[0] = id AND parts[1] IS NULL", "1800")
}
