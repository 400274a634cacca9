package rest

import (
	"context"

	"github.com/serac-catalog/serac/internal/catalog/lookup"
	"github.com/serac-catalog/serac/internal/catalog/state"
)

// listNames is always in pages, since a warehouse has no bound.
func listNames(ctx context.Context, r *request, paging state.PageRequest) (any, error) {
	names, err := lookup.Walk(ctx, r.call.Auth, paging)
	return listing("names", names.Entries, names.Next), err
}
