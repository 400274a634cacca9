package expire

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/walk"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/reach"
	"github.com/serac-catalog/serac/internal/objects"
)

// sweepRoots is where a sweep stops taking pages, so that it ends well within a run.
const sweepRoots = 20_000

// due is the part of the backlog that one sweep deletes.
type due struct {
	roots walk.Roots
	// batches are the backlog's own, and pages its oldest.
	batches []batch
	pages   pages
}

// findDue also notes when the first page that it leaves needs a run. A page waits for its newest batch.
func (r *run) findDue(ctx context.Context) (due, error) {
	d := due{batches: r.backlog.over(r.grace, r.Now()), pages: r.backlog.Pages}
	d.roots = rootsOf(d.batches)
	for d.pages.End = d.pages.First; d.pages.End < r.backlog.Pages.End; d.pages.End++ {
		batches, err := d.pages.read(ctx, r.table, d.pages.End)
		if err != nil {
			return d, err
		}
		var end time.Time
		for _, b := range batches {
			if b.graceEnd(r.grace).After(end) {
				end = b.graceEnd(r.grace)
			}
		}
		if end.After(r.Now()) {
			r.result.NotBefore = maintenance.Earliest(r.result.NotBefore, end)
			break
		}
		if d.roots.Len() >= sweepRoots {
			r.result.More = true
			break
		}
		d.roots = d.roots.With(rootsOf(batches))
	}
	return d, nil
}

// from returns a backlog without what is due. Snapshots may have expired since that was found.
func (d due) from(b backlog) backlog {
	b.Expired = slices.DeleteFunc(slices.Clone(b.Expired), func(e batch) bool {
		return slices.ContainsFunc(d.batches, func(swept batch) bool { return swept.AtMS == e.AtMS && reflect.DeepEqual(swept, e) })
	})
	if b.Pages.Series == d.pages.Series {
		b.Pages.First = max(b.Pages.First, d.pages.End)
	}
	if b.Pages.First >= b.Pages.End {
		b.Pages = pages{}
	}
	return b
}

// sweep deletes the files whose grace period is over; a dry run counts the others too. It returns how many
// files and digests the next run will not meet again, which holds for no file of a manifest that is left.
func (r *run) sweep(ctx context.Context) (settled int64, _ error) {
	if r.DryRun {
		return 0, r.countAll(ctx)
	}
	d, err := r.findDue(ctx)
	if err != nil || d.roots.Len() == 0 && d.pages.First == d.pages.End {
		return 0, err
	}
	settled, err = r.deleteDue(ctx, d)
	if err != nil {
		return settled, err
	}
	for page := d.pages.First; page < d.pages.End; page++ {
		if err := d.pages.remove(ctx, r.table, page); err != nil {
			return settled, err
		}
	}
	r.backlog, r.saved, err = load(ctx, r.table)
	if err != nil {
		return settled, err
	}
	r.backlog = d.from(r.backlog)
	return settled, r.save(ctx)
}

// countAll is a dry run's sweep.
func (r *run) countAll(ctx context.Context) error {
	roots, err := r.backlog.Pages.roots(ctx, r.table)
	roots = roots.With(rootsOf(r.backlog.Expired))
	if err != nil || roots.Len() == 0 {
		return err
	}
	needs := reach.New(r.table.Files(), r.table.Locations(), r.Progress)
	return needs.Sweep(ctx, r.table, true, func(ctx context.Context, remove func(objects.Location) error) error {
		tally, err := needs.Dispose(ctx, roots, remove)
		maps.Copy(r.result.Counts, tally.Counts())
		return err
	})
}

// deleteDue does not write the backlog, so snapshots can go on expiring meanwhile.
func (r *run) deleteDue(ctx context.Context, d due) (settled int64, _ error) {
	if r.StartUrgent != nil {
		stop := r.StartUrgent()
		defer stop()
	}
	waiting := d.from(r.backlog).Pages
	needs := reach.New(r.table.Files(), r.table.Locations(), r.Progress)
	digested, err := r.keepPages(ctx, waiting, needs)
	if err != nil {
		return digested, err
	}
	if err := needs.KeepTable(ctx, r.table.Metadata, r.table.Pointer.MetadataLocation); err != nil {
		return digested, err
	}
	var tally reach.Tally
	err = needs.Sweep(ctx, r.table, false, func(ctx context.Context, remove func(objects.Location) error) error {
		err := r.keepRest(ctx, d, waiting, needs)
		if err != nil {
			return err
		}
		tally, err = needs.Dispose(ctx, d.roots, remove)
		return err
	})
	maps.Copy(r.result.Counts, tally.Counts())
	return digested + tally.Manifests + tally.Lists + tally.Statistics, err
}

// keepPages marks the files of the pages that wait. It saves a digest of each page that lacks one, and returns how many.
func (r *run) keepPages(ctx context.Context, waiting pages, needs *reach.Walk) (digested int64, _ error) {
	// This walk leaves the table out: a client or a rollback can take snapshots from it that never reach the backlog.
	paged := reach.New(r.table.Files(), r.table.Locations(), r.Progress)
	// Newest first, so that a file is only in the digest of the last page that has it.
	for page := waiting.End - 1; page >= waiting.First; page-- {
		digest, found, err := waiting.loadDigest(ctx, r.table, page)
		if err == nil && !found {
			digest, err = r.digest(ctx, waiting, page, paged)
		}
		if err != nil {
			return digested, err
		}
		paged.KeepDigest(digest)
		needs.KeepDigest(digest)
		if found {
			continue
		}
		digested++
		if r.halfSpent() {
			return digested, reach.ErrOutOfTime
		}
	}
	return digested, nil
}

func (r *run) digest(ctx context.Context, p pages, page int64, paged *reach.Walk) (reach.Digest, error) {
	batches, err := p.read(ctx, r.table, page)
	if err != nil {
		return nil, err
	}
	digest, err := paged.Digest(ctx, rootsOf(batches))
	if err != nil {
		return nil, err
	}
	return digest, p.saveDigest(ctx, r.table, page, digest, r.grace)
}

// keepRest marks the files that wait and are not in the pages marked already. It is called
// under the lease, and reads the backlog after the table, so no snapshot is missed between them.
func (r *run) keepRest(ctx context.Context, d due, marked pages, needs *reach.Walk) error {
	b, _, err := load(ctx, r.table)
	if err != nil {
		return err
	}
	rest := d.from(b)
	if rest.Pages.Series == marked.Series {
		rest.Pages.First = marked.End
	}
	return rest.keep(ctx, r.table, needs)
}
