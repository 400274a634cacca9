package compact

import (
	"bytes"
	"context"
	"errors"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
	"github.com/serac-catalog/serac/internal/maintenance/target"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/parallel"
)

// head is the newest snapshot of the main branch.
type head struct {
	*layout
	table     *metadata.Table
	snapshot  metadata.Snapshot
	manifests []manifest.Listed
	// checked holds the specs that have been compared with those of the run.
	checked map[int32]bool
}

// readHead refuses a table that neither job can rewrite, and returns nil for one without a main branch.
func readHead(ctx context.Context, table *target.Table) (*head, error) {
	if why := policy.WhyNotRewrite(table.Metadata); why != "" {
		return nil, unfit(why)
	}
	l, err := readLayout(table.Metadata)
	id, ok := table.Metadata.Ref(mainBranch)
	if err != nil || !ok {
		return nil, err
	}
	h := &head{layout: l, table: table.Metadata, checked: map[int32]bool{}}
	h.snapshot, _ = table.Metadata.Snapshot(id)
	list := h.snapshot.ManifestList()
	if list == "" {
		return nil, unfit("the current snapshot has no manifest list")
	}
	content, err := readFile(ctx, table.Files(), list, manifest.MaxBytes)
	if err != nil {
		return nil, err
	}
	listed, err := manifest.ReadKnown(content)
	if err != nil {
		return nil, unfitf("the manifest list %q cannot be read: %v", list, err)
	}
	h.manifests = listed.Manifests
	var uncounted []*manifest.Listed
	for i, m := range h.manifests {
		if m.KeyMetadata != nil && len(*m.KeyMetadata) > 0 {
			return nil, unfitf("the manifest %q is encrypted", m.Path)
		}
		if !m.Counted() || min(*m.AddedFiles, *m.ExistingFiles, *m.DeletedFiles) < 0 || min(*m.AddedRows, *m.ExistingRows, *m.DeletedRows) < 0 {
			uncounted = append(uncounted, &h.manifests[i])
		}
	}
	err = parallel.Each(ctx, parallelCounts, uncounted, func(ctx context.Context, m *manifest.Listed) error { return count(ctx, table.Files(), m) })
	if err != nil {
		return nil, err
	}
	return h, h.checkWhole(ctx, table.Files(), content)
}

// parallelCounts is low because the manifests can be large.
const parallelCounts = 4

// count gives a list's entry the counts that format 1 lets a writer leave out.
func count(ctx context.Context, files objects.Store, m *manifest.Listed) error {
	content, err := readFile(ctx, files, m.Path, manifest.MaxBytes)
	if err != nil {
		return err
	}
	counted := m.WithoutFiles()
	err = manifest.Read(content, *m, metadata.Spec{}, manifest.WithoutStatistics, func(e *manifest.Entry) error {
		counted.Count(e)
		return nil
	})
	if err != nil {
		return unfitf("the manifest %q cannot be read: %v", m.Path, err)
	}
	*m = counted
	return nil
}

// checkWhole refuses a list that seems to have been cut, since a snapshot on top would make the loss
// the table's own. It reads the parent's list only to see whether the totals were wrong already.
func (h *head) checkWhole(ctx context.Context, files objects.Store, list []byte) error {
	var totals manifest.Totals
	compare := func(s metadata.Snapshot, list []byte) {
		if names, err := manifest.Names(list); err == nil {
			totals.Compare(s.ManifestList(), names, s.Summary())
		}
	}
	compare(h.snapshot, list)
	if totals.Err() != nil && h.snapshot.Parent != nil {
		if parent, found := h.table.Snapshot(*h.snapshot.Parent); found {
			earlier, err := readFile(ctx, files, parent.ManifestList(), manifest.MaxBytes)
			if _, lasting := errors.AsType[unfit](err); err != nil && !lasting {
				return err
			}
			compare(parent, earlier)
		}
	}
	if err := totals.Err(); err != nil {
		return unfit(err.Error())
	}
	return nil
}

const mainBranch = "main"

// specs holds each partition spec as a run first met it. If a column is widened meanwhile, the
// run keeps to the old type, so that a partition's values have one form throughout.
type specs map[int32]metadata.Spec

func (s specs) of(h *head, id int32) (metadata.Spec, error) {
	if h.checked[id] {
		return s[id], nil
	}
	spec, err := h.table.Spec(int(id))
	if err != nil {
		return spec, unfitf("a manifest has partition spec %d, which cannot be used: %v", id, err)
	}
	if first, met := s[id]; !met {
		s[id] = spec
	} else if !bytes.Equal(first.FieldsJSON, spec.FieldsJSON) {
		return spec, unfitf("partition spec %d was replaced during the run", id)
	}
	h.checked[id] = true
	return s[id], nil
}
