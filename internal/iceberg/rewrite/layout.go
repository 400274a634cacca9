package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"
	"github.com/go-json-experiment/json/v1"

	"github.com/serac-catalog/serac/internal/iceberg/datafile"
	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

const nameMappingProperty = "schema.name-mapping.default"

// layout is what a table's metadata says about reading and writing its data files.
type layout struct {
	table *metadata.Table
	// stored is the current schema with any lineageFields, and columns the same in Arrow's terms.
	// Its defaults must not be used, as iceberg-go rounds them.
	stored  *iceberg.Schema
	columns *arrow.Schema
	// defaults has the exact initial defaults, by field id.
	defaults map[int][]byte
	mapping  iceberg.NameMapping
}

func readLayout(table *metadata.Table) (_ *layout, err error) {
	defer recovered(&err)
	l := &layout{table: table}
	l.stored, err = currentSchema(table)
	if err != nil {
		return nil, err
	}
	if l.hasLineage() {
		l.stored = iceberg.NewSchema(l.stored.ID, slices.Concat(l.stored.Fields(), lineageFields())...)
	}
	l.columns, err = datafile.ArrowSchema(l.stored)
	if err != nil {
		return nil, live.Unfitf("data files cannot be written: %.300s", err.Error())
	}
	if text, set := table.Properties()[nameMappingProperty]; set {
		if err := json.Unmarshal([]byte(text), &l.mapping); err != nil {
			return nil, live.Unfitf("the property %s is not a name mapping: %v", nameMappingProperty, err)
		}
	}
	l.defaults, err = readDefaults(table, l.stored)
	return l, err
}

func currentSchema(table *metadata.Table) (schema *iceberg.Schema, _ error) {
	_, document := table.SchemaJSON()
	if err := json.Unmarshal(document, &schema); err != nil {
		return nil, live.Unfitf("the table's schema is not understood: %v", err)
	}
	return schema, nil
}

func (l *layout) hasLineage() bool { return l.table.FormatVersion() >= 3 }

// Suits reports whether the rewriter's files are good in a later state of the table. After a rollback or a registration,
// they could lack a column, have too wide a type, escape later deletes, or claim an order that is another by now.
func (r *Rewriter) Suits(later *metadata.Table) bool {
	schema, err := currentSchema(later)
	if err != nil || later.LastSequenceNumber() < r.table.LastSequenceNumber() || r.claimedOrder() != nil && !sameOrder(later, r.table) {
		return false
	}
	fields, err := iceberg.IndexByID(schema)
	if err != nil {
		return false
	}
	for id, field := range fields {
		written, found := r.stored.FindTypeByID(id)
		if !found && id <= r.table.LastColumnID() {
			return false
		}
		if _, primitive := written.(iceberg.PrimitiveType); primitive && !written.Equals(field.Type) {
			if _, err := iceberg.PromoteType(written, field.Type); err != nil {
				return false
			}
		}
	}
	return true
}

func sameOrder(a, b *metadata.Table) bool {
	return a.SortOrderID() == b.SortOrderID() && slices.EqualFunc(a.SortOrder(), b.SortOrder(), func(x, y metadata.Term) bool {
		x.Source = y.Source // A column may have been renamed.
		return x == y
	})
}

// claimedOrder is the id of the sort order that new files have, or nil.
func (r *Rewriter) claimedOrder() *int {
	if r.key == nil || r.options.ZOrder {
		return nil
	}
	return new(r.table.SortOrderID())
}

// dataFolder returns the folder for a file that replaces input. Input's own already has the
// partition's name and any hash prefix, unless the table has since been told to write elsewhere.
func (l *layout) dataFolder(input string) string {
	properties := l.table.Properties()
	root := strings.TrimRight(cmp.Or(properties["write.data.path"], properties["write.object-storage.path"],
		properties["write.folder-storage.path"], strings.TrimRight(l.table.Location(), "/")+"/data"), "/") + "/"
	if strings.HasPrefix(input, root) {
		return input[:strings.LastIndex(input, "/")+1]
	}
	return root
}
