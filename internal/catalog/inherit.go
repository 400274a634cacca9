package catalog

import (
	"context"
	"strings"

	"github.com/serac-catalog/serac/internal/access"
	"github.com/serac-catalog/serac/internal/journal"
)

const (
	// settingPrefix starts the properties that tell the catalog what to do with a table.
	settingPrefix = "serac."
	gcProperty    = "gc.enabled"
)

// isInherited reports whether a table takes a property from its namespaces and warehouse.
func isInherited(key string) bool {
	return strings.HasPrefix(key, "serac.maintenance.") || strings.HasPrefix(key, "history.expire.") ||
		key == gcProperty || key == "write.target-file-size-bytes"
}

// Policy returns the maintenance properties that hold for a table.
func (c *Call) Policy(ctx context.Context, id Ident) (map[string]string, error) {
	p, d, err := c.current(ctx, journal.Table, id, access.Describe)
	if err != nil {
		return nil, err
	}
	return c.inherited(ctx, p.Namespace, d.Properties())
}

// inherited lays a table's own properties over its namespaces' and its warehouse's. It
// reads them afresh, since they can forbid deleting.
func (c *Call) inherited(ctx context.Context, ns Namespace, own map[string]string) (map[string]string, error) {
	w, err := c.readWarehouse(ctx, c.warehouse.Name)
	if err != nil {
		return nil, err
	}
	policy := map[string]string{}
	overlay := func(properties map[string]string) {
		for key, value := range properties {
			if isInherited(key) {
				policy[key] = value
			}
		}
	}
	overlay(w.Properties)
	for depth := range ns {
		n, err := c.namespaceAt(ctx, ns[:depth+1])
		if err != nil {
			return nil, err
		}
		if n != nil {
			overlay(n.Properties)
		}
	}
	overlay(own)
	return policy, nil
}

// allowSettings keeps a mere writer from switching on deletion, or protection off.
func (ch *change) allowSettings(ctx context.Context, p *pointer, before, after map[string]string) error {
	differs := func(a, b map[string]string) bool {
		for key, value := range a {
			if other, ok := b[key]; strings.HasPrefix(key, settingPrefix) && (!ok || other != value) {
				return true
			}
		}
		return false
	}
	if !differs(before, after) && !differs(after, before) {
		return nil
	}
	if err := ch.allow(ctx, access.Manage, ch.pointerSecurable(p), nil); err != nil {
		return refuse(Forbidden, "%v, to change a property that starts with %q", err, settingPrefix)
	}
	return nil
}

// NamespacePolicy returns what Policy would for a table there that sets nothing itself.
func (c *Call) NamespacePolicy(ctx context.Context, ns Namespace) (map[string]string, error) {
	if _, err := c.readNamespace(ctx, ns, access.Describe); err != nil {
		return nil, err
	}
	return c.inherited(ctx, ns, nil)
}
