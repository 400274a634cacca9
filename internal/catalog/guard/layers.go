// Package guard checks the properties that protect tables and their files: who may lower them, how
// namespaces pass them down, and what they forbid.
//
// It may import auth, the packages below that, and the ground.
package guard

import (
	"context"
	"slices"

	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/iceberg/property"
)

// layer is the properties of a warehouse or a namespace.
type layer struct {
	auth.Securable
	properties map[string]string
}

// layers are a warehouse's and its namespaces', from the outermost.
type layers []layer

// LayersOver returns what stands over the contents of a namespace. It reads afresh, since
// properties can forbid deleting.
func LayersOver(ctx context.Context, authz *auth.Authorizer, ns naming.Namespace) (layers, error) {
	w, err := authz.DB.ReadWarehouse(ctx, authz.DB.Warehouse.Name)
	if err != nil {
		return nil, err
	}
	over := layers{{authz.Top(), w.Properties}}
	for depth := range ns {
		n, err := authz.DB.NamespaceAt(ctx, ns[:depth+1])
		if err != nil {
			return nil, err
		}
		if n != nil {
			over = append(over, layer{authz.NamespaceSecurable(n), n.Properties})
		}
	}
	return over, nil
}

// Policy lays a table's own properties over the layers.
func (over layers) Policy(own map[string]string) map[string]string {
	policy := map[string]string{}
	for _, l := range append(slices.Clip(over), layer{properties: own}) {
		property.Override(policy, l.properties)
	}
	return policy
}

// Inherited returns the policy of a table in ns that has its own properties.
func Inherited(ctx context.Context, authz *auth.Authorizer, ns naming.Namespace, own map[string]string) (map[string]string, error) {
	over, err := LayersOver(ctx, authz, ns)
	if err != nil {
		return nil, err
	}
	return over.Policy(own), nil
}

// UnreadableGuard names a stored property that may have been meant to keep a table's files, and
// that Serac cannot read. It returns "" if there is none.
func (over layers) UnreadableGuard() string {
	for _, l := range over {
		if why := UnreadableGuard(l.Object, l.properties); why != "" {
			return "on " + l.String() + ", " + why
		}
	}
	return ""
}

// UnreadableGuard is Layers.UnreadableGuard for the properties of one object.
func UnreadableGuard(o naming.Object, properties map[string]string) string {
	for _, problem := range property.Problems(o.Kind.PropertyLevel(), properties) {
		if problem.StopsDeletion() {
			return problem.Text
		}
	}
	return ""
}
