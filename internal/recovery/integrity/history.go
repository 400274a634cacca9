package integrity

import (
	"cmp"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/journal"
)

const (
	// clockSlack is how far the clocks of writers, the store and this process may differ.
	clockSlack = 15 * time.Minute
	// leastRetention is the shortest that can be set. It counts when no record is left.
	leastRetention = 24 * time.Hour
)

// side is what a record says of its entity on one side of the change. An empty
// location is one that it does not tell.
type side struct{ name, location string }

// step is what is remembered of a record.
type step struct {
	version, epoch, atMS int64
	kind                 journal.Kind
	action               journal.Action
	uuid                 string
	before, after        side
}

// run is a stretch of versions without a gap, of which only the ends are kept.
type run struct{ first, last *step }

// history is the records of one entity.
type history struct {
	key  entityKey
	runs []run
}

func (h *history) name(s *step) string { return describe(s.kind, s.after.name, h.key) }

func (c *checker) extendHistory(r *record) {
	key := entityKey{r.Warehouse, r.Entity}
	// A step shares its strings with its entity, if that has been read.
	e := c.entities[key]
	if e == nil {
		e = &entity{}
	}
	s := &step{
		version: r.Version, epoch: r.Epoch, atMS: r.AtMS, uuid: keep(r.UUID, e.UUID),
		kind: journal.Kind(c.intern(string(r.Kind))), action: journal.Action(c.intern(string(r.Action))),
	}
	s.after = side{keep(fullName(r.Namespace, r.Name), e.Name), keep(cmp.Or(r.MetadataLocation, r.OldMetadataLocation), e.MetadataLocation)}
	s.before = side{
		keep(cmp.Or(fullName(r.OldNamespace, r.OldName), s.after.name), s.after.name),
		keep(cmp.Or(r.OldMetadataLocation, r.MetadataLocation), s.after.location),
	}
	h := c.histories[key]
	if h == nil {
		key = entityKey{c.intern(r.Warehouse), keep(r.Entity, e.ID)}
		c.histories[key] = &history{key, []run{{s, s}}}
		return
	}
	if latest := &h.runs[len(h.runs)-1]; latest.last.version+1 == s.version {
		c.checkLink(h, latest.last, s)
		latest.last = s
		return
	}
	h.runs = append(h.runs, run{s, s})
}

// checkLink compares a record with that of the version before.
func (c *checker) checkLink(h *history, a, b *step) {
	switch {
	case b.epoch < a.epoch:
		c.violate(Journal, h.name(b), "version %d is of epoch %d, after one of epoch %d", b.version, b.epoch, a.epoch)
	case a.after.location != "" && b.before.location != "" && a.after.location != b.before.location:
		c.violate(Journal, h.name(b), "version %d starts from %s, but version %d ended at %s", b.version, b.before.location, a.version, a.after.location)
	case a.after.name != b.before.name:
		c.violate(Journal, h.name(b), "version %d knows it as %q, but version %d as %q", b.version, dotted(b.before.name), a.version, dotted(a.after.name))
	}
}

// stillKept reports whether every record written since a moment must still be there. The
// store deletes expired ones late and in any order, so only their age excuses a gap.
func (c *checker) stillKept(sinceMS int64) bool {
	return time.UnixMilli(sinceMS).Add(cmp.Or(c.retention, leastRetention)).After(c.horizon)
}

func (c *checker) checkHistories() {
	for key, h := range c.histories {
		e := c.entities[key]
		last := c.checkRuns(h, e)
		if last.epoch > c.epoch {
			c.violate(Journal, h.name(last), "version %d is of epoch %d, but the catalog is in epoch %d", last.version, last.epoch, c.epoch)
		}
		if e == nil {
			c.checkGone(h, last)
		} else {
			c.checkCurrent(e, last)
		}
	}
	for key, e := range c.entities {
		if c.histories[key] == nil && c.stillKept(e.CreatedAtMS) {
			c.violate(Version, e, "it is at version %d, but has no record", e.Version)
		}
	}
}

// checkRuns looks for gaps, and returns the last record. e may be nil.
func (c *checker) checkRuns(h *history, e *entity) *step {
	slices.SortFunc(h.runs, func(a, b run) int { return cmp.Compare(a.first.version, b.first.version) })
	last := &step{}
	if e != nil {
		last.atMS = e.CreatedAtMS
	}
	for _, r := range h.runs {
		switch next := last.version + 1; {
		case r.first.version > next && c.stillKept(last.atMS):
			c.violate(Journal, h.name(r.first), "the records of versions %d to %d are missing, and too young to have expired", next, r.first.version-1)
		case r.first.version == next && next > 1:
			c.checkLink(h, last, r.first)
		}
		last = r.last
	}
	return last
}

func (s *step) ends() bool { return stateAfter[s.action] != "" }

// checkGone is for a history whose entity has no item.
func (c *checker) checkGone(h *history, last *step) {
	switch last.kind {
	case journal.Table, journal.View, journal.Function:
		c.violate(Version, h.name(last), "it was %s in version %d, but has neither a pointer nor a tombstone", last.action, last.version)
	case journal.Namespace, journal.Warehouse, journal.Role, journal.Principal:
		// These leave no tombstone, and the record of the drop can be the first to expire.
		if !last.ends() && c.stillKept(last.atMS) {
			c.violate(Version, h.name(last), "it was %s in version %d, and is gone without a record", last.action, last.version)
		}
	default: // Nothing else has an item that this release knows.
	}
}

// checkCurrent compares an item with its last record.
func (c *checker) checkCurrent(e *entity, last *step) {
	switch {
	case e.Version > last.version && !c.stillKept(last.atMS):
	case e.Version != last.version:
		c.violate(Version, e, "it is at version %d, but its last record is of version %d", e.Version, last.version)
	case e.dropped != last.ends():
		c.violate(Version, e, "its last record says that it was %s", last.action)
	case e.State != stateAfter[last.action]:
		c.violate(Version, e, "it is %s, but its last record says that it was %s", e.State, last.action)
	case last.after.location != "" && e.MetadataLocation != last.after.location:
		c.violate(Version, e, "it points at %s, but its last record at %s", e.MetadataLocation, last.after.location)
	case e.Kind != last.kind || fullName(e.Namespace, e.Name) != last.after.name:
		c.violate(Version, e, "its last record is of the %s %q", last.kind, dotted(last.after.name))
	case e.UUID != last.uuid:
		c.violate(Version, e, "its UUID is %s, but its last record's is %s", e.UUID, last.uuid)
	}
}
