package metadata

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"sync"
)

// A builder is a table in the middle of a commit. It never writes to its base.
type builder struct {
	header
	counters
	base     *Table
	creating bool
	// rewinds is set if base is a state to return to, and so has no file yet.
	rewinds bool

	schemas, specs, orders *registry
	parsed                 map[digest]*schema
	partitionIDs           map[term]int // by source and transform

	snapshots                       roster[int64, Snapshot]
	removedSnapshots                bool
	refs                            roster[string, ref]
	statistics, partitionStatistics roster[int64, statisticsFile]
	keys                            roster[string, encryptionKey]

	statedVersion *string // a format-version among the properties set
}

func snapshotID(s *Snapshot) int64 { return s.ID }

func newBuilder(base *Table, creating bool) *builder {
	subject := func(file *statisticsFile) int64 { return file.snapshot }
	b := &builder{
		header: base.draft(), counters: base.counters, base: base, creating: creating,
		schemas:             newRegistry("schema", base.schemas),
		specs:               newRegistry("spec", base.specs),
		orders:              newRegistry("sort order", base.orders),
		parsed:              map[digest]*schema{},
		partitionIDs:        map[term]int{},
		snapshots:           newLazyRoster(base.snapshots, snapshotID),
		refs:                newRoster(base.refs, func(r *ref) string { return r.name }),
		statistics:          newRoster(base.statistics, subject),
		partitionStatistics: newRoster(base.partitionStatistics, subject),
		keys:                newRoster(base.keys, func(key *encryptionKey) string { return key.id }),
	}
	if !creating {
		b.parsed[b.schemas.get(b.schemaID).digest] = base.schema
	}
	for _, spec := range base.specs {
		b.notePartitionIDs(spec.terms)
	}
	return b
}

func (b *builder) assignUUID(id string) error {
	if b.creating {
		b.uuid = id
	}
	return b.keepUUID(id)
}

func (b *builder) upgrade(version int) error {
	if version < b.formatVersion {
		return invalid("Cannot downgrade v%d table to v%d", b.formatVersion, version)
	}
	b.formatVersion = version
	return nil
}

func (b *builder) setProperties(updates map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(updates)) {
		switch text := updates[key]; {
		case key == formatVersionProperty:
			b.statedVersion = &text
		case !reserved(key):
			b.properties[key] = text
		case !b.creating:
			return invalid("Cannot set reserved table property: %s", key)
		}
	}
	return nil
}

// build checks what only the end of a request can show, and writes the table.
func (b *builder) build(ch Change) (*Table, error) {
	if b.statedVersion != nil && *b.statedVersion != strconv.Itoa(b.formatVersion) {
		return nil, invalid("Cannot set the reserved property format-version to %s on a v%d table: use upgrade-format-version",
			excerpt(*b.statedVersion), b.formatVersion)
	}
	current, err := b.currentSchema()
	if err != nil {
		return nil, err
	}
	if b.creating {
		b.completeLayout()
	}
	t := &Table{
		passable: new(sync.Map),
		header:   b.header, counters: b.counters, updated: ch.Now.UnixMilli(), schema: current,
		schemas: b.schemas.entries(), specs: b.specs.entries(), orders: b.orders.entries(),
		snapshots: b.snapshots.entries(), refs: b.refs.entries(), keys: b.keys.entries(),
		statistics: b.statistics.entries(), partitionStatistics: b.partitionStatistics.entries(),
	}
	sortRefs(t.refs)
	if err := cmp.Or(t.checkIdentity(), t.checkBindings(), b.checkRefs(t.refs)); err != nil {
		return nil, err
	}
	if !b.creating && !b.rewinds && !ch.Always && t.sameState(b.base) {
		return b.base, nil
	}
	t.snapshotLog, t.metadataLog = b.nextSnapshotLog(t), b.nextMetadataLog(ch.BaseLocation, t.updated)
	t.seal()
	return t, nil
}

// sameState compares everything but the time and the logs, which follow from a change.
func (t *Table) sameState(other *Table) bool {
	sameRef := func(a, b ref) bool { return a.name == b.name && a.equals(&b) }
	return t.counters == other.counters && t.same(&other.header) && slices.EqualFunc(t.refs, other.refs, sameRef) &&
		sameList(t.snapshots, other.snapshots) && sameList(t.schemas, other.schemas) && sameList(t.specs, other.specs) &&
		sameList(t.orders, other.orders) && sameList(t.keys, other.keys) &&
		sameList(t.statistics, other.statistics) && sameList(t.partitionStatistics, other.partitionStatistics)
}

func (b *builder) nextMetadataLog(baseLocation string, now int64) []logEntry {
	log := slices.Clone(b.base.metadataLog)
	if !b.creating && baseLocation != "" {
		log = append(log, metadataLogEntry(logEntry{timestamp: b.base.updated, file: baseLocation}))
		excess := len(log) - countProperty(b.properties, previousVersionsProperty, defaultPreviousVersions)
		log = slices.Delete(log, 0, max(0, excess))
	}
	clampLog(log, now, metadataLogEntry)
	return log
}
