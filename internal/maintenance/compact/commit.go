package compact

import (
	"context"
	"encoding/binary"
	"fmt"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog/refusal"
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
}

// land commits what propose makes of the newest head, and asks again when another writer was
// first. A nil proposal gives up. version is the format that the work so far was done for.
func (r *run) land(ctx context.Context, d *draft, version int, propose func(*head) (*proposal, error)) (landed bool, err error) {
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
		h, err := readHead(ctx, r.table)
		if err == nil && (h == nil || h.Version != version) {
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
		next := successor{id: d.id, of: h, refs: []string{mainBranch}, schemaID: &h.SchemaID, manifests: p.manifests, summary: p.summary, at: r.Now()}
		err = next.commit(ctx, r.table)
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

// tally is the counts of a snapshot's summary.
type tally map[string]int64

func (t tally) add(f manifest.File) {
	t["added-data-files"]++
	t["added-records"] += f.Rows
	t["added-files-size"] += f.Size
}

func (t tally) remove(f *file) {
	t["removed-files-size"] += f.size
	kind := "position"
	switch f.content {
	case manifest.Data:
		t["deleted-data-files"]++
		t["deleted-records"] += f.rows
		return
	case manifest.EqualityDeletes:
		kind = "equality"
	}
	t["removed-delete-files"]++
	t["removed-"+kind+"-delete-files"]++
	t["removed-"+kind+"-deletes"] += f.rows
}

// totalsOf counts a snapshot's totals from its files. Health judges by them, and some writers leave them out of the summary.
func totalsOf(live []*file) map[string]string {
	all := tally{}
	for _, f := range live {
		all.remove(f)
	}
	totals := map[string]string{}
	for name, source := range map[string]string{
		"total-data-files": "deleted-data-files", "total-records": "deleted-records", "total-files-size": "removed-files-size",
		"total-delete-files": "removed-delete-files", "total-position-deletes": "removed-position-deletes", "total-equality-deletes": "removed-equality-deletes",
	} {
		totals[name] = strconv.FormatInt(all[source], 10)
	}
	return totals
}

// summary carries on each total that the parent has, as Java does.
func (t tally) summary(parent map[string]string) map[string]string {
	summary := map[string]string{"operation": "replace", "engine-name": "serac"}
	for name, count := range t {
		summary[name] = strconv.FormatInt(count, 10)
	}
	for name, change := range map[string]int64{
		"total-data-files":       t["added-data-files"] - t["deleted-data-files"],
		"total-records":          t["added-records"] - t["deleted-records"],
		"total-files-size":       t["added-files-size"] - t["removed-files-size"],
		"total-delete-files":     -t["removed-delete-files"],
		"total-position-deletes": -t["removed-position-deletes"],
		"total-equality-deletes": -t["removed-equality-deletes"],
	} {
		if total, err := strconv.ParseInt(parent[name], 10, 64); err == nil && total+change >= 0 {
			summary[name] = strconv.FormatInt(total+change, 10)
		}
	}
	return summary
}
