package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/property"
)

// Order is how compaction arranges a table's rows. Without Terms, they stay as they came.
type Order struct {
	Terms []metadata.Term
	// ZOrder interleaves the Terms. Otherwise they are the table's sort order.
	ZOrder bool
}

// ReadOrder returns the z-order if one is set, and else the table's sort order.
func ReadOrder(table *metadata.Table) (Order, error) {
	names, err := property.CompactZOrder.Names(table.Properties())
	if err != nil {
		return Order{}, err
	}
	if len(names) == 0 {
		terms := table.SortOrder()
		if slices.ContainsFunc(terms, hasUnknownTransform) {
			return Order{}, nil // The specification lets a writer ignore such an order.
		}
		return Order{Terms: terms}, nil
	}
	order, columns := Order{ZOrder: true}, table.Columns()
	for _, name := range names {
		column, err := findSortable(columns, name)
		if errors.Is(err, errNoColumn) { // As a sort order does, it follows a column through a rename.
			column, err = findSortable(table.RenamedColumns(), name)
		}
		if err != nil {
			return Order{}, fmt.Errorf("the property %s names %.100q, %w", property.CompactZOrder.Name, name, err)
		}
		order.Terms = append(order.Terms, metadata.Term{SourceID: column.ID, Transform: "identity"})
	}
	return order, nil
}

func hasUnknownTransform(term metadata.Term) bool {
	name, _, _ := strings.Cut(term.Transform, "[")
	return !slices.Contains([]string{"identity", "bucket", "truncate", "year", "month", "day", "hour", "void"}, name)
}

var errNoColumn = errors.New("which is no column of the table")

// findSortable takes another letter case, unless that fits more than one column.
func findSortable(columns []*metadata.Column, name string) (*metadata.Column, error) {
	found := slices.DeleteFunc(slices.Clone(columns), func(c *metadata.Column) bool { return !strings.EqualFold(c.Path, name) })
	if exact := slices.IndexFunc(found, func(c *metadata.Column) bool { return c.Path == name }); exact >= 0 {
		found = found[exact : exact+1]
	}
	switch {
	case len(found) == 0:
		return nil, errNoColumn
	case slices.ContainsFunc(found, func(c *metadata.Column) bool { return c.ID != found[0].ID }):
		return nil, fmt.Errorf("which could be %.100q or %.100q", found[0].Path, found[len(found)-1].Path)
	case !found[0].IsSortable():
		return nil, errors.New("whose values have no order, or lie in a list or a map")
	}
	return found[0], nil
}
