package integrity

import (
	"fmt"
	"slices"
	"strings"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/store"
)

// read decodes an item by its kind, and remembers what the checks need of it.
func (c *checker) read(stored store.Item) {
	switch key := stored.Key(); item.KindOf(key) {
	case item.HeaderPartition:
		var header item.Header
		if key == item.HeaderKey && c.decode(stored, &header) {
			c.epoch = header.Epoch
		}
	case item.PointerPrefix, item.FunctionPrefix, item.TombstonePrefix, item.NamespacePrefix:
		c.readEntity(stored, item.ScopeOf(key))
	case item.WarehousePartition, item.RolePartition, item.ClientPartition:
		c.readEntity(stored, item.WholeCatalog)
	case item.JournalPrefix, item.AuditPrefix:
		c.readRecord(stored)
	case item.ClaimPrefix:
		c.readPath(stored)
	case item.RestorableList, item.PurgeList:
		c.readListing(stored)
	case item.GrantPrefix:
		c.readGrant(stored)
	case item.TaskPrefix, item.AgendaPrefix, item.StagePrefix, item.PolicyPartition, item.SigningKeyPartition, item.CursorPrefix,
		item.ReceiptPrefix, item.FencePrefix, item.PlanPrefix, item.LinePrefix, item.MaintenancePrefix, item.LoansPrefix:
		c.decode(stored, &struct{}{}) // only its format is checked
	}
}

func (c *checker) decode(stored store.Item, v any) bool {
	err := stored.Decode(v)
	if err != nil {
		c.violate(Format, itemName(stored.Key()), "it cannot be read: %v", err)
	}
	return err == nil
}

func itemName(key store.Key) string { return fmt.Sprintf("item %q %q", key.Partition, key.Sort) }

// entityKey is how the journal knows an entity.
type entityKey struct{ warehouse, id string }

// impliedKinds are those of the items that do not store their kind.
var impliedKinds = map[string]journal.Kind{
	item.NamespacePrefix: journal.Namespace, item.WarehousePartition: journal.Warehouse,
	item.RolePartition: journal.Role, item.ClientPartition: journal.Principal,
}

// readEntity reads every kind as a tombstone, which has nearly all the attributes of the others,
// so that an attribute on the wrong kind of item does not go unseen.
func (c *checker) readEntity(stored store.Item, warehouse string) {
	var tombstone item.Tombstone
	var namespace item.Namespace
	var settings item.WarehouseSettings
	if !c.decode(stored, &tombstone) || !c.decode(stored, &namespace) || !c.decode(stored, &settings) {
		return
	}
	e := c.newEntity(stored.Key(), warehouse, &tombstone)
	e.children, e.storageRole = namespace.Children, settings.StorageRole
	if kind, ok := impliedKinds[item.KindOf(e.key)]; ok {
		e.Kind, e.Namespace = kind, namespace.Levels
	} else if !hasFiles(e.Kind) {
		c.violate(Format, itemName(e.key), "it is of the unknown kind %q", e.Kind)
		return
	}
	if e.key == item.WarehouseKey(item.DefaultWarehouse) {
		e.ID, e.Name = item.DefaultWarehouse, item.DefaultWarehouse // Its item holds only grants.
	}
	if e.ID == "" || e.Version < 1 || (e.Kind == journal.Namespace && len(e.Namespace) == 0) {
		c.violate(Format, itemName(e.key), "it lacks an id, a version or a name")
		return
	}
	if e.Kind == journal.Warehouse || e.Kind == journal.Namespace {
		c.noteProperties(e, namespace.Properties) // a warehouse stores them alike
	}
	if e.key != e.properKey() {
		c.violate(Tree, e, "it is stored as %s, where its name does not lead", itemName(e.key))
	}
	if other := c.entities[entityKey{e.warehouse, e.ID}]; other != nil {
		c.violate(Version, e, "it has the same id as %s", other)
		if other.Version > e.Version {
			c.at[e.key] = e
			return
		}
	}
	c.entities[entityKey{e.warehouse, e.ID}], c.at[e.key] = e, e
}

func hasFiles(kind journal.Kind) bool {
	return kind == journal.Table || kind == journal.View || kind == journal.Function
}

// properKey returns the key that the entity's name leads to.
func (e *entity) properKey() store.Key {
	switch keys := (item.Keys{Warehouse: e.warehouse}); {
	case e.dropped:
		return item.TombstoneKey(e.warehouse, e.ID)
	case e.Kind == journal.Namespace:
		return keys.Namespace(e.Namespace)
	case hasFiles(e.Kind):
		return keys.Pointer(e.Kind, naming.Ident{Namespace: e.Namespace, Name: e.Name})
	}
	return store.Key{Partition: e.key.Partition, Sort: e.Name}
}

func (e *entity) String() string {
	kind := e.Kind
	if e.dropped {
		kind = "dropped " + kind
	}
	return describe(kind, fullName(e.Namespace, e.Name), entityKey{e.warehouse, e.ID})
}

// fullName parts the levels by a character that no name holds, so that it can be compared.
func fullName(namespace []string, name string) string {
	if name != "" {
		namespace = append(slices.Clip(namespace), name)
	}
	return strings.Join(namespace, "\x1f")
}

func dotted(fullName string) string { return strings.ReplaceAll(fullName, "\x1f", ".") }

func describe(kind journal.Kind, fullName string, key entityKey) string {
	where := ""
	if key.warehouse != item.DefaultWarehouse && key.warehouse != item.WholeCatalog {
		where = " in the warehouse " + key.warehouse
	}
	return fmt.Sprintf("%s %q%s (id %s)", kind, dotted(fullName), where, key.id)
}
