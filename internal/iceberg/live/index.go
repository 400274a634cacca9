package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
)

// File is a live data file, delete file or deletion vector, without its column metrics.
type File struct {
	// Key tells it from the table's others. It is Path, except for a deletion vector, which can share its file.
	Key, Path                      string
	Content                        int32
	Size, Rows, Sequence, Snapshot int64
	Partition                      *Partition
	// Flaw says why the file cannot be read, if the manifest shows that.
	Flaw string
	// Target is the one data file that a position delete names, if the manifest shows that.
	Target      string
	EqualityIDs []int
	// FirstRowID is nil before format 3, and from an upgrade to that until the next snapshot.
	FirstRowID *int64
	// Vector is where a deletion vector lies in its file, or nil. Size is its length.
	Vector *objects.Span
}

// KeyOf returns the Key of an entry's file.
func KeyOf(e *manifest.Entry) string {
	if !isVector(e) {
		return e.Path
	}
	return fmt.Sprint(e.Path, "\x00", *e.ContentOffset)
}

func isVector(e *manifest.Entry) bool {
	return e.Content == manifest.PositionDeletes && strings.EqualFold(e.Format, "puffin") && e.ContentOffset != nil && e.ContentSize != nil
}

// Partition is a tuple of one spec. An Index has one for each, so pointers can be compared.
type Partition struct {
	Key    string
	Spec   metadata.Spec
	Values manifest.Partition
}

// Index remembers the manifests that it has read, so that a newer head costs only its new ones.
type Index struct {
	Specs Specs
	// MaxFootprint, unless it is 0, makes a Read fail with ErrTooMany once what it adds takes about that much memory.
	MaxFootprint int
	manifests    map[ManifestKey][]*File
	partitions   map[string]*Partition
}

// ErrTooMany is for files that are past an Index's MaxFootprint.
var ErrTooMany = errors.New("the table has too many files")

// footprint is about what a file takes in an Index and in Files.
func (f *File) footprint() int {
	return 320 + len(f.Key) + len(f.Target) + 2*len(f.Partition.Key) + 8*len(f.EqualityIDs)
}

// ManifestKey tells manifests apart. The first list of format 3 gives row ids to old ones, and so changes what they say.
type ManifestKey struct {
	Path string
	// FirstRowID is -1 for none.
	FirstRowID int64
}

// KeyOfManifest returns that of a list's entry.
func KeyOfManifest(m manifest.Listed) ManifestKey {
	return ManifestKey{m.Path, *cmp.Or(m.FirstRowID, new(int64(-1)))}
}

// NewIndex returns one that has read nothing.
func NewIndex() *Index { return &Index{Specs: Specs{}, partitions: map[string]*Partition{}} }

// In returns the live files of one of the last head's manifests.
func (x *Index) In(m manifest.Listed) []*File { return x.manifests[KeyOfManifest(m)] }

// Read returns the live files of a head.
func (x *Index) Read(ctx context.Context, files objects.Store, h *Head) (*Files, error) {
	known := make(map[ManifestKey][]*File, len(h.Manifests))
	var unread []manifest.Listed
	for _, m := range h.Manifests {
		listed, ok := x.manifests[KeyOfManifest(m)]
		known[KeyOfManifest(m)] = listed
		if _, err := x.Specs.Of(h, m.SpecID); err != nil {
			return nil, err
		}
		if !ok {
			unread = append(unread, m)
		}
	}
	footprint := 0
	err := EachEntry(ctx, files, x.Specs, unread, manifest.WithoutStatistics, func(m manifest.Listed, entry *manifest.Entry) error {
		f, err := x.describe(x.Specs[m.SpecID], entry)
		if err != nil {
			return err
		}
		footprint += f.footprint()
		if x.MaxFootprint > 0 && footprint > x.MaxFootprint {
			return ErrTooMany
		}
		key := KeyOfManifest(m)
		known[key] = append(known[key], f)
		return nil
	})
	if err != nil {
		return nil, err
	}
	x.manifests = known
	var all []*File
	for _, m := range slices.Backward(h.Manifests) { // Format 1 shows age in no other way.
		all = append(all, x.In(m)...)
	}
	return arrange(all), nil
}

func (x *Index) describe(spec metadata.Spec, e *manifest.Entry) (*File, error) {
	key := fmt.Sprint(spec.ID, "/", e.Partition.Key())
	if x.partitions[key] == nil {
		x.partitions[key] = &Partition{Key: key, Spec: spec, Values: e.Partition}
	}
	// The path is copied, so that it does not keep the rest of the entry in memory.
	e.Path = strings.Clone(e.Path)
	f := &File{
		Key: KeyOf(e), Path: e.Path, Content: e.Content, Size: e.Size, Rows: e.Rows, FirstRowID: e.FirstRowID, Target: e.Target(),
		Sequence: max(e.SequenceNumber, 0), Snapshot: e.SnapshotID, Partition: x.partitions[key], EqualityIDs: e.EqualityIDs,
	}
	if isVector(e) {
		f.Size, f.Vector = *e.ContentSize, &objects.Span{Offset: *e.ContentOffset, Length: *e.ContentSize}
	}
	switch {
	case f.Size < 0 || f.Rows < 0:
		return nil, Unfitf("%q has a negative size or number of rows", f.Path)
	case len(e.KeyMetadata) > 0:
		f.Flaw = "is encrypted"
	case f.Vector != nil && (f.Target == "" || f.Vector.Offset < 0 || f.Size == 0):
		f.Flaw = "has a deletion vector whose data file or place is not known"
	case f.Vector == nil && !strings.EqualFold(e.Format, "parquet"):
		f.Flaw = "is not Parquet"
	}
	return f, nil
}

// ManifestLength is the recorded one, within what can be read.
func ManifestLength(m manifest.Listed) int64 { return min(max(m.Length, 0), manifest.MaxBytes) }

// HasLiveFiles goes by the counts of a Head's manifest.
func HasLiveFiles(m manifest.Listed) bool { return *m.AddedFiles > 0 || *m.ExistingFiles > 0 }

// EachEntry visits the live entries of manifests, in order. Those of deletes always have statistics, which can name their data file.
func EachEntry(ctx context.Context, files objects.Store, known Specs, manifests []manifest.Listed, detail manifest.Detail, visit func(manifest.Listed, *manifest.Entry) error) error {
	read := func(ctx context.Context, m manifest.Listed) ([]byte, error) {
		return ReadFile(ctx, files, m.Path, ManifestLength(m))
	}
	return ReadInOrder(ctx, manifests, ManifestLength, read, func(m manifest.Listed, content []byte, err error) error {
		if IsUnfit(err) { // Some writers record too short a length.
			content, err = ReadFile(ctx, files, m.Path, manifest.MaxBytes)
		}
		if err != nil {
			return err
		}
		var failure error
		damage := manifest.Read(content, m, known[m.SpecID], detail || m.Content != manifest.Data, func(e *manifest.Entry) error {
			for i, value := range e.Partition {
				if value.Unknown && e.Target() != "" { // DuckDB wrote the tuple of another spec. Java reads null there.
					e.Partition[i] = manifest.Value{Null: true}
				}
			}
			switch {
			case e.Status == manifest.Deleted:
			case !HasLiveFiles(m):
				failure = Unfitf("the manifest %q has live files, and its list says that it has none", m.Path)
			case e.Content < manifest.Data || e.Content > manifest.EqualityDeletes || (e.Content == manifest.Data) != (m.Content == manifest.Data):
				failure = Unfitf("the manifest %q has another content than its list says", m.Path)
			case !e.Partition.Known():
				failure = Unfitf("the partition of %q is not known: partition spec %d has a transform that is not known, or does not fit it", e.Path, m.SpecID)
			default:
				failure = visit(m, e)
			}
			return failure
		})
		if failure == nil && damage != nil {
			return Unfitf("the manifest %q cannot be read: %v", m.Path, damage)
		}
		return failure
	})
}
