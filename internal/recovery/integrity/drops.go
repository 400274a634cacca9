package integrity

import (
	"slices"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/store"
)

// stateAfter is the state in which an action leaves a tombstone.
var stateAfter = map[journal.Action]string{
	journal.Dropped: item.StateKept, journal.Unregistered: item.StateForfeited, journal.Forfeited: item.StateForfeited,
	journal.Purging: item.StatePurging, journal.Purged: item.StatePurged, journal.Retained: item.StateRetained,
}

// holdsClaims is false for a tombstone that has given them up, to whoever wants them.
func (e *entity) holdsClaims() bool {
	return !e.dropped || slices.Contains([]string{item.StateKept, item.StatePurging, item.StateRetained}, e.State)
}

// readListing reads an entry of either list as one of the restorable list, which has all that is checked.
func (c *checker) readListing(stored store.Item) {
	if l := (&item.Restorable{}); c.decode(stored, l) {
		c.listings[stored.Key()] = l
	}
}

func (c *checker) checkDrops() {
	for _, e := range c.entities {
		if !e.dropped || e.UntilMS == 0 {
			continue
		}
		if e.Purge && (e.State == item.StateKept || e.State == item.StatePurging) && c.listings[e.keyIn(item.PurgeList)] == nil {
			c.violate(Drop, e, "its purge has not ended, but is not on the list of purges")
		}
		// An entry is left to expire once its time is up, by this clock or by the last writer's.
		now := c.horizon.UnixMilli()
		if h := c.histories[entityKey{e.warehouse, e.ID}]; h != nil {
			now = max(now, h.runs[len(h.runs)-1].last.atMS)
		}
		if l := c.listings[e.keyIn(item.RestorableList)]; e.UntilMS > now && (l != nil && l.State == item.StateKept) != (e.State == item.StateKept) {
			c.violate(Drop, e, "it is %s, and the list of what can be restored says otherwise", e.State)
		}
	}
	for key, l := range c.listings {
		switch e := c.entities[entityKey{item.ScopeOf(key), l.ID}]; {
		case e == nil || !e.dropped || e.keyIn(item.KindOf(key)) != key:
			c.violate(Drop, itemName(key), "it lists a drop of %s that does not stand", l.ID)
		case item.KindOf(key) == item.PurgeList && (!e.Purge || e.State == item.StatePurged || e.State == item.StateRetained):
			c.violate(Drop, e, "it is on the list of purges, and awaits none")
		}
	}
}
