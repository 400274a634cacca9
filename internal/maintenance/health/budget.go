package health

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/maintenance/selection"
	"github.com/serac-catalog/serac/internal/objects"
)

// What one check may spend on manifests, so that the smallest API function answers well within the gateway's 29 seconds.
const (
	maxTime      = 10 * time.Second
	maxManifests = 2000
	maxEntries   = 50_000
	maxBytes     = 32 << 20
	// maxFootprint holds where a list understates its entries, or paths are very long.
	maxFootprint = 48 << 20
	// maxPairs bounds data files times the delete files that they share, which is what choosing among them costs.
	maxPairs = 5_000_000
	// maxReaders bounds the memory of a server that is asked about many tables at once.
	maxReaders = 4
)

var (
	errOverBudget = errors.New("the table is too large")
	readers       = semaphore.NewWeighted(maxReaders)
)

// readOutlook completes a chooser from main's manifests, and asks it. It fails with errOverBudget, live.Unfit or the storage's error.
func (s Subject) readOutlook(ctx context.Context, c selection.Chooser, now time.Time) (_ *selection.Outlook, err error) {
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	if err := readers.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer readers.Release(1)
	storage := &metered{Store: s.Files}
	c.Head, err = live.ReadHead(ctx, storage, s.Table)
	switch {
	case err != nil:
		return nil, err
	case c.Head == nil:
		return &selection.Outlook{}, nil
	case !fits(c.Head.Manifests):
		return nil, errOverBudget
	}
	index := live.NewIndex()
	index.MaxFootprint = maxFootprint
	c.Files, err = selection.Read(ctx, storage, index, c.Head)
	if errors.Is(err, live.ErrTooMany) || err == nil && pairs(c.Files) > maxPairs {
		return nil, errOverBudget
	}
	if err != nil {
		return nil, err
	}
	return c.Outlook(c.Presumed(), now), nil
}

// fits goes by the list, so that a large table costs one read.
func fits(manifests []manifest.Listed) bool {
	var entries, size int64
	for _, m := range manifests {
		entries += int64(*m.AddedFiles) + int64(*m.ExistingFiles)
		size += live.ManifestLength(m)
	}
	return len(manifests) <= maxManifests && entries <= maxEntries && size <= maxBytes
}

func pairs(files *live.Files) (n int64) {
	for _, d := range files.All {
		switch {
		case d.Content == manifest.Data || d.Target != "":
		case d.IsGlobal():
			n += int64(len(files.All))
		default:
			n += int64(len(files.Data[d.Partition]))
		}
	}
	return n
}

// metered fails once maxBytes have been read, whatever lengths a list has claimed.
type metered struct {
	objects.Store
	read atomic.Int64
}

func (m *metered) Get(ctx context.Context, at objects.Location, limit int64) ([]byte, error) {
	left := maxBytes - m.read.Load()
	if left <= 0 {
		return nil, errOverBudget
	}
	content, err := m.Store.Get(ctx, at, min(limit, left))
	if errors.Is(err, objects.ErrTooLarge) && left < limit {
		return nil, errOverBudget
	}
	m.read.Add(int64(len(content)))
	return content, err
}
