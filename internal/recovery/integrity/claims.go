package integrity

import (
	"slices"
	"strings"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

// path is what the rules need of an item.Path.
type path struct {
	Owner, Warehouse, Root string
	Below                  int64
	staged                 bool
}

func (c *checker) readPath(stored store.Item) {
	var p item.Path
	if !c.decode(stored, &p) {
		return
	}
	at, err := item.PathAt(stored.Key())
	if err != nil {
		c.violate(Claim, itemName(stored.Key()), "%v", err)
		return
	}
	c.paths[at] = &path{strings.Clone(p.Owner), c.intern(p.Warehouse), c.intern(p.Root), p.Below, p.StagedBy != ""}
}

func (c *checker) checkClaims() {
	below := map[objects.Location]int64{}
	for at, p := range c.paths {
		if p.Owner == "" {
			continue
		}
		// A staged create has no entity, and its claim stays until another takes it.
		if owner := c.entities[entityKey{p.Warehouse, p.Owner}]; !p.staged && (owner == nil || !slices.Contains(owner.Claims, at.String())) {
			c.violate(Claim, "location "+at.String(), "it is claimed for %s, which does not list it", c.holder(p))
		}
		root, err := objects.Parse(p.Root)
		if err != nil || root == at || !root.Contains(at) {
			c.violate(Claim, "location "+at.String(), "it does not lie in its root %q", p.Root)
		}
		for folder := at.Parent(); folder.Path != ""; folder = folder.Parent() {
			if outer := c.paths[folder]; outer != nil && outer.Owner != "" {
				c.violate(Claim, c.holder(p), "its location %s lies in %s, which is claimed for %s", at, folder, c.holder(outer))
			}
			if len(folder.Path) > len(root.Path) {
				below[folder]++
			}
		}
	}
	for at, n := range below {
		if c.paths[at] == nil {
			c.violate(Claim, "folder "+at.String(), "it counts no claims below it, and has %d", n)
		}
	}
	for at, p := range c.paths {
		if p.Below != below[at] {
			c.violate(Claim, "folder "+at.String(), "it counts %d claims below it, and has %d", p.Below, below[at])
		}
	}
	for _, e := range c.entities {
		if hasFiles(e.Kind) {
			c.checkHoldings(e)
		}
	}
}

func (c *checker) holder(p *path) string {
	if owner := c.entities[entityKey{p.Warehouse, p.Owner}]; owner != nil {
		return owner.String()
	}
	return "the id " + p.Owner
}

func (c *checker) checkHoldings(e *entity) {
	if !e.covers(e.MetadataLocation) {
		c.violate(Claim, e, "its metadata file %s lies outside its claims", e.MetadataLocation)
	}
	if !e.holdsClaims() {
		return
	}
	for _, text := range e.Borrowed {
		if lender := c.claimant(text); !e.Shared || lender == nil || !lender.Shared {
			c.violate(Claim, e, "it borrows the location %s, but it and that one's holder are not both marked as shared", text)
		}
	}
	for _, text := range e.Claims {
		at, _ := objects.Parse(text) // no path is stored at what is not a location
		if p := c.paths[at]; p == nil || p.Owner != e.ID || p.Warehouse != e.warehouse {
			c.violate(Claim, e, "it lists the location %s, which is not claimed for it", text)
		}
	}
}

// claimant returns who claims a location or a folder above it, or nil.
func (c *checker) claimant(location string) *entity {
	for at, _ := objects.Parse(location); at.Path != ""; at = at.Parent() {
		if p := c.paths[at]; p != nil && p.Owner != "" {
			return c.entities[entityKey{p.Warehouse, p.Owner}]
		}
	}
	return nil
}

func (e *entity) covers(location string) bool {
	at, err := objects.Parse(location)
	return err == nil && e.uses(at)
}
