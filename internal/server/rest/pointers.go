package rest

import (
	"context"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/lookup"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/migrate/transfer"
)

// listNames is always in pages, since a warehouse has no bound.
func listNames(ctx context.Context, r *request, paging state.PageRequest) (any, error) {
	names, err := lookup.Walk(ctx, r.call.Auth, paging)
	return listing("names", names.Entries, names.Next), err
}

// listPointers answers with a page of the namespace's pointers, or the one that the query names.
func listPointers(ctx context.Context, r *request, paging state.PageRequest) (any, error) {
	switch name := r.query.Get("name"); {
	case r.query.Has("function") && name != "":
		return nil, badRequest("Invalid request: give name or function, and not both")
	case r.query.Has("function"):
		return onePointer(lookup.FunctionAt(ctx, r.call.Auth, r.named(r.query.Get("function"))))
	case name != "":
		return onePointer(lookup.PointerAt(ctx, r.call.Auth, r.named(name)))
	}
	pointers, err := lookup.Pointers(ctx, r.call.Auth, r.namespace(), paging)
	return listing("pointers", pointers.Entries, pointers.Next), err
}

func onePointer(found *state.PointerInfo, err error) (any, error) {
	if found == nil {
		return listing("pointers", []state.PointerInfo{}, ""), err
	}
	return listing("pointers", []state.PointerInfo{*found}, ""), err
}

func importPointer(ctx context.Context, r *request, body transfer.ImportRequest) (any, error) {
	if body.Kind != journal.Table && body.Kind != journal.View {
		return nil, badRequest("Invalid kind %.40q: it must be table or view", body.Kind)
	}
	body.Source.MetadataLocation, body.Source.Adopted = body.MetadataLocation, false
	return transfer.Import(ctx, r.call, r.named(body.Name), body)
}

func adoptPointer(ctx context.Context, r *request, body transfer.AdoptRequest) (any, error) {
	return transfer.Adopt(ctx, r.call, r.named(body.Name), body.MetadataLocation)
}

func exportPointer(ctx context.Context, r *request, body transfer.ExportRequest) (any, error) {
	return transfer.Export(ctx, r.call, r.named(body.Name), body)
}
