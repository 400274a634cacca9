package metadata

import (
	"maps"
	"slices"
	"strings"

	"github.com/serac-catalog/serac/internal/iceberg/property"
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

// guardedProperties returns the earlier properties with the current guards. One that is not set stays so.
func guardedProperties(current, earlier map[string]string) map[string]string {
	properties := maps.Clone(earlier)
	maps.DeleteFunc(properties, func(key, _ string) bool { return property.DecidesDeletion(key) })
	for key, text := range current {
		if property.DecidesDeletion(key) {
			properties[key] = text
		}
	}
	return properties
}

// ReturningRefs names the refs that a rollback takes from the earlier state: main, and those that have been
// removed since. Any other stays where it is, because moving it would let go of a snapshot that it holds.
func ReturningRefs(current, earlier *Table) []string {
	return slices.DeleteFunc(earlier.RefNames(), func(name string) bool { return name != mainBranch && current.ref(name) != nil })
}

// guardedRefs returns the refs after a rollback, without returning ones whose snapshots are damaged.
func guardedRefs(current, earlier *Table, damaged map[int64]bool) []ref {
	refs := slices.DeleteFunc(slices.Clone(current.refs), func(r ref) bool { return r.name == mainBranch })
	for _, name := range ReturningRefs(current, earlier) {
		r := *earlier.ref(name)
		if now := current.ref(name); now != nil && now.retention != r.retention {
			r = now.at(r.snapshot)
		}
		if !damaged[r.snapshot] {
			refs = append(refs, r)
		}
	}
	sortRefs(refs)
	return refs
}

// HeldSnapshots returns those that no rollback takes away: the snapshots of tags, and all ancestors of the
// branches other than main. How many of those a branch needs is for its retention, and so for expiry, to say.
func (t *Table) HeldSnapshots() map[int64]bool {
	parents := make(map[int64]*int64, len(t.snapshots))
	for _, s := range t.snapshots {
		parents[s.ID] = s.Parent
	}
	held := map[int64]bool{}
	for _, r := range t.refs {
		if r.kind != "branch" || r.name == mainBranch {
			continue
		}
		for id := &r.snapshot; id != nil && !held[*id]; id = parents[*id] {
			if _, exists := parents[*id]; exists {
				held[*id] = true
			}
		}
	}
	for _, r := range t.refs {
		if r.kind == "tag" {
			held[r.snapshot] = true
		}
	}
	return held
}

// heldStatistics returns the earlier entries, with the current ones in their place for snapshots that are held.
func heldStatistics(current, earlier []statisticsFile, held map[int64]bool) []statisticsFile {
	files := newRoster(earlier, func(file *statisticsFile) int64 { return file.snapshot })
	for _, file := range current {
		if held[file.snapshot] {
			setStatistics(&files, file)
		}
	}
	return files.entries()
}
