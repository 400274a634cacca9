package catalog_test

import (
	"maps"
	"testing"

	"github.com/serac-catalog/serac/test/rig"
)

const (
	gcEnabled    = "gc.enabled"
	snapshotAge  = "history.expire.max-snapshot-age-ms"
	minSnapshots = "history.expire.min-snapshots-to-keep"
	refAge       = "history.expire.max-ref-age-ms"
)

// eachGuard gives a guard's value, one that keeps less, and one that keeps at least as much.
func eachGuard(t *testing.T, test func(t *testing.T, name, value, less, more string)) {
	for _, g := range [][4]string{
		{gcEnabled, "false", "TRUE", "False"}, {snapshotAge, "9000000000", "8999999999", "9000000001"},
		{minSnapshots, "10", "9", "11"}, {refAge, "1000", "999", "1000"},
	} {
		t.Run(g[0], func(t *testing.T) { test(t, g[0], g[1], g[2], g[3]) })
	}
}

func TestAWriterCannotGoBelowAGuard(t *testing.T) {
	eachGuard(t, func(t *testing.T, name, value, less, more string) {
		for _, path := range []string{warehouseProperties, dbProperties, table} {
			c, _ := withTable(t, rig.Local(t))
			if path == table {
				c.Post(path, sets(name, value)).Is(200)
			} else {
				c.Post(path, updating(name, value))
			}
			writer := c.Holder("w", "write", rig.On("db"))
			writer.Post(table, sets(name, less)).Fails(403, "ForbiddenException", name)
			writer.Transact("db", map[string]rig.Object{"t": sets(name, less)}).Fails(403, "ForbiddenException", name)
			writer.Post(table, sets(name, more)).Is(200)
			if name != refAge { // whose default keeps for ever
				writer.Post(table, unsets(name)).Fails(403, "ForbiddenException", name)
			}
			c.Holder("m", "manage", rig.On("db", "t")).Post(table, sets(name, less)).Is(200)
			writer.Post(table, rig.Updates(rig.SetProperty(name, less), rig.SetProperty("k", "v"))).Is(200)
		}
	})
}

func TestIcebergsDefaultsGuardOnlyATableThatSeracExpires(t *testing.T) {
	c, _ := withTable(t, rig.Local(t))
	c.CreateTable("db", "u", having("serac.maintenance.expire", "true")).Is(200)
	writer := c.Holder("w", "write", rig.On("db"))
	writer.Post(table, rig.Updates(rig.SetProperty(snapshotAge, "1"), rig.SetProperty(gcEnabled, "true"))).Is(200)
	writer.Post(rig.TablePath("db", "u"), sets(snapshotAge, "1")).Is(403)
	writer.Post(rig.TablePath("db", "u"), sets(gcEnabled, "false")).Is(200)
	c.CreateTable("db", "v", having("serac.maintenance", "auto")).Is(200)
	writer.Post(rig.TablePath("db", "v"), sets(snapshotAge, "1")).Is(403)
}

func setsRef(name, kind string, retention rig.Object) rig.Object {
	update := rig.Object{"action": "set-snapshot-ref", "ref-name": name, "type": kind, "snapshot-id": 1}
	maps.Copy(update, retention)
	return rig.Updates(update)
}

func TestAWritersRefCannotKeepLessThanItsTable(t *testing.T) {
	c, _, _ := withAppends(t, rig.Local(t), 1)
	writer := c.Holder("w", "write", rig.On("db"))
	c.Post(dbProperties, updating("serac.maintenance.expire", "true")).Is(200)
	writer.Post(table, setsRef("brief", "tag", rig.Object{"max-ref-age-ms": 1})).Is(200)
	writer.Post(table, setsRef("audit", "branch", rig.Object{"max-snapshot-age-ms": 1})).Is(200)
	writer.Post(table, setsRef("main", "branch", rig.Object{"max-snapshot-age-ms": 1})).Is(403)

	c.Post(dbProperties, rig.Object{"updates": rig.Object{snapshotAge: "100", minSnapshots: "100", refAge: "100"}}).Is(200)
	for _, rule := range []string{"max-snapshot-age-ms", "min-snapshots-to-keep", "max-ref-age-ms"} {
		writer.Post(table, setsRef("b", "branch", rig.Object{rule: 99})).Fails(403, "ForbiddenException", "as the ref b would")
		writer.Post(table, setsRef("b", "branch", rig.Object{rule: 100})).Is(200)
		c.Post(table, setsRef("b", "branch", rig.Object{rule: 5})).Is(200)
		// Java sends a branch's rules again with each commit to it, and PyIceberg leaves them out.
		writer.Post(table, setsRef("b", "branch", rig.Object{rule: 6})).Is(200)
		writer.Post(table, setsRef("b", "branch", nil)).Is(200)
	}
	writer.Post(table, rig.Append(c.Get(table).Table(), 2)).Is(200)
}

func TestCreatingSomethingIsNoWayRoundAnInheritedGuard(t *testing.T) {
	eachGuard(t, func(t *testing.T, name, value, less, more string) {
		r := rig.Local(t)
		c := r.Instance(t)
		c.Post("namespaces", rig.Object{"namespace": []string{"db"}, "properties": rig.Object{name: value}}).Is(200)
		c.Post("namespaces", rig.Object{"namespace": []string{"open"}, "properties": rig.Object{name: less}}).Is(200)
		owner := c.Holder("creators", "create", rig.On())
		refused := func(reply rig.Reply) { t.Helper(); reply.Fails(403, "ForbiddenException", "on the namespace db") }

		refused(owner.CreateTable("db", "t", having(name, less)))
		refused(owner.CreateTable("db", "t", rig.Object{"properties": rig.Object{name: less}, "stage-create": true}))
		staged := owner.CreateTable("db", "t", rig.Object{"stage-create": true}).Table()
		refused(owner.Post(table, rig.Creation(staged, rig.SetProperty(name, less))))
		owner.Post(table, rig.Creation(staged, rig.SetProperty(name, more))).Is(200)
		refused(owner.Post(table, sets(name, less)))
		refused(owner.Rename("db", "t", "open", "t"))
		owner.Rename("db", "t", "db", "u").Is(204)

		file := owner.Get(rig.TablePath("db", "u")).Table().MetadataLocation
		id := r.EntityID(t, "db", "u")
		owner.Delete(rig.TablePath("db", "u")).Is(204)
		refused(owner.Undrop(id, rig.Object{"namespace": []string{"open"}}))
		r.PlantInFile(t, file, map[string]string{name: less})
		refused(owner.Register("db", "t", file, false))
		refused(owner.Import("db", "t", file, nil))
		c.Register("db", "t", file, false).Is(200)
		c.Holder("managers", "manage", rig.On()).Rename("db", "t", "open", "t").Is(204)

		child := rig.Object{"namespace": []string{"db", "mine"}, "properties": rig.Object{name: less}}
		refused(owner.Post("namespaces", child))
		child["properties"] = rig.Object{name: value}
		owner.Post("namespaces", child).Is(200)
		mine := rig.NamespacePath("db", "mine")
		refused(owner.Post(mine+"/properties", updating(name, less)))
		refused(owner.Post(mine+"/tables", rig.Object{"name": "t", "schema": rig.Schema, "properties": rig.Object{name: less}}))

		// Its own guards are the owner's to lift.
		owner.Post("namespaces", rig.Object{"namespace": []string{"own"}, "properties": rig.Object{name: value}}).Is(200)
		owner.CreateTable("own", "t", having(name, less)).Is(200)
		owner.Post("namespaces/own/properties", updating(name, less)).Is(200)
	})
}

func TestAWriterCannotMakeCommitsDeleteMoreMetadata(t *testing.T) {
	const trim, versions = "write.metadata.delete-after-commit.enabled", "write.metadata.previous-versions-max"
	c, _ := withTable(t, rig.Local(t))
	writer := c.Holder("w", "write", rig.On("db"))
	writer.Post(table, sets(versions, "10")).Is(200)
	writer.Post(table, sets(trim, "True")).Fails(403, "ForbiddenException", trim)
	c.Post(table, sets(trim, "true")).Is(200)
	writer.Post(table, sets(versions, "9")).Fails(403, "ForbiddenException", trim)
	writer.Post(table, sets(versions, "11")).Is(200)
	writer.Post(table, sets(trim, "false")).Is(200)
}
