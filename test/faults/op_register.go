package faults

import (
	"fmt"

	"github.com/serac-catalog/serac/test/rig"
)

func init() {
	kinds = append(kinds,
		kind{"unregister", 1, func(c *client) { c.unregister(c.anyName()) }},
		kind{"register", 2, func(c *client) { c.register(c.anyName(), chance(c.r, 0.3)) }},
	)
}

// release offers a state to any client that wants one to register. Its table may still
// be there, or be registered again first.
func (c *client) release(t *table) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t != nil {
		c.released = append(c.released, t)
	}
}

func (c *client) unregister(n name) {
	op := c.begin("unregister", n)
	op.path = n.path() + "/unregister"
	op.model = func(s *state) verdict { return s.remove(n) }
	c.release(c.do(op).table)
}

func (c *client) register(n name, overwrite bool) {
	c.mu.Lock()
	recent := c.released[max(len(c.released)-3, 0):]
	c.mu.Unlock()
	if len(recent) == 0 {
		c.unregister(n)
		return
	}
	file := oneOf(c.r, recent...)
	op := c.begin("register", n)
	op.about += fmt.Sprintf(" as %v, overwrite %t", file.content, overwrite)
	op.path = spacePath(n.space) + "/register"
	op.body = rig.Object{"name": n.tableName(), "metadata-location": file.MetadataLocation, "overwrite": overwrite}
	op.model = func(s *state) (v verdict) {
		e := s.at(n)
		if !overwrite || !e.exists() {
			v = s.checkFree(n)
		}
		v.refuseIf(s.claimedByOther(file.born, n), badRequest)
		v.mayOverlap = e.folders.has(file.born)
		// The snapshots of these tables have no files, so only one without any is whole.
		v.lacksFiles = overwrite && e.exists() && e.main == 0 && file.main != 0
		if e.content = file.content; !e.folders.has(file.born) {
			e.folders = e.folders.insert(file.born)
		}
		v.shows = &e.content
		return v
	}
	c.learn(n, c.do(op))
}
