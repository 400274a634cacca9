package compact

import (
	"context"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/maintenance/target"
)

const (
	// maxAttempts is high because an attempt costs only a few small reads, while giving up wastes a rewrite.
	maxAttempts = 40
	// After racingAttempts, writers wait for the job. By then it has its manifests, so an attempt takes a fraction of the reservation.
	racingAttempts, reservation = 2, 2 * time.Second
	// maxPause moves attempts out of step with a writer that commits at a steady pace.
	maxPause = 50 * time.Millisecond
)

// proposal is a snapshot on top of one head.
type proposal struct {
	manifests []manifest.Listed
	summary   map[string]string
	// landed, if set, is called once the snapshot is the table's.
	landed func(context.Context)
}

// land commits what propose makes of the newest head, and asks again when another writer was
// first. A nil proposal gives up. version is the format that the work so far was done for.
func (r *run) land(ctx context.Context, d *draft, version int, propose func(*live.Head) (*proposal, error)) (landed bool, err error) {
	defer func() {
		if !landed {
			r.table.Release(ctx, d.id)
		}
	}()
	for attempt := range maxAttempts {
		if attempt >= racingAttempts {
			r.table.Reserve(ctx, d.id, reservation)
		}
		if err := r.table.Refresh(ctx); err != nil {
			return false, err
		}
		seen, written := r.table.Pointer.Version, len(d.written)
		h, err := r.readHead(ctx)
		if err == nil && (h == nil || h.Table.FormatVersion() != version) {
			return false, nil
		}
		if err == nil {
			err = r.checkStaged(h)
		}
		var p *proposal
		if err == nil {
			p, err = propose(h)
		}
		// Writing manifests takes long enough for a stream to move on. And a head's files may
		// have been expired from under a read, which says nothing about the newest head.
		if err != nil || len(d.written) > written {
			if r.table.Refresh(ctx) == nil && r.table.Pointer.Version != seen {
				continue
			}
		}
		if err != nil || p == nil {
			return false, err
		}
		schemaID, _ := h.Table.SchemaJSON()
		next := successor{id: d.id, of: h, refs: []string{live.MainBranch}, schemaID: &schemaID, manifests: p.manifests, summary: p.summary, at: r.Now()}
		err = next.commit(ctx, r.table)
		if err == nil && p.landed != nil {
			p.landed(ctx)
		}
		if refusal.ReasonOf(err) != refusal.CommitFailed {
			return err == nil, err
		}
		if attempt > 1 {
			time.Sleep(r.table.Jitter(maxPause))
		}
	}
	return false, errOutrun
}

func newSnapshotID() int64 {
	random := uuid.New() // Its version bits keep the id from being 0.
	return int64(binary.BigEndian.Uint64(random[:]) >> 1)
}

// successor is a child of a head, and the branches and tags that move to it.
type successor struct {
	id        int64
	of        *live.Head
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
	place := h.Table.PlaceAfter(h.Snapshot)
	content, rowIDs, err := manifest.List{FormatVersion: h.Table.FormatVersion(), Manifests: s.manifests}.EncodeAt(s.id, place)
	if err != nil {
		return live.Unfitf("the manifest list cannot be written: %v", err)
	}
	path := fmt.Sprintf("%ssnap-%d-%s.avro", metadataFolder(h.Table), s.id, uuid.NewString())
	if err := live.WriteFile(ctx, table.Files(), path, content); err != nil {
		return err
	}
	commit, err := h.Table.CommitAdding(metadata.NewSnapshot{
		Place: place, ID: s.id, TimestampMS: max(s.at.UnixMilli(), h.Snapshot.TimestampMS), SchemaID: s.schemaID, Summary: s.summary, ManifestList: path, RowIDs: rowIDs,
	}, s.refs)
	if err != nil {
		return err
	}
	_, _, err = table.Commit(ctx, commit)
	return err
}
