package metadata

import (
	"slices"
	"strings"
)

// Omissions are the parts of an earlier state that a rollback leaves out.
type Omissions struct {
	// Snapshots take their refs with them.
	Snapshots []int64
	// Statistics are files, as StatisticsFiles spells them.
	Statistics []string
}

// Rollback returns an earlier state as the successor of current, or current itself if the two are alike.
//
// Files written since carry column ids, partition ids, sequence numbers and row ids, and may be brought back by
// another rollback, so none is given out again: the counters and the format version stay, and so do the later
// schemas, specs and orders, unused, since the next id of each is one more than the highest.
func Rollback(current, earlier *Table, without Omissions, ch Change) (*Table, error) {
	if !strings.EqualFold(current.uuid, earlier.uuid) {
		return nil, invalid("Cannot roll back to the metadata of another table: its UUID is %s, not %s", excerpt(earlier.uuid), excerpt(current.uuid))
	}
	merged := *earlier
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
	if err := b.omit(without); err != nil {
		return nil, err
	}
	next, err := b.build(ch)
	if err == nil && next.sameState(current) {
		return current, nil
	}
	return next, err
}

func (b *builder) omit(without Omissions) error {
	if err := b.removeSnapshots(without.Snapshots); err != nil {
		return err
	}
	for _, r := range b.base.refs {
		if b.snapshots.get(r.snapshot) == nil {
			b.refs.remove(r.name)
		}
	}
	gone := make(map[string]bool, len(without.Statistics))
	for _, path := range without.Statistics {
		gone[path] = true
	}
	for _, files := range []*roster[int64, statisticsFile]{&b.statistics, &b.partitionStatistics} {
		for _, file := range files.base {
			if gone[file.path] {
				files.remove(file.snapshot)
			}
		}
	}
	return nil
}

// union returns first, followed by the entries of second whose keys it lacks.
func union[T any, K comparable](first, second []T, key func(T) K) []T {
	taken := make(map[K]bool, len(first))
	for _, entry := range first {
		taken[key(entry)] = true
	}
	return slices.Concat(first, slices.DeleteFunc(slices.Clone(second), func(entry T) bool { return taken[key(entry)] }))
}
