package faults

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/serac-catalog/serac/test/rig"
)

// viewKinds join the others in some runs. Views compete with tables for their names.
var viewKinds = []kind{
	{"create view", 5, func(c *client) { c.createView(c.nameForView()) }},
	{"replace view", 4, func(c *client) { c.replaceView(c.likelyView()) }},
	{"load view", 1, func(c *client) { c.loadView(c.likelyView()) }},
	{"rename view", 5, func(c *client) { c.renameView(c.likelyView(), c.nameForView()) }},
	{"drop view", 2, func(c *client) { c.dropView(c.likelyView()) }},
}

func (n name) viewPath() string { return spacePath(n.space) + "/views/" + n.tableName() }

func (s *state) view(n name) *content { return &s.views[n.space][n.table] }

// likelyView leans towards a name that some client has lately given a view.
func (c *client) likelyView() name {
	c.mu.Lock()
	defer c.mu.Unlock()
	if recent := c.viewNames[max(len(c.viewNames)-2, 0):]; len(recent) > 0 && chance(c.r, 0.8) {
		return oneOf(c.r, recent...)
	}
	return c.anyName()
}

// nameForView often makes room, since tables would soon have every name.
func (c *client) nameForView() name {
	n := c.likelyName(false)
	if chance(c.r, 0.5) {
		c.drop(n)
	}
	return n
}

func (c *client) learnView(n name, a answer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if a.succeeded() {
		c.viewNames = append(c.viewNames, n)
	}
}

func (c *client) createView(n name) {
	op := c.begin("create view", n)
	op.path, op.marks = spacePath(n.space)+"/views", true
	op.body = rig.Object{
		"name": n.tableName(), "schema": rig.Schema, "view-version": rig.ViewVersion("select 0", "spark"),
		"properties": rig.Object{bornProperty: strconv.Itoa(op.id)},
	}
	op.model = func(s *state) verdict {
		v := s.checkFree(n)
		*s.view(n), v.shows = content{born: op.id}, s.view(n)
		return v
	}
	c.learnView(n, c.do(op))
}

func (c *client) loadView(n name) *table {
	op := c.begin("load view", n)
	op.method, op.path, op.records = http.MethodGet, n.viewPath(), 0
	op.model = func(s *state) (v verdict) {
		v.refuseIf(s.view(n).born == 0, noSuchView)
		v.shows = s.view(n)
		return v
	}
	return c.do(op).table
}

func (c *client) replaceView(n name) {
	base := c.loadView(n)
	if base == nil {
		return
	}
	op := c.begin("replace view", n)
	op.path, op.marks = n.viewPath(), true
	op.body = rig.Updates(
		rig.Object{"action": "add-view-version", "view-version": rig.ViewVersion(fmt.Sprint("select ", op.id), "spark")},
		rig.Object{"action": "set-current-view-version", "view-version-id": -1},
		rig.SetProperty(markPrefix+strconv.Itoa(op.id), "set"))
	op.body["requirements"] = []rig.Object{{"type": "assert-view-uuid", "uuid": base.Metadata.UUID}}
	op.model = func(s *state) (v verdict) {
		view := s.view(n)
		v.refuseIf(view.born == 0, noSuchView)
		v.refuseIf(view.born != 0 && view.born != base.born, commitFailed)
		view.properties, v.shows = view.properties.insert(op.id), view
		return v
	}
	c.do(op)
}

func (c *client) renameView(from, to name) {
	op := c.begin("rename view", from, to)
	op.path, op.body = "views/rename", rig.Object{"source": from.identifier(), "destination": to.identifier()}
	op.model = func(s *state) verdict {
		v := s.checkFree(to)
		v.refuseIf(s.view(from).born == 0, noSuchView)
		*s.view(from), *s.view(to) = content{}, *s.view(from)
		return v
	}
	c.learnView(to, c.do(op))
}

func (c *client) dropView(n name) {
	op := c.begin("drop view", n)
	op.method, op.path = http.MethodDelete, n.viewPath()
	op.model = func(s *state) (v verdict) {
		v.refuseIf(s.view(n).born == 0, noSuchView)
		*s.view(n) = content{}
		return v
	}
	c.do(op)
}
