package rest

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

func listTables(ctx context.Context, r *request, paging state.PageRequest) (any, error) {
	tables, err := r.call.ListTables(ctx, r.namespace(), paging)
	return listing("identifiers", convert(tables.Entries, identifierOf), tables.Next), err
}

type createTableRequest struct {
	Name       string         `json:"name"`
	Location   string         `json:"location"`
	Schema     jsontext.Value `json:"schema"`
	Spec       jsontext.Value `json:"partition-spec"`
	Order      jsontext.Value `json:"write-order"`
	Stage      bool           `json:"stage-create"`
	Properties api.Properties `json:"properties"`
}

func createTable(ctx context.Context, r *request, body createTableRequest) (any, error) {
	table, err := r.call.CreateTable(ctx, catalog.NewTable{
		Ident:    r.named(body.Name),
		Location: body.Location,
		Stage:    body.Stage,
		Definition: metadata.TableDefinition{
			Schema: body.Schema, Spec: body.Spec, Order: body.Order, Properties: body.Properties.Values(),
		},
	})
	if err != nil {
		return nil, err
	}
	return r.tableReply(table, false, r.delegateNew(ctx, r.named(body.Name), table))
}

func registerTable(ctx context.Context, r *request, body api.Register) (any, error) {
	table, err := r.call.RegisterTable(ctx, r.named(body.Name), body.MetadataLocation, body.Overwrite)
	if err != nil {
		return nil, err
	}
	return r.tableReply(table, false, r.delegateNew(ctx, r.named(body.Name), table))
}

func unregisterTable(ctx context.Context, r *request) (any, error) {
	table, err := r.call.UnregisterTable(ctx, r.table())
	if err != nil {
		return nil, err
	}
	return committedReply(table)
}

func tableExists(ctx context.Context, r *request) (any, error) {
	return noContent, r.call.CheckTable(ctx, r.table())
}

func dropTable(ctx context.Context, r *request) (any, error) {
	purge, purgeErr := r.flag("purgeRequested")
	call, callErr := conditionalCall(r)
	if err := cmp.Or(purgeErr, callErr); err != nil {
		return nil, err
	}
	return noContent, call.DropTable(ctx, r.table(), purge)
}

// renaming returns the handler that renames a table or a view.
func renaming(rename func(*catalog.Call, context.Context, naming.Ident, naming.Ident) error) handler {
	return withBody(func(ctx context.Context, r *request, body api.Rename) (any, error) {
		call, err := conditionalCall(r)
		if err != nil {
			return nil, err
		}
		if body.Source == nil || body.Destination == nil {
			return nil, badRequest(`Invalid request: a rename needs "source" and "destination"`)
		}
		return noContent, rename(call, ctx, identOf(body.Source), identOf(body.Destination))
	})
}
