package faults

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/expire"
	"github.com/serac-catalog/serac/internal/maintenance/orphans"
	"github.com/serac-catalog/serac/internal/maintenance/purge"
	"github.com/serac-catalog/serac/internal/maintenance/target"
	"github.com/serac-catalog/serac/test/rig"
)

// maintenanceKinds join the others in runs that have a table under maintenance.
var maintenanceKinds = []kind{
	{"write files", 10, (*client).writeKept},
	{"expire", 4, func(c *client) { c.maintain(expire.Job{}) }},
	{"orphans", 3, func(c *client) { c.maintain(orphans.Job{}) }},
	// Rollbacks and drops hold maintenance up, so they share a small weight with tags.
	{"tag", 2, func(c *client) { oneOf(c.r, c.tagKept, c.tagKept, c.tagKept, c.rollBackKept, c.dropKept)() }},
}

// maintenanceCases are what a set of runs must have met.
var maintenanceCases = []string{
	"expire: expired-snapshots", "expire: expired-refs", "expire: deleted-content-files", "orphans: deleted-orphan-files",
	"purge: deleted-content-files", "success: roll back", "success: undrop", "success: tag",
}

func (c *client) onKept(kind, path string, body rig.Object) *operation {
	op := c.begin(kind)
	op.about, op.path, op.body, op.mayIdle = keptSpace, path, body, true
	return op
}

// doKept looks at the files afterwards.
func (c *client) doKept(op *operation) answer {
	a := c.do(op)
	c.audit(op.sendings[0])
	return c.learnKept(a)
}

func (c *client) learnKept(a answer) answer {
	if a.table != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.kept.seen = append(c.kept.seen, a.table)
	}
	return a
}

// keptBase returns a state that some client has seen: often the latest, and otherwise a stale one.
func (c *client) keptBase() *table {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.kept.seen[max(len(c.kept.seen)-oneOf(c.r, 1, 1, 1, 2, 4), 0)]
}

// writeKept appends a file, or rewrites all manifests into one that keeps some of their files.
func (c *client) writeKept() {
	base, op := c.keptBase().Table, c.onKept("write files", keptPath, nil)
	id, manifest := int64(op.id), fmt.Sprint("m", op.id)
	data := []string{fmt.Sprint("d", op.id)}
	c.mu.Lock()
	manifests := slices.Clone(c.kept.snapshots[base.Metadata.Refs["main"].ID])
	if len(manifests) > 2 || chance(c.r, 0.4) {
		for _, m := range manifests {
			data = append(data, slices.DeleteFunc(slices.Clone(c.kept.manifests[m]), func(string) bool { return chance(c.r, 0.6) })...)
		}
		manifests = nil
	}
	manifests = append(manifests, manifest)
	c.kept.snapshots[id], c.kept.manifests[manifest] = manifests, data
	c.mu.Unlock()

	full := func(names []string) (paths []string) {
		for _, name := range names {
			paths = append(paths, c.kept.location.Join("metadata", name).String())
		}
		return paths
	}
	written := map[string][]byte{data[0]: nil, manifest: rig.Manifest(c.t, full(data)...), listName(id): rig.ManifestList(c.t, full(manifests)...)}
	for name, content := range written {
		rig.Must(c.t, c.files.Create(c.context(), c.kept.location.Join("metadata", name), content))
	}
	base.Metadata.LastSequenceNumber = id - 1
	op.body, op.mayIdle = rig.Append(base, id), false
	op.about += fmt.Sprintf(" on main %d", base.Metadata.Refs["main"].ID)
	if chance(c.r, 0.5) { // as for a staged snapshot, nothing is required of main
		op.body["requirements"] = []rig.Object{}
	}
	if chance(c.r, 0.4) { // time for a job to come between the files and their commit
		time.Sleep(upTo(c.r, 50*hop))
	}
	if a := c.doKept(op); !a.unknown() {
		c.mu.Lock()
		defer c.mu.Unlock()
		for name := range written {
			c.kept.old[name] = true
		}
	}
}

func listName(snapshot int64) string { return "snap-" + strconv.FormatInt(snapshot, 10) + ".avro" }

// calmJobs is the share of jobs that meet no fault. They make so many calls that few would get to the end otherwise.
const calmJobs = 0.4

func jobOptions() maintenance.Options {
	return maintenance.Options{Requested: true, Now: time.Now, Progress: func(string, int, int) {}}
}

func (c *client) maintain(job maintenance.Job) {
	op := c.onKept(job.Name(), "", nil)
	op.calm = chance(c.r, calmJobs)
	op.job = func(ctx context.Context, call *catalog.Call) (maintenance.Result, error) {
		table, err := target.Open(ctx, call, naming.Ident{Namespace: naming.Namespace{keptSpace}, Name: keptName})
		if err != nil {
			return maintenance.Result{}, err
		}
		return job.Run(ctx, table, jobOptions())
	}
	c.doKept(op)
}

// tagKept races expiry for a snapshot that may be on its way out.
func (c *client) tagKept() {
	if snapshots := c.keptBase().Metadata.Snapshots; len(snapshots) > 0 {
		c.doKept(c.onKept("tag", keptPath, rig.Updates(rig.Object{
			"action": "set-snapshot-ref", "ref-name": "tag", "type": "tag", "snapshot-id": oneOf(c.r, snapshots...).ID, "max-ref-age-ms": 5000,
		})))
	}
}

func (c *client) rollBackKept() {
	version := max(c.keptRecord().Version-c.r.Int64N(4), 1)
	c.doKept(c.onKept("roll back", rig.Management+keptPath+"/rollback", rig.Object{"to-version": version}))
}

// dropKept asks for a purge, and then for the table back: in good time, or just as the purge falls due.
func (c *client) dropKept() {
	drop := c.onKept("drop with a purge", keptPath+"?purgeRequested=true", nil)
	drop.method = http.MethodDelete
	c.doKept(drop)
	if chance(c.r, 0.25) {
		time.Sleep(dropRetention - upTo(c.r, 20*hop))
	}
	var purging sync.WaitGroup
	defer purging.Wait()
	purger := c.newClient(-drop.id - 2)
	purging.Go(func() { purger.think(); purger.purgeKept() })
	for range maxSendings {
		// Its own look at the files would hide their loss.
		undrop := c.onKept("undrop", rig.Management+"undrops", rig.Object{"entity-id": c.kept.entity, "skip-file-check": true})
		if a := c.doKept(undrop); a.succeeded() || a.status == http.StatusNotFound {
			return
		}
	}
}

func (c *client) purgeKept() {
	op := c.onKept("purge", "", nil)
	op.job = func(ctx context.Context, call *catalog.Call) (maintenance.Result, error) {
		return purge.Run(ctx, call, c.kept.entity, jobOptions())
	}
	c.doKept(op)
}
