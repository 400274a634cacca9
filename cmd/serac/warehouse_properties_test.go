package main

import "testing"

func TestAWarehousesPropertiesAreSetShownAndRemoved(t *testing.T) {
	_, admin := guarded(t)
	admin.does("warehouse properties default --json", "{}")
	admin.does("warehouse set default a=1=2 b=")
	admin.does("warehouse properties default", "a 1=2")
	admin.does("warehouse unset default a")
	admin.does("warehouse properties default --json", `{"b":""}`)
	admin.ends(exitUsage, "warehouse set default a", "write KEY=VALUE")
	admin.ends(exitRefused, "warehouse set absent a=1", "Warehouse does not exist")
}
