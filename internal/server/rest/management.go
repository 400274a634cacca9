package rest

import (
	"net/http"

	"github.com/serac-catalog/serac/internal/api"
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
			{"loadMaintenance", http.MethodGet, maintenancePath, GetItems | ReadFiles, loadMaintenance},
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
