//go:build engines

package engines_test

import (
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/aws/awsconfig"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/test/ministack"
	"github.com/serac-catalog/serac/test/rig"
	"github.com/serac-catalog/serac/test/serve"
	"github.com/serac-catalog/serac/test/stack"
	"github.com/serac-catalog/serac/test/stream"
)

const (
	tinyAppends   = 500
	keptSnapshots = 10
	// appendPause is the writer's rest between two commits.
	appendPause = 500 * time.Millisecond
)

func TestTinyAppendsAreMaintainedBesideAWriter(t *testing.T) {
	t.Run("on bbolt by policy", func(t *testing.T) { maintainTinyAppends(t, served(t), true) })
	// The other two hear of a commit only after many seconds, so they are asked.
	t.Run("on DynamoDB", func(t *testing.T) {
		aws := sharedAWS(t)
		stores := []string{"--dynamodb-table", ministack.FreshName(), "--warehouse", "s3://" + aws.Bucket(t) + "/lake"}
		if out, err := serve.Run(t, aws.Env(), append([]string{"init"}, stores...)...); err != nil {
			t.Fatalf("serac init: %v\n%s", err, out)
		}
		maintainTinyAppends(t, catalog{URI: serve.Start(t, aws.Env(), stores...).URL, AWS: aws}, false)
	})
	t.Run("in the deployed stack", func(t *testing.T) {
		deployed := stack.Deploy(t, nil)
		maintainTinyAppends(t, catalog{URI: deployed.URL, AWS: deployed.AWS}, false)
	})
}

func openStream(t testing.TB, c catalog, namespace, name string) *stream.Table {
	return stream.Open(rig.Remote(t, c.URI), objects.NewS3(awsconfig.S3(c.AWS.Config())), namespace, name)
}

// keepMaintaining runs `serac maintain` again and again, until it is stopped.
func keepMaintaining(t *testing.T, c catalog, table string) (stop func()) {
	var stopped atomic.Bool
	var running sync.WaitGroup
	running.Go(func() {
		for !stopped.Load() {
			if out, err := serve.Run(t, c.AWS.Env(), "maintain", table, "--job", "compact", "--job", "manifests", "--job", "expire", "--yes", "--uri", c.URI); err != nil {
				t.Errorf("serac maintain: %v\n%s", err, out)
				return
			}
		}
	})
	return func() { stopped.Store(true); running.Wait() }
}

func maintainTinyAppends(t *testing.T, c catalog, byPolicy bool) {
	requireStorageAt(t, c.URI, c.AWS)
	spark := sparkIn(t, c, "upkeep")
	spark.sql(t, `CREATE TABLE events (id bigint, zone string) PARTITIONED BY (zone) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')`)
	events := openStream(t, c, "upkeep", "events")
	var want []string
	appended := 0
	// Each append is a snapshot with one file. Sending many in a request saves time.
	appendMany := func(count int) {
		var snapshots [][]iceberg.DataFile
		for range count {
			var rows []string
			for _, id := range []int{2 * appended, 2*appended + 1} {
				rows = append(rows, fmt.Sprintf(`{"id":%d,"zone":"z%d"}`, id, appended%2))
				want = append(want, fmt.Sprintf("%d|z%d", id, appended%2))
			}
			snapshots, appended = append(snapshots, events.Write(rows...)), appended+1
		}
		events.Commit(snapshots...)
	}
	total := func(name string) int {
		n, err := strconv.Atoi(events.State.CurrentSnapshot().Summary.Properties["total-"+name])
		check(t, err)
		return n
	}
	snapshots := func() int { return len(events.State.Metadata().Snapshots()) }

	appendMany(4)
	spark.sql(t, "DELETE FROM events WHERE id IN (1, 2)")
	want = slices.Delete(want, 1, 3)
	events.Load()
	appendMany(tinyAppends - appended)
	equal(t, []int{tinyAppends, 2, tinyAppends + 1}, []int{total("data-files"), total("delete-files"), snapshots()})

	started, on, stop := time.Now(), strconv.FormatBool(byPolicy), func() {}
	events.Update(rig.Object{"action": "set-properties", "updates": rig.Object{
		"serac.maintenance.compact": on, "serac.maintenance.manifests": on, "serac.maintenance.expire": on,
		"serac.maintenance.interval-ms": "2000", "serac.maintenance.compact.busy-files": "20", "serac.maintenance.manifests.min-files": "2",
		"history.expire.max-snapshot-age-ms": "1", "history.expire.min-snapshots-to-keep": strconv.Itoa(keptSnapshots),
	}})
	if !byPolicy {
		stop = keepMaintaining(t, c, "upkeep.events")
		defer stop()
	}
	fewer := func() bool {
		return max(total("data-files")+total("delete-files"), len(events.Manifests())) <= tinyAppends/10
	}
	merged := false
	rig.Eventually(t, "all three jobs have committed beside the writer", func() bool {
		time.Sleep(appendPause)
		events.Load()
		appendMany(1)
		for _, s := range events.State.Metadata().Snapshots() {
			merged = merged || s.Summary.Properties["manifests-replaced"] != ""
		}
		return merged && fewer() && snapshots() <= tinyAppends/10
	})
	rig.Eventually(t, "the set number of snapshots is left", func() bool {
		time.Sleep(appendPause)
		events.Load()
		return snapshots() == keptSnapshots && fewer()
	})
	stop()
	t.Logf("after %v and %d more appends: %d data files, %d manifests", time.Since(started).Round(time.Second), appended-tinyAppends, total("data-files"), len(events.Manifests()))

	spark.want(t, "SELECT * FROM events", want...)
	spark.want(t, fmt.Sprintf("SELECT count(*) <= %d, max(content) FROM upkeep.events.files", tinyAppends/10), "True|0")
	py := sharedPyIceberg(t)
	if c.URI != served(t).URI {
		py = pyIceberg(t, c)
	}
	equal(t, slices.Sorted(slices.Values(want)), py.call(t, "scan", "upkeep.events"))
}

func TestCompactionKeepsWhatSparkWrote(t *testing.T) {
	c := served(t)
	spark, py := sparkIn(t, c, "compacted"), sharedPyIceberg(t)
	const values = `true, -7, 9007199254740993L, float('NaN'), double('-0.0'), -1234567.89, 123456789012345.678,
		1234567890123456789012345678.0123456789, date'1500-01-01', timestamp'1969-12-31 23:59:59.999999', timestamp_ntz'2024-02-29 12:00:00',
		'富士山', x'00ff', array(named_struct('x', 1.5d), null), map('k', array(1, null), 'none', null), named_struct('a', 1, 'b', null)`
	const nulls = "null, null, null, 2.5, 1, null, null, null, null, null, null, '', x'', array(), map(), null"
	rows := func(id int) string {
		return fmt.Sprintf("(%d, 'a/b c', %s), (%d, 'a/b c', %s), (%d, 'a/b c', %[2]s), (%[5]d, null, %[4]s)", id, values, id+1, nulls, id+2)
	}
	spark.sql(t,
		"CREATE TABLE everything (id int, `the zone` string, yes boolean, i int, l bigint, f float, d double, d9 decimal(9,2), d18 decimal(18,3),"+
			`d38 decimal(38,10), day date, at timestamp, local timestamp_ntz, s string, b binary, list array<struct<x: double>>,
			pairs map<string, array<int>>, nested struct<a: int, b: string>)`+
			"PARTITIONED BY (`the zone`) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'write.delete.granularity' = 'partition',"+
			"'serac.maintenance.compact.quiet-ms' = '0', 'serac.maintenance.compact.min-files' = '2', 'serac.maintenance.manifests.min-files' = '2')",
		"INSERT INTO everything VALUES "+rows(10),
		"ALTER TABLE everything ALTER COLUMN id TYPE bigint",
		"ALTER TABLE everything RENAME COLUMN nested.a TO renamed",
		"INSERT INTO everything VALUES "+rows(20),
		"DELETE FROM everything WHERE id IN (10, 21)",
		"ALTER TABLE everything ADD COLUMN late string")
	// Spark's JSON has every digit, which its Python rows do not.
	const query = "SELECT to_json(struct(*)), unix_micros(at), cast(local AS string) FROM everything"
	inSpark, inPyIceberg := spark.sql(t, query), py.call(t, "scan", "compacted.everything")
	equal(t, []int{6, 6}, []int{len(inSpark), len(inPyIceberg)})

	out, err := serve.Run(t, nil, "maintain", "compacted.everything", "--job", "compact", "--job", "manifests", "--uri", c.URI)
	if t.Log(out); err != nil {
		t.Fatal(err)
	}
	spark.want(t, "SELECT content, record_count, partition.`the zone` FROM compacted.everything.files", "0|2|NULL", "0|4|a/b c")
	equal(t, inSpark, spark.sql(t, query))
	equal(t, inPyIceberg, py.call(t, "scan", "compacted.everything"))
	// Spark drops a whole file if its metrics say that every row matches.
	spark.sql(t, "DELETE FROM everything WHERE f < 3")
	spark.want(t, "SELECT id FROM everything WHERE `the zone` = 'a/b c' AND d9 < 0 AND d38 > 1 AND s > '富' AND day < date'1600-01-01'", "12", "20", "22")
}

func TestMergedManifestsKeepSparksRowIDsAndDeletionVectors(t *testing.T) {
	c := served(t)
	spark := sparkIn(t, c, "lineage")
	spark.sql(t,
		"CREATE TABLE orders (id int, `région` string, net decimal(9,2), tax decimal(9,2)) PARTITIONED BY (`région`, net, tax)"+
			"TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read', 'serac.maintenance.manifests.min-files' = '2')",
		"INSERT INTO orders VALUES (1, 'a', 1.5, -2), (2, 'a', 1.5, -2), (3, '日', null, 0)",
		"ALTER TABLE orders SET TBLPROPERTIES ('format-version' = '3')",
		"INSERT INTO orders VALUES (4, 'a', 1.5, -2), (5, 'a', 1.5, -2), (6, '', -1, 3), (7, '', -1, 3)",
		"DELETE FROM orders WHERE id IN (1, 6)",
		"UPDATE orders SET id = 8 WHERE id = 4")
	const query = "SELECT *, _row_id, _last_updated_sequence_number FROM orders"
	before := spark.sql(t, query)
	equal(t, 5, len(before))

	out, err := serve.Run(t, nil, "maintain", "lineage.orders", "--job", "manifests", "--uri", c.URI)
	if t.Log(out); err != nil {
		t.Fatal(err)
	}
	spark.sql(t, "REFRESH TABLE orders")
	spark.want(t, "SELECT content FROM lineage.orders.manifests", "0", "1")
	equal(t, before, spark.sql(t, query))
	spark.sql(t, "INSERT INTO orders VALUES (9, 'a', 1.5, -2)")
	spark.want(t, "SELECT count(DISTINCT _row_id) FROM orders", "6")
	spark.want(t, "SELECT id FROM orders WHERE `région` = 'a' AND tax < 0", "2", "5", "8", "9")
}
