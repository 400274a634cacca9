package rewrite

import (
	"bytes"
	"fmt"

	"github.com/apache/iceberg-go"
	"github.com/go-json-experiment/json/v1"

	"github.com/serac-catalog/serac/internal/iceberg/literal"
	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// readDefaults returns the initial defaults of the current schema by field id, in Iceberg's binary form. It reads
// them from the metadata's own text, as iceberg-go rounds them. They fill a column that a file lacks, and so become data.
func readDefaults(table *metadata.Table, current *iceberg.Schema) (map[int][]byte, error) {
	var schema any
	_, document := table.SchemaJSON()
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	if err := decoder.Decode(&schema); err != nil {
		return nil, err
	}
	given := map[string]any{}
	findDefaults(schema, given)
	fields, err := iceberg.IndexByID(current)
	if err != nil {
		return nil, err
	}
	values := map[int][]byte{}
	for id, field := range fields {
		node := given[fmt.Sprint(id)]
		if node == nil {
			continue
		}
		_, quoted := node.(string)
		value, ok := literal.Parse(field.Type, fmt.Sprint(node), quoted)
		if !ok || value == nil {
			return nil, live.Unfitf("the default of the column %.100q is not exactly a value of the type %s", field.Name, field.Type)
		}
		content, err := value.MarshalBinary()
		if err != nil {
			return nil, err
		}
		values[id] = append([]byte{}, content...) // An empty value must not be nil, which stands for none.
	}
	return values, nil
}

// findDefaults collects the initial defaults within a type's JSON, by the text of their fields' ids.
func findDefaults(node any, found map[string]any) {
	kind, nested := node.(map[string]any)
	if !nested {
		return
	}
	fields, _ := kind["fields"].([]any)
	for _, node := range fields {
		field, _ := node.(map[string]any)
		found[fmt.Sprint(field["id"])] = field["initial-default"]
		findDefaults(field["type"], found)
	}
	for _, part := range []string{"element", "key", "value"} {
		findDefaults(kind[part], found)
	}
}
