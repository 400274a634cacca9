package walk

import (
	"context"
	"errors"

	"golang.org/x/sync/semaphore"

	"github.com/serac-catalog/serac/internal/objects"
)

const (
	// Readers hide S3's latency, and keep well below its 5,500 reads a second. A table that gains
	// a hundred snapshots a second needs that many for maintenance to keep up.
	Readers = 64
	// smallBytes is enough for the files of an append, and usualBytes twice what writers aim at.
	smallBytes, usualBytes = 2 << 20, 16 << 20
	heldBytes              = Readers * smallBytes
)

// Memory bounds the bytes of the files that a walk has open: many small ones, a few of the usual size, or one larger.
type Memory struct{ held *semaphore.Weighted }

// NewMemory returns one for a walk's readers to share.
func NewMemory() Memory { return Memory{semaphore.NewWeighted(heldBytes)} }

// Open calls read with a limit on the file's length, and again with a higher one, up to most, as
// long as it fails with objects.ErrTooLarge. The content must not outlive the call.
func (m Memory) Open(ctx context.Context, most int64, read func(limit int64) error) (err error) {
	for _, limit := range []int64{smallBytes, usualBytes, most} {
		limit = min(limit, most)
		err = m.holding(ctx, limit, read)
		if limit == most || !errors.Is(err, objects.ErrTooLarge) {
			break
		}
	}
	return err
}

func (m Memory) holding(ctx context.Context, limit int64, read func(limit int64) error) error {
	if err := m.held.Acquire(ctx, min(limit, heldBytes)); err != nil {
		return err
	}
	defer m.held.Release(min(limit, heldBytes))
	return read(limit)
}
