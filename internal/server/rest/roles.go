package rest

import (
	"context"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/state"
)

func roleOf(r item.Role) api.Role { return api.Role{Entry: entryOf(r.Entry), Members: r.Members} }

func listRoles(ctx context.Context, r *request, paging state.PageRequest) (any, error) {
	roles, err := r.call.Admin().ListRoles(ctx, paging)
	return listing("roles", convert(roles.Entries, roleOf), roles.Next), err
}

func loadRole(ctx context.Context, r *request) (any, error) {
	found, grants, err := r.call.Admin().LoadRole(ctx, r.param("role"))
	role := roleOf(found)
	role.Grants = grantsOf(grants)
	return role, err
}

func createRole(ctx context.Context, r *request, body api.CreateRole) (any, error) {
	return noContent, r.call.Admin().CreateRole(ctx, body.Name, body.Members)
}

func changeMembers(ctx context.Context, r *request, body api.ChangeMembers) (any, error) {
	return noContent, r.call.Admin().ChangeMembers(ctx, r.param("role"), body.Add, body.Remove)
}

func deleteRole(ctx context.Context, r *request) (any, error) {
	return noContent, r.call.Admin().DeleteRole(ctx, r.param("role"))
}
