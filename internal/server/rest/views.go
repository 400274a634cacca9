package rest

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

func listViews(ctx context.Context, r *request, paging state.PageRequest) (any, error) {
	views, err := r.call.ListViews(ctx, r.namespace(), paging)
	return identifiersReply(views), err
}

type createViewRequest struct {
	Name       string         `json:"name"`
	Location   string         `json:"location"`
	Schema     jsontext.Value `json:"schema"`
	Version    jsontext.Value `json:"view-version"`
	Properties api.Properties `json:"properties"`
}

func createView(ctx context.Context, r *request, body createViewRequest) (any, error) {
	definition := metadata.ViewDefinition{Schema: body.Schema, Version: body.Version, Properties: body.Properties.Values()}
	return viewReply(r.call.CreateView(ctx, r.named(body.Name), body.Location, definition))
}

func registerView(ctx context.Context, r *request, body api.Register) (any, error) {
	return viewReply(r.call.RegisterView(ctx, r.named(body.Name), body.MetadataLocation))
}

func loadView(ctx context.Context, r *request) (any, error) {
	return viewReply(r.call.LoadView(ctx, r.view()))
}

func viewExists(ctx context.Context, r *request) (any, error) {
	return noContent, r.call.CheckView(ctx, r.view())
}

func replaceView(ctx context.Context, r *request, body commitRequest) (any, error) {
	if body.Updates == nil {
		return nil, badRequest(`Invalid request: a commit needs "updates"`)
	}
	if err := r.agreeWith(body.Identifier, r.view); err != nil {
		return nil, err
	}
	commit, err := metadata.ParseViewCommit(body.Requirements, body.Updates)
	if err != nil {
		return nil, err
	}
	return viewReply(r.call.CommitView(ctx, r.view(), commit))
}

func dropView(ctx context.Context, r *request, call *catalog.Call) (any, error) {
	return noContent, call.DropView(ctx, r.view())
}

func viewReply(view catalog.View, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return metadataReply(map[string]any{"metadata-location": view.MetadataLocation, "config": struct{}{}}, view.Metadata.JSON())
}
