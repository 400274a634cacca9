package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/recovery/backup"
	"github.com/serac-catalog/serac/internal/store/dynamo"
)

// openToRollForward makes a catalog where there is none, or for a dry run a temporary one.
func (r *restoration) openToRollForward(ctx context.Context) (err error) {
	r.place, err = r.openIfUsed(ctx)
	if r.place != nil || err != nil {
		return err
	}
	search := &r.forward.search
	if search.Warehouse.Scheme == "" {
		if r.flags.table != "" {
			return misuse("there is no catalog in %s; to rebuild one, name its warehouse, as in --warehouse s3://bucket/prefix", r.flags)
		}
		search.Warehouse, err = objects.FromPath(filepath.Join(r.flags.data, "warehouse"))
		if err != nil {
			return err
		}
	}
	scratch, err := os.MkdirTemp("", "serac-")
	if err != nil {
		return err
	}
	r.place, err = (placeFlags{data: scratch}).open(ctx, true)
	if err != nil {
		return errors.Join(err, os.RemoveAll(scratch))
	}
	closeStore := r.close
	r.close = func() error { return errors.Join(closeStore(), os.RemoveAll(scratch)) }
	if err := r.checkWarehouse(ctx); err != nil || r.forward.dryRun {
		return err
	}
	err = r.close()
	r.place = nil
	if err != nil {
		return err
	}
	return r.createCatalog(ctx)
}

// openIfUsed returns nil where no catalog has ever been.
func (r *restoration) openIfUsed(ctx context.Context) (*place, error) {
	if r.flags.table == "" {
		if info, err := os.Stat(filepath.Join(r.flags.data, "catalog.db")); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
			return nil, nil
		}
	}
	p, err := r.flags.open(ctx, false)
	if err != nil {
		return nil, err
	}
	header, err := p.store.Get(ctx, item.HeaderKey)
	if header == nil && err == nil {
		err = backup.CheckEmpty(ctx, p.store)
	}
	switch {
	case header != nil, errors.Is(err, backup.ErrNotEmpty):
		return p, nil
	case errors.Is(err, dynamo.ErrNoTable):
		err = nil
	}
	return nil, errors.Join(err, p.close())
}

// checkWarehouse demands a metadata file, so that a mistyped location does not make an empty catalog.
func (r *restoration) checkWarehouse(ctx context.Context) error {
	search := r.forward.search
	for _, folder := range append([]objects.Location{search.Warehouse}, search.Roots...) {
		for entry, err := range r.files.List(ctx, folder) {
			if err != nil || metadata.IsFileName(entry.At.Path) {
				return err
			}
		}
	}
	return fmt.Errorf("there is no catalog in %s, and no metadata file in %s to rebuild one from; see --warehouse", r.flags, search.Warehouse)
}

func (r *restoration) createCatalog(ctx context.Context) (err error) {
	r.place, err = r.flags.open(ctx, true)
	if err != nil {
		return err
	}
	if r.dynamo != nil {
		if err := r.dynamo.Equip(ctx); err != nil {
			return err
		}
	}
	warehouse := r.forward.search.Warehouse
	if err := catalog.New(state.Config{Store: r.store, Warehouse: warehouse}).Init(ctx); err != nil {
		return err
	}
	r.say("There was no catalog in %s, so one is rebuilt from %s. Files hold no roles, grants, clients or namespace properties.", r.flags, warehouse)
	return r.sayHowToServe(ctx, warehouse.String())
}
