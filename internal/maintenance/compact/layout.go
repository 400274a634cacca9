package compact

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/go-json-experiment/json/v1"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// layout is the part of a table's metadata that says how to write its files.
type layout struct {
	Version      int               `json:"format-version"`
	LastSequence int64             `json:"last-sequence-number"`
	LastColumn   int               `json:"last-column-id"`
	SchemaID     int               `json:"current-schema-id"`
	Schemas      []*iceberg.Schema `json:"schemas"`
	Location     string            `json:"location"`
	Properties   map[string]string `json:"properties"`

	schema *iceberg.Schema // the current one
}

// readLayout returns schemas whose defaults must not be used, as iceberg-go rounds them. readDefaults has the exact ones.
func readLayout(table *metadata.Table) (*layout, error) {
	l := &layout{}
	if err := json.Unmarshal(table.RefsOnlyJSON(), l); err != nil {
		return nil, unfitf("a schema or partition spec is not understood: %v", err)
	}
	for _, schema := range l.Schemas {
		if schema.ID == l.SchemaID {
			l.schema = schema
		}
	}
	if l.schema == nil {
		return nil, fmt.Errorf("the current schema, %d, is missing", l.SchemaID)
	}
	return l, nil
}

// follows reports whether files that were written for an earlier layout are good in this one. After a
// rollback or a registration, they could lack a column, have too wide a type, or escape later deletes.
func (l *layout) follows(earlier *layout) bool {
	fields, err := iceberg.IndexByID(l.schema)
	if err != nil || l.LastSequence < earlier.LastSequence {
		return false
	}
	for id, field := range fields {
		written, found := earlier.schema.FindTypeByID(id)
		if !found && id <= earlier.LastColumn {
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

func (l *layout) metadataFolder() string {
	return l.folder("metadata", l.Properties["write.metadata.path"])
}

// dataFolder returns the folder for a file that replaces input. Input's own already has the
// partition's name and any hash prefix, unless the table has since been told to write elsewhere.
func (l *layout) dataFolder(input string) string {
	root := l.folder("data", cmp.Or(l.Properties["write.data.path"],
		l.Properties["write.object-storage.path"], l.Properties["write.folder-storage.path"]))
	if strings.HasPrefix(input, root) {
		return input[:strings.LastIndex(input, "/")+1]
	}
	return root
}

func (l *layout) folder(usual, chosen string) string {
	return strings.TrimRight(cmp.Or(chosen, strings.TrimRight(l.Location, "/")+"/"+usual), "/") + "/"
}
