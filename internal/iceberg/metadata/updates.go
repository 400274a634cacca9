package metadata

import (
	"cmp"
	"maps"
)

// An update changes a builder. It never writes to what it has captured, so it can run again.
type update func(*builder) error

// with binds a builder's method to the argument that a request gave.
func with[B, A any](method func(B, A) error, argument A) func(B) error {
	return func(b B) error { return method(b, argument) }
}

// always is an update that cannot fail.
func always[B any](change func(B)) func(B) error {
	return func(b B) error { change(b); return nil }
}

func (c *Commit) readUpdate(action string, v value) update {
	switch action {
	case "assign-uuid":
		return with((*builder).assignUUID, readUUID(v.need("uuid")))
	case "upgrade-format-version":
		version := v.need("format-version").integer()
		if version < 1 || version > MaxFormatVersion {
			v.fail("Cannot upgrade table to unsupported format version: v%d (supported: v%d)", version, MaxFormatVersion)
		}
		c.firstVersion = cmp.Or(c.firstVersion, version)
		return with((*builder).upgrade, version)
	case "set-location":
		return with((*builder).setLocation, readLocation(v.need("location")))
	case "set-properties":
		updates := readPropertyUpdates(v, tableRule)
		maps.Copy(c.properties, updates)
		return with((*builder).setProperties, updates)
	case "remove-properties":
		return with((*builder).removeProperties, readPropertyRemovals(v))

	case "add-schema":
		return with((*builder).addSchema, readSchema(v.need("schema")))
	case "set-current-schema":
		return with((*builder).setCurrentSchema, v.need("schema-id").integer())
	case "remove-schemas":
		return with((*builder).removeSchemas, list(v.need("schema-ids"), value.integer))
	case "add-spec":
		return with((*builder).addSpec, readPartitionFields(v.need("spec").need("fields")))
	case "set-default-spec":
		return with((*builder).setDefaultSpec, v.need("spec-id").integer())
	case "remove-partition-specs":
		return with((*builder).removeSpecs, list(v.need("spec-ids"), value.integer))
	case "add-sort-order":
		return with((*builder).addOrder, readSortFields(v.need("sort-order").need("fields")))
	case "set-default-sort-order":
		return with((*builder).setDefaultOrder, v.need("sort-order-id").integer())

	case "add-snapshot":
		s := readNewSnapshot(v.need("snapshot"))
		c.added = append(c.added, s.Snapshot)
		return with((*builder).addSnapshot, s)
	case "remove-snapshots":
		ids := list(v.need("snapshot-ids"), value.long)
		return always(func(b *builder) { b.removeSnapshots(ids) })
	case "set-snapshot-ref":
		r := readRef(readRefName(v.need("ref-name")), v)
		if len(c.added) > 0 {
			c.moved = &r
		}
		return with((*builder).setRef, r)
	case "remove-snapshot-ref":
		name := v.need("ref-name").text()
		return always(func(b *builder) { b.refs.remove(name) })

	case "set-statistics":
		file := readStatistics(v.need("statistics"))
		return always(func(b *builder) { setStatistics(&b.statistics, file) })
	case "remove-statistics":
		id := v.need("snapshot-id").long()
		return always(func(b *builder) { b.statistics.remove(id) })
	case "set-partition-statistics":
		file := readPartitionStatistics(v.need("partition-statistics"))
		return always(func(b *builder) { setStatistics(&b.partitionStatistics, file) })
	case "remove-partition-statistics":
		id := v.need("snapshot-id").long()
		return always(func(b *builder) { b.partitionStatistics.remove(id) })
	case "add-encryption-key":
		key := readEncryptionKey(v.need("encryption-key"))
		return always(func(b *builder) {
			if b.keys.get(key.id) == nil {
				b.keys.put(key.id, key)
			}
		})
	case "remove-encryption-key":
		id := v.need("key-id").text()
		return always(func(b *builder) { b.keys.remove(id) })
	}
	v.fail("Unknown table update: %s", excerpt(action))
	return nil
}

func readRefName(v value) string {
	name := v.text()
	if name == "" || !fitsJSON(name, MaxKeyBytes) {
		v.fail("Invalid ref name %s: it must have 1 to %d bytes", excerpt(name), MaxKeyBytes)
	}
	return name
}
