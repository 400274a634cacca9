// Package deletion gathers the facts that custody's gate decides by, and holds the lease that keeps
// rollbacks out while a table's files are deleted. The gate itself is in package custody.
//
// It may import txn, guard, the packages below those, and the ground.
package deletion

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/custody"
	"github.com/serac-catalog/serac/internal/catalog/custody/loans"
	"github.com/serac-catalog/serac/internal/catalog/guard"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/parallel"
)

// Facts reads afresh all that decides whether a table with these properties may lose files.
func Facts(ctx context.Context, authz *auth.Authorizer, p *item.Pointer, properties map[string]string) (t custody.Table, err error) {
	t = custody.Table{ReadOnly: p.ReadOnly, Shared: p.Shared, Properties: properties}
	t.Consent, err = ConsentOf(ctx, authz.DB, p, properties)
	if err != nil {
		return t, err
	}
	over, err := guard.LayersOver(ctx, authz, p.Namespace)
	if err != nil {
		return t, err
	}
	t.Policy = over.Policy(p.InForce(properties))
	t.BadSetting = cmp.Or(guard.UnreadableGuard(naming.Object{Kind: journal.Table}, properties), over.UnreadableGuard())
	t.Paused, err = authz.DB.MaintenancePaused(ctx)
	return t, err
}

// searchInterval is how often the search for another writer goes through all of a table's locations.
const searchInterval = 24 * time.Hour

// GateOptions say how a gate searches for another writer.
type GateOptions struct {
	// Thorough makes it do so now, and final says that no search will follow.
	Thorough, Final bool
	// DryRun keeps the gate from storing what it learns.
	DryRun bool
	// Seen is custody.Search's Also.
	Seen []objects.Location
}

// Gate returns the gate to the files of a table, live or dropped, in a state.
func Gate(ctx context.Context, authz *auth.Authorizer, p *item.Pointer, table *metadata.Table, o GateOptions) (custody.Gate, error) {
	facts, err := Facts(ctx, authz, p, table.Properties())
	return custody.Gate{
		Table: facts, Files: authz.DB.Files(), Owns: p.Claims.Cover,
		OtherWriter: func(ctx context.Context) (string, error) {
			return findOtherWriter(ctx, authz.DB, p, table, facts.Consent, o)
		},
		Loans: func(ctx context.Context) (*loans.Loans, error) { return loansOf(ctx, authz.DB, p, o.DryRun) },
	}, err
}

func findOtherWriter(ctx context.Context, db *state.DB, p *item.Pointer, table *metadata.Table, consent custody.Consent, o GateOptions) (string, error) {
	s, err := ReadLease(ctx, db, p)
	if err != nil {
		return "", err
	}
	var folders item.Claims
	for _, text := range []string{state.MetadataFolder(table), naming.Below(table.Location(), "metadata"), naming.FolderOf(p.MetadataLocation)} {
		if at, err := objects.Parse(text); err == nil && p.Uses(at) && !folders.Cover(at) {
			folders = folders.With(at)
		}
	}
	now := db.Config.Now()
	var around []objects.Location
	if o.Thorough || now.Sub(time.UnixMilli(s.SearchedMS)) > searchInterval {
		around = p.Claims.Locations()
	}
	found, err := custody.Search{
		Table: table, MetadataLocation: p.MetadataLocation, Mark: db.MarkOf(p), ConsentMS: consent.AtMS, JudgedMS: consent.JudgedMS, Cleared: s.Cleared,
		CreatedMS: p.CreatedAtMS, Exports: p.Exports, Around: around,
		Files: custody.ConfinedTo(db.Files(), p.Uses), Folders: folders.Locations(), Also: o.Seen, Journal: db.JournalOf(ctx, p),
	}.Run(ctx)
	learnt := map[string]any{}
	if found.Cleared != s.Cleared {
		learnt["cleared"] = found.Cleared
	}
	if around != nil {
		learnt["searched"] = now.UnixMilli()
	}
	if err == nil && found.File == "" && len(learnt) > 0 && !o.DryRun && !o.Final {
		_ = updateLease(ctx, db, p, learnt) // it only saves the next search work
	}
	return found.File, err
}

// DeleteOldMetadata deletes those of some files that are the table's own metadata, if the gate allows.
func DeleteOldMetadata(ctx context.Context, authz *auth.Authorizer, p *item.Pointer, properties map[string]string, files []objects.Location) error {
	facts, err := Facts(ctx, authz, p, properties)
	if err != nil {
		return err
	}
	d, _ := custody.Gate{Table: facts, Files: authz.DB.Files(), Owns: p.Claims.Cover}.OpenForOldMetadata()
	if d == nil {
		return nil
	}
	// A log can name any path.
	files = slices.DeleteFunc(files, func(at objects.Location) bool { return errors.Is(d.Check(at), objects.ErrOutside) })
	return parallel.Every(files, func(at objects.Location) error { return d.Delete(ctx, at) })
}
