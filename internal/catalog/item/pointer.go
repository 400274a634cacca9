package item

import (
	"maps"

	"github.com/serac-catalog/serac/internal/catalog/custody"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

// Pointer is the one item that says which metadata file is an entity's current one.
// Tables and views share a key space, so they cannot share a name. Functions have their own.
type Pointer struct {
	Kind journal.Kind `dynamodbav:"kind"`
	// ID is given by the catalog. UUID is the metadata's, and comes back when a file
	// is registered again.
	ID               string           `dynamodbav:"id"`
	UUID             string           `dynamodbav:"uuid"`
	Version          int64            `dynamodbav:"version"`
	MetadataLocation string           `dynamodbav:"metadata_location"`
	Namespace        naming.Namespace `dynamodbav:"namespace"`
	NamespaceID      string           `dynamodbav:"namespace_id"`
	Name             string           `dynamodbav:"name"`
	Claims           Claims           `dynamodbav:"claims"`
	// Registered says that someone else wrote its first files.
	Registered  bool   `dynamodbav:"registered,omitempty"`
	CreatedBy   string `dynamodbav:"created_by"`
	CreatedAtMS int64  `dynamodbav:"created_at"`
	// Restored is the epoch, once that is not the first.
	Restored int64 `dynamodbav:"restored,omitempty"`
	// Protected follows the metadata's serac.protected.
	Protected bool `dynamodbav:"protected,omitempty"`
	// Consent is nil until it has changed. See StoredConsent.
	Consent *custody.Consent `dynamodbav:"consent,omitempty"`
	// Exports counts the exports that left a note in the table's folder.
	Exports int64 `dynamodbav:"exports,omitempty"`
	Guarded
	provenance
	Precedence

	// ConsentChanged makes the next update of the pointer store its Consent.
	ConsentChanged bool `dynamodbav:"-"`
	// DefaultLocation is the folder that the catalog offered to a new entity.
	DefaultLocation objects.Location `dynamodbav:"-"`
	// AsRead is the item as it was read, with any attributes of a later release.
	AsRead store.Item `dynamodbav:"-"`
}

// Ident returns the entity's namespace and name.
func (p *Pointer) Ident() naming.Ident { return naming.Ident{Namespace: p.Namespace, Name: p.Name} }

// Unchanged is the condition of the swap. The id and version guard against the
// same location coming back through a drop and a registration.
func (p *Pointer) Unchanged() []store.Condition {
	return []store.Condition{
		store.Equal("metadata_location", p.MetadataLocation),
		store.Equal("id", p.ID),
		store.Equal("version", p.Version),
	}
}

// Next returns the journal record of the pointer's next version.
func (p *Pointer) Next(action journal.Action) journal.Record {
	return journal.Record{
		Kind: p.Kind, Entity: p.ID, Version: p.Version + 1, Action: action,
		Namespace: p.Namespace, Name: p.Name, UUID: p.UUID, MetadataLocation: p.MetadataLocation,
	}
}

// Moved returns the item of the pointer's next version, for a new key.
func (p *Pointer) Moved(changes map[string]any) (store.Item, error) {
	changes["version"] = p.Version + 1
	changed, err := store.Marshal(changes)
	item := maps.Clone(p.AsRead)
	maps.Copy(item, changed)
	return item, err
}

// Is reports whether the pointer exists, and has exactly this kind and name.
func (p *Pointer) Is(kind journal.Kind, id naming.Ident) bool {
	return p != nil && p.Kind == kind && p.Ident().Equal(id)
}

// Stage is the pointer of a staged create: a table that has its locations, and does not exist yet.
type Stage struct {
	*Pointer
	Expires int64 `dynamodbav:"expires"`
}
