package planner

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/planner/plans"
)

// scan is a request that has been checked against a table.
type scan struct {
	table   *metadata.Table
	schemas *schemas
	files   objects.Store
	// snapshots are the one that is read, or the appends of an incremental scan, oldest first.
	snapshots   []metadata.Snapshot
	incremental bool
	filter      condition
	residual    jsontext.Value
	// statsFields are ids, in order.
	statsFields []int
	// minRows is 0 unless that many rows are enough.
	minRows int64
	// deniesDeletes says that the table's metadata rules out delete files, so that no manifest need be read only to look for them.
	deniesDeletes bool

	// mu guards layouts.
	mu      sync.Mutex
	layouts map[int32]*layout
}

// newScan reads no file.
func newScan(of *plans.Scan, request plans.ScanRequest) (*scan, error) {
	if of.Table.Encrypted() {
		return nil, invalid("The table is encrypted, so only a client can read its manifests; set its %s to client", property.PlanningMode.Name)
	}
	parsed, err := readSchemas(of.Table)
	if err != nil {
		return nil, invalid("The planner cannot read the table's metadata, so plan on the client: %.300s", err.Error())
	}
	s := &scan{
		table: of.Table, schemas: parsed, files: of.Files(), filter: constant(true), residual: jsontext.Value("true"), layouts: map[int32]*layout{},
	}
	last, err := s.chooseSnapshots(request)
	if err != nil {
		return nil, err
	}
	s.deniesDeletes = s.incremental || of.Table.FormatVersion() == 1 || last != nil && last.Summary()["total-delete-files"] == "0"
	caseSensitive := request.CaseSensitive == nil || *request.CaseSensitive
	in, atSnapshot := newColumns(parsed.current, caseSensitive), newColumns(parsed.at(last), caseSensitive)
	if request.UseSnapshotSchema && (s.incremental || request.SnapshotID != nil) {
		in = atSnapshot
	}
	if err := checkSelection(request.Select, in, atSnapshot); err != nil {
		return nil, err
	}
	for _, name := range request.StatsFields {
		field, err := in.find("stats-fields", name)
		if err != nil {
			return nil, err
		}
		s.statsFields = append(s.statsFields, field.ID)
	}
	slices.Sort(s.statsFields)
	s.statsFields = slices.Compact(s.statsFields)
	if len(request.Filter) > 0 && request.Filter.Kind() != 'n' {
		s.filter, err = parseFilter(request.Filter, in)
		if err != nil {
			return nil, err
		}
		s.residual, err = marshal(request.Filter)
	}
	if string(s.residual) == "true" {
		s.minRows = request.MinRows
	}
	return s, err
}

// checkSelection is all that a projection does to a plan, whose tasks are whole files. PyIceberg
// selects from the snapshot's schema without saying so.
func checkSelection(names []string, in, atSnapshot columns) error {
	for _, name := range names {
		_, err := in.find("select", name)
		if err == nil || name == "*" || strings.HasPrefix(name, "_") { // a metadata column
			continue
		}
		if _, missing := atSnapshot.find("select", name); missing != nil {
			return err
		}
	}
	return nil
}

// chooseSnapshots returns the newest in the scan's range, or nil for an empty table.
func (s *scan) chooseSnapshots(request plans.ScanRequest) (*metadata.Snapshot, error) {
	s.incremental = request.StartSnapshotID != nil || request.EndSnapshotID != nil
	switch {
	case s.incremental && request.SnapshotID != nil:
		return nil, invalid("Invalid scan: give snapshot-id, or start-snapshot-id and end-snapshot-id, but not both")
	case s.incremental && (request.StartSnapshotID == nil || request.EndSnapshotID == nil):
		return nil, invalid("Invalid incremental scan: it needs both start-snapshot-id and end-snapshot-id")
	}
	id := cmp.Or(request.SnapshotID, request.EndSnapshotID)
	if id == nil {
		current, ok := s.table.Ref("main")
		if !ok {
			return nil, nil
		}
		id = &current
	}
	last, ok := s.table.Snapshot(*id)
	if !ok {
		return nil, invalid("Cannot find snapshot with ID %d", *id)
	}
	if s.incremental {
		return &last, s.chooseAppends(*request.StartSnapshotID, last.ID)
	}
	s.snapshots = []metadata.Snapshot{last}
	return &last, nil
}

// chooseAppends passes over other operations, as Java's incremental append scan does. The start may have expired.
func (s *scan) chooseAppends(start, end int64) error {
	unseen := map[int64]metadata.Snapshot{}
	for _, snapshot := range s.table.Snapshots() {
		unseen[snapshot.ID] = snapshot
	}
	for id := end; id != start; {
		snapshot := unseen[id]
		delete(unseen, id)
		if snapshot.Parent == nil {
			return invalid("Starting snapshot (exclusive) %d is not a parent ancestor of end snapshot %d", start, end)
		}
		switch snapshot.Summary()["operation"] {
		case "":
			return invalid("Snapshot %d does not say whether it is an append", id)
		case "append":
			s.snapshots = append(s.snapshots, snapshot)
		}
		id = *snapshot.Parent
	}
	slices.Reverse(s.snapshots)
	return nil
}
