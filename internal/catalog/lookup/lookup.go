// Package lookup lists and finds pointers without reading a metadata file.
//
// It may import auth, the packages below that, and the ground.
package lookup

import (
	"context"

	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/store"
)

// Pointers returns those of the tables and views directly in a namespace. It reads no file.
func Pointers(ctx context.Context, authz *auth.Authorizer, ns naming.Namespace, req state.PageRequest) (state.Page[state.PointerInfo], error) {
	n, err := authz.ReadNamespace(ctx, ns, access.None)
	if err != nil {
		return state.Page[state.PointerInfo]{}, err
	}
	return state.List(ctx, authz.DB, store.Query{Partition: authz.DB.Keys.Pointers(journal.Table, ns)}, req, func(p item.Pointer) (state.PointerInfo, bool) {
		return authz.DB.Describe(&p), authz.ListsIn(n, &p)
	})
}

// PointerAt is Pointers for one name, and returns nil if the caller sees nothing there.
func PointerAt(ctx context.Context, authz *auth.Authorizer, id naming.Ident) (*state.PointerInfo, error) {
	return publicPointerAt(ctx, authz, journal.Table, id)
}

func publicPointerAt(ctx context.Context, authz *auth.Authorizer, kind journal.Kind, id naming.Ident) (*state.PointerInfo, error) {
	if _, err := authz.ReadNamespace(ctx, id.Namespace, access.None); err != nil {
		return nil, err
	}
	p, err := authz.DB.PointerAt(ctx, kind, id)
	if err != nil || p == nil || !p.Ident().Equal(id) || !authz.Describes(p) {
		return nil, err
	}
	return new(authz.DB.Describe(p)), nil
}

// PointerByID finds a table or view by its id, under whatever name it has now. It returns nil
// if it was dropped, and refuses with NoSuchTable if the journal no longer has its name.
func PointerByID(ctx context.Context, authz *auth.Authorizer, entityID string) (*state.PointerInfo, error) {
	p, err := authz.DB.PointerByID(ctx, entityID)
	if p == nil {
		return nil, err
	}
	if err := authz.Allow(ctx, access.Describe, authz.PointerSecurable(p), state.RefuseUnknownID(entityID)); err != nil {
		return nil, err
	}
	return new(authz.DB.Describe(p)), nil
}

// FunctionAt is PointerAt for a function.
func FunctionAt(ctx context.Context, authz *auth.Authorizer, id naming.Ident) (*state.PointerInfo, error) {
	return publicPointerAt(ctx, authz, journal.Function, id)
}

// Names returns the entities of one kind that are directly in a namespace.
func Names(ctx context.Context, authz *auth.Authorizer, kind journal.Kind, ns naming.Namespace, req state.PageRequest) (state.Page[naming.Ident], error) {
	n, err := authz.ReadNamespace(ctx, ns, access.None)
	if err != nil {
		return state.Page[naming.Ident]{}, err
	}
	visible := authz.SeesInside(authz.NamespaceSecurable(n))
	q := store.Query{Partition: authz.DB.Keys.Pointers(kind, ns)}
	return state.ListRows(ctx, authz.DB, q, req, []string{"kind", "id", "name"}, func(values []string) (naming.Ident, bool) {
		itsKind, id, name := journal.Kind(values[0]), values[1], values[2]
		return naming.Ident{Namespace: ns, Name: name}, itsKind == kind && visible(id)
	})
}
