package state

import (
	"cmp"
	"context"
	"iter"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/store"
)

// RecordAt returns a record without an action if the version's has expired, or is yet to come.
func (db *DB) RecordAt(ctx context.Context, p *item.Pointer, version int64) (journal.Record, error) {
	r := journal.Record{Warehouse: db.Warehouse.Name, Entity: p.ID, Version: version}
	_, err := db.Read(ctx, r.Key(), &r)
	return r, err
}

// RecordedLocation asks the version's own record or, if that has expired, its successor's. It is "" if both have.
func (db *DB) RecordedLocation(ctx context.Context, p *item.Pointer, version int64) (string, error) {
	r, err := db.RecordAt(ctx, p, version)
	if err != nil || r.Action != "" {
		return cmp.Or(r.MetadataLocation, r.OldMetadataLocation), err // a drop has only the old one
	}
	next, err := db.RecordAt(ctx, p, version+1)
	return cmp.Or(next.OldMetadataLocation, next.MetadataLocation), err
}

// JournalOf yields an entity's records, newest first.
func (db *DB) JournalOf(ctx context.Context, p *item.Pointer) iter.Seq2[journal.Record, error] {
	return Each[journal.Record](ctx, db, store.Query{Partition: journal.Partition(db.Warehouse.Name, p.ID), Descending: true})
}
