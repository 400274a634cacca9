package history

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
)

// newHeads plans the snapshots that a rollback adds where engines would read its result wrongly:
// one for each returning ref that has lost a partition's bound, and an empty one for a missing main.
type newHeads struct {
	store objects.Store
	p     *item.Pointer
	next  *metadata.Table

	heads []metadata.NewHead
	files []txn.File
}

// withNewHeads returns what a rollback is to commit in the place of next, and the files to write for it.
func withNewHeads(ctx context.Context, ch *catalog.Change, p *item.Pointer, current, earlier, next *metadata.Table, to int64) (*metadata.Table, []txn.File, error) {
	if next == current {
		return next, nil, nil
	}
	n := &newHeads{store: ch.DB.Files(), p: p, next: next}
	if err := n.mend(ctx, metadata.ReturningRefs(current, earlier)); err != nil {
		return nil, nil, err
	}
	// DuckDB reads the newest snapshot of a table that has no current one.
	if _, hasMain := next.Ref("main"); !hasMain && len(next.Snapshots()) > 0 {
		n.add(nil, []string{"main"}, nil)
	}
	if len(n.heads) == 0 {
		return next, nil, nil
	}
	// A repeat would only put new snapshots in the place of their like.
	last, err := ch.DB.RecordAt(ctx, p, p.Version)
	if err != nil || last.Commit != nil && last.Commit.RolledBackTo == to {
		return current, nil, err
	}
	next, err = metadata.AddHeads(current, next, n.heads, metadata.Change{Now: ch.Tx.Now})
	return next, n.files, err
}

// mend gives the refs that share a damaged snapshot one new one.
func (n *newHeads) mend(ctx context.Context, returning []string) error {
	bounds, err := manifest.NewBoundsCheck(n.next, func(path string) ([]byte, error) { return n.read(ctx, path) })
	if err != nil {
		return err
	}
	refs := map[int64][]string{}
	for _, name := range returning {
		if id, returned := n.next.Ref(name); returned {
			refs[id] = append(refs[id], name)
		}
	}
	for _, s := range n.next.Snapshots() {
		if refs[s.ID] == nil {
			continue
		}
		list, mended, err := bounds.Mend(s.ManifestList())
		if err != nil {
			return err
		}
		if len(mended) == 0 {
			continue
		}
		err = bounds.Relocate(list, mended, func(path string) (string, error) { return n.copyOf(ctx, path) })
		if errors.Is(err, manifest.ErrUncounted) {
			return refusal.New(refusal.Invalid, "Cannot roll %s back: the manifest list %s has lost a partition's bound, and cannot be mended since it does not count its files and rows. "+
				"Choose another version", n.p.Ident(), s.ManifestList())
		}
		if err != nil {
			return err
		}
		n.add(&s, refs[s.ID], list.Manifests)
	}
	return nil
}

// read returns nil for a file that is outside the table's locations or gone.
func (n *newHeads) read(ctx context.Context, path string) ([]byte, error) {
	at, unparsed := objects.ParseFile(path)
	if unparsed != nil || !n.p.Uses(at) {
		return nil, nil
	}
	content, err := n.store.Get(ctx, at, manifest.MaxBytes)
	if errors.Is(err, objects.ErrNotFound) {
		return nil, nil
	}
	return content, err
}

func (n *newHeads) copyOf(ctx context.Context, path string) (string, error) {
	content, err := n.read(ctx, path)
	if err != nil {
		return "", err
	}
	if content == nil {
		return "", refusal.New(refusal.Invalid, "Cannot roll %s back: %s has just been deleted", n.p.Ident(), path)
	}
	copied := naming.Below(state.MetadataFolder(n.next), uuid.NewString()+"-m0.avro")
	return copied, n.addFile(copied, content)
}

func (n *newHeads) add(parent *metadata.Snapshot, refs []string, manifests []manifest.Listed) {
	// The id is not random, so that a dry run names the one that the rollback will have.
	sum := sha256.Sum256(fmt.Append(nil, n.p.ID, "/", n.p.Version, "/", refs[0]))
	id := int64(binary.BigEndian.Uint64(sum[:])>>1) | 1
	location := naming.Below(state.MetadataFolder(n.next), fmt.Sprintf("snap-%d-%s.avro", id, uuid.NewString()))
	n.heads = append(n.heads, metadata.NewHead{ID: id, Parent: parent, Refs: refs, ManifestList: location, Write: func(place metadata.Place) (int64, error) {
		list := manifest.List{FormatVersion: n.next.FormatVersion(), Manifests: manifests}
		content, rowIDs, err := list.EncodeAt(id, place)
		if err != nil {
			return 0, err
		}
		return rowIDs, n.addFile(location, content)
	}})
}

func (n *newHeads) addFile(location string, content []byte) error {
	at, err := objects.Parse(location)
	if err != nil {
		return refusal.New(refusal.Invalid, "%v", err)
	}
	n.files = append(n.files, txn.File{Location: location, At: at, Content: content})
	return nil
}
