package property

import (
	"maps"
	"strings"
)

// auto is the value of Maintenance that switches every job on.
const auto = "auto"

// Switch returns the property that switches a maintenance job on, or nil if it has none.
func Switch(job string) *Property { return byName[maintenancePrefix+job] }

// OnValue returns the value that turns on the switch of that name.
func OnValue(name string) string {
	if name == Maintenance.Name {
		return auto
	}
	return "true"
}

// SetsOn reports whether the properties turn on the switch of that name itself. Unlike Bool, it
// does not count a job that is on only through Maintenance.
func SetsOn(properties map[string]string, name string) bool {
	return strings.EqualFold(properties[name], OnValue(name))
}

// Override lays the properties of a warehouse, namespace or table over the maintenance policy that it
// inherits. The nearest level decides whether a job is on, so Maintenance replaces the jobs' inherited switches.
func Override(inherited, own map[string]string) {
	if _, set := own[Maintenance.Name]; set {
		maps.DeleteFunc(inherited, func(name, _ string) bool { return byName[name].isJobSwitch })
	}
	for name, value := range own {
		if p := byName[name]; p != nil && p.Levels == policy {
			inherited[name] = value
		}
	}
}
