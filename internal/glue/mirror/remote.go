package mirror

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/catalog/state"
)

// Remote is a Catalog through the public API.
type Remote struct{ Client *client.Client }

// Named implements Catalog.
func (r Remote) Named(ctx context.Context, n Name) (*Table, error) {
	tables, err := r.pointers(ctx, n.Warehouse, n.Namespace, url.Values{"name": {n.Table}})
	if len(tables) == 0 {
		return nil, err
	}
	return tables[0], err
}

// Entity implements Catalog. The API has no such route, so it lists the warehouse. It is
// only asked about a table that has left its name.
func (r Remote) Entity(ctx context.Context, warehouse, id string) (*Table, error) {
	tables, err := r.tables(ctx, warehouse, nil, func(int) {})
	if i := slices.IndexFunc(tables, func(t *Table) bool { return t.EntityID == id }); i >= 0 {
		return tables[i], nil
	}
	return nil, err
}

// Metadata implements Catalog.
func (r Remote) Metadata(ctx context.Context, n Name) (string, []byte, error) {
	var reply struct {
		Location string         `json:"metadata-location"`
		Metadata jsontext.Value `json:"metadata"`
	}
	err := r.Client.Retry(ctx, func() error {
		return r.Client.In(n.Warehouse).Do(ctx, http.MethodGet, client.TablePath(n.Namespace, n.Table), url.Values{"snapshots": {"refs"}}, nil, &reply)
	})
	return reply.Location, reply.Metadata, unlessGone(err)
}

func (r Remote) pointers(ctx context.Context, warehouse string, namespace []string, query url.Values) (tables []*Table, err error) {
	path := "/management" + client.NamespacePath(namespace) + "/pointers"
	pointers, err := list[*state.PointerInfo](ctx, r.Client.In(warehouse), path, query, "pointers")
	for _, p := range pointers {
		if t := tableOf(warehouse, p); t != nil {
			tables = append(tables, t)
		}
	}
	return tables, err
}

// tables lists those at or below a namespace, and tells how many more it has found.
func (r Remote) tables(ctx context.Context, warehouse string, namespace []string, found func(int)) (tables []*Table, err error) {
	query := url.Values{}
	if namespace != nil {
		tables, err = r.pointers(ctx, warehouse, namespace, url.Values{})
		if err != nil {
			return nil, err
		}
		found(len(tables))
		query.Set("parent", client.JoinNamespace(namespace))
	}
	children, err := list[[]string](ctx, r.Client.In(warehouse), "/v1/{prefix}/namespaces", query, "namespaces")
	if err != nil {
		return nil, err
	}
	for _, child := range children {
		below, err := r.tables(ctx, warehouse, child, found)
		if err != nil {
			return nil, err
		}
		tables = append(tables, below...)
	}
	return tables, nil
}

// list reads a whole listing. A retry goes on from the page that failed, whose token is in query.
func list[T any](ctx context.Context, c *client.Client, path string, query url.Values, member string) (all []T, err error) {
	err = c.Retry(ctx, func() error {
		return client.EachPage(ctx, c, path, query, member, func(page []T) error {
			all = append(all, page...)
			return nil
		})
	})
	return all, unlessGone(err)
}

// unlessGone passes on any 404 but the catalog's own word that a name is not there. One
// from a proxy or an older release must not get a mirror removed.
func unlessGone(err error) error {
	refusal, ok := errors.AsType[*client.Error](err)
	if ok && slices.Contains([]string{"NoSuchTableException", "NoSuchNamespaceException", "NoSuchWarehouseException"}, refusal.Type) {
		return nil
	}
	return err
}
