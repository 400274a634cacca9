package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/test/rig"
)

func TestATableIsDescribedAndItsHistoryRead(t *testing.T) {
	_, admin := guarded(t)
	c := admin.rest()
	c.CreateNamespace("sales").Is(200)
	const path = "namespaces/sales/tables/orders"
	c.CreateTable("sales", "orders", rig.Object{
		"properties": rig.Object{"serac.maintenance.compact.min-files": "3"},
		"schema": rig.Object{"type": "struct", "fields": []rig.Object{
			{"id": 1, "name": "id", "type": "long", "required": true, "doc": "the key"},
			{"id": 2, "name": "tags", "required": false, "type": rig.Object{"type": "list", "element-id": 3, "element": "string", "element-required": false}},
		}},
		"write-order": rig.Object{"order-id": 1, "fields": []rig.Object{{"source-id": 1, "transform": "identity", "direction": "desc", "null-order": "nulls-last"}}},
	}).Is(200)
	admin.does("describe sales.orders", "Holds no rows", "No data files")
	const id = 9007199254740993 // which a float would round
	for i := range int64(3) {
		commit := rig.RealAppend(t, objects.Files{}, c.Get(path).Body, id-2+i, 3).Commit
		summary := commit["updates"].([]rig.Object)[0]["snapshot"].(rig.Object)["summary"].(rig.Object)
		summary["total-records"], summary["total-data-files"], summary["total-files-size"] = "1200", "6", "6144"
		c.Post(path, commit).Is(200)
	}
	c.Post(path, rig.Updates(rig.SetProperty("owner", "finance"))).Is(200)

	t.Log(admin.does("describe sales.orders", "Table sales.orders", "Version 5", "Sorted by id desc", "Holds 1,200 rows, 6 data files, 6 KiB",
		`id long required, "the key"`, "tags.element string", fmt.Sprint("main branch ", id), "owner finance", "3 snapshots, none past retention",
		"small-files attention 3 data files average 4 B", "is off. To run it once: serac maintain sales.orders --job compact"))
	admin.inJSON(0, "describe sales.orders", fmt.Sprint(`"current-snapshot-id":`, id))
	admin.inJSON(0, "describe table sales.orders", `"check":"small-files"`)

	t.Log(admin.does("history sales.orders", "VERSION TIME PRINCIPAL WHAT 5", "client:admin committed: properties changed", "append +3 -0 rows", "client:admin created"))
	if output := admin.does("history sales.orders --limit 2", "earlier versions"); strings.Count(output, "committed") != 2 {
		t.Error(output)
	}
	if output := admin.does("history sales.orders --limit 5 --json"); strings.Count(output, "\n") != 5 {
		t.Error(output)
	}
	admin.does("diff sales.orders", `from version 4 to 5: + properties Set owner to "finance"`)
	t.Log(admin.does("diff sales.orders v3", fmt.Sprintf("+ data Append on main: added 3 rows, 1 data file (snapshot %d)", id), "Set owner"))
	admin.does("diff sales.orders 2 2", "No difference.")
	admin.inJSON(0, "diff sales.orders 0 1", `"complete":true`)
	admin.ends(exitRefused, "diff sales.orders 1 9", "its versions are 1 to 5")
	admin.ends(exitUsage, "diff sales.orders latest", "invalid version")
	if output := admin.does("history sales.orders --change Properties --action committed --principal admin", "properties changed"); strings.Count(output, "client:admin") != 1 {
		t.Errorf("the filter left:\n%s", output)
	}
	admin.does("history sales.orders --name absent", "No version in the journal matches")
	admin.ends(exitUsage, "history sales.orders --change column", `invalid --change "column"`, "schema")
	admin.ends(exitUsage, "history sales.orders --limit -1", "invalid --limit")
	admin.ends(exitRefused, "history sales.absent", "does not exist")
	admin.ends(exitRefused, "describe sales.absent", "the namespace, table, view or function sales.absent does not exist")
	admin.ends(exitRefused, "ls sales.orders", "there is a table of that name")
	c.CreateNamespace("sales", "eu").Is(200)
	for _, command := range []string{"history sales.eu", "diff sales.eu", "rename sales.eu europe"} {
		admin.ends(exitRefused, command, "there is a namespace of that name")
	}
}

func TestEveryKindIsListedAndToldApart(t *testing.T) {
	_, admin := guarded(t)
	c := admin.rest()
	admin.does("ls", "The warehouse default holds nothing")
	admin.ends(exitRefused, "create namespace sales.eu", "the namespace sales does not exist", "--parents")
	admin.does("create namespace sales.eu owner=a=b --parents", "Created the namespace sales.eu.")
	admin.ends(exitRefused, "create namespace sales.eu", "already exists")
	admin.inJSON(0, "create namespace sales.eu owner=c --if-not-exists", `"created":false`)
	admin.ends(exitUsage, "create namespace x owner", "KEY=VALUE")
	c.CreateTable("sales", "eu", nil).Is(200)
	c.CreateView("sales", "v1.2").Is(200)
	c.PutFunction("sales", "tax", rig.Function("x +\n\t1")).Is(200)

	if got, want := admin.does("ls -r"), "namespace  sales\ntable      sales.eu\nview       sales.v1%2E2\nfunction   sales.tax\nnamespace  sales.eu\n"; got != want {
		t.Errorf("ls -r printed\n%s", got)
	}
	if got := admin.does("ls"); got != "namespace  sales\n" {
		t.Errorf("ls printed\n%s", got)
	}
	admin.inJSON(0, "ls sales", `{"kind":"view","name":"sales.v1%2E2","levels":["sales","v1.2"]`)
	admin.ends(exitRefused, "ls absent", "does not exist")
	admin.ends(exitUsage, "describe sales.eu", "say which: table sales.eu, or namespace sales.eu")
	admin.does("describe namespace sales.eu", "owner a=b")
	t.Log(admin.does("describe sales.v1%2E2", "View sales.v1%2E2", "Schema id long", "SQL (spark) select"))
	t.Log(admin.does("describe sales.tax", "(x int) returns int (spark) x + 1"))
	admin.ends(exitRefused, "describe view sales.eu", "the view sales.eu does not exist")
	admin.ends(exitUsage, "describe role sales", "not a kind")
	for line, want := range map[string]string{"describe sales.t": "sales.tax", "drop view sales.v": "sales.v1%2E2", "ls sales.": "sales.eu", "rename sales.v": "sales.v1%2E2"} {
		admin.offers(line, want)
	}

	admin.does("role create few")
	admin.does("grant describe --to few table sales.eu")
	few := admin.becomes("principal create few --role few")
	if got := few.does("ls -r"); got != "namespace  sales\ntable      sales.eu\n" {
		t.Errorf("a caller with one grant sees\n%s", got)
	}
	few.does("describe sales.eu", "Table sales.eu")
	few.ends(exitRefused, "drop sales.eu --yes", "needs the privilege manage")
}

func TestUsersTextCannotSteerTheTerminal(t *testing.T) {
	_, admin := guarded(t)
	c := admin.rest()
	const steer, name = "\x1b[2J\u009b\u202e", "db.t%E2%80%AE"
	c.CreateNamespace("db").Is(200)
	c.CreateTable("db", "t\u202e", rig.Object{"properties": rig.Object{steer: steer}, "schema": rig.Object{
		"type": "struct", "fields": []rig.Object{{"id": 1, "name": steer, "type": "long", "required": false, "doc": steer}},
	}}).Is(200)
	c.Post("namespaces/db/views", rig.Object{"name": "v", "schema": rig.Schema, "view-version": rig.ViewVersion(steer, steer)}).Is(200)
	for _, command := range []string{"ls -r", "describe " + name, "describe db.v", "diff " + name, "rename " + name + " u", "history db.u", "rename db.u " + name, "drop --yes " + name} {
		if output := admin.does(command, `\u202e`); strings.ContainsAny(output, "\x1b\u009b\u202e") {
			t.Errorf("serac %s printed %q", command, output)
		}
	}
}

func TestDescribeAdvisesAPropertyForMetadataFilesThatPileUp(t *testing.T) {
	_, admin := guarded(t)
	c := admin.rest()
	c.CreateNamespace("db").Is(200)
	c.CreateTable("db", "t", rig.Object{"properties": rig.Object{"write.metadata.previous-versions-max": "1"}}).Is(200)
	set := func(name, value string) {
		c.Post(rig.TablePath("db", "t"), rig.Updates(rig.SetProperty(name, value))).Is(200)
	}
	for i := range 101 {
		set("offset", fmt.Sprint(i))
	}
	admin.does("describe db.t", "metadata-files attention Up to 100 metadata files", "Set serac.maintenance.orphans=true")
	set("serac.maintenance.orphans", "true")
	admin.does("describe db.t", "metadata-files ok")
}

func TestDescribeAndStatusSayWhatAScheduledRunWaitsFor(t *testing.T) {
	_, admin := guarded(t)
	c := admin.rest()
	c.CreateNamespace("sales").Is(200)
	c.CreateTable("sales", "orders", rig.Object{"properties": rig.Object{"serac.maintenance.compact": "true"}}).Is(200)
	path := rig.TablePath("sales", "orders")
	for id := range int64(5) {
		c.Post(path, rig.RealAppend(t, objects.Files{}, c.Get(path).Body, id+1, 3).Commit).Is(200)
	}
	admin.does("describe sales.orders", "5 can be merged", "is on, and waits for writers to go quiet, until 2")
	admin.does("maintain sales.orders --status", "Waiting compact: for writers to go quiet, until 2")
}
