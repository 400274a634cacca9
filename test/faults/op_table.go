package faults

import (
	"net/http"
	"strconv"

	"github.com/serac-catalog/serac/test/rig"
)

func init() {
	kinds = append(kinds,
		kind{"load", 3, func(c *client) { c.load(c.anyName()) }},
		kind{"create", 3, func(c *client) { c.createTable(c.likelyName(false)) }},
		kind{"drop", 1, func(c *client) { c.drop(c.anyName()) }},
		kind{"rename", 2, func(c *client) { c.rename(c.likelyName(true), c.likelyName(false)) }},
	)
}

func (n name) path() string { return rig.TablePath(spaceName(n.space), n.tableName()) }

func (n name) identifier() rig.Object { return rig.Identifier(spaceName(n.space), n.tableName()) }

func (c *client) load(n name) *table {
	op := c.begin("load", n)
	op.method, op.path, op.records = http.MethodGet, n.path(), 0
	op.model = func(s *state) (v verdict) {
		v.refuseIf(!s.at(n).exists(), noSuchTable)
		v.shows = &s.at(n).content
		return v
	}
	return c.learn(n, c.do(op))
}

// creation returns the request for a table, staged or not.
func (c *client) creation(kind string, n name) *operation {
	op := c.begin(kind, n)
	op.path = spacePath(n.space) + "/tables"
	op.body = rig.Object{"name": n.tableName(), "schema": rig.Schema, "properties": rig.Object{bornProperty: strconv.Itoa(op.id)}}
	return op
}

// checkFree is the model's check that a name is free.
func (s *state) checkFree(n name) (v verdict) {
	v.refuseIf(!s.spaces[n.space], noSuchNamespace)
	v.refuseIf(s.at(n).exists() || s.view(n).born != 0, alreadyExists)
	return v
}

func newEntry(c content) entry { return entry{c, listOf([]int{c.born})} }

func (c *client) createTable(n name) {
	op := c.creation("create", n)
	op.marks = true
	op.model = func(s *state) verdict {
		v := s.checkFree(n)
		*s.at(n), v.shows = newEntry(content{born: op.id}), &s.at(n).content
		return v
	}
	c.learn(n, c.do(op))
}

// remove is the model of a drop, and of unregistering.
func (s *state) remove(n name) (v verdict) {
	last := *s.at(n)
	v.refuseIf(!last.exists(), noSuchTable)
	*s.at(n), v.shows = entry{}, &last.content
	return v
}

func (c *client) drop(n name) {
	op := c.begin("drop", n)
	op.method, op.path = http.MethodDelete, n.path()+"?purgeRequested="+strconv.FormatBool(chance(c.r, 0.5))
	op.model = func(s *state) verdict { return verdict{refusals: s.remove(n).refusals} }
	c.release(c.seen[n])
	c.learn(n, c.do(op))
}

func (c *client) rename(from, to name) {
	op := c.begin("rename", from, to)
	op.path, op.body = "tables/rename", rig.Object{"source": from.identifier(), "destination": to.identifier()}
	op.model = func(s *state) verdict {
		v := s.checkFree(to)
		v.refuseIf(!s.at(from).exists(), noSuchTable)
		*s.at(from), *s.at(to) = entry{}, *s.at(from)
		return v
	}
	if c.do(op).succeeded() {
		c.seen[from], c.seen[to] = nil, c.seen[from]
	}
}
