package rest

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// listFunctions spells a name as one array of levels, unlike the other listings.
func listFunctions(ctx context.Context, r *request, paging state.PageRequest) (any, error) {
	functions, err := r.call.ListFunctions(ctx, r.namespace(), paging)
	return listing("identifiers", convert(functions.Entries, naming.Ident.Levels), functions.Next), err
}

func loadFunction(ctx context.Context, r *request) (any, error) {
	return functionReply(r.call.LoadFunction(ctx, r.function()))
}

func putFunction(ctx context.Context, r *request, body jsontext.Value) (any, error) {
	if err := checkFunctionMembers(body); err != nil {
		return nil, err
	}
	f, err := metadata.ParseFunction(body)
	if err != nil {
		return nil, err
	}
	return functionReply(r.call.PutFunction(ctx, r.function(), f))
}

func dropFunction(ctx context.Context, r *request, call *catalog.Call) (any, error) {
	return noContent, call.DropFunction(ctx, r.function())
}

func functionReply(f catalog.Function, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return metadataReply(map[string]string{"metadata-location": f.MetadataLocation}, f.Metadata.JSON())
}
