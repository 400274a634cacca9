package compact

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"slices"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/maintenance/selection"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/objects"
)

// draft is the manifests of a snapshot that is yet to land. Its id stays the same from one
// attempt to the next, so a manifest is written again only if what goes into it has changed.
type draft struct {
	id      int64
	specs   live.Specs
	written map[[sha256.Size]byte]manifest.Listed
}

func newDraft(known live.Specs) *draft {
	return &draft{id: newSnapshotID(), specs: known, written: map[[sha256.Size]byte]manifest.Listed{}}
}

// manifestKind is what manifests must have in common for their entries to be merged.
type manifestKind struct {
	spec    int32
	content int32
}

func kindOf(m manifest.Listed) manifestKind {
	return manifestKind{m.SpecID, m.Content}
}

// groupByKind groups manifests, oldest first. Appends then leave the groups' starts as they were.
func groupByKind(manifests []manifest.Listed) (groups [][]manifest.Listed) {
	sorted := slices.Clone(manifests)
	slices.Reverse(sorted) // Format 1 has no sequence numbers, and writers list the newest first.
	slices.SortStableFunc(sorted, func(a, b manifest.Listed) int { return cmp.Compare(a.MinSequenceNumber, b.MinSequenceNumber) })
	places := map[manifestKind]int{}
	for _, m := range sorted {
		i, ok := places[kindOf(m)]
		if !ok {
			i, groups = len(groups), append(groups, nil)
			places[kindOf(m)] = i
		}
		groups[i] = append(groups[i], m)
	}
	return groups
}

// recipe says what goes into a manifest.
type recipe struct {
	manifestKind
	sources []manifest.Listed
	// removed are the keys of files of the sources that the snapshot deletes.
	removed []string
	added   []*selection.Slice
}

func (r recipe) key() [sha256.Size]byte {
	text := fmt.Appendf(nil, "%v %q", r.manifestKind, r.removed)
	for _, m := range r.sources {
		text = fmt.Appendf(text, " %#v", live.KeyOfManifest(m))
	}
	for _, s := range r.added {
		text = fmt.Appendf(text, " %p", s)
	}
	return sha256.Sum256(text)
}

// manifest stores the manifest of a recipe, once it has been read back.
func (d *draft) manifest(ctx context.Context, files objects.Store, h *live.Head, r recipe) (manifest.Listed, error) {
	key := r.key()
	if m, ok := d.written[key]; ok {
		return m, nil
	}
	spec, err := d.specs.Of(h, r.spec)
	if err != nil {
		return manifest.Listed{}, err
	}
	w, err := manifest.NewWriter(spec, h.Table.FormatVersion(), r.content, d.id)
	if err != nil {
		return manifest.Listed{}, live.Unfitf("manifests cannot be written: %v", err)
	}
	meant, found := sha256.New(), sha256.New()
	err = d.entries(ctx, files, r, func(e *manifest.Entry) error {
		noteEntry(meant, h.Table.FormatVersion(), e)
		if err := w.Add(e); err != nil {
			return live.Unfitf("the manifest entry of %q cannot be written: %v", e.Path, err)
		}
		return nil
	})
	if err != nil {
		return manifest.Listed{}, err
	}
	content, m, err := w.Finish(metadataFolder(h.Table) + uuid.NewString() + "-m0.avro")
	if err == nil {
		err = manifest.Read(content, m, spec, manifest.WithoutStatistics, func(e *manifest.Entry) error {
			noteEntry(found, h.Table.FormatVersion(), e)
			return nil
		})
	}
	if err != nil || !bytes.Equal(meant.Sum(nil), found.Sum(nil)) {
		return m, live.Unfitf("a new manifest of partition spec %d does not read back as it was written", r.spec)
	}
	if err := live.WriteFile(ctx, files, m.Path, content); err != nil {
		return m, err
	}
	d.written[key] = m
	return m, nil
}

// entries calls put with those of a recipe.
func (d *draft) entries(ctx context.Context, files objects.Store, r recipe, put func(*manifest.Entry) error) error {
	for _, s := range r.added {
		for _, output := range s.Outputs {
			e := &manifest.Entry{Status: manifest.Added, SnapshotID: d.id, SequenceNumber: s.Sequence, FileSequenceNumber: manifest.Unassigned, File: output}
			if err := put(e); err != nil {
				return err
			}
		}
	}
	removed := make(map[string]bool, len(r.removed))
	for _, key := range r.removed {
		removed[key] = true
	}
	return live.EachEntry(ctx, files, d.specs, r.sources, manifest.WithStatistics, func(_ manifest.Listed, e *manifest.Entry) error {
		e.Status = manifest.Existing
		if removed[live.KeyOf(e)] {
			e.Status, e.SnapshotID = manifest.Deleted, d.id
		}
		return put(e)
	})
}

// noteEntry hashes what decides which rows an entry stands for.
func noteEntry(sum hash.Hash, version int, e *manifest.Entry) {
	// A hash takes every write.
	_, _ = fmt.Fprintln(sum, e.Status, live.KeyOf(e), e.Content, e.Rows, e.EqualityIDs, e.Partition.Key())
	if version > 1 {
		_, _ = fmt.Fprintln(sum, e.SequenceNumber)
	}
}
