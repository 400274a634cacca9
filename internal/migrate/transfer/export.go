package transfer

import (
	"context"
	"strings"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/custody"
	"github.com/serac-catalog/serac/internal/catalog/deletion"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
)

// MaxTargetBytes bounds ExportRequest.To, which is stored in the table's pointer.
const MaxTargetBytes = 200

// ExportRequest says that another catalog is about to be pointed at a table.
type ExportRequest struct {
	Name string `json:"name"`
	// To names that catalog, in reasons and events.
	To string `json:"to"`
}

// Export ends this catalog's consent to delete a table's files, and its maintenance. From
// the pointer that it returns on, every state of the table stays whole. It is safe to repeat.
func Export(ctx context.Context, c *catalog.Call, id naming.Ident, want ExportRequest) (exported state.PointerInfo, err error) {
	if strings.TrimSpace(want.To) == "" || len(want.To) > MaxTargetBytes {
		return exported, refusal.New(refusal.Invalid, "Invalid target %.40q: name the other catalog in 1 to %d bytes", want.To, MaxTargetBytes)
	}
	// A repeat finds its own work done, so it needs no idempotency key.
	_, err = c.Under(txn.Idempotency{}).ApplyTo(ctx, journal.Table, id, func(ch *catalog.Change) error {
		p, err := c.Auth.ReadPointer(ctx, journal.Table, id, access.Manage)
		if err != nil {
			return err
		}
		exported = c.DB.Describe(p)
		if was := p.StoredConsent(); was.Standing == custody.Exported && was.Detail == want.To && was.Exported == p.MetadataLocation {
			return nil
		}
		if err := deletion.ExcludeSweeps(ctx, ch.Tx, p, map[string]any{"until": item.HeldForGood}); err != nil {
			return err
		}
		if err := deletion.NoteExport(ctx, ch.Tx, p); err != nil {
			return err
		}
		exported.Version++
		return ch.RecordConsent(p, journal.Exported, custody.Consent{Standing: custody.Exported, Detail: want.To, Exported: p.MetadataLocation})
	})
	return exported, err
}
