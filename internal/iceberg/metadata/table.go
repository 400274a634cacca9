package metadata

import (
	"slices"
	"sync"
)

// Table is one state of a table. It is immutable and safe for concurrent use.
type Table struct {
	header
	counters
	updated int64
	schema  *schema // the current one

	schemas, specs, orders          []definition
	refs                            []ref // sorted by name
	snapshots                       []Snapshot
	statistics, partitionStatistics []statisticsFile
	keys                            []encryptionKey
	snapshotLog, metadataLog        []logEntry

	// passable holds the ids that checkPassable has passed, since racing appends ask about the same snapshots.
	passable *sync.Map
}

type counters struct {
	formatVersion                 int
	schemaID, specID, orderID     int
	lastColumnID, lastPartitionID int
	lastSequenceNumber, nextRowID int64
}

// FormatVersion returns 1, 2 or 3.
func (t *Table) FormatVersion() int { return t.formatVersion }

// UpdatedMS returns when the state was made.
func (t *Table) UpdatedMS() int64 { return t.updated }

// DefaultSpecID returns the id of the partition spec that new files have.
func (t *Table) DefaultSpecID() int { return t.specID }

// LastColumnID returns the highest field id that has been given out.
func (t *Table) LastColumnID() int { return t.lastColumnID }

// LastSequenceNumber returns the highest that has been given out.
func (t *Table) LastSequenceNumber() int64 { return t.lastSequenceNumber }

// Encrypted reports whether the table's manifests and data need keys to be read.
func (t *Table) Encrypted() bool { return len(t.keys) > 0 || t.properties["encryption.key-id"] != "" }

// Snapshots returns the snapshots in file order. The list must not be modified.
func (t *Table) Snapshots() []Snapshot { return t.snapshots }

// Snapshot returns the snapshot of an id.
func (t *Table) Snapshot(id int64) (Snapshot, bool) {
	for _, s := range slices.Backward(t.snapshots) {
		if s.ID == id {
			return s, true
		}
	}
	return Snapshot{}, false
}

// MetadataLog returns the earlier metadata files, oldest first.
func (t *Table) MetadataLog() []string {
	return convert(t.metadataLog, func(e logEntry) string { return e.file })
}

// StatisticsFiles returns the locations of the table's statistics and partition statistics.
func (t *Table) StatisticsFiles() []string {
	var files []string
	for _, file := range slices.Concat(t.statistics, t.partitionStatistics) {
		files = append(files, file.path)
	}
	return files
}

// Footprint returns about how many bytes of memory the table holds.
func (t *Table) Footprint() int {
	const entriesPerColumn = 4
	entries := len(t.schemas) + len(t.refs) + len(t.snapshots) + len(t.statistics) + len(t.partitionStatistics) +
		len(t.keys) + len(t.snapshotLog) + entriesPerColumn*len(t.schema.byID)
	size := t.header.Footprint() + 2*t.schema.nameBytes + len(lookup(t.schemas, t.schemaID).raw)
	for _, d := range slices.Concat(t.specs, t.orders) {
		entries += 1 + len(d.terms)
	}
	for _, e := range t.metadataLog {
		size += entryBytes + len(e.file)
	}
	return size + entries*entryBytes
}

// RefsOnlyJSON returns the document with only the snapshots that refs name, and only their statistics. As in Java,
// the logs stay whole. The result must not be modified.
func (t *Table) RefsOnlyJSON() []byte {
	named := make(map[int64]bool, len(t.refs))
	for _, r := range t.refs {
		named[r.snapshot] = true
	}
	if len(named) == len(t.snapshots) {
		return t.document
	}
	slim := *t
	slim.snapshots = nil
	hidden := make(map[int64]bool, len(t.snapshots))
	for _, s := range t.snapshots {
		hidden[s.ID] = !named[s.ID]
		if named[s.ID] {
			slim.snapshots = append(slim.snapshots, s)
		}
	}
	isHidden := func(file statisticsFile) bool { return hidden[file.snapshot] }
	slim.statistics = slices.DeleteFunc(slices.Clone(t.statistics), isHidden)
	slim.partitionStatistics = slices.DeleteFunc(slices.Clone(t.partitionStatistics), isHidden)
	return splice(false, slim.writer())
}

// seal writes the document of a table that shares no list with another, and points every entry into it.
func (t *Table) seal() { t.document = splice(true, t.writer()) }

func (t *Table) writer() func(*splicer) {
	head := string(t.head())
	return func(s *splicer) {
		s.literal(head)
		spliceList(s, "schemas", t.schemas)
		spliceList(s, "partition-specs", t.specs)
		spliceList(s, "sort-orders", t.orders)
		s.literal(`,"refs":{`)
		for i := range t.refs {
			if i > 0 {
				s.literal(",")
			}
			s.literal(string(appendText(nil, t.refs[i].name)) + ":")
			s.piece(&t.refs[i].raw)
		}
		s.literal("}")
		spliceList(s, "snapshots", t.snapshots)
		spliceList(s, "statistics", t.statistics)
		spliceList(s, "partition-statistics", t.partitionStatistics)
		if len(t.keys) > 0 {
			spliceList(s, "encryption-keys", t.keys)
		}
		spliceList(s, "snapshot-log", t.snapshotLog)
		spliceList(s, "metadata-log", t.metadataLog)
		s.finish(t.unknown)
	}
}

// head returns the start of the document: every member that is not a list of fragments.
func (t *Table) head() object {
	o := object("{").integer("format-version", t.formatVersion).text("table-uuid", t.uuid).text("location", t.location)
	if t.formatVersion == 1 {
		o = o.raw("schema", lookup(t.schemas, t.schemaID).raw).
			raw("partition-spec", encodePartitionFields(lookup(t.specs, t.specID).terms))
	} else {
		o = o.long("last-sequence-number", t.lastSequenceNumber)
	}
	o = o.long("last-updated-ms", t.updated).integer("last-column-id", t.lastColumnID).
		integer("current-schema-id", t.schemaID).integer("default-spec-id", t.specID).
		integer("last-partition-id", t.lastPartitionID).integer("default-sort-order-id", t.orderID)
	// Old Java readers need -1. Format 3 forbids that, and the REST protocol forbids null.
	if current, ok := t.Ref(mainBranch); ok {
		o = o.long("current-snapshot-id", current)
	} else if t.formatVersion < 3 {
		o = o.long("current-snapshot-id", noSnapshot)
	}
	if t.formatVersion >= 3 {
		o = o.long("next-row-id", t.nextRowID)
	}
	return o.raw("properties", encodeTextMap(t.properties))
}

// checkBindings reports a spec or default order that Java could not bind to the current schema.
func (t *Table) checkBindings() error {
	spec, order := lookup(t.specs, t.specID), lookup(t.orders, t.orderID)
	if spec == nil {
		return invalid("Cannot find the default partition spec: %d", t.specID)
	}
	if order == nil {
		return invalid("Cannot find the default sort order: %d", t.orderID)
	}
	if err := checkSpec(spec.terms, t.schema); err != nil {
		return err
	}
	for _, old := range t.specs {
		if err := checkOldSpec(old.terms, t.schema); err != nil {
			return invalid("Partition spec %d does not fit the current schema: %v", old.id, err)
		}
	}
	return checkOrder(order.terms, t.schema)
}
