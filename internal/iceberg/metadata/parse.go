package metadata

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/google/uuid"
)

// ParseTable reads a table's metadata file, which is not gzipped, and takes ownership of it.
//
// The table's JSON is the file itself, unless the file lacks members that REST clients rely on or has nulls. Then it
// is completed; a v1 file without a UUID gets one that is derived from the table's location.
func ParseTable(document []byte) (*Table, error) {
	v, quick, err := scanTable("table metadata", document)
	if err != nil {
		return nil, err
	}
	return readTable(v, quick)
}

func readTable(v value, quick shortcut) (*Table, error) {
	defer v.t.release()
	t := &Table{passable: new(sync.Map)}
	t.document = v.t.text
	t.formatVersion = v.need("format-version").integer()
	if t.formatVersion < 1 || t.formatVersion > MaxFormatVersion {
		v.fail("Cannot read unsupported version %d", t.formatVersion)
	}
	t.readHeader(v)
	t.readLayout(v)
	t.readHistory(v)
	if quick.snapshots != nil {
		t.snapshots = quick.snapshots
	}
	if quick.log != nil {
		t.snapshotLog = quick.log
	}
	t.unknown = v.unknownMembers()
	if v.t.err != nil {
		return nil, v.t.err
	}
	var err error
	t.schema, err = loadSchema(lookup(t.schemas, t.schemaID))
	if err != nil {
		return nil, err
	}
	err = cmp.Or(t.checkBindings(), t.checkSnapshots(),
		checkLog("snapshot-log", t.snapshotLog, t.updated), checkLog("metadata-log", t.metadataLog, t.updated))
	if err != nil {
		return nil, err
	}
	if v.t.stale {
		t.seal()
	}
	return t, nil
}

// expect returns a member that a file may leave out and a reply may not.
func (v value) expect(name string) value {
	member := v.get(name)
	v.t.stale = v.t.stale || !member.present()
	return member
}

// sinceV2 returns a member that only format 1 may leave out.
func (t *Table) sinceV2(v value, name string) value {
	member := v.expect(name)
	if !member.present() && t.formatVersion > 1 {
		v.fail("%s must exist in format v%d", name, t.formatVersion)
	}
	return member
}

func (t *Table) readHeader(v value) {
	t.location = readLocation(v.need("location"))
	t.uuid = t.sinceV2(v, "table-uuid").text()
	if t.uuid == "" {
		t.uuid, v.t.stale = uuid.NewSHA1(uuid.NameSpaceURL, []byte(t.location)).String(), true
	}
	t.updated = v.need("last-updated-ms").long()
	t.lastColumnID = v.need("last-column-id").integer()
	t.properties = v.expect("properties").textMap()
	// Asking marks a member as known, so that one from another format is not carried into an upgraded table.
	for _, name := range []string{"last-sequence-number", "next-row-id", "schema", "partition-spec"} {
		v.get(name)
	}
	if t.formatVersion >= 2 {
		t.lastSequenceNumber = v.need("last-sequence-number").long()
	}
	if t.formatVersion >= 3 {
		t.nextRowID = v.need("next-row-id").long()
	}
}

func (t *Table) readLayout(v value) {
	for _, name := range []string{"current-schema-id", "default-spec-id", "default-sort-order-id"} {
		v.get(name)
	}
	if schemas := t.sinceV2(v, "schemas"); schemas.present() {
		t.schemas, t.schemaID = readDefinitions(schemas, readStoredSchema), v.need("current-schema-id").integer()
	} else {
		only := readStoredSchema(v.need("schema"))
		t.schemas, t.schemaID = []definition{only}, only.id
	}
	if lookup(t.schemas, t.schemaID) == nil {
		v.fail("Cannot find schema with current-schema-id=%d from schemas", t.schemaID)
	}
	if specs := t.sinceV2(v, "partition-specs"); specs.present() {
		t.specs, t.specID = readDefinitions(specs, readStoredSpec), v.need("default-spec-id").integer()
	} else {
		fields := readPartitionFields(v.need("partition-spec"))
		if lacksIDs(fields) {
			fields = numberedInOrder(fields)
		}
		t.specs = []definition{newSpec(0, fields)}
	}
	last := t.sinceV2(v, "last-partition-id")
	t.lastPartitionID = last.integer()
	if !last.present() {
		for _, spec := range t.specs {
			t.lastPartitionID = max(t.lastPartitionID, highestPartitionID(spec.terms))
		}
	}
	if orders := t.sinceV2(v, "sort-orders"); orders.present() {
		t.orders, t.orderID = readDefinitions(orders, readStoredOrder), v.need("default-sort-order-id").integer()
	} else {
		t.orders = []definition{newOrder(unsortedID, nil)}
	}
}

func (t *Table) readHistory(v value) {
	t.snapshots = list(v.expect("snapshots"), readSnapshot)
	t.statistics = list(v.expect("statistics"), readStatistics)
	t.partitionStatistics = list(v.expect("partition-statistics"), readPartitionStatistics)
	t.keys = list(v.get("encryption-keys"), readEncryptionKey)
	t.snapshotLog = readLog(v.expect("snapshot-log"), func(item value, e *logEntry) { e.id = item.need("snapshot-id").long() })
	t.metadataLog = readLog(v.expect("metadata-log"), func(item value, e *logEntry) { e.file = item.need("metadata-file").text() })

	refs := map[string]ref{}
	for name, member := range v.expect("refs").members() {
		member.name = name.text()
		refs[member.name] = readRef(member.name, member)
	}
	current := int64(noSnapshot)
	if given := v.get("current-snapshot-id"); given.present() {
		current = given.long()
	}
	switch main, ok := refs[mainBranch]; {
	case ok && (main.snapshot != current || current == noSnapshot):
		v.fail("Current snapshot ID does not match main branch (%d != %d)", current, main.snapshot)
	case !ok && current != noSnapshot:
		refs[mainBranch], v.t.stale = impliedMain(current), true
	}
	t.refs = slices.Collect(maps.Values(refs))
	sortRefs(t.refs)
}

func (t *Table) checkSnapshots() error {
	exists := make(map[int64]bool, len(t.snapshots))
	for _, s := range t.snapshots {
		if exists[s.ID] {
			return invalid("Cannot parse snapshots: the id %d is repeated", s.ID)
		}
		if s.SequenceNumber > t.lastSequenceNumber {
			return invalid("Invalid snapshot with sequence number %d greater than last sequence number %d",
				s.SequenceNumber, t.lastSequenceNumber)
		}
		exists[s.ID] = true
	}
	for _, r := range t.refs {
		if !exists[r.snapshot] {
			return invalid("Snapshot %d for reference %s does not exist in the snapshots list", r.snapshot, excerpt(r.name))
		}
	}
	return nil
}
