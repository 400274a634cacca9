package mirror

import (
	"maps"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/glue/types"
)

// markPrefix starts the name of every mark.
const markPrefix = "serac."

// The marks are the Glue parameters by which the mirror recognizes what it wrote. It keeps no other state.
const (
	// markCatalog is on a database that a catalog created, and on a table that it wrote.
	markCatalog = "serac.catalog"
	markEntity  = "serac.entity-id"
	// markPlace is where the marks were put. A rename through Glue copies them elsewhere.
	markPlace = "serac.mirror"
	// markHanded is on a table that was there before Serac, and that it never deletes.
	markHanded    = "serac.handed"
	markWarehouse = "serac.warehouse"
	// markTable is the Serac table's name, as event.Path spells it.
	markTable   = "serac.table"
	markVersion = "serac.version"
	// markLocation is the metadata_location that the mirror last wrote.
	markLocation = "serac.metadata-location"
)

// Mirrors reports whether a Glue table only reflects a table of some Serac. One that
// was handed over and then written through Glue has something of its own again.
func Mirrors(at Place, table *types.Table) bool {
	h := entryAt(at, table)
	return h.marks[markCatalog] != "" && (h.untouched() || !h.handed())
}

// Unmarked returns a table's or a database's parameters without the marks, after
// which no mirror takes it for its own.
func Unmarked(parameters map[string]string) map[string]string {
	rest := map[string]string{}
	maps.Copy(rest, parameters)
	maps.DeleteFunc(rest, func(key, _ string) bool { return strings.HasPrefix(key, markPrefix) })
	return rest
}
