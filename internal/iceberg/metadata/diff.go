package metadata

import (
	"maps"
	"slices"
	"strings"
)

// Difference says what a commit did to a table.
type Difference struct {
	Refs             []RefMove  // sorted by name, main first
	Added            []Snapshot // that only the later state has, in file order
	RemovedSnapshots int

	// These say whether the current schema, the default spec, the default order and so on changed.
	Schema, Spec, SortOrder, Properties, Location, FormatVersion bool

	// These are set with Schema. OldSchemaID is nil for a new table. SchemaAdded says that only the later state has the current schema.
	OldSchemaID *int
	SchemaID    int
	SchemaAdded bool
}

// RefMove is a ref that was created (From is nil), removed (To is nil), or given another snapshot or type.
type RefMove struct {
	Name, Type string
	From, To   *int64
}

// Diff compares two states of a table. If before is nil, everything counts as changed.
func Diff(before, after *Table) Difference {
	d := Difference{Schema: true, Spec: true, SortOrder: true, Properties: true, Location: true, FormatVersion: true}
	if before == nil {
		before = &Table{}
	} else {
		d = Difference{
			Schema:        lookup(before.schemas, before.schemaID).digest != lookup(after.schemas, after.schemaID).digest,
			Spec:          lookup(before.specs, before.specID).digest != lookup(after.specs, after.specID).digest,
			SortOrder:     lookup(before.orders, before.orderID).digest != lookup(after.orders, after.orderID).digest,
			Properties:    !maps.Equal(before.properties, after.properties),
			Location:      before.location != after.location,
			FormatVersion: before.formatVersion != after.formatVersion,
		}
		if d.Schema {
			d.OldSchemaID = new(before.schemaID)
		}
	}
	if d.Schema {
		had := lookup(before.schemas, after.schemaID)
		d.SchemaID, d.SchemaAdded = after.schemaID, had == nil || had.digest != lookup(after.schemas, after.schemaID).digest
	}
	shared := 0 // An append leaves every earlier snapshot in its place.
	for shared < min(len(before.snapshots), len(after.snapshots)) && before.snapshots[shared].ID == after.snapshots[shared].ID {
		shared++
	}
	old := newRoster(before.snapshots[shared:], snapshotID)
	for _, s := range after.snapshots[shared:] {
		if old.get(s.ID) == nil {
			d.Added = append(d.Added, s)
		}
	}
	d.RemovedSnapshots = len(before.snapshots) + len(d.Added) - len(after.snapshots)
	d.Refs = refMoves(before, after)
	return d
}

func refMoves(before, after *Table) []RefMove {
	var moves []RefMove
	for _, r := range after.refs {
		if old := before.ref(r.name); old == nil {
			moves = append(moves, RefMove{Name: r.name, Type: r.kind, To: new(r.snapshot)})
		} else if old.snapshot != r.snapshot || old.kind != r.kind {
			moves = append(moves, RefMove{Name: r.name, Type: r.kind, From: new(old.snapshot), To: new(r.snapshot)})
		}
	}
	for _, r := range before.refs {
		if after.ref(r.name) == nil {
			moves = append(moves, RefMove{Name: r.name, Type: r.kind, From: new(r.snapshot)})
		}
	}
	slices.SortFunc(moves, func(a, b RefMove) int {
		switch mainBranch {
		case a.Name:
			return -1
		case b.Name:
			return 1
		}
		return strings.Compare(a.Name, b.Name)
	})
	return moves
}
