package compact

import (
	"context"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/catalog/refusal"
)

const (
	// maxAttempts is high because an attempt costs only a few small reads, while giving up wastes a rewrite.
	maxAttempts = 40
	// maxPause moves attempts out of step with a writer that commits at a steady pace.
	maxPause = 50 * time.Millisecond
)

// proposal is a snapshot on top of one head.
type proposal struct {
	manifests []iceberg.ManifestFile
	summary   map[string]string
}

// land commits what propose makes of the newest head, and asks again when another writer was
// first. A nil proposal gives up. version is the format that the work so far was done for.
func (r *run) land(ctx context.Context, d *draft, version int, propose func(*head) (*proposal, error)) (landed bool, err error) {
	for attempt := range maxAttempts {
		if err := r.table.Refresh(ctx); err != nil {
			return false, err
		}
		seen, written := r.table.Pointer.Version, len(d.written)
		h, err := readHead(ctx, r.table)
		if err == nil && (h == nil || h.Version != version) {
			return false, nil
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
		next := successor{id: d.id, of: h, refs: []string{mainBranch}, schemaID: &h.SchemaID, summary: p.summary, at: r.Now()}
		for _, m := range p.manifests {
			next.manifests = append(next.manifests, h.listed(m))
		}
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
