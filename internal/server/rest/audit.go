package rest

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/admin"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/events/event"
)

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
