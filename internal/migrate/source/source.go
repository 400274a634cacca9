// Package source says what an import needs of another catalog: its namespaces
// and the metadata file that each of its tables and views points at. Each kind
// of catalog is a package below this one, with a function that fits Opener.
// A source is only ever read.
//
// It may import catalog and the ground.
package source

import (
	"context"
	"errors"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/serac-catalog/serac/internal/catalog/journal"
)

// Catalog is another catalog. Its methods may be called concurrently, and
// their errors hold no secret.
type Catalog interface {
	// ID spells the catalog the same way on every run, without any secret.
	// It is stored with each imported table, and where the catalog needs no
	// secret, opening the ID as a URL gives a catalog with the same ID.
	ID() string
	// Namespaces lists the namespaces of every depth, in any order. It may
	// leave out a parent that only exists as part of a child's name.
	Namespaces(ctx context.Context) ([]Namespace, error)
	// Entries lists what is directly in a namespace, once Namespaces has returned.
	// With an error come the entries that were found before it.
	Entries(ctx context.Context, namespace []string) ([]Entry, error)
	// Pointer reads an entry's metadata location afresh, by its Namespace,
	// Name and Kind alone.
	Pointer(ctx context.Context, e Entry) (string, error)
	Close() error
}

// Opener opens the catalog that a URL names.
type Opener func(ctx context.Context, u *url.URL, o Options) (Catalog, error)

// Options is what a source takes from outside its URL.
type Options struct {
	// AWS loads the user's AWS configuration. A source calls it only if it
	// talks to AWS.
	AWS func(ctx context.Context) (aws.Config, error)
	// Password, Token and Credential (ID:SECRET) stand in for secrets that
	// the URL leaves out.
	Password, Token, Credential string
	// Parallel is the most calls that will be under way at once.
	Parallel int
	// Wants, if set, is false for a namespace that will be ignored with all
	// that is below it, so that a source may spare itself a look inside.
	Wants func(namespace []string) bool
}

// Namespace is a namespace of a source.
type Namespace struct {
	// Levels is empty for the top of a source that has tables there.
	Levels     []string
	Properties map[string]string
	// Err is why this one could not be read in full. It is reported, and
	// costs no other namespace its import.
	Err error
}

// Entry is a table or a view of a source.
type Entry struct {
	Namespace []string
	Name      string
	Kind      journal.Kind
	// MetadataLocation is empty if the listing does not give it: ask Pointer.
	MetadataLocation string
	// Skip says why the entry is not to be imported, such as "not an Iceberg
	// table". Reports group by it, so it does not name the entry.
	Skip string
}

// ErrNotIceberg is wrapped by Pointer for an entry that turns out to be
// something else, which an import skips rather than fails on.
var ErrNotIceberg = errors.New("not an Iceberg table")
