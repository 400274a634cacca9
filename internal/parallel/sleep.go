package parallel

import (
	"context"
	"time"
)

// Sleep reports false if ctx ended first.
func Sleep(ctx context.Context, span time.Duration) bool {
	select {
	case <-time.After(span):
		return true
	case <-ctx.Done():
		return false
	}
}
