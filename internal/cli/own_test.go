package cli

import (
	"strings"
	"testing"

	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/test/rig"
)

func TestAnExportedTableIsLeftAloneUntilItIsOwnedAgain(t *testing.T) {
	_, admin := guarded(t)
	c := admin.rest()
	c.CreateNamespace("db").Is(200)
	c.CreateTable("db", "t", rig.Object{"properties": rig.Object{property.OwnsFiles.Name: "true"}}).Is(200)
	target := "sqlite://" + t.TempDir() + "/out.db"
	etl := admin.becomes("principal create etl")
	admin.does("role create writers client:etl")
	admin.does("grant write --to writers namespace db")
	filesStay := func() bool { return strings.Contains(admin.does("maintain db.t --status"), "Files stay") }

	admin.does("export --dry-run "+target, "would stop maintaining")
	etl.ends(exitFailed, "export "+target, "needs the privilege manage")
	if filesStay() {
		t.Error("a dry run or a refused export took the consent")
	}
	admin.does("export "+target+"?catalog=hidden", "has stopped maintaining")
	admin.does("maintain db.t --status", `Files stay the table was exported to "`+target+`";`)
	admin.does("maintain db.t --job compact", "skipped: the table was exported")
	admin.does("history db.t", "exported")

	etl.ends(exitRefused, "own db.t --yes", "needs manage")
	admin.does("own db.t --yes", "The files of db.t are this catalog's")
	if filesStay() {
		t.Error("the files stay after serac own")
	}
	admin.does("export "+target+"?catalog=hidden", "has stopped maintaining")
	admin.does("drop db.t --purge --yes", "The purge will keep its files: the table was exported")
}

func TestOwningATableSwitchesItsJobsOnOnlyIfAsked(t *testing.T) {
	for name, on := range map[string]string{"serac.maintenance.expire": "true", "serac.maintenance": "auto"} {
		t.Run(name, func(t *testing.T) {
			_, admin := guarded(t)
			c := admin.rest()
			c.CreateNamespace("db").Is(200)
			file := c.CreateTable("db", "t", rig.Object{"properties": rig.Object{name: on}}).Table().MetadataLocation
			c.Post(rig.TablePath("db", "t")+"/unregister", nil).Is(200)
			admin.does("register db.t " + file)
			admin.does("own db.t --yes", "stay off without --switches: "+name)
			admin.does("maintain db.t --status", "Ignored "+name+"="+on+" came with")
			admin.does("own db.t --yes --switches")
			admin.does("maintain db.t --status", "Policy "+name+"="+on)
			admin.does("maintain db.t --yes", "expire nothing to do")
		})
	}
}
