package metadata

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
)

// nameMappingProperty gives ids to the columns of files that have none, such as those from add_files.
const nameMappingProperty = "schema.name-mapping.default"

// checkLater refuses a rollback after which the later snapshots that stay would be read wrongly.
func checkLater(current, earlier *Table, later []Snapshot) error {
	reused := func(now, then []definition) map[int]bool {
		ids, digests := map[int]bool{}, make(map[int]digest, len(then))
		for _, d := range then {
			digests[d.id] = d.digest
		}
		for _, d := range now {
			if old, had := digests[d.id]; had && old != d.digest {
				ids[d.id] = true
			}
		}
		return ids
	}
	// Only a snapshot's manifests say which specs and orders it uses.
	layout := len(reused(current.specs, earlier.specs))+len(reused(current.orders, earlier.orders)) > 0
	schemas, schemaOf := reused(current.schemas, earlier.schemas), make(map[int64]int, len(later))
	for _, s := range later {
		schemaOf[s.ID] = *cmp.Or(s.SchemaID(), &current.schemaID)
		if layout || schemas[schemaOf[s.ID]] {
			return invalid("Cannot roll back: a tag or branch holds the later snapshot %d, and the id of a schema, partition spec or sort order "+
				"that it may use meant another at that version. Choose a later version, or remove the tag or branch first", s.ID)
		}
	}
	return checkBranches(current, earlier, schemaOf)
}

// checkBranches exists because engines read a branch with the table's schema, and only a tag with its snapshot's.
func checkBranches(current, earlier *Table, schemaOf map[int64]int) error {
	checked := map[int]bool{}
	for _, r := range current.refs {
		id, isLater := schemaOf[r.snapshot]
		if !isLater || r.kind != "branch" || r.name == mainBranch || !firstTime(checked, id) {
			continue
		}
		d := lookup(current.schemas, id)
		if d == nil {
			continue
		}
		written, err := loadSchema(d)
		if err != nil {
			return err
		}
		if misfit := earlier.schema.whyNotRead(written); misfit != "" {
			return invalid("Cannot roll back: the branch %s could not be read with that version's schema, in which %s. "+
				"Choose a later version, or put a tag in the branch's place first", excerpt(r.name), misfit)
		}
	}
	return nil
}

// whyNotRead names a column of s that cannot hold what was written with another schema, or returns "".
func (s *schema) whyNotRead(written *schema) string {
	for _, c := range s.outline() {
		own := s.byID[c.ID]
		switch other, has := written.byID[c.ID]; {
		case has && !own.typ.holds(&other.typ):
			return excerpt(c.Path) + " is " + own.typ.name + " and not " + other.typ.name
		case has && own.required && !other.required, !has && own.required && !own.inOptional && own.initialDefault == nil:
			return excerpt(c.Path) + " is required"
		}
	}
	return ""
}

// holds reports whether other is t, or can be promoted to it.
func (t *dataType) holds(other *dataType) bool {
	switch other.kind {
	case "unknown":
		return true
	case "int":
		return t.oneOf("int", "long")
	case "float":
		return t.oneOf("float", "double")
	case "date":
		return t.oneOf("date", "timestamp", "timestamp_ns")
	case "decimal":
		return t.kind == "decimal" && t.scale == other.scale && t.size >= other.size
	}
	return t.name == other.name
}

type mappedField struct {
	ID     *int          `json:"field-id,omitzero"`
	Names  []string      `json:"names"`
	Fields []mappedField `json:"fields,omitempty"`
}

// keepNameMapping adds to the earlier mapping what the current one has besides, which later snapshots may need.
func keepNameMapping(properties, current map[string]string) {
	now, has := current[nameMappingProperty]
	then, had := properties[nameMappingProperty]
	if has && !had {
		properties[nameMappingProperty] = now
	}
	var later, mapping []mappedField
	if !has || !had || json.Unmarshal([]byte(now), &later) != nil || json.Unmarshal([]byte(then), &mapping) != nil {
		return
	}
	if mapping, grown := extendMapping(mapping, later); grown {
		text, _ := json.Marshal(mapping) // it has just been read
		properties[nameMappingProperty] = string(text)
	}
}

// extendMapping never gives a name another meaning than it has in mapping.
func extendMapping(mapping, later []mappedField) (_ []mappedField, grown bool) {
	taken, positions := map[string]bool{}, map[int]int{}
	for i, f := range mapping {
		for _, name := range f.Names {
			taken[name] = true
		}
		if f.ID != nil {
			positions[*f.ID] = i
		}
	}
	for _, f := range later {
		if f.ID == nil {
			continue
		}
		f.Names = slices.DeleteFunc(f.Names, func(name string) bool { return taken[name] })
		grown = grown || len(f.Names) > 0
		if i, known := positions[*f.ID]; known {
			inner, more := extendMapping(mapping[i].Fields, f.Fields)
			mapping[i].Names, mapping[i].Fields, grown = append(mapping[i].Names, f.Names...), inner, grown || more
		} else if len(f.Names) > 0 {
			mapping = append(mapping, f)
		}
	}
	return mapping, grown
}
