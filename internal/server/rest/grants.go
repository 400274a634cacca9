package rest

import (
	"context"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/admin"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
)

func parseObject(o api.Object) (naming.Object, error) {
	parsed := naming.Object{Kind: journal.Warehouse, Namespace: o.Namespace}
	if o.Namespace != nil {
		parsed.Kind = journal.Namespace
	}
	for kind, name := range o.Names() {
		if *name == nil {
			continue
		}
		if parsed.Kind != journal.Namespace {
			return parsed, badRequest("Invalid object: name a namespace, and at most one table, view or function in it")
		}
		parsed.Kind, parsed.Name = journal.Kind(kind), **name
	}
	return parsed, nil
}

func objectOf(of naming.Object) (o api.Object) {
	if len(of.Namespace) > 0 {
		o.Namespace = of.Namespace
	}
	if name, ok := o.Names()[string(of.Kind)]; ok {
		*name = &of.Name
	}
	return o
}

// object reads the object that the query names.
func object(r *request) (naming.Object, error) {
	var o api.Object
	for kind, name := range o.Names() {
		if r.query.Has(kind) {
			*name = new(r.query.Get(kind))
		}
	}
	if joined := r.query.Get("namespace"); joined != "" {
		o.Namespace = levels(joined)
	}
	return parseObject(o)
}

func grantsOf(grants []item.Grant) []api.Grant {
	return convert(grants, func(g item.Grant) api.Grant {
		return api.Grant{Role: g.Role, Privilege: g.Privilege, Warehouse: g.Warehouse, On: objectOf(g.Object)}
	})
}

func (r *request) grant(ctx context.Context, role string, named *api.Object, privilege access.Privilege) (any, error) {
	if named == nil {
		return nil, badRequest(`Invalid request: it needs "on"; {} is the whole warehouse`)
	}
	on, err := parseObject(*named)
	if err != nil {
		return nil, err
	}
	return noContent, r.call.Admin().SetGrant(ctx, role, on, privilege)
}

func setGrant(ctx context.Context, r *request, body api.SetGrant) (any, error) {
	privilege, err := access.ParsePrivilege(body.Privilege)
	if err != nil {
		return nil, badRequest("Invalid request: %v", err)
	}
	return r.grant(ctx, body.Role, body.On, privilege)
}

func revokeGrant(ctx context.Context, r *request, body api.RevokeGrant) (any, error) {
	return r.grant(ctx, body.Role, body.On, access.None)
}

func listGrants(ctx context.Context, r *request, on naming.Object) (any, error) {
	grants, err := r.call.Admin().GrantsOn(ctx, on)
	return map[string][]api.Grant{"grants": grantsOf(grants)}, err
}

func whoAmI(_ context.Context, r *request) (any, error) {
	return api.Caller(r.call.Admin().WhoAmI()), nil
}

func explainAccess(ctx context.Context, r *request, on naming.Object) (any, error) {
	principal := r.query.Get("principal")
	if principal != "" {
		parsed, err := access.ParsePrincipal(principal)
		if err != nil {
			return nil, badRequest("Invalid principal: %v", err)
		}
		principal = parsed
	}
	e, err := r.call.Admin().Explain(ctx, on, principal, r.query["group"])
	return api.Explanation{
		Caller: api.Caller(e.Identity), Privilege: e.Level.String(),
		Sources: convert(e.Sources, func(s admin.Source) api.Source {
			return api.Source{Role: s.Role, Owner: s.Role == "", Privilege: s.Privilege.String(), On: objectOf(s.On)}
		}),
	}, err
}
