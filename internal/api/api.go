// Package api declares the JSON bodies that the server and its Go clients share: those of the management API,
// which api/management.yaml describes, and the few of Iceberg's protocol that the command line sends.
// A reply that is an operation's own result, such as history.RollbackReport, is declared beside that operation.
// It may import nothing of Serac's.
package api

// The roots of the management API, and the one route that only `serac serve` has.
const (
	// WarehousePath holds the routes of one warehouse.
	WarehousePath = "/management/v1/{prefix}"
	// CatalogPath holds the routes that belong to no warehouse.
	CatalogPath = "/management/v1/catalog"
	// BackupPath hands out a backup. A Lambda function has neither the time nor the right to read a whole store.
	BackupPath = CatalogPath + "/backup"
)

// Warehouse is an entry of the list of warehouses, and the request to create one.
type Warehouse struct {
	Name        string   `json:"name"`
	Location    string   `json:"location"`
	Roots       []string `json:"allowed-roots"`
	StorageRole string   `json:"storage-role,omitempty"`
}

// UpdateWarehouse changes the members that it has.
type UpdateWarehouse struct {
	// Name may repeat the path's, so that an entry of the listing can be sent back.
	Name        string    `json:"name,omitzero"`
	Location    string    `json:"location,omitzero"`
	Roots       *[]string `json:"allowed-roots,omitzero"`
	StorageRole *string   `json:"storage-role,omitzero"`
}

// WarehouseProperties are the properties that a warehouse's tables inherit.
type WarehouseProperties struct {
	Properties map[string]string `json:"properties"`
}

// UpdateProperties sets and removes properties of a warehouse or a namespace.
type UpdateProperties struct {
	Updates  Properties `json:"updates,omitzero"`
	Removals []string   `json:"removals,omitzero"`
}

// Properties is a map of strings in a request, where null means absent.
type Properties map[string]*string

// Values returns the properties that are not null.
func (p Properties) Values() map[string]string {
	values := make(map[string]string, len(p))
	for key, value := range p {
		if value != nil {
			values[key] = *value
		}
	}
	return values
}
