//go:build engines

package engines_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/serac-catalog/serac/internal/aws/awsconfig"
	"github.com/serac-catalog/serac/internal/catalog/dropped"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal/feed"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/maintenance/purge"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store/bolt"
	"github.com/serac-catalog/serac/test/killpoints"
	"github.com/serac-catalog/serac/test/rig"
	"github.com/serac-catalog/serac/test/serve"
)

func TestEachWritersTablesArePlannedMaintainedAndPurged(t *testing.T) {
	for _, w := range []writer{clickHouseWriter, polarsWriter, daftWriter, dltWriter, oldDuckDBWriter} {
		t.Run(w.engine, func(t *testing.T) {
			t.Parallel()
			l := startLake(t)
			keys, err := sharedAWS(t).Config().Credentials.Retrieve(t.Context())
			check(t, err)
			settings := strings.NewReplacer("{ACCESS_KEY}", keys.AccessKeyID, "{SECRET_KEY}", keys.SecretAccessKey).Replace(printed(t, w.engine, l.CheckedURL))
			engine := w.start(t, settings, sharedAWS(t).Env()...)

			folders := []string{l.maintain(t, w.table(engine, "db.plain"), w.create, 0)}
			if w.partitioned != "" {
				folders = append(folders, l.maintain(t, w.table(engine, "db.parted"), w.partitioned, 3))
			}
			l.purge(t, folders)
		})
	}
}

// lake is a catalog on S3 for one test, with the namespace db, and readers that are independent of its writer.
type lake struct {
	*serve.Server
	data, warehouse string
	client          *rig.Client
	py              *shell
	// inSpark and planned are Spark's names for the catalog. With the second, the server plans.
	inSpark, planned string
}

func startLake(t *testing.T) lake {
	t.Helper()
	aws := sharedAWS(t)
	l := lake{data: t.TempDir(), warehouse: "s3://" + aws.Bucket(t) + "/lake"}
	l.Server = serve.Start(t, aws.Env(), "--data", l.data, "--warehouse", l.warehouse)
	requireStorageAt(t, l.URL, aws)
	l.client, l.py = rig.Remote(t, l.URL), pyIceberg(t, catalog{URI: l.CheckedURL, AWS: aws})
	l.client.CreateNamespace("db").Is(http.StatusOK)
	settings := properties(printed(t, "spark", l.CheckedURL))
	l.inSpark = addSparkCatalog(t, settings)
	settings["spark.sql.catalog.serac.scan-planning-mode"] = "server"
	l.planned = addSparkCatalog(t, settings)
	return l
}

// wantPlanned has Spark read a table by the server's plan.
func (l lake) wantPlanned(t *testing.T, table, where string, rows ...string) {
	t.Helper()
	plans := func() int { return strings.Count(l.Stderr.String(), "operation=planTableScan") }
	before := plans()
	sparkSession(t).want(t, "SELECT * FROM "+l.planned+"."+table+" WHERE "+where, rows...)
	rig.Eventually(t, "the server has logged a plan", func() bool { return plans() > before })
}

// run runs a job, whose result must have these counts.
func (l lake) run(t *testing.T, table, job string, counts ...string) {
	t.Helper()
	out, err := serve.Run(t, nil, "maintain", table, "--job", job, "--yes", "--uri", l.URL)
	for _, count := range counts {
		if err != nil || !strings.Contains(out, count+" ") {
			t.Fatalf("%s on %s: got %v and no %s:\n%s", job, table, err, count, out)
		}
	}
}

// maintain takes a table through its life, up to its drop. It returns the table's folder.
func (l lake) maintain(t *testing.T, s *sampleTable, create string, partitionFields int) string {
	t.Helper()
	s.do(t, create)
	s.add(t, 0, 1, 4, 5, 8, 9)
	s.add(t, 2, 3, 6, 10, 11)
	s.change(t, 1, 9)
	wantRows := func() {
		t.Helper()
		equal(t, s.want(), s.do(t, s.scan))
		equal(t, s.want(), l.py.call(t, "scan", s.name))
		l.wantPlanned(t, s.name, "true", s.want()...)
	}
	wantRows()
	// Every column's bounds, and every partition field, bear on this plan.
	l.wantPlanned(t, s.name, `id = 1 AND zone = 'a/b é' AND day = date'2024-02-29' AND seen = timestamp_ntz'2024-02-29 23:59:59.000002'
		AND price = -1.50 AND ratio < 0`, strings.Join(s.rows[1].values(""), "|"))

	path := rig.TablePath("db", strings.TrimPrefix(s.name, "db."))
	var loaded struct {
		Metadata struct {
			Location string
			Specs    []struct{ Fields []any } `json:"partition-specs"`
		}
	}
	l.client.Post(path, rig.Updates(rig.Object{"action": "set-properties", "updates": rig.Object{
		"serac.maintenance.compact.min-files": "2", "serac.maintenance.manifests.min-files": "2",
		"serac.maintenance.expire.grace-ms": "0", "history.expire.max-snapshot-age-ms": "1", "write.delete.mode": "merge-on-read",
	}})).Is(http.StatusOK).Into(&loaded)
	equal(t, partitionFields, len(loaded.Metadata.Specs[len(loaded.Metadata.Specs)-1].Fields))
	l.run(t, s.name, "manifests", "removed-manifests")
	wantRows()

	// So compaction meets both the writer's manifests and Serac's.
	s.add(t, 12, 13, 16, 20)
	s.change(t, 4, 12)
	l.run(t, s.name, "compact", "removed-data-files")
	l.run(t, s.name, "expire", "expired-snapshots", "deleted-content-files")
	wantRows()

	// The writer builds on Serac's files, and reads another engine's position delete.
	s.add(t, 24, 25)
	s.change(t, 2, 3)
	sparkSession(t).sql(t, "DELETE FROM "+l.inSpark+"."+s.name+" WHERE id = 5")
	delete(s.rows, 5)
	wantRows()

	l.client.Delete(path + "?purgeRequested=true").Is(http.StatusNoContent)
	return loaded.Metadata.Location
}

// purge ends the server, since no setting hastens a purge, and runs those that will be due. They must empty the folders.
func (l lake) purge(t *testing.T, folders []string) {
	t.Helper()
	check(t, l.Stop())
	store, err := bolt.Open(filepath.Join(l.data, "catalog.db"))
	check(t, err)
	defer func() { check(t, store.Close()) }()
	files := objects.NewS3(awsconfig.S3(sharedAWS(t).Config()))
	site := killpoints.NewSite(t, &rig.Rig{Store: store, Feed: feed.Sequenced(store), Objects: files, Warehouse: rig.Location(t, l.warehouse)})
	site.Advance(state.DefaultDropRetention + time.Hour)
	call, err := site.Catalog().BeginMaintenance(t.Context(), item.DefaultWarehouse)
	check(t, err)
	due, _, err := dropped.DuePurges(t.Context(), call.Auth)
	check(t, err)
	equal(t, len(folders), len(due))
	for _, id := range due {
		_, err := purge.Run(t.Context(), call, id, site.Options())
		check(t, err)
	}
	for _, folder := range folders {
		for entry, err := range files.List(t.Context(), rig.Location(t, folder)) {
			check(t, err)
			t.Errorf("the purge left %s", entry.At)
		}
	}
}
