package compact

import (
	"context"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/maintenance/target"
)

func newSnapshotID() int64 {
	random := uuid.New() // Its version bits keep the id from being 0.
	return int64(binary.BigEndian.Uint64(random[:]) >> 1)
}

// successor is a child of a head, and the branches and tags that move to it.
type successor struct {
	id        int64
	of        *head
	refs      []string
	manifests []manifest.Listed
	summary   map[string]string
	schemaID  *int
	// at is when it is made. It is never dated before its parent.
	at time.Time
}

// commit writes the manifest list, and adds the snapshot to the table.
func (s successor) commit(ctx context.Context, table *target.Table) error {
	h := s.of
	place := h.table.PlaceAfter(h.snapshot)
	content, rowIDs, err := manifest.List{FormatVersion: h.Version, Manifests: s.manifests}.EncodeAt(s.id, place)
	if err != nil {
		return unfitf("the manifest list cannot be written: %v", err)
	}
	path := fmt.Sprintf("%ssnap-%d-%s.avro", h.metadataFolder(), s.id, uuid.NewString())
	if err := writeFile(ctx, table.Files(), path, content); err != nil {
		return err
	}
	commit, err := h.table.CommitAdding(metadata.NewSnapshot{
		Place: place, ID: s.id, TimestampMS: max(s.at.UnixMilli(), h.snapshot.TimestampMS), SchemaID: s.schemaID, Summary: s.summary, ManifestList: path, RowIDs: rowIDs,
	}, s.refs)
	if err != nil {
		return err
	}
	_, _, err = table.Commit(ctx, commit)
	return err
}
