package state

import (
	"context"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/store"
)

// Reread returns a pointer as it is now, or nil if its table no longer has that name.
func Reread(ctx context.Context, db *DB, p *item.Pointer) (*item.Pointer, error) {
	now, err := db.PointerAt(ctx, p.Kind, p.Ident())
	if err != nil || now == nil || now.ID != p.ID {
		return nil, err
	}
	return now, nil
}

// Advise sets some of a pointer's item.Precedence, on condition that one of its times is still as p has it.
func Advise(ctx context.Context, db *DB, p *item.Pointer, attribute string, wasMS int64, precedence any) error {
	changed, err := store.Marshal(precedence)
	if err != nil {
		return err
	}
	same := store.Equal(attribute, wasMS)
	if p.AsRead[attribute] == nil && wasMS == 0 {
		same = store.Missing(attribute)
	}
	return db.WriteOne(ctx, store.Action{Verb: store.Update, Key: db.Keys.Pointer(p.Kind, p.Ident()), Item: changed, If: []store.Condition{store.Equal("id", p.ID), same}})
}
