package integrity

import (
	"slices"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/store"
)

type grantKey struct{ roleID, entityID string }

// grant is a role's side of a grant. Its object holds the mirror.
type grant struct {
	item.Grant
	mirrored bool
}

func (c *checker) readGrant(stored store.Item) {
	if g := (&grant{}); c.decode(stored, g) {
		c.grants[grantKey{item.ScopeOf(stored.Key()), stored.Key().Sort}] = g
	}
}

// checkGrants passes over those of deleted roles, which stay behind and give nothing.
func (c *checker) checkGrants() {
	live := func(roleID string) bool { return c.entities[entityKey{item.WholeCatalog, roleID}] != nil }
	for _, e := range c.entities {
		for _, mirror := range e.Grants {
			g := c.grants[grantKey{mirror.RoleID, e.ID}]
			switch {
			case !live(mirror.RoleID):
				continue
			case g == nil:
				c.violate(Grant, e, "it lists a grant of %s to the role %s, which the role does not have", mirror.Privilege, mirror.Role)
				continue
			case g.Privilege != mirror.Privilege:
				c.violate(Grant, e, "it lists a grant of %s to the role %s, which has %s", mirror.Privilege, mirror.Role, g.Privilege)
			case !c.describes(g, e):
				c.violate(Grant, e, "the grant to the role %s does not show its present name, place or state", mirror.Role)
			}
			g.mirrored = true
		}
	}
	for key, g := range c.grants {
		// A dropped namespace or warehouse leaves nothing that could hold the mirror.
		if gone := g.Dropped && !hasFiles(g.Kind) && c.object(g) == nil; live(key.roleID) && !g.mirrored && !gone {
			c.violate(Grant, describe(g.Kind, fullName(g.Namespace, g.Name), entityKey{g.Warehouse, key.entityID}),
				"the role %s has a grant of %s on it, which it does not list", g.Role, g.Privilege)
		}
	}
}

func (c *checker) object(g *grant) *entity {
	if g.Kind == journal.Warehouse {
		return c.entities[entityKey{item.WholeCatalog, g.Entity}]
	}
	return c.entities[entityKey{g.Warehouse, g.Entity}]
}

func (c *checker) describes(g *grant, e *entity) bool {
	switch {
	case c.object(g) != e || g.Kind != e.Kind || g.Dropped != e.dropped:
		return false
	case e.Kind == journal.Warehouse:
		return g.Warehouse == e.Name
	}
	return fullName(g.Namespace, g.Name) == fullName(e.Namespace, e.Name) && len(g.Above) > 0 && slices.Equal(g.Above[1:], e.lineage)
}
