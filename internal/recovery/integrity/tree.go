package integrity

import (
	"slices"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
)

// checkTree checks that everything lies in what it says that it does, and is counted there.
func (c *checker) checkTree() {
	children := map[*entity]int64{}
	for _, e := range c.at {
		if e.dropped || e.warehouse == item.WholeCatalog {
			continue
		}
		above := e.Namespace
		if e.Kind == journal.Namespace {
			above = above[:len(above)-1]
		}
		if len(above) == 0 && e.Kind == journal.Namespace {
			// The default warehouse is for ever, and counts nothing.
			if w := c.at[item.WarehouseKey(e.warehouse)]; e.warehouse != item.DefaultWarehouse && w == nil {
				c.violate(Tree, e, "its warehouse does not exist")
			} else if e.warehouse != item.DefaultWarehouse {
				children[w]++
			}
			continue
		}
		var parent *entity
		if len(above) > 0 {
			parent = c.at[item.Keys{Warehouse: e.warehouse}.Namespace(above)]
		}
		if parent == nil || !slices.Equal(parent.Namespace, above) {
			c.violate(Tree, e, "the namespace %q that holds it does not exist", dotted(fullName(above, "")))
			continue
		}
		children[parent]++
		if (hasFiles(e.Kind) && e.NamespaceID != parent.ID) || !slices.Equal(e.lineage, append(slices.Clip(parent.lineage), parent.ID)) {
			c.violate(Tree, e, "it does not hold the ids of the namespaces above it, whose grants therefore do not reach it")
		}
	}
	for _, e := range c.at {
		if e.children != children[e] {
			c.violate(Tree, e, "it counts %d children, and has %d", e.children, children[e])
		}
	}
}
