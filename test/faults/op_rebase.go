package faults

import (
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/maintenance/expire"
	"github.com/serac-catalog/serac/internal/maintenance/orphans"
	"github.com/serac-catalog/serac/test/rig"
)

// rebaseKinds take the place of maintenanceKinds in runs whose table has its appends rebased.
var rebaseKinds = []kind{
	{"appends at once", 14, (*client).appendAtOnce},
	{plainAppend, 8, func(c *client) { c.appendRows(c.readableBase(), oneOf(c.r, appendKinds...)) }},
	{"expire", 3, func(c *client) { c.maintain(expire.Job{}) }},
	{"orphans", 2, func(c *client) { c.maintain(orphans.Job{}) }},
	{"tag", 2, func(c *client) {
		oneOf(c.r, c.tagKept, c.tagKept, c.tagKept, c.rollBackKept, c.rollBackKept, c.dropKept)()
	}},
}

// Each of these adds one data file, and only the first may be rebased.
const (
	plainAppend = "plain append"
	// mergingAppend says "append", and names its parent's rows by other manifests.
	mergingAppend = "merging append"
	checkpoint    = "checkpoint"
	overwrite     = "overwrite"
)

var appendKinds = []string{plainAppend, plainAppend, plainAppend, mergingAppend, checkpoint, overwrite}

// addition is what an operation adds to the table whose appends are rebased.
type addition struct {
	parent     int64
	list, data string
	rebased    bool
	// listDeleted is when the client deleted its own list, if it did.
	listDeleted time.Duration
}

// rowsOf differs between operations, so that row ids go wrong if one is taken for another.
func rowsOf(op *operation) int64 { return int64(1 + op.id%7) }

func (c *client) loadKept() {
	op := c.onKept("load", keptPath, nil)
	op.method, op.records = http.MethodGet, 0
	c.learnKept(c.do(op))
}

// readableBase is keptBase, or nil if expiry has taken its list, which no writer would survive.
func (c *client) readableBase() *table {
	if chance(c.r, 0.3) {
		c.loadKept()
	}
	base := c.keptBase()
	if head := c.parse(base.metadata).head(); head != nil {
		there, err := c.files.Exists(c.context(), rig.Location(c.t, head.List))
		if rig.Must(c.t, err); !there {
			c.loadKept()
			return nil
		}
	}
	return base
}

// appendAtOnce has several writers start from one state, on one instance or on any.
func (c *client) appendAtOnce() {
	base, together := c.readableBase(), chance(c.r, 0.5)
	home := c.r.IntN(c.instances)
	var writers sync.WaitGroup
	for range 2 + c.r.IntN(5) {
		writer := c.newClient(c.r.Int())
		if together {
			writer.home = &home
		}
		if send := writer.prepareRows(base, oneOf(c.r, plainAppend, plainAppend, plainAppend, plainAppend, oneOf(c.r, appendKinds...))); send != nil {
			c.done++
			writers.Go(func() { writer.think(); send() })
		}
	}
	writers.Wait()
	c.auditNow()
}

func (c *client) appendRows(base *table, kind string) {
	if send := c.prepareRows(base, kind); send != nil {
		send()
		c.auditNow()
	}
}

// auditNow is for appends, after which one look at the files serves several.
func (c *client) auditNow() {
	c.mu.Lock()
	last := c.sendings[len(c.sendings)-1]
	c.mu.Unlock()
	c.audit(last)
}

// prepareRows writes a commit's files, at the instant at which its base was found readable.
func (c *client) prepareRows(base *table, kind string) (send func()) {
	if base == nil {
		return nil
	}
	op, written := c.writeRows(base, kind)
	return func() {
		c.resendWithoutList(op, c.learnKept(c.do(op)))
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, name := range written {
			c.kept.old[path.Base(name)] = !slices.ContainsFunc(op.sendings, (*sending).unknown)
		}
	}
}

// writeRows returns a commit that is yet to be sent, and the files that it wrote for it.
func (c *client) writeRows(base *table, kind string) (_ *operation, written []string) {
	if kind == mergingAppend && base.main == 0 {
		kind = plainAppend // there is nothing to merge
	}
	op, files := c.onKept(kind, keptPath, nil), copyingFiles{c.files, c.world}
	merge := func(_ rig.Object, list *manifest.List) {
		if kind == mergingAppend {
			old, merged := &list.Manifests[1], c.kept.location.Join("metadata", fmt.Sprintf("merged-%d.avro", op.id))
			rig.Must(c.t, files.Create(c.context(), merged, c.copyOf(old.Path)))
			old.Path, written = merged.String(), append(written, merged.String())
		}
	}
	made := rig.RealAppend(c.t, files, fmt.Appendf(nil, `{"metadata":%s}`, base.metadata), int64(op.id), rowsOf(op), merge)
	op.body, op.mayIdle, op.resendable = made.Commit, false, true
	op.adds = &addition{parent: int64(base.main), list: made.List, data: made.Data}
	op.about += fmt.Sprintf(" on main %d", base.main)
	written = append(written, made.List, made.Manifest, made.Data)
	switch summary := made.Snapshot()["summary"].(rig.Object); kind {
	case checkpoint:
		summary["flink.max-committed-checkpoint-id"] = fmt.Sprint(op.id)
	case overwrite:
		summary["operation"] = overwrite
	}
	if chance(c.r, 0.15) {
		change := maps.Clone(op.body)
		change["identifier"] = rig.Identifier(keptSpace, keptName)
		op.path, op.body = "transactions/commit", rig.Object{"table-changes": []rig.Object{change}}
	}
	return op, written
}

// resendWithoutList deletes a list that the table did not take, as Java does, and then
// plays the proxy that sends the request once more.
func (c *client) resendWithoutList(op *operation, a answer) {
	if a.table == nil || chance(c.r, 0.4) {
		return
	}
	if s := c.parse(a.table.metadata).snapshot(int64(op.id)); s == nil || s.List == op.adds.list {
		return
	}
	rig.Must(c.t, c.files.Delete(c.context(), rig.Location(c.t, op.adds.list)))
	op.adds.listDeleted = c.now()
	time.Sleep(upTo(c.r, oneOf(c.r, 20*time.Millisecond, 3*time.Second)))
	c.send(op, c.r)
	c.think()
}
