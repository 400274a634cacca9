package relay_test

import (
	"context"
	"errors"
	"log/slog"
	"testing"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/events/relay"
)

func TestOnlyARequestWakesMaintenanceAndAFailureToFailsNoRecord(t *testing.T) {
	r, woken := &relay.Relay{Stack: "stack", Log: slog.New(slog.DiscardHandler)}, 0
	r.Wake = func(context.Context) error { woken++; return errors.New("throttled") }
	request := change{"INSERT", item.RequestedPartition, journal.Stamp(0) + "#t", []byte("{}")}
	held, gone := request, request
	held.sort, gone.name = journal.Stamp(1)+"#t", "REMOVE"
	if deliver(t.Context(), t, r, []change{held, gone}); woken != 0 {
		t.Error("woken for nothing")
	}
	if failed := deliver(t.Context(), t, r, []change{request, request}); woken != 1 || len(failed) > 0 {
		t.Errorf("woken %d times, and %v failed", woken, failed)
	}
}
