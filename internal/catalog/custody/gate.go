// Package custody decides whether Serac may delete a table's files, and is the only code that deletes them.
//
// Iceberg's files do not say who else uses them. So a file goes only if the table is this
// catalog's by consent, no other catalog writes to it, and no other table names the file.
// docs/guides/custody.md is the guide.
//
// It may import custody/loans, catalog/journal and the ground.
package custody

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/serac-catalog/serac/internal/catalog/custody/loans"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/objects"
)

// PausedReason is why no file is deleted between a restore and `serac restore --resume-maintenance`.
const PausedReason = "maintenance is paused after a restore"

var (
	// ErrBorrowed is Delete's answer for a file that another table names. The file stays, and the work goes on.
	ErrBorrowed = errors.New("another table names the file")
)

// Table is what the catalog knows of a table without a look at the storage.
type Table struct {
	Consent Consent
	// ReadOnly says that another catalog is its writer, and Shared that another table lies in its locations.
	ReadOnly, Shared bool
	Paused           bool
	// Properties are its own, and Policy those that hold with what it inherits.
	Properties, Policy map[string]string
	// BadSetting describes a stored property that cannot be understood, and may be meant to keep files.
	BadSetting string
}

// WhyKeepFiles says why none of the table's files may be deleted, or "".
func (t Table) WhyKeepFiles() string {
	_, ownsSet := t.Properties[property.OwnsFiles.Name]
	switch {
	case !property.GCEnabled.IsTrue(t.Policy): // To Java, any other value is false too.
		return property.GCEnabled.Name + " is false"
	case t.ReadOnly:
		return "the table is read-only"
	case t.Shared:
		return "the table shares a location with another"
	case t.Consent.Standing != Given:
		return t.Consent.Reason()
	case t.BadSetting != "":
		return t.BadSetting
	case ownsSet && !property.OwnsFiles.IsTrue(t.Properties):
		return property.OwnsFiles.Name + " is false"
	case t.Paused:
		return PausedReason
	}
	return ""
}

// Gate is all that stands between a table's files and their deletion.
type Gate struct {
	Table
	Files objects.Store
	// Owns reports whether a file lies in the locations that are the table's alone.
	Owns func(objects.Location) bool
	// OtherWriter returns the file of a search's Finding.
	OtherWriter func(context.Context) (string, error)
	// Loans returns the table's files that other tables name.
	Loans func(context.Context) (*loans.Loans, error)
}

// Open returns a deleter, or else the reason why there is none.
func (g Gate) Open(ctx context.Context) (_ *Deleter, reason string, _ error) {
	if why := g.WhyKeepFiles(); why != "" {
		return nil, why, nil
	}
	file, err := g.OtherWriter(ctx)
	if err != nil {
		return nil, "", err
	}
	if file != "" {
		return nil, OnFinding(file).Reason(), nil
	}
	lent, err := g.Loans(ctx)
	if err != nil {
		return nil, "", err
	}
	return &Deleter{files: g.Files, owns: g.Owns, loans: lent}, "", nil
}

// OpenForOldMetadata is Open for a commit, which has no time to look at the storage. Its deleter
// takes only metadata files, which hold no rows and which no table can borrow.
func (g Gate) OpenForOldMetadata() (_ *Deleter, reason string) {
	if why := g.WhyKeepFiles(); why != "" {
		return nil, why
	}
	owns := func(at objects.Location) bool { return g.Owns(at) && metadata.IsFileName(at.Path) }
	return &Deleter{files: g.Files, owns: owns, loans: &loans.Loans{}}, ""
}

// Deleter deletes one table's files. It is safe for concurrent use.
type Deleter struct {
	files objects.Store
	owns  func(objects.Location) bool
	loans *loans.Loans
}

// Check returns what Delete would refuse the file with: ErrOutside, ErrBorrowed or nil.
func (d *Deleter) Check(at objects.Location) error {
	if !d.owns(at) {
		return Outside(at)
	}
	if d.loans.Keeps(at) {
		return ErrBorrowed
	}
	return nil
}

// Delete removes a file that passes Check.
func (d *Deleter) Delete(ctx context.Context, at objects.Location) error {
	if err := d.Check(at); err != nil {
		return err
	}
	return d.files.Delete(ctx, at)
}

// Kept returns how many files Check has found to be borrowed, and by which tables.
func (d *Deleter) Kept() (files int64, borrowers []string) { return d.loans.Kept() }

// Discard removes a file that a change has just written, once it is sure that the change never
// lands. No table has ever named such a file, so it needs no gate.
func Discard(ctx context.Context, files objects.Store, at objects.Location) error {
	return files.Delete(ctx, at)
}

// ConfinedTo returns storage that reaches only what lies within, and deletes nothing.
// Clients write manifests, so a path in one is no proof of a right to the file.
func ConfinedTo(files objects.Store, within func(objects.Location) bool) objects.Store {
	return confined{files, within}
}

type confined struct {
	files  objects.Store
	within func(objects.Location) bool
}

// Outside returns ErrOutside for a path.
func Outside(at objects.Location) error { return fmt.Errorf("%s is %w", at, objects.ErrOutside) }

func (c confined) Get(ctx context.Context, at objects.Location, limit int64) ([]byte, error) {
	if !c.within(at) {
		return nil, Outside(at)
	}
	return c.files.Get(ctx, at, limit)
}

func (c confined) Create(ctx context.Context, at objects.Location, content []byte) error {
	if !c.within(at) {
		return Outside(at)
	}
	return c.files.Create(ctx, at, content)
}

func (c confined) Download(ctx context.Context, at objects.Location, span objects.Span, to io.Writer) error {
	if !c.within(at) {
		return Outside(at)
	}
	return c.files.Download(ctx, at, span, to)
}

func (c confined) Upload(ctx context.Context, at objects.Location, content *io.SectionReader) error {
	if !c.within(at) {
		return Outside(at)
	}
	return c.files.Upload(ctx, at, content)
}

func (c confined) Exists(ctx context.Context, at objects.Location) (bool, error) {
	if !c.within(at) {
		return false, Outside(at)
	}
	return c.files.Exists(ctx, at)
}

func (c confined) List(ctx context.Context, folder objects.Location) iter.Seq2[objects.Entry, error] {
	if !c.within(folder) {
		return func(yield func(objects.Entry, error) bool) { yield(objects.Entry{}, Outside(folder)) }
	}
	return c.files.List(ctx, folder)
}

func (confined) Delete(_ context.Context, at objects.Location) error {
	return fmt.Errorf("cannot delete %s: only a sweep deletes files", at)
}
