package rest

import (
	"context"
	"time"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog/access"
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

func listPrincipals(ctx context.Context, r *request, paging state.PageRequest) (any, error) {
	clients, err := r.call.Admin().ListClients(ctx, paging)
	return listing("principals", convert(clients.Entries, func(c item.Client) api.Entry { return entryOf(c.Entry) }), clients.Next), err
}

func createPrincipal(ctx context.Context, r *request, body api.CreatePrincipal) (any, error) {
	secret, err := r.call.Admin().CreateClient(ctx, body.Name, body.Roles)
	return credentialReply(body.Name, secret, err)
}

func rotateSecret(ctx context.Context, r *request, body api.RotateSecret) (any, error) {
	secret, err := r.call.Admin().RotateSecret(ctx, r.param("principal"), time.Duration(body.GraceSeconds)*time.Second)
	return credentialReply(r.param("principal"), secret, err)
}

func credentialReply(name, secret string, err error) (any, error) {
	answer, _ := replyOf(api.Credential{ID: name, Secret: secret, Subject: access.ClientPrefix + name}) // strings always marshal
	return answer.secret(), err
}

func deletePrincipal(ctx context.Context, r *request) (any, error) {
	return noContent, r.call.Admin().DeleteClient(ctx, r.param("principal"))
}

func entryOf(e item.Entry) api.Entry {
	return api.Entry{Name: e.Name, CreatedBy: e.CreatedBy, CreatedAt: time.UnixMilli(e.CreatedAtMS).UTC()}
}
