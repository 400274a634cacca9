package rest

import (
	"context"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/history"
)

func rollBackTable(ctx context.Context, r *request, body api.Rollback) (any, error) {
	if body.To == nil {
		return nil, badRequest(`Invalid request: a rollback needs "to-version"`)
	}
	return history.RollBack(ctx, r.call, r.table(), history.Rollback{
		To: *body.To, From: body.From, DropDamagedRefs: body.DropDamagedRefs, DryRun: body.DryRun,
	})
}
