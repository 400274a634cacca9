package rest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/refusal"
)

// Outcome is how a request ended.
type Outcome struct {
	// Operation is empty if the request matched no endpoint.
	Operation string
	Status    int
	Bytes     int
	Took      time.Duration
	Err       error
}

// Milliseconds returns how long the request took.
func (o Outcome) Milliseconds() float64 { return float64(o.Took.Microseconds()) / 1000 }

// Unknown reports whether the request may or may not have changed something.
func (o Outcome) Unknown() bool { return errors.Is(o.Err, refusal.ErrUnknownOutcome) }

// logRequest writes a request's one line. It leaves out headers, the query and the
// body, which is where secrets travel.
func (s *server) logRequest(ctx context.Context, r *request, o Outcome) {
	if s.Observe != nil {
		s.Observe(o)
	}
	level := slog.LevelInfo
	if o.Status >= http.StatusInternalServerError {
		level = slog.LevelError
	} else if r.idle && s.Annotate == nil {
		// An open console would fill the terminal. An annotated line also carries metrics.
		level = slog.LevelDebug
	}
	if !s.Log.Enabled(ctx, level) {
		return
	}
	attrs := append([]slog.Attr{
		slog.String("request_id", r.caller.RequestID),
		slog.String("operation", o.Operation),
		slog.String("method", r.Method),
		slog.String("path", fmt.Sprintf("%.2000s", r.URL.EscapedPath())),
		slog.String("principal", r.caller.Principal),
		slog.Int("status", o.Status),
		slog.Int("bytes", o.Bytes),
		slog.Float64("ms", o.Milliseconds()),
	}, r.notes...)
	if o.Err != nil {
		attrs = append(attrs, slog.String("error", o.Err.Error()))
	}
	if s.Annotate != nil {
		attrs = append(attrs, s.Annotate(o)...)
	}
	s.Log.LogAttrs(ctx, level, "request", attrs...)
}
