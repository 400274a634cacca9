// Package transfer holds the catalog's operations that move a table or view between catalogs.
// Import registers another catalog's pointer or catches up with it, Adopt makes Serac the
// writer of what was imported, and Export records that another catalog is taking a table
// over. They run in the server; package migrate calls them from the command line.
//
// It may import catalog and the ground.
package transfer

import (
	"context"
	"strings"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/deletion"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/objects"
)

// maxSourceBytes keeps a pointer small, since every commit rewrites it.
const maxSourceBytes = 4096

// ImportRequest asks to register the metadata file that another catalog points at.
type ImportRequest struct {
	Name string `json:"name"`
	// MetadataLocation is how the API is told Source.MetadataLocation.
	MetadataLocation string       `json:"metadata-location"`
	Kind             journal.Kind `json:"kind"`
	// Source names the table in the other catalog, and its current metadata file.
	Source item.Origin `json:"source"`
	// ReadOnly refuses commits here until the table is adopted.
	ReadOnly bool `json:"read-only"`
	// Overwrite takes the source's side if both have changed, and brings back what was dropped here.
	Overwrite bool `json:"overwrite"`
	// AdmitShared accepts a location that another table uses too. It takes an administrator.
	AdmitShared bool `json:"admit-shared"`
	DryRun      bool `json:"dry-run"`
}

// The outcomes of an import. The last four change nothing.
const (
	Imported  = "imported"
	CaughtUp  = "updated"
	Unchanged = "unchanged"
	// Ahead means that it has changed here, and not at the source.
	Ahead = "ahead"
	// RenamedHere and DroppedHere have happened since an earlier import.
	RenamedHere = "renamed"
	DroppedHere = "dropped"
)

// ImportReport says what an import or an adoption did, or would do.
type ImportReport struct {
	Outcome string            `json:"outcome"`
	Pointer state.PointerInfo `json:"pointer"`
	// RenamedTo is set if the entity was found under another name.
	RenamedTo []string `json:"renamed-to,omitempty"`
}

// Import registers another catalog's table or view, or catches up with it. It writes no
// file, and is safe to repeat: it never discards a change that was made here.
func Import(ctx context.Context, c *catalog.Call, id naming.Ident, want ImportRequest) (report ImportReport, err error) {
	if s := want.Source; s.Catalog == "" || len(s.Catalog)+len(s.Name)+len(strings.Join(s.Namespace, ".")) > maxSourceBytes {
		return report, refusal.New(refusal.Invalid, "Invalid source: it needs a catalog, and its names can take %d bytes together", maxSourceBytes)
	}
	if want.AdmitShared {
		if err := c.Auth.AllowAdministrator(ctx); err != nil {
			return report, err
		}
	}
	// A repeat finds its own work done, so it needs no idempotency key.
	_, err = c.Under(txn.Idempotency{}).ApplyTo(ctx, want.Kind, id, func(ch *catalog.Change) (err error) {
		ch.Claims.BeginIntake(want.AdmitShared)
		report, err = importTo(ctx, ch, id, want)
		if want.DryRun {
			ch.Tx.Records, ch.Tx.Actions = nil, nil
		}
		return err
	})
	return report, err
}

// importTo plans an import: it catches up if the name exists, and registers it otherwise.
func importTo(ctx context.Context, ch *catalog.Change, id naming.Ident, want ImportRequest) (ImportReport, error) {
	p, err := ch.Auth.ReadPointer(ctx, want.Kind, id, access.Manage)
	if err == nil {
		return catchUp(ctx, ch, p, want)
	}
	if refusal.ReasonOf(err) != naming.MissingReasons[want.Kind] {
		return ImportReport{}, err
	}
	p, _, err = ch.NewPointer(ctx, want.Kind, id)
	if refusal.ReasonOf(err) == refusal.NoSuchNamespace && want.DryRun {
		p, err = dryRunPointer(ctx, ch, want.Kind, id)
	}
	if err != nil {
		return ImportReport{}, retryIfImported(ctx, ch, want.Kind, id, err)
	}
	if report, found, err := importedBefore(ctx, ch, want); found || err != nil {
		return report, err
	}
	p.Source, p.ReadOnly, p.MetadataLocation = &want.Source, want.ReadOnly, want.Source.MetadataLocation
	if err := ch.UnlessTaken(ctx, p, ch.TakeFile(ctx, p, p.MetadataLocation)); err != nil {
		return ImportReport{}, err
	}
	err = ch.PutPointer(p, p.Next(journal.Registered))
	return ImportReport{Outcome: Imported, Pointer: ch.DB.Describe(p)}, err
}

// retryIfImported returns txn.ErrLost, so that the change is planned again, if another import
// has just taken the name. Otherwise it returns err.
func retryIfImported(ctx context.Context, ch *catalog.Change, kind journal.Kind, id naming.Ident, err error) error {
	if p, _ := ch.DB.PointerAt(ctx, kind, id); refusal.ReasonOf(err) == refusal.AlreadyExists && p.Is(kind, id) && ch.Auth.Describes(p) {
		return txn.ErrLost
	}
	return err
}

// dryRunPointer stands in for Change.NewPointer in a dry run, which has created no namespace.
func dryRunPointer(ctx context.Context, ch *catalog.Change, kind journal.Kind, id naming.Ident) (*item.Pointer, error) {
	ch.Claims.Intake.Rehearsal = true
	return &item.Pointer{Kind: kind, ID: ch.Tx.Token, Namespace: id.Namespace, Name: id.Name}, ch.Auth.Allow(ctx, access.Manage, ch.Auth.Top(), nil)
}

// importedBefore looks, by its location, for an entity that has been renamed or dropped
// since it was imported.
func importedBefore(ctx context.Context, ch *catalog.Change, want ImportRequest) (report ImportReport, found bool, err error) {
	at, _ := objects.Parse(want.Source.MetadataLocation) // a bad location is refused later, when the file is read
	root, allowed := ch.DB.Warehouse.RootOf(at)
	if !allowed {
		return report, false, nil
	}
	h, err := ch.Claims.HolderAround(ctx, at, root)
	if err != nil || h.Owner == "" || h.Warehouse != ch.DB.Warehouse.Name {
		return report, false, err
	}
	var dropped item.Tombstone
	if stored, err := ch.DB.Read(ctx, item.TombstoneKey(h.Warehouse, h.Owner), &dropped); stored != nil || err != nil {
		found = !want.Overwrite && dropped.Source.Is(want.Source) && ch.Auth.Describes(&dropped.Pointer)
		return ImportReport{Outcome: DroppedHere, Pointer: ch.DB.Describe(&dropped.Pointer)}, found, err
	}
	p, err := ch.DB.PointerByID(ctx, h.Owner)
	if refusal.ReasonOf(err) == refusal.NoSuchTable {
		return report, false, nil
	}
	if p == nil || !p.Source.Is(want.Source) || ch.Auth.Rights().Level(ch.Auth.PointerSecurable(p).Path) < access.Manage {
		return report, false, err
	}
	report, err = catchUp(ctx, ch, p, want)
	if report.Outcome == Unchanged {
		report.Outcome = RenamedHere
	}
	report.RenamedTo = p.Ident().Levels()
	return report, true, err
}

// catchUp moves an imported pointer to the source's metadata file. It compares both sides with
// the last import, and refuses if both have changed since, unless want.Overwrite is set.
func catchUp(ctx context.Context, ch *catalog.Change, p *item.Pointer, want ImportRequest) (ImportReport, error) {
	theirs, before := want.Source.MetadataLocation, p.UUID
	known, same := p.Source.Is(want.Source), naming.SameFile(theirs, p.MetadataLocation)
	movedThere := !known || !naming.SameFile(theirs, p.Source.MetadataLocation)
	movedHere := !known || !naming.SameFile(p.MetadataLocation, p.Source.MetadataLocation)
	want.Source.Adopted = known && p.Source.Adopted
	readOnly := p.ReadOnly || (want.ReadOnly && !want.Source.Adopted)
	switch {
	case same && !movedThere && readOnly == p.ReadOnly, same && !known && !want.Overwrite:
		return ImportReport{Outcome: Unchanged, Pointer: ch.DB.Describe(p)}, nil
	case same || (want.Overwrite && movedThere):
	case !known:
		return ImportReport{}, refusal.New(refusal.AlreadyExists, "%s already exists: %s, and was not imported from there", naming.Noun(p.Kind), p.Ident())
	case !movedThere || ch.DB.HasPassed(ctx, p, theirs):
		return ImportReport{Outcome: Ahead, Pointer: ch.DB.Describe(p)}, nil
	case movedHere:
		return ImportReport{}, refusal.New(refusal.CommitFailed, "%s has changed on both sides: it is at %s here and at %s at the source. Nothing was changed; `serac import --overwrite` takes the source's side",
			p.Ident(), p.MetadataLocation, theirs)
	}
	p.Source, p.ReadOnly = &want.Source, readOnly
	repoint := ch.Repoint
	if movedHere { // and those changes are given up
		repoint = ch.Overwrite
	}
	if err := repoint(ctx, p, theirs); err != nil {
		return ImportReport{}, err
	}
	// Another table must not come into this one's grants unasked.
	if before != "" && !strings.EqualFold(before, p.UUID) && !p.Delta && (!known || !want.Overwrite) {
		return ImportReport{}, refusal.New(refusal.AlreadyExists, "%s already exists: %s, and the source has another of that name. Drop it here, and import again", naming.Noun(p.Kind), p.Ident())
	}
	p.Version, p.MetadataLocation = p.Version+1, theirs
	if same {
		return ImportReport{Outcome: Unchanged, Pointer: ch.DB.Describe(p)}, nil
	}
	return ImportReport{Outcome: CaughtUp, Pointer: ch.DB.Describe(p)}, nil
}

// AdoptRequest names an imported table or view, and the file that its source points at.
type AdoptRequest struct {
	Name             string `json:"name"`
	MetadataLocation string `json:"metadata-location"`
}

// Adopt makes this catalog the writer of an imported table or view. sourceLocation is the
// source's pointer as the caller has just read it, and is caught up with in the same change.
func Adopt(ctx context.Context, c *catalog.Call, id naming.Ident, sourceLocation string) (report ImportReport, err error) {
	_, err = c.Under(txn.Idempotency{}).ApplyTo(ctx, journal.Table, id, func(ch *catalog.Change) error {
		kind := journal.Table
		if p, _ := c.DB.PointerAt(ctx, kind, id); p != nil && c.Auth.Describes(p) {
			kind = p.Kind
		}
		p, err := c.Auth.ReadPointer(ctx, kind, id, access.Manage)
		if err != nil {
			return err
		}
		report, err = adopt(ctx, ch, p, sourceLocation)
		return err
	})
	return report, err
}

func adopt(ctx context.Context, ch *catalog.Change, p *item.Pointer, sourceLocation string) (ImportReport, error) {
	if p.Delta {
		return ImportReport{}, p.CheckWritable()
	}
	if p.Source == nil {
		return ImportReport{}, refusal.New(refusal.Invalid, "%s was not imported, so there is nothing to adopt", p.Ident())
	}
	adopted, source := p.Source.Adopted, *p.Source
	source.MetadataLocation = sourceLocation
	p.ReadOnly, p.Source.Adopted = false, true
	report, err := catchUp(ctx, ch, p, ImportRequest{Source: source})
	if err != nil || adopted {
		return report, err
	}
	if p.Kind == journal.Table && strings.HasPrefix(source.Catalog, "rest+") {
		if err := deletion.AddNote(ch.Tx, p, ch.DB.MarkOf(p).AdoptionNote(ch.Tx.Now.UnixMilli())); err != nil {
			return report, err
		}
	}
	if len(ch.Tx.Records) > 0 { // catchUp has moved the pointer, and its record serves for both
		ch.Tx.Records[len(ch.Tx.Records)-1].Action = journal.Adopted
		return report, nil
	}
	report.Pointer.Version++
	return report, ch.MovePointer(p, p.Next(journal.Adopted), p.Attributes())
}
