package expire

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/walk"
	"github.com/serac-catalog/serac/internal/maintenance/reach"
	"github.com/serac-catalog/serac/internal/maintenance/target"
)

const (
	// The backlog's batches move to a page once they have pageRoots or take pageBytes. That
	// bounds what each run writes again, and the manifest lists that each sweep reads again.
	pageRoots = 1000
	pageBytes = 32 << 10
	// digestPartBytes leaves a checkpoint room for base64.
	digestPartBytes = target.MaxCheckpointBytes * 2 / 3
)

// pages numbers the checkpoints that hold the backlog's older batches, oldest first. A page is
// written before the backlog counts it and removed before the backlog forgets it, so one that
// is missing has been swept.
type pages struct {
	// Series is in each key, so that nothing left of an earlier backlog is taken for this one's.
	Series string `json:"series"`
	First  int64  `json:"first"`
	// End is one past the last.
	End int64 `json:"end"`
}

func (p pages) key(page int64) string { return fmt.Sprintf("%s#%s#%d", name, p.Series, page) }

func (p pages) digestKey(page int64, part int) string {
	return fmt.Sprintf("%s#digest#%d", p.key(page), part)
}

func (p pages) read(ctx context.Context, table Table, page int64) ([]batch, error) {
	b, _, err := loadFrom(ctx, table, p.key(page))
	return b.Expired, err
}

// roots returns those of all pages.
func (p pages) roots(ctx context.Context, table Table) (walk.Roots, error) {
	var all []batch
	for page := p.First; page < p.End; page++ {
		batches, err := p.read(ctx, table, page)
		if err != nil {
			return walk.Roots{}, err
		}
		all = append(all, batches...)
	}
	return rootsOf(all), nil
}

// remove deletes a page, after its digest.
func (p pages) remove(ctx context.Context, table *target.Table, page int64) error {
	var first digestPart
	if _, err := table.LoadCheckpoint(ctx, p.digestKey(page, 0), &first); err != nil {
		return err
	}
	for part := first.Parts - 1; part >= 0; part-- {
		if err := table.SaveCheckpoint(ctx, p.digestKey(page, part), nil); err != nil {
			return err
		}
	}
	return table.SaveCheckpoint(ctx, p.key(page), nil)
}

// digestPart is one checkpoint of a page's digest. That holds the page's files, except those of
// later pages, which stay at least as long as the page does.
type digestPart struct {
	Hashes reach.Digest `json:"hashes"`
	Parts  int          `json:"parts"`
}

// loadDigest reports false unless the page has a whole one.
func (p pages) loadDigest(ctx context.Context, table Table, page int64) (digest reach.Digest, _ bool, _ error) {
	for i, parts := 0, 1; i < parts; i++ {
		var part digestPart
		found, err := table.LoadCheckpoint(ctx, p.digestKey(page, i), &part)
		if !found || err != nil {
			return nil, false, err
		}
		digest, parts = append(digest, part.Hashes...), part.Parts
	}
	return digest, true, nil
}

// saveDigest writes the first part last, so that a digest is found only once it is whole.
func (p pages) saveDigest(ctx context.Context, table *target.Table, page int64, digest reach.Digest, grace time.Duration) error {
	parts := slices.Collect(slices.Chunk(digest, digestPartBytes))
	if len(parts) == 0 {
		parts = []reach.Digest{nil}
	}
	for i, hashes := range slices.Backward(parts) {
		if err := table.SaveCheckpointFor(ctx, p.digestKey(page, i), digestPart{hashes, len(parts)}, grace); err != nil {
			return err
		}
	}
	return nil
}

// keep marks the files of all pages, by their digests where they have one.
func (p pages) keep(ctx context.Context, table *target.Table, needs *reach.Walk) error {
	var unread []batch
	for page := p.First; page < p.End; page++ {
		digest, found, err := p.loadDigest(ctx, table, page)
		if err != nil {
			return err
		}
		if found {
			needs.KeepDigest(digest)
			continue
		}
		batches, err := p.read(ctx, table, page)
		if err != nil {
			return err
		}
		unread = append(unread, batches...)
	}
	return needs.KeepRemains(ctx, rootsOf(unread))
}
