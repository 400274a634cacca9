package live

import (
	"bytes"
	"context"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/parallel"
)

// MainBranch is the one that engines read unless they are told otherwise.
const MainBranch = "main"

// Head is the newest snapshot of a branch, and its manifests. Those are Counted.
type Head struct {
	Table     *metadata.Table
	Snapshot  metadata.Snapshot
	Manifests []manifest.Listed
	// checked holds the specs that have been compared with those met before.
	checked map[int32]bool
}

// ReadHead returns that of the main branch, or nil for a table without one.
func ReadHead(ctx context.Context, files objects.Store, table *metadata.Table) (*Head, error) {
	if table.Encrypted() {
		return nil, Unfit("the table is encrypted")
	}
	id, ok := table.Ref(MainBranch)
	if !ok {
		return nil, nil
	}
	h := &Head{Table: table, checked: map[int32]bool{}}
	h.Snapshot, _ = table.Snapshot(id)
	if err := h.readList(ctx, files); err != nil {
		return nil, err
	}
	var uncounted []*manifest.Listed
	for i, m := range h.Manifests {
		if m.KeyMetadata != nil && len(*m.KeyMetadata) > 0 {
			return nil, Unfitf("the manifest %q is encrypted", m.Path)
		}
		if !m.Counted() || min(*m.AddedFiles, *m.ExistingFiles, *m.DeletedFiles) < 0 || min(*m.AddedRows, *m.ExistingRows, *m.DeletedRows) < 0 {
			uncounted = append(uncounted, &h.Manifests[i])
		}
	}
	return h, parallel.Each(ctx, parallelCounts, uncounted, func(ctx context.Context, m *manifest.Listed) error { return h.count(ctx, files, m) })
}

func (h *Head) readList(ctx context.Context, files objects.Store) error {
	list := h.Snapshot.ManifestList()
	if list == "" { // A snapshot of format 1 can name its manifests itself.
		for _, path := range h.Snapshot.Manifests() {
			h.Manifests = append(h.Manifests, manifest.Listed{Path: path, AddedBy: h.Snapshot.ID})
		}
		return nil
	}
	content, err := ReadFile(ctx, files, list, manifest.MaxBytes)
	if err != nil {
		return err
	}
	listed, err := manifest.ReadKnown(content)
	if err != nil {
		return Unfitf("the manifest list %q cannot be read: %v", list, err)
	}
	h.Manifests = listed.Manifests
	return h.CheckWhole(ctx, files, content)
}

// parallelCounts is low because the manifests can be large.
const parallelCounts = 4

// count gives a list's entry what format 1 lets a writer leave out.
func (h *Head) count(ctx context.Context, files objects.Store, m *manifest.Listed) error {
	content, err := ReadFile(ctx, files, m.Path, manifest.MaxBytes)
	if err != nil {
		return err
	}
	if h.Snapshot.ManifestList() == "" {
		m.Length, m.SpecID = int64(len(content)), manifest.HeaderSpecID(content)
	}
	counted := m.WithoutFiles()
	err = manifest.Read(content, *m, metadata.Spec{}, manifest.WithoutStatistics, func(e *manifest.Entry) error {
		counted.Count(e)
		return nil
	})
	if err != nil {
		return Unfitf("the manifest %q cannot be read: %v", m.Path, err)
	}
	*m = counted
	return nil
}

// CheckWhole refuses a list that seems to have been cut, since a snapshot on top would make the loss
// the table's own. It reads the parent's list only to see whether the totals were wrong already.
func (h *Head) CheckWhole(ctx context.Context, files objects.Store, list []byte) error {
	var totals manifest.Totals
	compare := func(s metadata.Snapshot, list []byte) {
		if names, err := manifest.Names(list); err == nil {
			totals.Compare(s.ManifestList(), names, s.Summary())
		}
	}
	compare(h.Snapshot, list)
	if totals.Err() != nil && h.Snapshot.Parent != nil {
		if parent, found := h.Table.Snapshot(*h.Snapshot.Parent); found {
			earlier, err := ReadFile(ctx, files, parent.ManifestList(), manifest.MaxBytes)
			if err != nil && !IsUnfit(err) {
				return err
			}
			compare(parent, earlier)
		}
	}
	if err := totals.Err(); err != nil {
		return Unfit(err.Error())
	}
	return nil
}

// Specs holds each partition spec as it was first met. If a column is widened meanwhile, it
// keeps to the old type, so that a partition's values have one form throughout.
type Specs map[int32]metadata.Spec

// Of returns one of a head's specs.
func (s Specs) Of(h *Head, id int32) (metadata.Spec, error) {
	if h.checked[id] {
		return s[id], nil
	}
	spec, err := h.Table.Spec(int(id))
	if err != nil {
		return spec, Unfitf("a manifest has partition spec %d, which cannot be used: %v", id, err)
	}
	if first, met := s[id]; !met {
		s[id] = spec
	} else if !bytes.Equal(first.FieldsJSON, spec.FieldsJSON) {
		return spec, Unfitf("partition spec %d was replaced during the run", id)
	}
	h.checked[id] = true
	return s[id], nil
}
