package rest

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/admin"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/journal/feed"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/history"
)

const (
	defaultEventPageSize = 100
	maxEventPageSize     = 1000
)

func listEvents(ctx context.Context, r *request, paging state.PageRequest) (any, error) {
	since, sinceErr := r.time("since")
	until, untilErr := r.time("until")
	keep, filterErr := r.eventFilter()
	if err := cmp.Or(sinceErr, untilErr, filterErr); err != nil {
		return nil, err
	}
	q := feed.Query{Cursor: r.query.Get("cursor"), Limit: paging.Size, Since: since, Until: until, Keep: keep}
	found, err := history.Feed(ctx, r.call.Auth, q)
	r.idle = err == nil && q.Cursor != "" && len(found.Records) == 0
	return api.FeedPage[event.Event]{Events: convert(found.Records, event.From), Cursor: found.Cursor, More: found.More}, err
}

func listTableHistory(ctx context.Context, r *request, paging state.PageRequest) (any, error) {
	keep, err := r.eventFilter()
	if err != nil {
		return nil, err
	}
	records, err := history.OfTable(ctx, r.call.Auth, r.table(), paging, keep)
	return listing("events", convert(records.Entries, event.From), records.Next), err
}

func (r *request) eventFilter() (func(journal.Record) bool, error) {
	keep, err := event.ParseFilter(r.query)
	if err != nil {
		return nil, badRequest("Invalid %v", err)
	}
	return keep, nil
}

func eventPage(r *request) (state.PageRequest, error) {
	return r.pageOf(defaultEventPageSize, maxEventPageSize)
}

func listAudit(ctx context.Context, r *request, on naming.Object) (any, error) {
	principal, principalErr := auditedPrincipal(r.query.Get("principal"))
	since, sinceErr := r.time("since")
	until, untilErr := r.time("until")
	paging, pageErr := eventPage(r)
	if err := cmp.Or(principalErr, sinceErr, untilErr, pageErr); err != nil {
		return nil, err
	}
	q := admin.AuditQuery{On: &on, Entity: r.query.Get("entity-id"), Principal: principal, Since: since, Until: until, Page: paging}
	records, err := r.call.Admin().Audit(ctx, q)
	return listing("events", convert(records.Entries, event.From), records.Next), err
}

// auditedPrincipal refuses a principal that cannot exist, which would match nothing, and pass for a clean record.
func auditedPrincipal(text string) (string, error) {
	if strings.HasPrefix(text, "serac:") || slices.Contains([]string{"", "local", "operator", "anonymous"}, text) {
		return text, nil
	}
	principal, err := access.ParsePrincipal(text)
	if err != nil {
		return "", badRequest("Invalid principal: %v", err)
	}
	if strings.HasPrefix(principal, access.GroupPrefix) {
		return "", badRequest("Invalid principal %.100q: the trail names no groups; give an ARN, client:NAME or oidc:SUBJECT", principal)
	}
	return principal, nil
}
