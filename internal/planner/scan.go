package planner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/planner/plans"
)

// scan is a request that has been checked against a table.
type scan struct {
	table table.Metadata
	files objects.Store
	// snapshots are the one that is read, or the appends of an incremental scan, oldest first.
	snapshots   []*table.Snapshot
	incremental bool
	filter      condition
	residual    jsontext.Value
	// statsFields are ids, in order.
	statsFields []int
	minRows     int64

	layouts map[int32]*layout
	types   map[int]iceberg.Type
}

// newScan reads no file.
func newScan(of *plans.Scan, request plans.ScanRequest) (*scan, error) {
	if of.Table.Encrypted() {
		return nil, invalid("The table is encrypted, so only a client can read its manifests; set its %s to client", property.PlanningMode.Name)
	}
	parsed, err := table.ParseMetadataBytes(of.Table.JSON())
	if err != nil {
		return nil, invalid("The planner cannot read the table's metadata, so plan on the client: %.300s", err.Error())
	}
	s := &scan{
		table: parsed, files: of.Files(), filter: constant(true), residual: jsontext.Value("true"), minRows: request.MinRows,
		layouts: map[int32]*layout{}, types: map[int]iceberg.Type{},
	}
	last, err := s.chooseSnapshots(request)
	if err != nil {
		return nil, err
	}
	written := parsed.CurrentSchema()
	for _, schema := range parsed.Schemas() {
		if last != nil && last.SchemaID != nil && schema.ID == *last.SchemaID {
			written = schema
		}
	}
	caseSensitive := request.CaseSensitive == nil || *request.CaseSensitive
	in, atSnapshot := newColumns(parsed.CurrentSchema(), caseSensitive), newColumns(written, caseSensitive)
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
func (s *scan) chooseSnapshots(request plans.ScanRequest) (*table.Snapshot, error) {
	s.incremental = request.StartSnapshotID != nil || request.EndSnapshotID != nil
	switch {
	case s.incremental && request.SnapshotID != nil:
		return nil, invalid("Invalid scan: give snapshot-id, or start-snapshot-id and end-snapshot-id, but not both")
	case s.incremental && (request.StartSnapshotID == nil || request.EndSnapshotID == nil):
		return nil, invalid("Invalid incremental scan: it needs both start-snapshot-id and end-snapshot-id")
	}
	last := s.table.CurrentSnapshot()
	if id := cmp.Or(request.SnapshotID, request.EndSnapshotID); id != nil {
		last = s.table.SnapshotByID(*id)
		if last == nil {
			return nil, invalid("Cannot find snapshot with ID %d", *id)
		}
	}
	if s.incremental {
		return last, s.chooseAppends(*request.StartSnapshotID, last)
	}
	if last != nil {
		s.snapshots = []*table.Snapshot{last}
	}
	return last, nil
}

// chooseAppends passes over other operations, as Java's incremental append scan does. The start may have expired.
func (s *scan) chooseAppends(start int64, end *table.Snapshot) error {
	unseen := map[int64]*table.Snapshot{}
	for _, snapshot := range s.table.Snapshots() {
		unseen[snapshot.SnapshotID] = &snapshot
	}
	for id := end.SnapshotID; id != start; {
		snapshot := unseen[id]
		delete(unseen, id)
		if snapshot == nil || snapshot.ParentSnapshotID == nil {
			return invalid("Starting snapshot (exclusive) %d is not a parent ancestor of end snapshot %d", start, end.SnapshotID)
		}
		if snapshot.Summary == nil {
			return invalid("Snapshot %d does not say whether it is an append", id)
		}
		if snapshot.Summary.Operation == table.OpAppend {
			s.snapshots = append(s.snapshots, snapshot)
		}
		id = *snapshot.ParentSnapshotID
	}
	slices.Reverse(s.snapshots)
	return nil
}
