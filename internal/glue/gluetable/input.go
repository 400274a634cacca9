package gluetable

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/service/glue/types"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The parameters by which readers know an Iceberg table.
const (
	TableType                = "table_type"
	Iceberg                  = "ICEBERG"
	MetadataLocation         = "metadata_location"
	PreviousMetadataLocation = "previous_metadata_location"
)

// Glue's limits.
const (
	maxCommentBytes     = 255
	maxDescriptionBytes = 2048
	maxTypeBytes        = 131072
)

type schema struct {
	ID     int     `json:"schema-id"`
	Fields []field `json:"fields"`
}

type document struct {
	Location string   `json:"location"`
	Current  int      `json:"current-schema-id"`
	Schemas  []schema `json:"schemas"`
	// Schema is all that format 1 has to have.
	Schema     *schema `json:"schema"`
	Properties struct {
		Comment string `json:"comment"`
	} `json:"properties"`
}

// Input returns the Glue table of this name for the table metadata at a location.
// Engines take the schema from that file, so a column that Glue cannot hold is only
// left out of Glue's own listing.
func Input(name, location string, metadata []byte) (*types.TableInput, error) {
	var d document
	if err := json.Unmarshal(metadata, &d); err != nil {
		return nil, fmt.Errorf("read %s: %w", location, err)
	}
	current := d.Schema
	for i, s := range d.Schemas {
		if s.ID == d.Current {
			current = &d.Schemas[i]
		}
	}
	if current == nil {
		return nil, fmt.Errorf("%s has no current schema", location)
	}
	return &types.TableInput{
		Name:              &name,
		Description:       line(d.Properties.Comment, maxDescriptionBytes),
		TableType:         new("EXTERNAL_TABLE"),
		Parameters:        map[string]string{TableType: Iceberg, MetadataLocation: location},
		StorageDescriptor: &types.StorageDescriptor{Location: &d.Location, Columns: columns(current.Fields)},
	}, nil
}

// IsIceberg reports whether a table's parameters are those of an Iceberg table.
func IsIceberg(parameters map[string]string) bool {
	return strings.EqualFold(parameters[TableType], Iceberg)
}

func columns(fields []field) (all []types.Column) {
	// Glue folds the case of names.
	taken := map[string]bool{"": true}
	for _, f := range fields {
		var hive strings.Builder
		f.Type.spell(&hive)
		name, folded := printable(f.Name), strings.ToLower(printable(f.Name))
		if taken[folded] || len(name) > MaxNameBytes || hive.Len() > maxTypeBytes {
			continue
		}
		taken[folded] = true
		all = append(all, types.Column{
			Name: &name, Type: new(printable(hive.String())), Comment: line(f.Doc, maxCommentBytes),
			Parameters: map[string]string{
				"iceberg.field.id":       strconv.Itoa(f.ID),
				"iceberg.field.optional": strconv.FormatBool(!f.Required),
				"iceberg.field.current":  "true",
			},
		})
	}
	return all
}

// printable replaces what Glue refuses in a single line.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF {
			return ' '
		}
		return r
	}, text)
}

// line returns text as one line of at most limit bytes, or nil for none.
func line(text string, limit int) *string {
	text = printable(text)
	if text == "" {
		return nil
	}
	return new(strings.ToValidUTF8(text[:min(len(text), limit)], ""))
}

type field struct {
	ID       int         `json:"id"`
	Name     string      `json:"name"`
	Required bool        `json:"required"`
	Doc      string      `json:"doc"`
	Type     icebergType `json:"type"`
}

// icebergType is a primitive's name, or a struct, a list or a map.
type icebergType struct {
	Name    string       `json:"type"`
	Fields  []field      `json:"fields"`
	Element *icebergType `json:"element"`
	Key     *icebergType `json:"key"`
	Value   *icebergType `json:"value"`
}

func (t *icebergType) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() == '"' {
		return json.UnmarshalDecode(in, &t.Name)
	}
	type nested icebergType
	return json.UnmarshalDecode(in, (*nested)(t))
}

// hiveTypes are by an Iceberg type's name without its arguments. Any other, such as
// time, uuid or variant, is listed as a string.
var hiveTypes = map[string]string{
	"boolean": "boolean", "int": "int", "long": "bigint", "float": "float", "double": "double", "date": "date",
	"timestamp": "timestamp", "timestamptz": "timestamp", "timestamp_ns": "timestamp", "timestamptz_ns": "timestamp",
	"fixed": "binary", "binary": "binary", "geometry": "binary", "geography": "binary",
}

// spell writes the type as Hive does.
func (t *icebergType) spell(out *strings.Builder) {
	var name string
	if t != nil {
		name = strings.ToLower(t.Name)
	}
	base := name[:strings.IndexAny(name+"(", "([")]
	switch {
	case base == "struct":
		out.WriteString("struct<")
		for i, f := range t.Fields {
			if i > 0 {
				out.WriteByte(',')
			}
			out.WriteString(f.Name + ":")
			f.Type.spell(out)
		}
		out.WriteByte('>')
	case base == "list":
		out.WriteString("array<")
		t.Element.spell(out)
		out.WriteByte('>')
	case base == "map":
		out.WriteString("map<")
		t.Key.spell(out)
		out.WriteByte(',')
		t.Value.spell(out)
		out.WriteByte('>')
	case base == "decimal":
		out.WriteString(strings.ReplaceAll(name, " ", ""))
	case hiveTypes[base] != "":
		out.WriteString(hiveTypes[base])
	default:
		out.WriteString("string")
	}
}
