package manifest

import (
	"fmt"
	"slices"
	"strings"
)

// field is one of the specification's, in a manifest or a list. Files are both read and written by these.
type field struct {
	id int
	// name is also that in the Go types' tags. Java used oldName until 1.4.
	name, oldName string
	// kind is an Avro primitive, or "record", "array" or "map".
	kind string
	// parts are a record's fields, an array's element, or a map's key and value.
	parts []field
	// It is written from format version since to until, and is required from requiredSince. 0 sets no bound, and never requires.
	since, until, requiredSince int
}

func required(id int, name, kind string, parts ...field) field {
	return field{id: id, name: name, kind: kind, parts: parts, requiredSince: 1}
}

func optional(id int, name, kind string, parts ...field) field {
	return field{id: id, name: name, kind: kind, parts: parts}
}

func (f field) from(version int) field {
	f.since = version
	return f
}

func count(id int, name, oldName, kind string) field {
	return field{id: id, name: name, oldName: oldName, kind: kind, requiredSince: 2}
}

func metric(id int, name string, keyID int, kind string) field {
	return optional(id, name, "map", required(keyID, "key", "int"), required(keyID+1, "value", kind))
}

// partitionID is the field whose own fields come from the table's spec.
const partitionID = 102

func listFields() []field {
	return []field{
		required(500, "manifest_path", "string"), required(501, "manifest_length", "long"), required(502, "partition_spec_id", "int"),
		required(517, "content", "int").from(2), required(515, "sequence_number", "long").from(2), required(516, "min_sequence_number", "long").from(2),
		required(503, "added_snapshot_id", "long"),
		count(504, "added_files_count", "added_data_files_count", "int"),
		count(505, "existing_files_count", "existing_data_files_count", "int"),
		count(506, "deleted_files_count", "deleted_data_files_count", "int"),
		count(512, "added_rows_count", "", "long"), count(513, "existing_rows_count", "", "long"), count(514, "deleted_rows_count", "", "long"),
		optional(507, "partitions", "array", required(508, "", "record",
			required(509, "contains_null", "boolean"), optional(518, "contains_nan", "boolean"),
			optional(510, "lower_bound", "bytes"), optional(511, "upper_bound", "bytes"))),
		optional(519, "key_metadata", "bytes"), optional(520, "first_row_id", "long").from(3),
	}
}

func entryFields(version int) []field {
	snapshot := optional(1, "snapshot_id", "long")
	if version == 1 {
		snapshot.requiredSince = 1
	}
	return []field{
		required(0, "status", "int"), snapshot, optional(3, "sequence_number", "long").from(2), optional(4, "file_sequence_number", "long").from(2),
		required(2, "data_file", "record",
			required(134, "content", "int").from(2), required(100, "file_path", "string"), required(101, "file_format", "string"),
			required(partitionID, "partition", "record"), required(103, "record_count", "long"), required(104, "file_size_in_bytes", "long"),
			field{id: 105, name: "block_size_in_bytes", kind: "long", until: 1, requiredSince: 1},
			metric(108, "column_sizes", 117, "long"), metric(109, "value_counts", 119, "long"),
			metric(110, "null_value_counts", 121, "long"), metric(137, "nan_value_counts", 138, "long"),
			metric(125, "lower_bounds", 126, "bytes"), metric(128, "upper_bounds", 129, "bytes"),
			optional(131, "key_metadata", "bytes"), optional(132, "split_offsets", "array", required(133, "", "long")),
			optional(135, "equality_ids", "array", required(136, "", "int")).from(2), optional(140, "sort_order_id", "int"),
			optional(142, "first_row_id", "long").from(3), optional(143, "referenced_data_file", "string").from(2),
			optional(144, "content_offset", "long").from(3), optional(145, "content_size_in_bytes", "long").from(3)),
	}
}

// schemaOf returns the Avro schema of a record in a format version. partition is the fields of that record, as JSON.
func schemaOf(name string, fields []field, version int, partition string) string {
	var written []string
	for _, f := range fields {
		if version < f.since || f.until != 0 && version > f.until {
			continue
		}
		kind := f.avroType(version, partition)
		if f.requiredSince == 0 || version < f.requiredSince {
			kind = `["null",` + kind + `],"default":null`
		}
		written = append(written, fmt.Sprintf(`{"name":%q,"type":%s,"field-id":%d}`, f.name, kind, f.id))
	}
	return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(written, ","))
}

func (f field) avroType(version int, partition string) string {
	switch {
	case f.id == partitionID:
		return `{"type":"record","name":"r102","fields":[` + partition + `]}`
	case f.kind == "record":
		return schemaOf(fmt.Sprint("r", f.id), f.parts, version, partition)
	case f.kind == "array":
		return fmt.Sprintf(`{"type":"array","items":%s,"element-id":%d}`, f.parts[0].avroType(version, ""), f.parts[0].id)
	case f.kind == "map":
		return `{"type":"array","logicalType":"map","items":` + schemaOf(fmt.Sprintf("k%d_v%d", f.parts[0].id, f.parts[1].id), f.parts, version, "") + `}`
	}
	return `"` + f.kind + `"`
}

// match finds the specification's field for each of a writer's, by its id, or else by its name. It gives nil for the others.
func match(written []avroField, known []field) []*field {
	matched := make([]*field, len(written))
	byID := func(w avroField, f field) bool { return w.id == f.id }
	byName := func(w avroField, f field) bool { return w.name == f.name || f.oldName != "" && w.name == f.oldName }
	for _, same := range []func(avroField, field) bool{byID, byName} {
		for k := range known {
			for i := 0; i < len(written) && !slices.Contains(matched, &known[k]); i++ {
				if matched[i] == nil && same(written[i], known[k]) {
					matched[i] = &known[k]
				}
			}
		}
	}
	return matched
}
