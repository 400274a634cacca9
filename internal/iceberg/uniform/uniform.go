// Package uniform finds the current Iceberg metadata of a Delta table with UniForm.
//
// Such a table has no pointer. Delta writes a metadata file after some of its commits,
// and says in a property which of its versions the file shows.
//
// It may import the ground.
package uniform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
)

const (
	// candidates is how many of the highest-numbered files, and of the latest, are read.
	// The numbers start again when Delta rebuilds the metadata, and a copy changes the times.
	candidates = 4
	// remembered is enough for the candidates of a thousand tables.
	remembered = 2000 * candidates
)

// ErrNone marks a folder without UniForm's metadata.
var ErrNone = errors.New("there is no Iceberg metadata from Delta UniForm")

// Version returns the Delta version that metadata shows, if UniForm wrote it.
func Version(properties map[string]string) (version int64, ok bool) {
	text, ok := properties["delta-version"]
	version, _ = strconv.ParseInt(text, 10, 64) // the files are Delta's whatever it says
	return version, ok
}

// Folder returns where a table's Iceberg metadata is. Nothing outside it is read.
func Folder(table objects.Location) objects.Location { return table.Join("metadata") }

// Follower remembers what it has read, so that asking again costs only a listing. It is
// safe for concurrent use.
type Follower struct {
	versions *lru.Cache[objects.Entry, int64]
}

// NewFollower returns a Follower that knows no file.
func NewFollower() *Follower {
	versions, _ := lru.New[objects.Entry, int64](remembered) // only a size below 1 is an error
	return &Follower{versions}
}

// Newest returns the metadata file with the highest Delta version.
func (f *Follower) Newest(ctx context.Context, files objects.Store, table objects.Location) (string, error) {
	folder := Folder(table)
	var all []objects.Entry
	for entry, err := range files.List(ctx, folder) {
		if err != nil {
			return "", err
		}
		if entry.At.Parent() == folder && metadata.IsFileName(entry.At.Path) {
			all = append(all, entry)
		}
	}
	newest, highest := "", int64(-1)
	for _, entry := range likeliest(all) {
		version, err := f.version(ctx, files, entry)
		if err != nil {
			return "", err
		}
		if version > highest {
			newest, highest = entry.At.String(), version
		}
	}
	if newest == "" {
		return "", fmt.Errorf("%w in %s; set the Delta table's property delta.universalFormat.enabledFormats to iceberg", ErrNone, folder)
	}
	return newest, nil
}

// likeliest returns the candidates, in the order that decides between two of one Delta version.
func likeliest(all []objects.Entry) []objects.Entry {
	slices.SortFunc(all, func(a, b objects.Entry) int {
		return cmp.Or(cmp.Compare(number(b), number(a)), b.Modified.Compare(a.Modified), cmp.Compare(b.At.Path, a.At.Path))
	})
	highest := slices.Clone(all[:min(len(all), candidates)])
	slices.SortStableFunc(all, func(a, b objects.Entry) int { return b.Modified.Compare(a.Modified) })
	return append(highest, all[:min(len(all), candidates)]...)
}

// number reads both vN-uuid and NNNNN-uuid.
func number(file objects.Entry) int64 {
	name := strings.TrimPrefix(path.Base(file.At.Path), "v")
	n, _ := strconv.ParseInt(name[:strings.IndexAny(name, "-.")], 10, 64) // any other name counts as 0
	return n
}

// version is -1 for a file that is gone, not UniForm's, or still being written.
func (f *Follower) version(ctx context.Context, files objects.Store, file objects.Entry) (int64, error) {
	if version, ok := f.versions.Get(file); ok {
		return version, nil
	}
	content, err := files.Get(ctx, file.At, metadata.MaxFileBytes)
	if err != nil && !errors.Is(err, objects.ErrNotFound) {
		return 0, err
	}
	version := int64(-1)
	if table, err := metadata.ParseTableFile(content); err == nil {
		if shown, ok := Version(table.Properties()); ok {
			version = shown
		}
	}
	f.versions.Add(file, version)
	return version, nil
}
