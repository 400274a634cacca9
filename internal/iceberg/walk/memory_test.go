package walk_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/walk"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/parallel"
)

func TestLargerFilesAreOpenedFewerAtATime(t *testing.T) {
	for size, want := range map[int64]int{5 << 10: 64, 8 << 20: 8, 100 << 20: 1} {
		synctest.Test(t, func(t *testing.T) {
			var mu sync.Mutex
			memory, open, most := walk.NewMemory(), 0, 0
			count := func(n int) {
				mu.Lock()
				defer mu.Unlock()
				open += n
				most = max(most, open)
			}
			err := parallel.Each(t.Context(), walk.Readers, slices.Repeat([]int64{size}, 200), func(ctx context.Context, size int64) error {
				return memory.Open(ctx, 256<<20, func(limit int64) error {
					if size > limit {
						return objects.ErrTooLarge
					}
					count(1)
					time.Sleep(time.Second)
					count(-1)
					return nil
				})
			})
			if err != nil || most != want {
				t.Errorf("files of %d bytes: %d were open at once, want %d: %v", size, most, want, err)
			}
		})
	}
}

func TestAFileOverTheHighestLimitIsTooLarge(t *testing.T) {
	var limits []int64
	err := walk.NewMemory().Open(t.Context(), 3<<20, func(limit int64) error {
		limits = append(limits, limit)
		return objects.ErrTooLarge
	})
	if !errors.Is(err, objects.ErrTooLarge) || !slices.Equal(limits, []int64{2 << 20, 3 << 20}) {
		t.Errorf("limits %v: %v", limits, err)
	}
}
