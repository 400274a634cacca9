package loans

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/walk"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

const (
	// rememberedSnapshots is enough that one of them outlives an expiry. If none does, the table is read again.
	rememberedSnapshots = 16
	// snapshotsPerSave bounds what a run that is stopped has to read again.
	snapshotsPerSave = 500
	// maxDamaged bounds what a damaged table costs every sweep.
	maxDamaged = 4
	// maxSaves bounds how often a run gives way to others on one table.
	maxSaves = 8
)

// entry is what the index knows of one table.
type entry struct {
	Ref
	// Revision is new with each save, so a run that has read less never replaces another's entry.
	Revision string `dynamodbav:"revision"`
	// MetadataLocation is the state that was read to its end, if one was.
	MetadataLocation string `dynamodbav:"metadata"`
	RewoundAtMS      int64  `dynamodbav:"rewound_at"`
	// Exported is Table's, once that has been read.
	Exported string `dynamodbav:"exported,omitempty"`
	// Latest are digests of the last snapshots that were read. A commit adds snapshots at the
	// end of the table's list, so all before one of these were read too.
	Latest []string `dynamodbav:"latest"`
	// Folders cover the files outside its own locations that it has named.
	Folders folders `dynamodbav:"folders"`
	// Damaged are some of its manifests and lists that could not be read. If one comes back, all is read again.
	Damaged []string `dynamodbav:"damaged,omitempty"`
	// Unread says that its metadata file was missing or damaged.
	Unread bool `dynamodbav:"unread"`
}

func (r Ref) key() store.Key { return store.Key{Partition: Prefix + "table#" + r.ID, Sort: "entry"} }

func (e entry) listed() bool { return len(e.Folders) > 0 || e.incomplete() }

func (e entry) incomplete() bool { return e.Unread || len(e.Damaged) > 0 }

// update reads what is new of a table.
func (ix *Index) update(ctx context.Context, ref Ref) (err error) {
	for range maxSaves {
		err = ix.tryUpdate(ctx, ref)
		if _, overtaken := errors.AsType[*store.ConditionError](err); !overtaken && !errors.Is(err, store.ErrBusy) {
			break
		}
	}
	return err
}

func (ix *Index) tryUpdate(ctx context.Context, ref Ref) error {
	saved, err := ix.load(ctx, ref)
	if err != nil {
		return err
	}
	var next entry
	t, _, err := ix.readSteady(ctx, ref, func(t *Table) (whole bool, err error) {
		next, whole, err = ix.readNew(ctx, t, &saved)
		return whole, err
	})
	switch {
	case err != nil:
		return err
	case t == nil:
		return ix.remove(ctx, saved)
	case next.MetadataLocation == saved.MetadataLocation && next.RewoundAtMS == saved.RewoundAtMS && next.Unread == saved.Unread &&
		slices.Equal(next.Damaged, saved.Damaged) && next.Exported == saved.Exported && next.Name == saved.Name && slices.Equal(next.Namespace, saved.Namespace):
		return nil
	}
	return ix.save(ctx, &saved, next)
}

// readNew returns the entry for a table's state. Of a long history it saves each part that it has read.
func (ix *Index) readNew(ctx context.Context, t *Table, saved *entry) (_ entry, whole bool, _ error) {
	e := *saved
	e.Ref, e.Folders = t.Ref, slices.Clone(e.Folders)
	mended, err := ix.anyMended(ctx, t, e.Damaged)
	if err != nil {
		return e, false, err
	}
	if mended || e.RewoundAtMS != t.RewoundAtMS {
		e.RewoundAtMS, e.MetadataLocation, e.Latest, e.Damaged = t.RewoundAtMS, "", nil, nil
	}
	own := ix.resolve(t.Locations)
	visit := func(at objects.Location) {
		if !own.contain(at) {
			e.Folders = e.Folders.with(at.Parent())
		}
	}
	if t.Exported != "" && t.Exported != e.Exported && t.Exported != t.MetadataLocation {
		if _, err := ix.newReader(t, visit).readAll(ctx, t.Exported); err != nil {
			return e, false, err
		}
		e.Exported = t.Exported
	}
	if e.MetadataLocation == t.MetadataLocation {
		return e, true, nil
	}
	r := ix.newReader(t, visit)
	table, err := r.metadata(ctx, t.MetadataLocation)
	if table == nil {
		e.MetadataLocation, e.Unread = "", !t.Dropped
		return e, false, err
	}
	r.name(table.StatisticsFiles())
	all := table.Snapshots()
	read := e.countRead(all)
	// A snapshot takes most of its manifests from its parent.
	if err := r.Skip(ctx, walk.SnapshotRoots(parentsAmong(all[:read], all[read:])...)); err != nil {
		return e, false, err
	}
	for e.MetadataLocation, e.Unread = "", false; read < len(all); {
		end := min(read+snapshotsPerSave, len(all))
		if err := r.Walk(ctx, walk.SnapshotRoots(all[read:end]...)); err != nil {
			return e, false, err
		}
		read, e.Latest = end, digestsOf(all[max(0, end-rememberedSnapshots):end])
		if read < len(all) && !r.damaged.Load() {
			if err := ix.save(ctx, saved, e); err != nil {
				return e, false, err
			}
		}
	}
	e.MetadataLocation = t.MetadataLocation
	if !t.Dropped && !table.Encrypted() {
		e.Damaged = slices.Concat(slices.Sorted(slices.Values(r.unreadable)), e.Damaged)
		e.Damaged = e.Damaged[:min(len(e.Damaged), maxDamaged)]
	}
	return e, !r.damaged.Load(), nil
}

// anyMended reports whether one of some manifests or lists can be read now.
func (ix *Index) anyMended(ctx context.Context, t *Table, files []string) (mended bool, _ error) {
	r := ix.newReader(t, func(objects.Location) {})
	for _, path := range files {
		err := r.open(ctx, path, manifest.MaxBytes, func(content []byte) error {
			_, notManifest := manifest.Files(content)
			_, notList := manifest.Manifests(content)
			mended = mended || notManifest == nil || notList == nil
			return nil
		})
		if err != nil {
			return false, err
		}
	}
	return mended, nil
}

// countRead returns how many of a table's snapshots, from the first, have been read.
func (e entry) countRead(snapshots []metadata.Snapshot) int {
	for i, s := range slices.Backward(snapshots) {
		if slices.Contains(e.Latest, digestOf(s)) {
			return i + 1
		}
	}
	return 0
}

func digestOf(s metadata.Snapshot) string {
	sum := sha256.Sum256(fmt.Append(nil, s.ID, s.SequenceNumber, s.TimestampMS, s.ManifestList()))
	return hex.EncodeToString(sum[:8])
}

func digestsOf(snapshots []metadata.Snapshot) (digests []string) {
	for _, s := range snapshots {
		digests = append(digests, digestOf(s))
	}
	return digests
}

func parentsAmong(older, children []metadata.Snapshot) []metadata.Snapshot {
	parents := map[int64]bool{}
	for _, s := range children {
		if s.Parent != nil {
			parents[*s.Parent] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(older), func(s metadata.Snapshot) bool { return !parents[s.ID] })
}

func (ix *Index) load(ctx context.Context, ref Ref) (e entry, _ error) {
	if unsaved, found := ix.unsaved.Load(ref.ID); found {
		return unsaved.(entry), nil
	}
	err := ix.get(ctx, ref.key(), &e)
	return e, err
}

// save replaces an entry, in the store and in saved.
func (ix *Index) save(ctx context.Context, saved *entry, next entry) error {
	next.Revision, next.Folders = uuid.NewString(), slices.Clone(next.Folders)
	if ix.DryRun {
		*saved = next
		ix.unsaved.Store(next.ID, next)
		return nil
	}
	item, err := store.Encode(next)
	if err != nil {
		return err
	}
	actions := []store.Action{{Verb: store.Put, Key: next.key(), Item: item, If: store.Unchanged("revision", saved.Revision)}}
	if listing := (store.Key{Partition: borrowersPartition, Sort: next.ID}); next.listed() {
		actions = append(actions, store.Action{Verb: store.Put, Key: listing, Item: item})
	} else if saved.listed() {
		actions = append(actions, store.Action{Verb: store.Delete, Key: listing})
	}
	if err := ix.write(ctx, actions...); err != nil {
		return err
	}
	*saved = next
	return nil
}

func (ix *Index) remove(ctx context.Context, e entry) error {
	if e.Revision == "" || ix.DryRun {
		return nil
	}
	return ix.write(ctx,
		store.Action{Verb: store.Delete, Key: e.key(), If: store.Unchanged("revision", e.Revision)},
		store.Action{Verb: store.Delete, Key: store.Key{Partition: borrowersPartition, Sort: e.ID}})
}
