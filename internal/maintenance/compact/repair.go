package compact

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

// repairBounds moves the branches and tags whose manifest lists have lost a bound to snapshots with the
// same files and true bounds. It copies no entry, so it works on tables that cannot be rewritten.
func (r *run) repairBounds(ctx context.Context) error {
	if r.table.Metadata.Encrypted() {
		return nil
	}
	work, cancel := beforeCommit(ctx)
	defer cancel()
	bounds, err := manifest.NewBoundsCheck(r.table.Metadata, func(path string) ([]byte, error) {
		content, err := live.ReadFile(ctx, r.table.Files(), path, manifest.MaxBytes)
		if live.IsUnfit(err) {
			return nil, nil
		}
		return content, err
	})
	if err != nil {
		return err
	}
	for _, name := range r.table.Metadata.RefNames() {
		if work.Err() != nil {
			r.result.More = true
			return nil
		}
		moved, err := r.repairRef(ctx, bounds, name)
		if reason, ok := errors.AsType[live.Unfit](err); ok {
			r.result.Skipped = cmp.Or(r.result.Skipped, "the bounds of "+name+" cannot be repaired: "+string(reason))
		} else if err != nil {
			return err
		}
		if moved > 0 {
			r.result.Counts["repaired-refs"] += moved
		}
	}
	return nil
}

// repairRef repairs one, with the others at its snapshot, and returns how many moved.
func (r *run) repairRef(ctx context.Context, bounds *manifest.BoundsCheck, name string) (moved int64, err error) {
	for range maxAttempts {
		id, _ := r.table.Metadata.Ref(name)
		snapshot, found := r.table.Metadata.Snapshot(id)
		if !found {
			return 0, nil
		}
		list, mended, err := bounds.Mend(snapshot.ManifestList())
		if err != nil || len(mended) == 0 {
			return 0, err
		}
		if r.DryRun {
			return 1, nil
		}
		h := &live.Head{Table: r.table.Metadata, Snapshot: snapshot}
		next, err := r.repaired(ctx, bounds, h, list, mended)
		if err != nil {
			return 0, err
		}
		err = next.commit(ctx, r.table)
		if err == nil {
			return int64(len(next.refs)), r.table.Refresh(ctx)
		}
		if refusal.ReasonOf(err) != refusal.CommitFailed {
			return 0, err
		}
		time.Sleep(r.table.Jitter(maxPause))
		if err := r.table.Refresh(ctx); err != nil {
			return 0, err
		}
	}
	return 0, errOutrun
}

// repaired returns the snapshot that takes the place of a head whose list was mended.
func (r *run) repaired(ctx context.Context, bounds *manifest.BoundsCheck, h *live.Head, list manifest.List, mended []int) (*successor, error) {
	content, err := live.ReadFile(ctx, r.table.Files(), h.Snapshot.ManifestList(), manifest.MaxBytes)
	if err != nil {
		return nil, err
	}
	if err := h.CheckWhole(ctx, r.table.Files(), content); err != nil {
		return nil, err
	}
	err = bounds.Relocate(list, mended, func(path string) (string, error) { return r.copyOf(ctx, path) })
	if errors.Is(err, manifest.ErrUncounted) {
		return nil, live.Unfitf("the manifest list %q does not count its files and rows", h.Snapshot.ManifestList())
	}
	if err != nil {
		return nil, err
	}
	count := int64(len(mended))
	t := tally{"manifests-created": count, "manifests-replaced": count, "manifests-kept": int64(len(list.Manifests)) - count}
	next := &successor{id: newSnapshotID(), of: h, manifests: list.Manifests, summary: t.summary(h.Snapshot.Summary())}
	next.refs = slices.DeleteFunc(h.Table.RefNames(), func(name string) bool {
		id, _ := h.Table.Ref(name)
		return id != h.Snapshot.ID
	})
	// A tag is read with its snapshot's schema, and expires by its snapshot's age. Both stay.
	next.schemaID = h.Snapshot.SchemaID()
	if slices.Contains(next.refs, live.MainBranch) {
		next.at = r.Now()
	}
	return next, nil
}

func (r *run) copyOf(ctx context.Context, path string) (string, error) {
	content, err := live.ReadFile(ctx, r.table.Files(), path, manifest.MaxBytes)
	if err != nil {
		return "", err
	}
	copied := metadataFolder(r.table.Metadata) + uuid.NewString() + "-m0.avro"
	return copied, live.WriteFile(ctx, r.table.Files(), copied, content)
}
