// Package dropped keeps the state of dropped tables and views, and the lists of those that can be restored or await a purge.
//
// It may import txn, the packages below that, and the ground.
package dropped

import (
	"context"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/store"
)

// PutEntry plans an entry of one of the lists.
func PutEntry(tx *txn.Change, key store.Key, entry any) error {
	item, err := store.Encode(entry)
	tx.AddVersioned(store.Action{Verb: store.Put, Key: key, Item: item})
	return err
}

func putRestorable(tx *txn.Change, warehouse string, t *item.Tombstone) error {
	return PutEntry(tx, t.KeyIn(item.RestorableList, warehouse), item.Restorable{
		Object: naming.Object{Kind: t.Kind, Namespace: t.Namespace, Name: t.Name}, ID: t.ID, MetadataLocation: t.MetadataLocation, CreatedBy: t.CreatedBy, CreatedAtMS: t.CreatedAtMS,
		Guarded: item.Guarded{Lineage: t.Lineage, Owner: t.Owner}, Drop: t.Drop, Expires: t.UntilMS/1000 + 1,
	})
}

// AddToLists plans the entries of a new tombstone.
func AddToLists(tx *txn.Change, t *item.Tombstone) error {
	if t.UntilMS == 0 {
		return nil
	}
	if err := putRestorable(tx, tx.DB.Warehouse.Name, t); err != nil || !t.Purge {
		return err
	}
	return PutEntry(tx, t.KeyIn(item.PurgeList, tx.DB.Warehouse.Name), item.PendingPurge{ID: t.ID, UntilMS: t.UntilMS})
}

// HideFromList hides a forfeited table from listings. Whoever takes a location cannot delete
// items, so the entry stays until it expires, and that of a purge until it is due.
func HideFromList(tx *txn.Change, warehouse string, t *item.Tombstone) error {
	if t.UntilMS <= tx.Now.UnixMilli() {
		return nil
	}
	t.State = item.StateForfeited
	return putRestorable(tx, warehouse, t)
}

// RemoveFromLists plans to remove a tombstone's entries.
func RemoveFromLists(tx *txn.Change, t *item.Tombstone) {
	for _, list := range []string{item.RestorableList, item.PurgeList} {
		tx.AddVersioned(store.Action{Verb: store.Delete, Key: t.KeyIn(list, tx.DB.Warehouse.Name)})
	}
}

// Entry is a table or view that can be restored.
type Entry struct {
	EntityID         string           `json:"entity-id"`
	Kind             journal.Kind     `json:"kind"`
	Namespace        naming.Namespace `json:"namespace"`
	Name             string           `json:"name"`
	MetadataLocation string           `json:"metadata-location"`
	CreatedBy        string           `json:"created-by,omitzero"`
	CreatedAt        time.Time        `json:"created-at,omitzero"`
	DroppedBy        string           `json:"dropped-by"`
	DroppedAt        time.Time        `json:"dropped-at"`
	RestorableUntil  time.Time        `json:"restorable-until"`
	// Purge says that its files are to be deleted after that.
	Purge bool `json:"purge"`
	// Privilege is the caller's own on it. An undrop needs manage.
	Privilege string `json:"privilege"`
}

// List returns the restorable tables and views that the caller may describe, those
// with the least time left first. If named has a name, it returns only those that had it.
func List(ctx context.Context, authz *auth.Authorizer, named naming.Ident, req state.PageRequest) (state.Page[Entry], error) {
	now := authz.DB.Config.Now().UnixMilli()
	if req.Token == "" {
		req.Token = state.EncodeToken(journal.Stamp(now))
	}
	return state.List(ctx, authz.DB, store.Query{Partition: item.RestorableList + authz.DB.Warehouse.Name}, req, func(r item.Restorable) (Entry, bool) {
		level := authz.Rights().Level(authz.SecurableAt(r.Object, r.ID, r.Guarded).Path)
		listed := r.State == item.StateKept && r.UntilMS > now && r.WarehouseID == authz.DB.Warehouse.ID &&
			(named.Name == "" || named.Equal(naming.Ident{Namespace: r.Namespace, Name: r.Name})) && level >= access.Describe
		d := Entry{
			EntityID: r.ID, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name, MetadataLocation: r.MetadataLocation, DroppedBy: r.DroppedBy,
			DroppedAt: time.UnixMilli(r.DroppedAtMS).UTC(), RestorableUntil: time.UnixMilli(r.UntilMS).UTC(), Purge: r.Purge,
			Privilege: level.String(),
		}
		if r.CreatedAtMS != 0 {
			d.CreatedBy, d.CreatedAt = r.CreatedBy, time.UnixMilli(r.CreatedAtMS).UTC()
		}
		return d, listed
	})
}

// DuePurges returns the ids of the tables whose purge is due, and when the next one will be,
// or the zero time. It reads only those, and one page more.
func DuePurges(ctx context.Context, authz *auth.Authorizer) (due []string, next time.Time, err error) {
	if err := authz.Allow(ctx, access.Manage, authz.Top(), nil); err != nil {
		return nil, next, err
	}
	const pageSize = 25
	now := authz.DB.Config.Now().UnixMilli()
	for p, err := range state.Each[item.PendingPurge](ctx, authz.DB, store.Query{Partition: item.PurgeList + authz.DB.Warehouse.Name, Limit: pageSize}) {
		if err != nil {
			return nil, next, err
		}
		if p.UntilMS > now {
			return due, time.UnixMilli(p.UntilMS), nil
		}
		due = append(due, p.ID)
	}
	return due, next, nil
}
