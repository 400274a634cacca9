package rest

import (
	"bytes"
	"context"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/text/phrase"
)

const (
	managementPath = api.WarehousePath
	// The routes below catalogPath come first in the table, since a prefix would fit them too.
	catalogPath          = api.CatalogPath
	rolePath             = catalogPath + "/roles/{role}"
	principalPath        = catalogPath + "/principals/{principal}"
	warehousePath        = catalogPath + "/warehouses/{warehouse}"
	managedNamespacePath = managementPath + "/namespaces/{namespace}"
	managedTablePath     = managedNamespacePath + "/tables/{table}"
	managedFunctionPath  = managedNamespacePath + "/functions/{function}"
)

// Query parameters that several routes take.
const (
	pageQuery   = "pageToken&pageSize"
	objectQuery = "namespace&table&view&function&"
	filterQuery = "action&change&name&principal&"
	feedQuery   = "since&until&cursor&pageSize&" + filterQuery
	auditQuery  = "principal&entity-id&since&until&" + pageQuery
)

// managementGroups returns Serac's own routes, by the privilege that they need. One
// function serves each group, which keeps the stack within CloudFormation's limits.
// A route takes only the query parameters that follow the "?" in its path.
func managementGroups() []Function {
	return []Function{
		{Name: "readJournal", Endpoints: []Endpoint{
			{"listCatalogEvents", http.MethodGet, catalogPath + "/events?" + feedQuery, QueryFeed, with(eventPage, listEvents)},
			{"listCatalogAudit", http.MethodGet, catalogPath + "/audit?" + auditQuery, QueryFeed, with(object, listAudit)},
			{"listAudit", http.MethodGet, managementPath + "/audit?" + objectQuery + auditQuery, QueryFeed, with(object, listAudit)},
			{"listEvents", http.MethodGet, managementPath + "/events?" + feedQuery, QueryFeed, with(eventPage, listEvents)},
			{"listTableHistory", http.MethodGet, managedTablePath + "/history?" + filterQuery + pageQuery, lists, with(eventPage, listTableHistory)},
		}},
		{Name: "readAccess", Endpoints: []Endpoint{
			{"whoAmI", http.MethodGet, catalogPath + "/whoami", lists, whoAmI},
			{"listWarehouses", http.MethodGet, catalogPath + "/warehouses?" + pageQuery, lists, listWarehouses},
			{"listRoles", http.MethodGet, catalogPath + "/roles?" + pageQuery, lists, with(page, listRoles)},
			{"loadRole", http.MethodGet, rolePath, lists, loadRole},
			{"listPrincipals", http.MethodGet, catalogPath + "/principals?" + pageQuery, lists, with(page, listPrincipals)},
			{"listGrants", http.MethodGet, managementPath + "/grants?" + objectQuery + pageQuery, lists, with(object, listGrants)},
			{"loadWarehouseProperties", http.MethodGet, managementPath + "/properties", lists, loadWarehouseProperties},
			{"explainAccess", http.MethodGet, managementPath + "/access?" + objectQuery + "principal&group", lists, with(object, explainAccess)},
		}},
		{Name: "manageGrants", Endpoints: []Endpoint{
			{"setGrant", http.MethodPost, managementPath + "/grants", changesNames, withBody(setGrant)},
			{"updateWarehouseProperties", http.MethodPost, managementPath + "/properties", changesNames, withBody(updateWarehouseProperties)},
			{"revokeGrant", http.MethodPost, managementPath + "/revocations", changesNames | DeleteItems, withBody(revokeGrant)},
		}},
		{Name: "administer", Endpoints: []Endpoint{
			{"createRole", http.MethodPost, catalogPath + "/roles", changesNames, withBody(createRole)},
			{"changeMembers", http.MethodPost, rolePath + "/members", changesNames, withBody(changeMembers)},
			{"deleteRole", http.MethodDelete, rolePath, changesNames | DeleteItems, deleteRole},
			{"createPrincipal", http.MethodPost, catalogPath + "/principals", changesNames, withBody(createPrincipal)},
			{"rotateSecret", http.MethodPost, principalPath + "/rotate", changesNames, withBody(rotateSecret)},
			{"deletePrincipal", http.MethodDelete, principalPath, changesNames | DeleteItems, deletePrincipal},
			{"createWarehouse", http.MethodPost, catalogPath + "/warehouses", changesNames, withBody(createWarehouse)},
			{"updateWarehouse", http.MethodPut, warehousePath, changesNames, withBody(updateWarehouse)},
			{"deleteWarehouse", http.MethodDelete, warehousePath, changesNames | DeleteItems, deleteWarehouse},
		}},
		{Name: "readPointers", Endpoints: []Endpoint{
			{"listPointers", http.MethodGet, managedNamespacePath + "/pointers?name&function&" + pageQuery, lists, with(page, listPointers)},
			{"listNames", http.MethodGet, managementPath + "/names?" + pageQuery, lists, with(boundedPage, listNames)},
			{"listDropped", http.MethodGet, managementPath + "/dropped?namespace&name&" + pageQuery, lists, with(page, listDropped)},
		}},
		{Name: "importPointers", Endpoints: []Endpoint{
			{"importPointer", http.MethodPost, managedNamespacePath + "/imports", writesMetadata, withBody(importPointer)},
		}},
		{Name: "manageTables", Endpoints: []Endpoint{
			{"rollBackTable", http.MethodPost, managedTablePath + "/rollback", changesNames | ReadFiles | WriteFiles | DeleteFiles, withBody(rollBackTable)},
			{"undrop", http.MethodPost, managementPath + "/undrops", writesMetadata | DeleteItems, withBody(undrop)},
			{"adoptPointer", http.MethodPost, managedNamespacePath + "/adoptions", writesMetadata, withBody(adoptPointer)},
			{"exportPointer", http.MethodPost, managedNamespacePath + "/exports", changesNames | WriteFiles | DeleteFiles, withBody(exportPointer)},
		}},
		{Name: "readMaintenance", Endpoints: []Endpoint{
			{"loadMaintenance", http.MethodGet, maintenancePath + "?skip-health", GetItems | ReadFiles, loadMaintenance},
			{"listMaintenanceRuns", http.MethodGet, maintenancePath + "/runs?" + pageQuery, lists, with(eventPage, listMaintenanceRuns)},
			{"loadMaintenanceRequest", http.MethodGet, maintenancePath + "/requests/{request}", GetItems, loadMaintenanceRequest},
			{"compareTableVersions", http.MethodGet, managedTablePath + "/diff?from&to", lists | ReadFiles, compareTableVersions},
		}},
		{Name: "requestMaintenance", Endpoints: []Endpoint{
			{"requestMaintenance", http.MethodPost, maintenancePath + "/requests", changes | DeleteItems, withBody(requestMaintenance)},
		}},
		{Name: "manageFunctions", Endpoints: []Endpoint{
			{"putFunction", http.MethodPut, managedFunctionPath, writesMetadata, withBody(putFunction)},
			{"dropFunction", http.MethodDelete, managedFunctionPath + "?" + entityIDParameter, changesNames | DeleteItems | ReadFiles, with(conditionalCall, dropFunction)},
		}},
	}
}

// Iceberg's protocol has servers ignore what they do not know. Serac's own routes refuse it,
// because ignoring a misspelt member or parameter would widen a grant, or make a dry run real.

func (e Endpoint) isManagement() bool { return strings.HasPrefix(e.Path, "/management/") }

// strictly returns a management endpoint that refuses any query parameter but those after the "?" of its
// path in the table, and any body if its method takes none. withBody checks the other bodies.
func (e Endpoint) strictly() Endpoint {
	path, query, _ := strings.Cut(e.Path, "?")
	known, handle := strings.Fields(strings.ReplaceAll(query, "&", " ")), e.handle
	e.Path = path
	e.handle = func(ctx context.Context, r *request) (any, error) {
		if err := r.refuseUnknown(known); err != nil {
			return nil, err
		}
		return handle(ctx, r)
	}
	return e
}

func (r *request) refuseUnknown(known []string) error {
	for _, name := range slices.Sorted(maps.Keys(r.query)) {
		if !slices.Contains(known, name) {
			return badRequest("Invalid request: unknown query parameter %.100q; %s", name, alternatives(name, known))
		}
		if len(r.query[name]) > 1 && name != "group" {
			return badRequest("Invalid request: the query parameter %s is given more than once", name)
		}
	}
	if r.takesBody() {
		return nil
	}
	return r.refuseMembers()
}

// refuseMembers passes only a body that is missing, or an empty object.
func (r *request) refuseMembers() error {
	if len(bytes.TrimSpace(r.body)) == 0 {
		return nil
	}
	return r.decode(&struct{}{})
}

func refuseUnknownMember(at jsontext.Pointer, known []string) error {
	return badRequest("Invalid request: unknown member %.200s; %s", at, alternatives(at.LastToken(), known))
}

func membersOf(t reflect.Type) (names []string) {
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names
}

// alternatives names the nearest known name, or all of them if none is near.
func alternatives(unknown string, known []string) string {
	if len(known) == 0 {
		return "this route takes none"
	}
	if nearest, edits := phrase.Nearest(unknown, known); edits <= len(nearest)/2 {
		return "the nearest is " + nearest
	}
	return "use " + strings.Join(known, ", ")
}
