package metadata

import (
	"math"
	"slices"
)

// currentSchema parses a stored schema once at most, however often a request returns to it.
func (b *builder) currentSchema() (*schema, error) {
	d := b.schemas.get(b.schemaID)
	if d == nil {
		return nil, invalid("The table has no schema: add-schema must come first")
	}
	if s := b.parsed[d.digest]; s != nil {
		return s, nil
	}
	s, err := loadSchema(d)
	b.parsed[d.digest] = s
	return s, err
}

func (b *builder) addSchema(s *schema) error {
	if b.formatVersion < 3 && s.v3Fault != nil {
		return invalid("Invalid schema for v%d: %v", b.formatVersion, s.v3Fault)
	}
	if err := b.schemas.addSchema(s); err != nil {
		return err
	}
	b.parsed[b.schemas.get(*b.schemas.last).digest] = s
	b.lastColumnID = max(b.lastColumnID, s.highestID)
	return nil
}

func (b *builder) setCurrentSchema(id int) error { return b.schemas.choose(&b.schemaID, id) }
func (b *builder) setDefaultSpec(id int) error   { return b.specs.choose(&b.specID, id) }
func (b *builder) setDefaultOrder(id int) error  { return b.orders.choose(&b.orderID, id) }

func (b *builder) removeSchemas(ids []int) error {
	return b.schemas.removeAll(ids, b.schemaID, "current schema")
}

func (b *builder) removeSpecs(ids []int) error {
	return b.specs.removeAll(ids, b.specID, "default partition spec")
}

func (r *registry) removeAll(ids []int, inUse int, role string) error {
	for _, id := range ids {
		if id == inUse {
			return invalid("Cannot remove the %s", role)
		}
		r.remove(id)
	}
	return nil
}

func (b *builder) addSpec(fields []term) error {
	s, err := b.currentSchema()
	if err != nil {
		return err
	}
	if err := checkSpec(fields, s); err != nil {
		return err
	}
	if b.specs.reuse(specDigest(fields)) {
		return nil
	}
	if lacksIDs(fields) {
		fields = b.assignPartitionIDs(fields)
	}
	seen := make(map[int]bool, len(fields))
	for i, t := range fields {
		switch {
		case b.formatVersion == 1 && t.id != firstPartitionID+i:
			return invalid("Spec does not use sequential IDs that are required in v1: %s has id %d", excerpt(t.name), t.id)
		case !firstTime(seen, t.id):
			return invalid("Cannot use partition field id more than once: %d", t.id)
		case t.id > math.MaxInt32:
			return invalid("Cannot add partition field %s: no 32-bit id is left", excerpt(t.name))
		}
	}
	id, err := b.specs.nextID(0)
	if err != nil {
		return err
	}
	b.specs.add(newSpec(id, fields))
	b.notePartitionIDs(fields)
	b.lastPartitionID = max(b.lastPartitionID, highestPartitionID(fields))
	return nil
}

func (t term) meaning() term { return term{source: t.source, transform: t.transform} }

func (b *builder) notePartitionIDs(fields []term) {
	for _, t := range fields {
		b.partitionIDs[t.meaning()] = t.id
	}
}

// assignPartitionIDs gives a field the id that the same transform of the same column had before, or else a new one.
func (b *builder) assignPartitionIDs(fields []term) []term {
	if b.formatVersion == 1 {
		return numberedInOrder(fields)
	}
	fields, last := slices.Clone(fields), max(b.lastPartitionID, firstPartitionID-1)
	taken := map[int]bool{}
	for i, t := range fields {
		id, known := b.partitionIDs[t.meaning()]
		if !known || taken[id] {
			last++
			id = last
		}
		fields[i].id, taken[id] = id, true
	}
	return fields
}

func (b *builder) addOrder(fields []term) error {
	s, err := b.currentSchema()
	if err != nil {
		return err
	}
	if err := checkOrder(fields, s); err != nil {
		return err
	}
	if b.orders.reuse(newOrder(unsortedID, fields).digest) {
		return nil
	}
	id := unsortedID
	if len(fields) > 0 {
		id, err = b.orders.nextID(unsortedID + 1)
		if err != nil {
			return err
		}
	}
	b.orders.add(newOrder(id, fields))
	return nil
}

// completeLayout makes a new table unpartitioned and unsorted, unless its creating commit chose otherwise.
func (b *builder) completeLayout() {
	if len(b.specs.positions) == 0 {
		b.specs.add(newSpec(0, nil))
	}
	if b.orders.get(b.orderID) == nil {
		b.orders.add(newOrder(unsortedID, nil))
	}
}
