package catalog

import (
	"context"

	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
)

// Catalog admits callers. It is safe for concurrent use, and any number of them can share a store.
type Catalog struct {
	// DB is the state that belongs to no warehouse.
	DB      *state.DB
	root    *state.Root
	turns   *txn.Turns
	appends *appendQueues
}

// New returns a catalog. It does no I/O.
func New(config state.Config) *Catalog {
	root := state.Open(config)
	return &Catalog{DB: root.DB(), root: root, turns: &txn.Turns{}, appends: newAppendQueues()}
}

// Init prepares a new store, and checks that a used one can be opened with this configuration.
func (c *Catalog) Init(ctx context.Context) error { return c.root.Init(ctx) }

// Begin admits a caller to a warehouse, given by name, by location, or as "" for the
// default one. It and BeginCatalog are a request's only ways to an operation.
func (c *Catalog) Begin(ctx context.Context, caller auth.Caller, warehouse string) (*Call, error) {
	authz, err := auth.Admit(ctx, c.DB, caller)
	if err != nil {
		return nil, err
	}
	authz, err = authz.Enter(ctx, warehouse)
	if err != nil {
		return nil, err
	}
	return c.call(authz), nil
}

// BeginCatalog is Begin for what belongs to no warehouse.
func (c *Catalog) BeginCatalog(ctx context.Context, caller auth.Caller) (*Call, error) {
	authz, err := auth.Admit(ctx, c.DB, caller)
	if err != nil {
		return nil, err
	}
	return c.call(authz), nil
}

// BeginMaintenance is Begin for the catalog's own background work, which has every right.
func (c *Catalog) BeginMaintenance(ctx context.Context, warehouse string) (*Call, error) {
	if _, err := c.DB.ReadEpoch(ctx); err != nil {
		return nil, err
	}
	w, err := c.DB.FindWarehouse(ctx, warehouse)
	if err != nil {
		return nil, err
	}
	return c.Operator(auth.MaintenancePrincipal).In(w), nil
}

// Operator returns a call with an administrator's rights, for a program that has
// opened the store itself, and so could write anything to it anyway.
func (c *Catalog) Operator(principal string) *Call { return c.call(auth.Operator(c.root, principal)) }

func (c *Catalog) call(authz *auth.Authorizer) *Call {
	loop := txn.Loop{DB: authz.DB, Caller: authz.Caller, Identity: authz.Rights().Identity, Turns: c.turns}
	return &Call{Auth: authz, DB: authz.DB, Loop: loop, appends: c.appends}
}
