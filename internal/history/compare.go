package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/history/diff"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

// Compare says what changed from one version of a table to a later one. Version 0 is
// before the table existed. A nil to is the latest version, and a nil from the one before to.
func Compare(ctx context.Context, authz *auth.Authorizer, id naming.Ident, from, to *int64) (diff.Report, error) {
	p, err := authz.ReadPointer(ctx, journal.Table, id, access.Describe)
	if err != nil {
		return diff.Report{}, err
	}
	span := diff.Span{To: *cmp.Or(to, &p.Version)}
	span.From = *cmp.Or(from, new(span.To-1))
	switch {
	case span.To < 1 || span.To > p.Version:
		return diff.Report{}, refuseVersion(p, span.To)
	case span.From < 0 || span.From > p.Version:
		return diff.Report{}, refuseVersion(p, span.From)
	case span.From > span.To:
		return diff.Report{}, refusal.New(refusal.Invalid, "Cannot compare version %d of %s with version %d: give the earlier one first", span.From, id, span.To)
	}
	span.Records, err = recordsBetween(ctx, authz.DB, p, span.From, span.To)
	if err != nil {
		return diff.Report{}, err
	}
	if !span.KeepsMetadata() {
		err = readEnds(ctx, authz, p, &span)
	}
	if gone, ok := errors.AsType[lostState](err); ok {
		span.Lost, err = string(gone), nil
	}
	if err != nil {
		return diff.Report{}, err
	}
	return diff.Describe(span), nil
}

func refuseVersion(p *item.Pointer, version int64) error {
	return refusal.New(refusal.Invalid, "%s has no version %d: its versions are 1 to %d", p.Ident(), version, p.Version)
}

// recordsBetween returns the newest diff.MaxRecords after from and up to to, oldest first.
func recordsBetween(ctx context.Context, db *state.DB, p *item.Pointer, from, to int64) ([]journal.Record, error) {
	if from == to {
		return nil, nil
	}
	from = max(from, to-diff.MaxRecords)
	above := journal.Record{Warehouse: db.Warehouse.Name, Entity: p.ID, Version: to + 1}.Key()
	var records []journal.Record
	for r, err := range state.Each[journal.Record](ctx, db, store.Query{Partition: above.Partition, After: above.Sort, Descending: true, Limit: int(to - from)}) {
		if err != nil {
			return nil, err
		}
		if r.Version > from {
			records = append(records, r)
		}
		if r.Version <= from+1 {
			break
		}
	}
	slices.Reverse(records)
	return records, nil
}

// lostState says why the metadata of a version cannot be had.
type lostState string

func (l lostState) Error() string { return string(l) }

func readEnds(ctx context.Context, authz *auth.Authorizer, p *item.Pointer, span *diff.Span) (err error) {
	span.After, err = shownAt(ctx, authz.DB, p, span.To)
	if err != nil {
		return err
	}
	if span.From > 0 {
		span.Before, err = shownAt(ctx, authz.DB, p, span.From)
		if err != nil {
			return err
		}
	}
	// Whoever may read the table's files could open the old ones too. Others may learn no more than a load tells.
	if authz.Rights().Level(authz.PointerSecurable(p).Path) < access.Read {
		span.Public, err = tableIn(ctx, authz.DB, p, p.Version, p.MetadataLocation)
	}
	return err
}

// shownAt returns the file of a version, and what it holds of later versions that share it.
func shownAt(ctx context.Context, db *state.DB, p *item.Pointer, version int64) (state diff.State, err error) {
	location := p.MetadataLocation
	if version < p.Version {
		location, err = db.RecordedLocation(ctx, p, version)
		if err != nil {
			return state, err
		}
	}
	if location == "" {
		return state, lostState(fmt.Sprintf("version %d is older than the journal's retention", version))
	}
	for later := version + 1; later <= p.Version; later++ {
		r, err := db.RecordAt(ctx, p, later)
		if err != nil {
			return state, err
		}
		if !sharesFile(r) {
			break
		}
		for _, s := range r.Commit.Snapshots {
			state.Later = append(state.Later, s.ID)
		}
	}
	state.Table, err = tableIn(ctx, db, p, version, location)
	return state, err
}

// tableIn reads the file of a version, unless it lies where the table no longer has a claim.
func tableIn(ctx context.Context, db *state.DB, p *item.Pointer, version int64, location string) (*metadata.Table, error) {
	if d, ok := db.Cache.Get(state.KeyOf(p)); ok && location == p.MetadataLocation {
		return d.(*metadata.Table), nil
	}
	at, err := objects.Parse(location)
	if err != nil || !p.Uses(at) {
		return nil, lostState(fmt.Sprintf("version %d has no metadata file in the table's locations", version))
	}
	d, err := db.ReadDocument(ctx, journal.Table, at)
	if _, unfit := errors.AsType[*state.UnfitFile](err); unfit {
		return nil, lostState(fmt.Sprintf("the metadata file of version %d is damaged", version))
	}
	if errors.Is(err, objects.ErrNotFound) {
		return nil, lostState(fmt.Sprintf("the metadata file of version %d has been deleted", version))
	}
	if err != nil {
		return nil, err
	}
	return d.(*metadata.Table), nil
}
