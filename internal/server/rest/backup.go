package rest

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog/journal"
)

const (
	// A download may take any time, so long as each chunk leaves within chunkTimeout.
	chunkBytes   = 1 << 20
	chunkTimeout = time.Minute
)

// WithBackup adds api.BackupPath to a handler. backUp returns a backup that is already whole,
// so that a slow reader holds nothing of the store.
func WithBackup(next http.Handler, config Config, backUp func(context.Context) (io.ReadCloser, error)) http.Handler {
	download := func(ctx context.Context, r *request) (any, error) {
		if err := r.refuseMembers(); err != nil {
			return nil, err
		}
		if err := r.call.Admin().RecordRecovery(ctx, journal.BackedUp); err != nil {
			return nil, err
		}
		// The time-outs, ctx's among them, are for ordinary requests. A writer without any needs no change.
		_ = http.NewResponseController(r.writer).SetReadDeadline(time.Time{})
		_ = http.NewResponseController(r.writer).SetWriteDeadline(time.Time{})
		file, err := backUp(r.Context())
		return reply{status: http.StatusOK, download: file}, err
	}
	backups := newServer(config, Endpoint{"backUp", http.MethodPost, api.BackupPath, authorizes, download}.strictly())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.EscapedPath() != api.BackupPath {
			next.ServeHTTP(w, r)
			return
		}
		backups.ServeHTTP(w, r)
	})
}

func stream(w http.ResponseWriter, file io.Reader) (size int, err error) {
	w.Header().Set("Content-Type", "application/gzip")
	w.Header().Set("Cache-Control", "no-store")
	for err == nil {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(chunkTimeout))
		var n int64
		n, err = io.CopyN(w, file, chunkBytes)
		size += int(n)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return size, err
}
