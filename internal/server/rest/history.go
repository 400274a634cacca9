package rest

import (
	"cmp"
	"context"
	"strconv"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/history"
)

func compareTableVersions(ctx context.Context, r *request) (any, error) {
	from, fromErr := r.version("from")
	to, toErr := r.version("to")
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, err
	}
	return history.Compare(ctx, r.call.Auth, r.table(), from, to)
}

// version reads a table's version from the query. It returns nil if none is given.
func (r *request) version(name string) (*int64, error) {
	text := r.query.Get(name)
	if text == "" {
		return nil, nil
	}
	version, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return nil, badRequest("Invalid %s %.40q: it must be a version from the table's history", name, text)
	}
	return &version, nil
}

func rollBackTable(ctx context.Context, r *request, body api.Rollback) (any, error) {
	if body.To == nil {
		return nil, badRequest(`Invalid request: a rollback needs "to-version"`)
	}
	return history.RollBack(ctx, r.call, r.table(), history.Rollback{
		To: *body.To, From: body.From, DropDamagedRefs: body.DropDamagedRefs, DryRun: body.DryRun,
	})
}
