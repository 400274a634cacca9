package rest

import (
	"context"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/dropped"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/state"
)

func listDropped(ctx context.Context, r *request, paging state.PageRequest) (any, error) {
	named := naming.Ident{Namespace: levels(r.query.Get("namespace")), Name: r.query.Get("name")}
	if (named.Name == "") != (r.query.Get("namespace") == "") {
		return nil, badRequest("Invalid request: give both namespace and name, or neither")
	}
	found, err := dropped.List(ctx, r.call.Auth, named, paging)
	return api.DroppedPage[dropped.Entry]{Dropped: found.Entries, Next: pageToken(found.Next), RetentionMS: r.call.DB.Config.DropRetention.Milliseconds()}, err
}

func undrop(ctx context.Context, r *request, body api.Undrop) (any, error) {
	if body.EntityID == "" {
		return nil, badRequest(`Invalid request: an undrop needs "entity-id"`)
	}
	return r.call.Undrop(ctx, body.EntityID, catalog.Undrop{
		As: naming.Ident{Namespace: body.Namespace, Name: body.Name}, SkipFileCheck: body.SkipFileCheck,
	})
}
