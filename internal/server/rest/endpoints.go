package rest

import (
	"net/http"

	"github.com/serac-catalog/serac/internal/catalog"
)

// Endpoint is one operation. The table of them yields the router, the list in
// /v1/config, and the functions and roles of template.yaml.
type Endpoint struct {
	// Operation and Path are spelled as in Iceberg's OpenAPI document.
	Operation string
	Method    string
	Path      string
	Needs     Needs
	handle    handler
}

// Needs is the set of things that an operation does to the store and to files.
type Needs uint

// The things that an operation can need.
const (
	GetItems Needs = 1 << iota
	QueryItems
	PutItems
	UpdateItems
	DeleteItems
	CheckItems
	ReadFiles
	WriteFiles
	DeleteFiles
	// QueryFeed reads the time index of the journal.
	QueryFeed
	// AppendAudit puts items whose partition starts with journal.AuditPrefix.
	AppendAudit
	// PublishKeys puts items in item.SigningKeyPartition.
	PublishKeys
	// VendKeys assumes a storage role, to hand out its keys or to sign with them.
	VendKeys
	// KeepPlans puts items whose partition starts with catalog.PlanPrefix.
	KeepPlans
	// PlanScans runs Config.Planner, which hands large plans to a worker.
	PlanScans
)

// Has reports whether n includes all of other.
func (n Needs) Has(other Needs) bool { return n&other == other }

const (
	lists = GetItems | QueryItems
	// authorizes is added to every endpoint but getToken: it reads the caller's roles and
	// records a denial.
	authorizes = lists | AppendAudit
	// Every change reads, and puts a journal record.
	changes = GetItems | PutItems
	// Adding or removing a name updates its namespace, and checks a fence.
	changesNames = changes | UpdateItems | CheckItems
	// Claiming a location lists the claims below it.
	registers = changesNames | QueryItems | ReadFiles
	// A file that lost its race is deleted, and one whose reply was lost is read back.
	writesMetadata = registers | WriteFiles | DeleteFiles
)

// TokensPath is the one route whose body is read before its caller is known.
const TokensPath = "/v1/oauth/tokens"

const (
	configPath     = "/v1/config"
	namespacesPath = "/v1/{prefix}/namespaces"
	namespacePath  = namespacesPath + "/{namespace}"
	tablesPath     = namespacePath + "/tables"
	tablePath      = tablesPath + "/{table}"
	viewsPath      = namespacePath + "/views"
	viewPath       = viewsPath + "/{view}"
)

// protocolEndpoints returns the operations of Iceberg's protocol that are served.
func protocolEndpoints() []Endpoint {
	return []Endpoint{
		{"getConfig", http.MethodGet, configPath, 0, getConfig},
		{"getToken", http.MethodPost, TokensPath, GetItems | PublishKeys, getToken},

		{"listNamespaces", http.MethodGet, namespacesPath, lists, with(page, listNamespaces)},
		{"createNamespace", http.MethodPost, namespacesPath, changesNames, withBody(createNamespace)},
		{"loadNamespaceMetadata", http.MethodGet, namespacePath, GetItems, loadNamespace},
		{"namespaceExists", http.MethodHead, namespacePath, GetItems, namespaceExists},
		{"dropNamespace", http.MethodDelete, namespacePath, changesNames | DeleteItems, dropNamespace},
		{"updateProperties", http.MethodPost, namespacePath + "/properties", changes | UpdateItems, withBody(updateProperties)},

		{"listTables", http.MethodGet, tablesPath, lists, with(page, listTables)},
		{"createTable", http.MethodPost, tablesPath, writesMetadata | VendKeys, withBody(createTable)},
		{"loadTable", http.MethodGet, tablePath, GetItems | ReadFiles | VendKeys, loadTable},
		{"loadCredentials", http.MethodGet, tablePath + "/credentials", lists | VendKeys, loadCredentials},
		{"signRequest", http.MethodPost, tablePath + "/sign", lists | VendKeys, withBody(signRequest)},
		{"tableExists", http.MethodHead, tablePath, GetItems, tableExists},
		{"updateTable", http.MethodPost, tablePath, writesMetadata, withBody(updateTable)},
		{"dropTable", http.MethodDelete, tablePath, changesNames | DeleteItems | ReadFiles, dropTable},
		{"renameTable", http.MethodPost, "/v1/{prefix}/tables/rename", changesNames | DeleteItems, renaming((*catalog.Call).RenameTable)},
		{"reportMetrics", http.MethodPost, tablePath + "/metrics", GetItems, withBody(reportMetrics)},
		{"registerTable", http.MethodPost, namespacePath + "/register", writesMetadata | VendKeys, withBody(registerTable)},
		{"unregisterTable", http.MethodPost, tablePath + "/unregister", changesNames | DeleteItems | ReadFiles | WriteFiles | DeleteFiles, unregisterTable},
		{"commitTransaction", http.MethodPost, "/v1/{prefix}/transactions/commit", writesMetadata, withBody(commitTransaction)},

		{"planTableScan", http.MethodPost, tablePath + "/plan", GetItems | ReadFiles | VendKeys | KeepPlans | PlanScans, withBody(planTableScan)},
		{"fetchPlanningResult", http.MethodGet, tablePath + "/plan/{plan-id}", lists | VendKeys, fetchPlanningResult},
		{"cancelPlanning", http.MethodDelete, tablePath + "/plan/{plan-id}", GetItems | KeepPlans, cancelPlanning},
		{"fetchScanTasks", http.MethodPost, tablePath + "/tasks", lists, withBody(fetchScanTasks)},

		{"listViews", http.MethodGet, viewsPath, lists, with(page, listViews)},
		{"createView", http.MethodPost, viewsPath, writesMetadata, withBody(createView)},
		{"loadView", http.MethodGet, viewPath, GetItems | ReadFiles, loadView},
		{"viewExists", http.MethodHead, viewPath, GetItems, viewExists},
		{"replaceView", http.MethodPost, viewPath, writesMetadata, withBody(replaceView)},
		{"dropView", http.MethodDelete, viewPath, changesNames | DeleteItems | ReadFiles, with(conditionalCall, dropView)},
		{"renameView", http.MethodPost, "/v1/{prefix}/views/rename", changesNames | DeleteItems, renaming((*catalog.Call).RenameView)},
		{"registerView", http.MethodPost, namespacePath + "/register-view", registers, withBody(registerView)},

		{"listFunctions", http.MethodGet, namespacePath + "/functions", lists, with(page, listFunctions)},
		{"loadFunction", http.MethodGet, namespacePath + "/functions/{function}", GetItems | ReadFiles, loadFunction},
	}
}

// Function is a set of endpoints that one Lambda function serves under one role.
type Function struct {
	// Name is what Config.Operation selects it by.
	Name      string
	Endpoints []Endpoint
	Needs     Needs
}

// Functions returns the endpoints, grouped as they are deployed: one function for each
// operation of the protocol, and one for each group of management routes.
func Functions() []Function {
	var functions []Function
	for _, e := range protocolEndpoints() {
		functions = append(functions, Function{Name: e.Operation, Endpoints: []Endpoint{e}})
	}
	functions = append(functions, managementGroups()...)
	for i, f := range functions {
		for j, e := range f.Endpoints {
			if e.isManagement() {
				f.Endpoints[j] = e.strictly()
			}
			if e.Path != TokensPath {
				f.Endpoints[j].Needs |= authorizes
			}
			functions[i].Needs |= f.Endpoints[j].Needs
		}
	}
	return functions
}

// Endpoints returns every route that is served.
func Endpoints() []Endpoint {
	var endpoints []Endpoint
	for _, f := range Functions() {
		endpoints = append(endpoints, f.Endpoints...)
	}
	return endpoints
}
