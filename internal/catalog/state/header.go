package state

import (
	"context"
	"errors"
	"fmt"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

var errRestoring = refusal.New(refusal.Busy, "A restore of this catalog has not finished; wait for it, or run the same `serac restore` again")

// Init prepares a new store, and checks that a used one can be opened with this
// configuration.
func (r *Root) Init(ctx context.Context) error {
	db := r.db
	var h item.Header
	stored, err := db.Read(ctx, item.HeaderKey, &h)
	if err != nil {
		return err
	}
	if stored != nil {
		return db.checkHeader(h)
	}
	if err := db.Config.Warehouse.CheckRoot(); err != nil {
		return err
	}
	stored, err = store.Encode(item.Header{Epoch: item.FirstEpoch, Warehouse: db.Config.Warehouse.String()})
	if err != nil {
		return err
	}
	err = db.WriteOne(ctx, store.Action{Verb: store.Put, Key: item.HeaderKey, Item: stored, If: []store.Condition{store.Absent()}})
	if FailedCondition(err) || errors.Is(err, store.ErrBusy) {
		return r.Init(ctx)
	}
	return err
}

func (db *DB) checkHeader(h item.Header) error {
	if h.Restoring != "" {
		return errRestoring
	}
	if h.Warehouse == "" {
		return nil
	}
	original, err := objects.Parse(h.Warehouse)
	if err != nil {
		return err
	}
	if _, ok := db.defaultWarehouse().RootOf(original); !ok {
		return fmt.Errorf("this catalog was created with its warehouse at %s, not %s; Iceberg's files hold absolute paths, so the warehouse has to stay there",
			original, db.Config.Warehouse)
	}
	return nil
}
