package rest

import (
	"context"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog/admin"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/objects"
)

func listWarehouses(ctx context.Context, r *request) (any, error) {
	all, err := r.call.Admin().ListWarehouses(ctx)
	if err != nil {
		return nil, err
	}
	marks, err := r.call.Admin().PolicyMarks(ctx)
	r.idle = err == nil // an open console polls this route
	return struct {
		Rights     string          `json:"rights-digest"`
		Version    int64           `json:"policy-version,omitzero"`
		Warehouses []api.Warehouse `json:"warehouses"`
	}{marks.Rights, marks.Version, convert(all, func(w state.Warehouse) api.Warehouse {
		return api.Warehouse{Name: w.Name, Location: w.Location.String(), Roots: convert(w.Roots[1:], objects.Location.String), StorageRole: w.StorageRole}
	})}, err
}

func createWarehouse(ctx context.Context, r *request, w api.Warehouse) (any, error) {
	return noContent, r.call.Admin().CreateWarehouse(ctx, w.Name, item.WarehouseSettings{Location: w.Location, Roots: w.Roots, StorageRole: w.StorageRole})
}

func updateWarehouse(ctx context.Context, r *request, w api.UpdateWarehouse) (any, error) {
	if w.Name != "" && w.Name != r.param("warehouse") {
		return nil, badRequest("Invalid name %.100q: a warehouse cannot be renamed", w.Name)
	}
	return noContent, r.call.Admin().UpdateWarehouse(ctx, r.param("warehouse"), admin.WarehouseUpdate{Location: w.Location, Roots: w.Roots, StorageRole: w.StorageRole})
}

func deleteWarehouse(ctx context.Context, r *request) (any, error) {
	return noContent, r.call.Admin().DeleteWarehouse(ctx, r.param("warehouse"))
}

func loadWarehouseProperties(ctx context.Context, r *request) (any, error) {
	stored, err := r.call.Admin().LoadWarehouseProperties(ctx)
	return api.WarehouseProperties{Properties: stored}, err
}

func updateWarehouseProperties(ctx context.Context, r *request, body api.UpdateProperties) (any, error) {
	return noContent, r.call.Admin().UpdateWarehouseProperties(ctx, body.Updates.Values(), body.Removals)
}
