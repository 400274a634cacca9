package metadata

import (
	"crypto/sha256"
	"math"
	"slices"
)

const (
	// firstPartitionID is where Iceberg starts to number partition fields.
	firstPartitionID = 1000
	// unassigned is the id of a partition field that came without one. No 32-bit id equals it.
	unassigned = math.MinInt32 - 1
)

func readPartitionFields(v value) []term {
	names, missing := map[string]bool{}, 0
	fields := list(v, func(item value) term {
		t := readTerm(item)
		t.name, t.id = item.need("name").text(), unassigned
		if id := item.get("field-id"); id.present() {
			t.id = id.integer()
		} else {
			missing++
		}
		if t.name == "" {
			v.fail("Cannot use empty partition name")
		} else if !firstTime(names, t.name) {
			v.fail("Cannot use partition name more than once: %s", excerpt(t.name))
		}
		return t
	})
	if missing != 0 && missing != len(fields) {
		v.fail("Cannot parse spec with missing field IDs: %d missing of %d fields", missing, len(fields))
	}
	return fields
}

func readStoredSpec(v value) definition {
	id, fields := v.need("spec-id").integer(), readPartitionFields(v.need("fields"))
	if lacksIDs(fields) {
		v.t.stale = true
		return newSpec(id, numberedInOrder(fields))
	}
	return definition{id: id, terms: fields, digest: specDigest(fields), fragment: fragment{v.stored()}}
}

func newSpec(id int, fields []term) definition {
	raw := object("{").integer("spec-id", id).raw("fields", encodePartitionFields(fields)).end()
	return definition{id: id, terms: fields, digest: specDigest(fields), fragment: fragment{raw}}
}

func encodePartitionFields(fields []term) []byte {
	return encodeList(fields, func(out []byte, t term) []byte {
		return append(object(out), '{').text("name", t.name).text("transform", t.transform).
			integer("source-id", t.source).integer("field-id", t.id).end()
	})
}

// specDigest leaves out field ids, as Java does when it looks for an equal spec.
func specDigest(fields []term) digest {
	return sha256.Sum256(encodePartitionFields(numberedInOrder(fields)))
}

func lacksIDs(fields []term) bool { return len(fields) > 0 && fields[0].id == unassigned }

func numberedInOrder(fields []term) []term {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].id = firstPartitionID + i
	}
	return fields
}

func highestPartitionID(fields []term) int {
	highest := firstPartitionID - 1
	for _, t := range fields {
		highest = max(highest, t.id)
	}
	return highest
}

// checkOldSpec applies the rules by which Java binds every spec, default or not, to the current schema.
func checkOldSpec(fields []term, s *schema) error {
	for _, t := range fields {
		col, ok := s.byID[t.source]
		if !ok {
			continue
		}
		if id, taken := s.find(t.name); taken && id != t.source {
			return invalid("Cannot create identity partition sourced from different field in schema: %s", excerpt(t.name))
		}
		if err := t.checkType(col); err != nil {
			return err
		}
	}
	return nil
}

// checkSpec reports a spec that data of the given schema cannot be written with.
func checkSpec(fields []term, s *schema) error {
	for _, t := range fields {
		if t.kind == "void" {
			continue
		}
		col, err := t.bind(s, "partition")
		if err != nil {
			return err
		}
		if col.repeated {
			return invalid("Invalid partition field parent: %s is inside a list or map", excerpt(col.path))
		}
	}
	return checkOldSpec(fields, s)
}
