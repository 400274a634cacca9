//go:build engines

package engines_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"github.com/apache/iceberg-go/table"

	"github.com/serac-catalog/serac/test/rig"
	"github.com/serac-catalog/serac/test/serve"
)

func TestSparkReadsAndExpiresAHundredRebasedAppends(t *testing.T) {
	const appenders = 100
	// MiniStack is slow to serve so many files.
	data := t.TempDir()
	c := catalog{URI: serve.Start(t, nil, "--data", data).CheckedURL, AWS: sharedAWS(t)}
	py := pyIceberg(t, c)
	c.Properties = map[string]string{"io-impl": "org.apache.iceberg.hadoop.HadoopFileIO"}
	spark := sparkIn(t, c, "crowded")
	spark.sql(t, `CREATE TABLE t (id bigint) TBLPROPERTIES ('serac.commit.rebase-appends' = 'true', 'commit.retry.num-retries' = '0')`)
	var sent []row
	for id := range appenders {
		sent = append(sent, row{"id": id})
	}
	rowOf := map[int64]string{}
	for _, line := range py.call(t, "append_at_once", "crowded.t", sent) {
		var snapshot int64
		var id string
		_, err := fmt.Sscanf(line, "%d|%s", &snapshot, &id)
		check(t, err)
		rowOf[snapshot] = id
	}

	// Each snapshot added the one row that its writer sent, so rows are in the order of history.
	snapshots := func() []table.Snapshot {
		var loaded struct {
			Metadata struct{ Snapshots []table.Snapshot }
		}
		rig.Remote(t, c.URI).Get("namespaces/crowded/tables/t").Is(http.StatusOK).Into(&loaded)
		return loaded.Metadata.Snapshots
	}
	history := snapshots()
	var rows, lists []string
	for i, snapshot := range history {
		_, rebased := snapshot.Summary.Properties["serac.rebased-from"]
		equal(t, i > 0, rebased)
		rows, lists = append(rows, rowOf[snapshot.SnapshotID]), append(lists, filepath.Base(snapshot.ManifestList))
	}
	equal(t, appenders, len(rows))
	wantIncrement := func(after, last int) {
		t.Helper()
		spark.want(t, fmt.Sprintf("SELECT id FROM t WITH ('start-snapshot-id' = '%d', 'end-snapshot-id' = '%d')",
			history[after].SnapshotID, history[last].SnapshotID), rows[after+1:last+1]...)
	}
	wantIncrement(0, 1)
	wantIncrement(1, appenders-1)
	spark.want(t, fmt.Sprint("SELECT id FROM t VERSION AS OF ", history[9].SnapshotID), rows[:10]...)

	// The deleted row's file is the only one that expiry may take, and only with the last of the appends.
	spark.sql(t, "DELETE FROM t WHERE id = "+rows[5])
	wantLeft := func(appends, dataFiles int) {
		t.Helper()
		equal(t, appends+1, len(snapshots()))
		var parquet, stored []string
		check(t, filepath.WalkDir(data, func(path string, _ fs.DirEntry, err error) error {
			if filepath.Ext(path) == ".parquet" {
				parquet = append(parquet, path)
			} else if name := filepath.Base(path); slices.Contains(lists, name) {
				stored = append(stored, name)
			}
			return err
		}))
		equal(t, dataFiles, len(parquet))
		equal(t, slices.Sorted(slices.Values(lists[appenders-appends:])), slices.Sorted(slices.Values(stored)))
	}

	spark.sql(t, "CALL system.expire_snapshots(table => 'crowded.t', older_than => TIMESTAMP '2200-01-01 00:00:00', retain_last => 51)")
	wantLeft(50, appenders)
	wantIncrement(60, 70)

	spark.sql(t, "ALTER TABLE t SET TBLPROPERTIES ('history.expire.max-snapshot-age-ms' = '1', 'serac.maintenance.expire.grace-ms' = '0')")
	if out, err := serve.Run(t, nil, "maintain", "crowded.t", "--job", "expire", "--yes", "--uri", c.URI); err != nil {
		t.Fatalf("serac maintain: %v\n%s", err, out)
	}
	wantLeft(0, appenders-1)
	spark.want(t, "SELECT id FROM t", slices.Delete(rows, 5, 6)...)
}
