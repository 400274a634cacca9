package catalog_test

import (
	"strings"
	"testing"

	"github.com/serac-catalog/serac/test/rig"
)

const (
	dbProperties        = "namespaces/db/properties"
	warehouseProperties = rig.Management + "properties"
)

func sets(name, value string) rig.Object { return rig.Updates(rig.SetProperty(name, value)) }

func unsets(name string) rig.Object {
	return rig.Updates(rig.Object{"action": "remove-properties", "removals": []string{name}})
}

func updating(name, value string) rig.Object { return rig.Object{"updates": rig.Object{name: value}} }

func removing(name string) rig.Object { return rig.Object{"removals": []string{name}} }

func having(name, value string) rig.Object { return rig.Object{"properties": rig.Object{name: value}} }

func TestAPropertyThatWouldBeIgnoredIsRefusedWhereverItIsSet(t *testing.T) {
	c, _ := withTable(t, rig.Local(t))
	c.CreateView("db", "v").Is(200)
	staged := c.CreateTable("db", "staged", rig.Object{"stage-create": true}).Table()
	for _, wrong := range [][3]string{
		{"serac.Protected", "true", "the nearest is serac.protected"},
		{"serac.protected", "yes", "use true or false"},
		{"serac.maintenance.Expire", "false", "the nearest is serac.maintenance.expire"},
		{"GC.enabled", "false", "the nearest is gc.enabled"},
		{"history.expire.max-snapshot-age-ms", "soon", "history.expire.max-snapshot-age-ms"},
	} {
		name, value := wrong[0], wrong[1]
		properties := rig.Object{name: value}
		function := rig.Function("x")
		function["properties"] = properties
		for _, reply := range []rig.Reply{
			c.CreateTable("db", "u", having(name, value)),
			c.CreateTable("db", "u", rig.Object{"properties": properties, "stage-create": true}),
			c.Post(rig.TablePath("db", "staged"), rig.Creation(staged, rig.SetProperty(name, value))),
			c.Post(table, sets(name, value)),
			c.Transact("db", map[string]rig.Object{"t": sets(name, value)}),
			c.Post("namespaces/db/views", rig.Object{"name": "w", "schema": rig.Schema, "view-version": rig.ViewVersion("select 1", "spark"), "properties": properties}),
			c.Post("namespaces/db/views/v", sets(name, value)),
			c.PutFunction("db", "f", function),
			c.Post("namespaces", rig.Object{"namespace": []string{"new"}, "properties": properties}),
			c.Post(dbProperties, updating(name, value)),
			c.Post(warehouseProperties, updating(name, value)),
		} {
			reply.Fails(400, "BadRequestException", wrong[2])
		}
	}
	c.Post(dbProperties, updating("serac.owns-files", "true")).Fails(400, "BadRequestException", "no effect on a namespace")
	c.Post(warehouseProperties, updating("serac.owns-files", "true")).Fails(400, "BadRequestException", "no effect on a warehouse")
	c.Post("namespaces/db/views/v", sets("serac.maintenance.expire", "true")).Fails(400, "BadRequestException", "no effect on a view")
	c.Post("namespaces/db/views/v", sets("gc.enabled", "false")).Is(200)
}

func TestAStoredBadPropertyBlocksNoChangeAndStopsDeletion(t *testing.T) {
	for name, value := range map[string]string{"serac.maintenance.Expire": "false", "GC.enabled": "false", "history.expire.max-ref-age-ms": "soon"} {
		r := rig.Local(t)
		_, created := withTable(t, r)
		file := created.Metadata.Location + "/data/a"
		r.Write(t, file, nil)
		kept := func() {
			t.Helper()
			if err := sweepAway(t, openMaintenance(t, r), file); err == nil || !strings.Contains(err.Error(), name) || !r.Exists(t, file) {
				t.Errorf("%s: the sweep gave %v", name, err)
			}
		}

		r.PlantInFile(t, created.MetadataLocation, map[string]string{name: value})
		c := r.Instance(t)
		writer := c.Holder("w", "write", rig.On("db"))
		writer.Post(table, rig.Append(created, 1)).Is(200)
		writer.Post(table, sets("k", "v")).Is(200)
		kept()
		writer.Post(table, unsets(name)).Fails(403, "ForbiddenException", name)
		c.Post(table, unsets(name)).Is(200)

		for namespace, path := range map[string]string{"db": dbProperties, "": warehouseProperties} {
			c.Post(path, updating("k", "1"))
			r.PlantProperties(t, namespace, map[string]string{name: value})
			same(t, c.Post(path, updating("k", "2")).Status/100, 2)
			kept()
			c.Delete(table+"?purgeRequested=true").Fails(403, "ForbiddenException", name)
			same(t, c.Post(path, removing(name)).Status/100, 2)
		}
		rig.Must(t, sweepAway(t, openMaintenance(t, r), file))
	}
}

func TestAFileWithBadPropertiesIsTakenInAndReturnedTo(t *testing.T) {
	r := rig.Local(t)
	c, created := withTable(t, r)
	c.Post(table+"/unregister", nil).Is(200)
	r.PlantInFile(t, created.MetadataLocation, map[string]string{"serac.what": "1", "gc.enabled": "no", "write.target-file-size-bytes": "1GB"})
	c.Register("db", "t", created.MetadataLocation, false).Is(200)
	c.Post(table+"/unregister", nil).Is(200)
	c.Import("db", "t", created.MetadataLocation, rig.Object{"overwrite": true}).Is(200)
	c.Post(table, sets("write.target-file-size-bytes", "1000")).Is(200)
	c.RollBack("db", "t", 1, nil).Is(200)
}

func TestAStoredMisspellingOfProtectionStopsADrop(t *testing.T) {
	for _, name := range []string{"serac.Protected", "serac.protect", " serac.protected"} {
		r := rig.Local(t)
		c, created := withTable(t, r)
		r.PlantInFile(t, created.MetadataLocation, map[string]string{name: "true"})
		r.PlantInFile(t, c.CreateView("db", "v").Table().MetadataLocation, map[string]string{name: "true"})
		c = r.Instance(t)
		c.Delete(table).Fails(403, "ForbiddenException", "seems meant to be protected")
		c.Post(table+"/unregister", nil).Is(403)
		c.Delete("namespaces/db/views/v").Is(403)
		c.Post(table, unsets(name)).Is(200)

		r.PlantProperties(t, "db", map[string]string{name: "true"})
		c.Delete(table).Fails(403, "ForbiddenException", "seems meant to be protected by the namespace db")
		c.Delete("namespaces/db").Is(403)
		r.PlantProperties(t, "db", map[string]string{name: "false", "serac.other": "true"})
		c.Delete(table).Is(204)
	}
}
