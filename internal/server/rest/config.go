package rest

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/serac-catalog/serac/internal/catalog/txn"
)

func getConfig(ctx context.Context, r *request) (any, error) {
	if _, err := r.catalogURI(); err != nil {
		return nil, err
	}
	var endpoints []string
	for _, e := range Endpoints() {
		if strings.HasPrefix(e.Path, "/v1/{prefix}/") {
			endpoints = append(endpoints, e.Method+" "+e.Path)
		}
	}
	// As a default, the warehouse's mode costs a load nothing, and a table's own wins over it.
	properties, err := r.call.DB.WarehouseProperties(ctx)
	if err != nil {
		return nil, err
	}
	defaults := map[string]string{}
	maps.Copy(defaults, r.server.ClientDefaults)
	maps.Copy(defaults, withPlanningMode(r.clientDefaults(ctx), properties))
	return map[string]any{
		"defaults":                 defaults,
		"overrides":                map[string]string{"prefix": r.call.DB.Warehouse.Name},
		"endpoints":                endpoints,
		"idempotency-key-lifetime": fmt.Sprintf("PT%.0fM", txn.IdempotencyLifetime.Minutes()),
	}, nil
}
