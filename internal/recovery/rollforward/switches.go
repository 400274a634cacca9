package rollforward

import (
	"context"
	"slices"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/store"
)

// Place is a namespace, or without levels a warehouse.
type Place struct {
	Warehouse string
	Levels    []string
}

// Deleting returns the warehouses and namespaces that switch on a job which deletes files.
// No file shows what was set on them after a backup to hold that job back.
func Deleting(ctx context.Context, s store.Scanner) (places []Place, _ error) {
	for stored, err := range s.Scan(ctx) {
		if err != nil {
			return nil, err
		}
		warehouse, kind := item.ScopeOf(stored.Key()), item.KindOf(stored.Key())
		if kind == item.WarehousePartition {
			warehouse = stored.Key().Sort
		} else if kind != item.NamespacePrefix {
			continue
		}
		var n item.Namespace // a warehouse stores its properties alike
		if err := stored.DecodeOnly(&n, namespaceAttributes...); err != nil {
			return nil, err
		}
		if property.Expire.IsTrue(n.Properties) || property.Orphans.IsTrue(n.Properties) {
			places = append(places, Place{warehouse, n.Levels})
		}
	}
	slices.SortFunc(places, func(a, b Place) int {
		return slices.Compare(append([]string{a.Warehouse}, a.Levels...), append([]string{b.Warehouse}, b.Levels...))
	})
	return places, nil
}
