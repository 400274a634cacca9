package compact

import (
	"bytes"
	"context"

	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/manifest"
	"github.com/serac-catalog/serac/internal/metadata"
)

// head is the newest snapshot of the main branch.
type head struct {
	*layout
	table     *metadata.Table
	snapshot  metadata.Snapshot
	manifests []iceberg.ManifestFile
}

// readHead returns nil for a table without a main branch.
func readHead(ctx context.Context, u *catalog.Upkeep) (*head, error) {
	l, err := readLayout(u.Table)
	id, ok := u.Table.Ref(mainBranch)
	if err != nil || !ok {
		return nil, err
	}
	h := &head{layout: l, table: u.Table}
	h.snapshot, _ = u.Table.Snapshot(id)
	list := h.snapshot.ManifestList()
	if list == "" {
		return nil, unfit("the current snapshot has no manifest list")
	}
	content, err := readFile(ctx, u.Files(), list, manifest.MaxBytes)
	if err != nil {
		return nil, err
	}
	if h.manifests, err = iceberg.ReadManifestList(bytes.NewReader(content)); err != nil {
		return nil, unfitf("the manifest list %q cannot be read: %v", list, err)
	}
	for _, m := range h.manifests {
		if len(m.KeyMetadata()) > 0 {
			return nil, unfitf("the manifest %q is encrypted", m.FilePath())
		}
		if min(m.AddedDataFiles(), m.ExistingDataFiles(), m.DeletedDataFiles()) < 0 || min(m.AddedRows(), m.ExistingRows(), m.DeletedRows()) < 0 {
			return nil, unfitf("the manifest list %q does not count its files and rows", list)
		}
	}
	return h, nil
}
