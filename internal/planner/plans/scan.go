package plans

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/custody"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
)

// ScanRequest is the protocol's PlanTableScanRequest.
type ScanRequest struct {
	SnapshotID        *int64         `json:"snapshot-id,omitzero"`
	StartSnapshotID   *int64         `json:"start-snapshot-id,omitzero"`
	EndSnapshotID     *int64         `json:"end-snapshot-id,omitzero"`
	UseSnapshotSchema bool           `json:"use-snapshot-schema,omitzero"`
	Filter            jsontext.Value `json:"filter,omitzero"`
	CaseSensitive     *bool          `json:"case-sensitive,omitzero"`
	Select            []string       `json:"select,omitempty"`
	StatsFields       []string       `json:"stats-fields,omitempty"`
	MinRows           int64          `json:"min-rows-requested,omitzero"`
}

// Scan is all that the planner can reach of one state of a table.
type Scan struct {
	Table *metadata.Table

	auth   *auth.Authorizer
	target item.ScanTarget
}

// OpenScan returns a table's current state, and the storage that the caller may use.
// It needs the privilege read, since a plan shows the paths of files and the bounds of their columns.
func OpenScan(ctx context.Context, authz *auth.Authorizer, id naming.Ident) (*Scan, auth.Scope, error) {
	var denied error
	// Only a load follows a Delta table, and a scan must see what a load does.
	p, d, err := authz.ReadCurrentUnless(ctx, journal.Table, id, access.Describe, func(p *item.Pointer) bool {
		denied = authz.Allow(ctx, access.Read, authz.PointerSecurable(p), nil)
		return denied != nil
	})
	if denied != nil {
		err = denied
	}
	if err != nil {
		return nil, auth.Scope{}, err
	}
	scan := &Scan{Table: d.(*metadata.Table), auth: authz, target: item.ScanTarget{TableID: p.ID, MetadataLocation: p.MetadataLocation, Claims: p.Claims, Borrowed: p.Borrowed}}
	return scan, authz.ScopeOf(p, authz.PointerSecurable(p)), nil
}

// Files returns storage that is confined to the table's own locations.
func (s *Scan) Files() objects.Store {
	return custody.ConfinedTo(s.auth.DB.Files(), func(at objects.Location) bool { return s.target.Claims.Cover(at) || s.target.Borrowed.Cover(at) })
}
