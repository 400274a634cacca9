package cli

import "testing"

func TestAWarehousesPropertiesAreSetShownAndRemoved(t *testing.T) {
	_, admin := guarded(t)
	admin.does("warehouse properties default --json", "{}")
	admin.does("warehouse set default a=1=2 b=")
	admin.does("warehouse properties default", "a 1=2")
	admin.does("warehouse unset default a")
	admin.does("warehouse properties default --json", `{"b":""}`)
	admin.ends(exitRefused, "warehouse set default serac.protect=true", "the nearest is serac.protected")
	admin.ends(exitUsage, "warehouse set default gc.enabled=false gc.enabled=true", "twice")
	admin.does("warehouse set default serac.protected=true")
	admin.ends(exitRefused, "warehouse unset default serac.protect", "the nearest is serac.protected")
	admin.ends(1, "doctor", "the warehouse is protected")
	admin.rest().Get("namespaces").Equals(`{"namespaces":[],"next-page-token":null}`)
	admin.ends(exitUsage, "warehouse set default a", "write KEY=VALUE")
	admin.ends(exitRefused, "warehouse set absent a=1", "Warehouse does not exist")
}
