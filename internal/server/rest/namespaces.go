package rest

import (
	"cmp"
	"context"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
)

type namespaceReply struct {
	Namespace  []string          `json:"namespace"`
	Properties map[string]string `json:"properties"`
}

func listNamespaces(ctx context.Context, r *request, paging state.PageRequest) (any, error) {
	var firstErr error
	for _, parent := range r.parents() {
		found, err := r.call.ListNamespaces(ctx, parent, paging)
		if err == nil {
			return listing("namespaces", found.Entries, found.Next), nil
		}
		// A name that is encoded twice can look too long.
		if !isMissing(err) && refusal.ReasonOf(err) != refusal.Invalid {
			return nil, err
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, firstErr
}

func createNamespace(ctx context.Context, r *request, body api.CreateNamespace) (any, error) {
	created, err := r.call.CreateNamespace(ctx, body.Namespace, body.Properties.Values())
	return namespaceReply{Namespace: body.Namespace, Properties: created}, err
}

func loadNamespace(ctx context.Context, r *request) (any, error) {
	found, err := r.call.LoadNamespace(ctx, r.namespace())
	return namespaceReply{Namespace: r.namespace(), Properties: found}, err
}

func namespaceExists(ctx context.Context, r *request) (any, error) {
	_, err := r.call.LoadNamespace(ctx, r.namespace())
	return noContent, err
}

func dropNamespace(ctx context.Context, r *request) (any, error) {
	return noContent, r.call.DropNamespace(ctx, r.namespace())
}

func updateProperties(ctx context.Context, r *request, body api.UpdateProperties) (any, error) {
	changed, err := r.call.UpdateNamespace(ctx, r.namespace(), body.Updates.Values(), body.Removals)
	return struct {
		Updated []string `json:"updated"`
		Removed []string `json:"removed"`
		Missing []string `json:"missing"`
	}(changed), err
}
