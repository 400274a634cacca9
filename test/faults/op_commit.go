package faults

import (
	"fmt"
	"maps"
	"strconv"

	"github.com/serac-catalog/serac/test/rig"
)

func init() {
	kinds = append(kinds,
		kind{"append", 6, func(c *client) { c.commit("append", c.likelyName(true), appendOnMain) }},
		kind{"blind append", 2, func(c *client) { c.commit("blind append", c.likelyName(true), appendBlindly) }},
		kind{"set property", 3, func(c *client) { c.commit("set property", c.likelyName(true), setProperty) }},
		kind{"transaction", 4, (*client).transact},
		kind{"staged create", 2, func(c *client) { c.createStaged(c.likelyName(false)) }},
	)
}

// change is a commit to one table.
type change struct {
	body rig.Object
	// appends says that it adds the snapshot with its operation's number.
	appends bool
	// apply is its model. It reports whether the requirements hold.
	apply func(*content) bool
}

// planner builds an operation's change on a state that the client has seen.
type planner func(id int, base *table) change

// appendBlindly does not require main to be where it was. Only a sequence number that
// is no longer the highest stops it.
func appendBlindly(id int, base *table) change {
	numbered := base.Table
	numbered.Metadata.LastSequenceNumber = int64(id - 1)
	body := rig.Append(numbered, int64(id))
	body["requirements"] = body["requirements"].([]rig.Object)[:1]
	return change{body, true, func(c *content) bool {
		holds := c.born == base.born && (id > c.sequence || base.main == 0)
		c.main, c.sequence, c.snapshots = id, max(id, c.sequence), c.snapshots.insert(id)
		return holds
	}}
}

func appendOnMain(id int, base *table) change {
	blind := appendBlindly(id, base)
	blind.body["requirements"] = rig.Append(base.Table, int64(id))["requirements"]
	return change{blind.body, true, func(c *content) bool { return c.main == base.main && blind.apply(c) }}
}

// setProperty requires nothing, so every one that finds a table must land.
func setProperty(id int, _ *table) change {
	return change{rig.Updates(rig.SetProperty(markPrefix+strconv.Itoa(id), "set")), false, func(c *content) bool {
		c.properties = c.properties.insert(id)
		return true
	}}
}

// commitAll is the model of a commit to one table or several.
func (s *state) commitAll(op *operation, changes []change) (v verdict) {
	for _, n := range op.names {
		if s.at(n).snapshots.has(op.id) {
			return verdict{repeat: true} // a refusal would have the client delete this table's files
		}
	}
	for i, n := range op.names {
		e := s.at(n)
		v.refuseIf(!e.exists(), noSuchTable)
		v.refuseIf(e.exists() && !changes[i].apply(&e.content), commitFailed)
	}
	return v
}

func (c *client) commit(kind string, n name, plan planner) {
	base := c.base(n)
	if base == nil {
		return
	}
	op := c.begin(kind, n)
	ch := plan(op.id, base)
	op.about += fmt.Sprintf(" on main %d of table %d", base.main, base.born)
	op.path, op.body, op.marks, op.resendable = n.path(), ch.body, true, ch.appends
	op.model = func(s *state) verdict {
		v := s.commitAll(op, []change{ch})
		v.shows = &s.at(n).content
		return v
	}
	c.learn(n, c.do(op))
}

func (c *client) transact() {
	var names []name
	var bases []*table
	for _, i := range c.r.Perm(c.namespaces * c.tables)[:min(2+c.r.IntN(2), c.namespaces*c.tables)] {
		n := name{i / c.tables, i % c.tables}
		if base := c.base(n); base != nil {
			names, bases = append(names, n), append(bases, base)
		}
	}
	if len(names) == 0 {
		return
	}
	op := c.begin("transaction", names...)
	changes, bodies := make([]change, len(names)), make([]rig.Object, len(names))
	for i, n := range names {
		changes[i] = oneOf[planner](c.r, appendOnMain, appendOnMain, appendBlindly, setProperty)(op.id, bases[i])
		bodies[i] = maps.Clone(changes[i].body)
		bodies[i]["identifier"] = n.identifier()
		op.resendable = op.resendable || changes[i].appends
		op.about += fmt.Sprintf(", appends %t on main %d of table %d", changes[i].appends, bases[i].main, bases[i].born)
		delete(c.seen, n)
	}
	op.path, op.body, op.marks, op.records = "transactions/commit", rig.Object{"table-changes": bodies}, true, len(names)
	op.model = func(s *state) verdict { return s.commitAll(op, changes) }
	c.do(op)
}

// createStaged is CREATE TABLE AS: it stages a table, and commits it with a first snapshot.
func (c *client) createStaged(n name) {
	stage := c.creation("stage", n)
	stage.body["stage-create"] = true
	stage.model = func(s *state) verdict {
		v := s.checkFree(n)
		v.shows = &content{born: stage.id}
		return v
	}
	staged := c.do(stage).table
	if staged == nil {
		return
	}
	op := c.begin("staged create", n)
	first := appendOnMain(op.id, staged)
	op.path, op.marks, op.resendable = n.path(), true, true
	op.body = rig.Creation(staged.Table, append(first.body["updates"].([]rig.Object), rig.SetProperty(bornProperty, strconv.Itoa(stage.id)))...)
	op.model = func(s *state) verdict {
		e := s.at(n)
		if e.snapshots.has(op.id) {
			return verdict{repeat: true, shows: &e.content}
		}
		v := s.checkFree(n)
		v.refuseIf(e.exists(), commitFailed)
		v.refuseIf(s.claimedByOther(stage.id, n), badRequest)
		v.mayOverlap = len(op.sendings) > 1
		*e, v.shows = newEntry(staged.content), &e.content
		first.apply(&e.content)
		return v
	}
	c.learn(n, c.do(op))
}
