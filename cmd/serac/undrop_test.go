package main

import (
	"testing"

	"github.com/serac-catalog/serac/test/rig"
)

func TestUndropListsAndRestores(t *testing.T) {
	_, admin := guarded(t, "--drop-retention-days", "2")
	c := admin.rest()
	c.CreateNamespace("sales").Is(200)
	admin.does("undrop", "Nothing")
	admin.ends(exitRefused, "undrop sales.orders", "nothing named sales.orders")
	admin.ends(exitUsage, "undrop --as sales.x", "name the table")
	for range 2 {
		c.CreateTable("sales", "v1.2", nil).Is(200)
		c.Delete(rig.TablePath("sales", "v1.2") + "?purgeRequested=true").Is(204)
	}
	first := c.Dropped("")[0]
	if kept := first.RestorableUntil.Sub(first.DroppedAt); kept != 2*day {
		t.Errorf("it is kept for %v", kept)
	}

	admin.does("undrop", "table sales.v1%2E2", "purge "+first.EntityID)
	admin.ends(exitUsage, "undrop sales.v1%2E2", "give the id", first.EntityID)
	admin.does("undrop "+first.EntityID, "Restored the table sales.v1%2E2, as version 3")
	admin.does("undrop "+first.EntityID, "exists as")
	admin.ends(exitRefused, "undrop sales.v1%2E2", "already exists", "--as")
	admin.does("undrop sales.v1%2E2 --as sales.second --json", `"name":"second"`)
	admin.does("undrop --json", "[]")
}
