package metadata

import (
	"slices"
	"strings"
)

// Omissions are the parts of an earlier state that a rollback leaves out.
type Omissions struct {
	// Snapshots take their refs with them, except the refs that the table has now and what those hold.
	Snapshots []int64
	// Statistics are files, as StatisticsFiles spells them.
	Statistics []string
}

// Rollback returns an earlier state as the successor of current, or current itself if the two are alike.
//
// What guards the table is not rolled back: the properties that decide deletion, the retention of main, and the other refs
// that it has now, with their snapshots. So a rollback never makes maintenance delete what it would have kept for them.
//
// Files written since carry column ids, partition ids, sequence numbers and row ids, and may be brought back by
// another rollback, so none is given out again: the counters and the format version stay, and so do the later
// schemas, specs and orders, unused, since the next id of each is one more than the highest.
func Rollback(current, earlier *Table, without Omissions, ch Change) (*Table, error) {
	if !strings.EqualFold(current.uuid, earlier.uuid) {
		return nil, invalid("Cannot roll back to the metadata of another table: its UUID is %s, not %s", excerpt(earlier.uuid), excerpt(current.uuid))
	}
	held, damaged, gone := current.HeldSnapshots(), setOf(without.Snapshots), setOf(without.Statistics)
	merged := *earlier
	merged.properties = guardedProperties(current.properties, earlier.properties)
	merged.refs = guardedRefs(current, earlier, damaged)
	merged.snapshots = union(earlier.snapshots, slices.DeleteFunc(slices.Clone(current.snapshots), func(s Snapshot) bool { return !held[s.ID] }),
		func(s Snapshot) int64 { return s.ID })
	isGone := func(file statisticsFile) bool { return gone[file.path] }
	merged.statistics = slices.DeleteFunc(heldStatistics(current.statistics, earlier.statistics, held), isGone)
	merged.partitionStatistics = slices.DeleteFunc(heldStatistics(current.partitionStatistics, earlier.partitionStatistics, held), isGone)
	if later := merged.snapshots[len(earlier.snapshots):]; len(later) > 0 {
		if err := checkLater(current, earlier, later); err != nil {
			return nil, err
		}
		keepNameMapping(merged.properties, current.properties)
	}
	merged.formatVersion = max(earlier.formatVersion, current.formatVersion)
	merged.lastColumnID = max(earlier.lastColumnID, current.lastColumnID)
	merged.lastPartitionID = max(earlier.lastPartitionID, current.lastPartitionID)
	merged.lastSequenceNumber = max(earlier.lastSequenceNumber, current.lastSequenceNumber)
	merged.nextRowID = max(earlier.nextRowID, current.nextRowID)
	id := func(d definition) int { return d.id }
	merged.schemas = union(earlier.schemas, current.schemas, id)
	merged.specs = union(earlier.specs, current.specs, id)
	merged.orders = union(earlier.orders, current.orders, id)
	merged.keys = union(earlier.keys, current.keys, func(key encryptionKey) string { return key.id })
	merged.updated, merged.metadataLog = current.updated, current.metadataLog

	b := newBuilder(&merged, false)
	b.rewinds = true
	b.removeSnapshots(slices.DeleteFunc(slices.Clone(without.Snapshots), func(id int64) bool { return held[id] }))
	next, err := b.build(ch)
	if err == nil && next.sameState(current) {
		return current, nil
	}
	return next, err
}

// union returns first, followed by the entries of second whose keys it lacks.
func union[T any, K comparable](first, second []T, key func(T) K) []T {
	taken := make(map[K]bool, len(first))
	for _, entry := range first {
		taken[key(entry)] = true
	}
	return slices.Concat(first, slices.DeleteFunc(slices.Clone(second), func(entry T) bool { return taken[key(entry)] }))
}

func setOf[K comparable](keys []K) map[K]bool {
	set := make(map[K]bool, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set
}
