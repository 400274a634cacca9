package metadata

import (
	"maps"
	"slices"

	"github.com/serac-catalog/serac/internal/iceberg/property"
)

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
