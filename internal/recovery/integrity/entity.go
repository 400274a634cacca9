package integrity

import (
	"strings"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

// entity is what the rules need of an item that has a journal. All are in memory at once, so
// it holds no more. The fields with capitals are those of item.Tombstone.
type entity struct {
	Kind                              journal.Kind
	ID, UUID, MetadataLocation, State string
	Namespace                         naming.Namespace
	NamespaceID, Name                 string
	Claims, Borrowed                  item.Claims
	Grants                            []item.Grantee
	Version, CreatedAtMS, UntilMS     int64
	Shared, Protected, Purge, dropped bool

	// lineage holds the ids of the namespaces above it, outermost first.
	lineage []string
	// children is a namespace's or a warehouse's, and storageRole a warehouse's.
	children    int64
	storageRole string

	key       store.Key
	warehouse string
	problems  []property.Problem
}

// newEntity copies the strings that it keeps. Those of a bbolt item are cut from one
// buffer, all of which any of them would keep in memory.
func (c *checker) newEntity(key store.Key, warehouse string, t *item.Tombstone) *entity {
	e := &entity{
		Kind: journal.Kind(c.intern(string(t.Kind))), ID: strings.Clone(t.ID), UUID: strings.Clone(t.UUID),
		MetadataLocation: strings.Clone(t.MetadataLocation), State: c.intern(t.State),
		Namespace: t.Namespace, NamespaceID: c.intern(t.NamespaceID), Name: strings.Clone(t.Name),
		Claims: t.Claims, Borrowed: t.Borrowed, Version: t.Version, CreatedAtMS: t.CreatedAtMS, UntilMS: t.UntilMS,
		Shared: t.Shared, Protected: t.Protected, Purge: t.Purge, dropped: item.KindOf(key) == item.TombstonePrefix,
		warehouse: c.intern(warehouse),
	}
	e.key = store.Key{Partition: c.intern(key.Partition), Sort: keep(key.Sort, e.Name)}
	for i, level := range e.Namespace {
		e.Namespace[i] = c.intern(level)
	}
	for _, locations := range []item.Claims{e.Claims, e.Borrowed} {
		for i, location := range locations {
			locations[i] = keep(location, e.MetadataLocation)
		}
	}
	for _, node := range t.Lineage {
		e.lineage = append(e.lineage, c.intern(node.ID))
	}
	for _, g := range t.Grants {
		e.Grants = append(e.Grants, item.Grantee{RoleID: c.intern(g.RoleID), Role: c.intern(g.Role), Privilege: c.intern(g.Privilege)})
	}
	return e
}

// intern returns the one copy of a string that many items have.
func (c *checker) intern(text string) string {
	kept, ok := c.interned[text]
	if !ok {
		kept = strings.Clone(text)
		c.interned[kept] = kept
	}
	return kept
}

// keep returns a copy of text, which takes no memory if a string that is kept already starts with it.
func keep(text, kept string) string {
	if strings.HasPrefix(kept, text) {
		return kept[:len(text)]
	}
	return strings.Clone(text)
}

// uses reports whether a file lies in one of the entity's locations.
func (e *entity) uses(at objects.Location) bool { return e.Claims.Cover(at) || e.Borrowed.Cover(at) }

// keyIn returns the key of a dropped entity's entry in one of the lists of drops.
func (e *entity) keyIn(list string) store.Key {
	t := item.Tombstone{Pointer: item.Pointer{ID: e.ID}, Drop: item.Drop{UntilMS: e.UntilMS}}
	return t.KeyIn(list, e.warehouse)
}
