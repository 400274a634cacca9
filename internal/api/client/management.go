package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/serac-catalog/serac/internal/api"
)

// These calls have bodies from package api. Any other route is called with Do.

const (
	warehousesPath = api.CatalogPath + "/warehouses"
	rolesPath      = api.CatalogPath + "/roles"
	principalsPath = api.CatalogPath + "/principals"
)

func call[Reply any](ctx context.Context, c *Client, method, path string, query url.Values, body any) (Reply, error) {
	var reply Reply
	err := c.Do(ctx, method, path, query, body, &reply)
	return reply, err
}

// WhoAmI returns who the catalog takes the caller for.
func (c *Client) WhoAmI(ctx context.Context) (api.Caller, error) {
	return call[api.Caller](ctx, c, http.MethodGet, api.CatalogPath+"/whoami", nil, nil)
}

// Warehouses lists the warehouses in which the caller has a grant.
func (c *Client) Warehouses(ctx context.Context) ([]api.Warehouse, error) {
	return AllPages[api.Warehouse](ctx, c, warehousesPath, url.Values{}, "warehouses")
}

// CreateWarehouse adds a warehouse to the catalog.
func (c *Client) CreateWarehouse(ctx context.Context, w api.Warehouse) error {
	return c.Do(ctx, http.MethodPost, warehousesPath, nil, w, nil)
}

// UpdateWarehouse changes a warehouse's settings.
func (c *Client) UpdateWarehouse(ctx context.Context, name string, update api.UpdateWarehouse) error {
	return c.Do(ctx, http.MethodPut, warehousesPath+"/"+Escape(name), nil, update, nil)
}

// DeleteWarehouse removes an empty warehouse.
func (c *Client) DeleteWarehouse(ctx context.Context, name string) error {
	return c.Do(ctx, http.MethodDelete, warehousesPath+"/"+Escape(name), nil, nil, nil)
}

// Properties returns the properties of the client's warehouse.
func (c *Client) Properties(ctx context.Context) (map[string]string, error) {
	reply, err := call[api.WarehouseProperties](ctx, c, http.MethodGet, api.WarehousePath+"/properties", nil, nil)
	return reply.Properties, err
}

// UpdateProperties changes the properties of the client's warehouse.
func (c *Client) UpdateProperties(ctx context.Context, update api.UpdateProperties) error {
	return c.Do(ctx, http.MethodPost, api.WarehousePath+"/properties", nil, update, nil)
}

// Principals lists the clients that log in with a secret.
func (c *Client) Principals(ctx context.Context) ([]api.Entry, error) {
	return AllPages[api.Entry](ctx, c, principalsPath, url.Values{}, "principals")
}

// CreatePrincipal returns the new principal's credential.
func (c *Client) CreatePrincipal(ctx context.Context, p api.CreatePrincipal) (api.Credential, error) {
	return call[api.Credential](ctx, c, http.MethodPost, principalsPath, nil, p)
}

// RotateSecret returns a principal's new credential.
func (c *Client) RotateSecret(ctx context.Context, name string, r api.RotateSecret) (api.Credential, error) {
	return call[api.Credential](ctx, c, http.MethodPost, principalsPath+"/"+Escape(name)+"/rotate", nil, r)
}

// DeletePrincipal removes a principal, and ends its tokens.
func (c *Client) DeletePrincipal(ctx context.Context, name string) error {
	return c.Do(ctx, http.MethodDelete, principalsPath+"/"+Escape(name), nil, nil, nil)
}

// Roles lists the roles, without their grants.
func (c *Client) Roles(ctx context.Context) ([]api.Role, error) {
	return AllPages[api.Role](ctx, c, rolesPath, url.Values{}, "roles")
}

// Role returns a role, with its grants in every warehouse.
func (c *Client) Role(ctx context.Context, name string) (api.Role, error) {
	return call[api.Role](ctx, c, http.MethodGet, rolesPath+"/"+Escape(name), nil, nil)
}

// CreateRole adds a role to the catalog.
func (c *Client) CreateRole(ctx context.Context, r api.CreateRole) error {
	return c.Do(ctx, http.MethodPost, rolesPath, nil, r, nil)
}

// ChangeMembers changes who has a role.
func (c *Client) ChangeMembers(ctx context.Context, role string, change api.ChangeMembers) error {
	return c.Do(ctx, http.MethodPost, rolesPath+"/"+Escape(role)+"/members", nil, change, nil)
}

// DeleteRole removes a role and its grants.
func (c *Client) DeleteRole(ctx context.Context, name string) error {
	return c.Do(ctx, http.MethodDelete, rolesPath+"/"+Escape(name), nil, nil, nil)
}

// Grants lists the grants on an object itself.
func (c *Client) Grants(ctx context.Context, on api.Object) ([]api.Grant, error) {
	return AllPages[api.Grant](ctx, c, api.WarehousePath+"/grants", ObjectQuery(on), "grants")
}

// SetGrant gives a role a privilege on an object.
func (c *Client) SetGrant(ctx context.Context, g api.SetGrant) error {
	return c.Do(ctx, http.MethodPost, api.WarehousePath+"/grants", nil, g, nil)
}

// RevokeGrant takes a role's privilege on an object away.
func (c *Client) RevokeGrant(ctx context.Context, g api.RevokeGrant) error {
	return c.Do(ctx, http.MethodPost, api.WarehousePath+"/revocations", nil, g, nil)
}

// ExplainAccess says what a member with some groups may do with an object. An empty member is the caller.
func (c *Client) ExplainAccess(ctx context.Context, on api.Object, member string, groups []string) (api.Explanation, error) {
	query := ObjectQuery(on)
	query["group"] = groups
	if member != "" {
		query.Set("principal", member)
	}
	return call[api.Explanation](ctx, c, http.MethodGet, api.WarehousePath+"/access", query, nil)
}

// Health returns the findings on a table, given its TablePath. The catalog reads manifests for them.
func (c *Client) Health(ctx context.Context, tablePath string) ([]api.Finding, error) {
	status, err := call[api.Maintenance](ctx, c, http.MethodGet, "/management"+tablePath+"/maintenance", nil, nil)
	return status.Health, err
}

// Maintenance returns the state of a table's maintenance without its health, given the table's TablePath.
func (c *Client) Maintenance(ctx context.Context, tablePath string) (api.Maintenance, error) {
	return call[api.Maintenance](ctx, c, http.MethodGet, "/management"+tablePath+"/maintenance", url.Values{"skip-health": {"true"}}, nil)
}
