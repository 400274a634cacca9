package policy

import (
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

const (
	// auditTime is how long after its last write a branch is expected to be published.
	auditTime = 24 * time.Hour
	// firstWriteTime is how long a branch that is level with main is expected to get its first write. It is
	// short because a branch that has been published is level with main too.
	firstWriteTime = 10 * time.Minute
)

// StagedBranch holds up a scheduled run, whose snapshot would keep main from being fast-forwarded to it.
type StagedBranch struct {
	Name  string
	Until time.Time
}

// Staged returns the branch that a scheduled run has to wait for longest, if there is one.
func Staged(table *metadata.Table, now time.Time) (last StagedBranch, waits bool) {
	head, ok := table.Ref("main")
	if !ok {
		return last, false
	}
	written := map[int64]int64{}
	for _, s := range table.Snapshots() {
		written[s.ID] = s.TimestampMS
	}
	leadsToMain := ancestry(table, head)
	for _, ref := range table.Retentions() {
		if !ref.IsBranch || ref.Name == "main" || !leadsToMain(ref.Snapshot) {
			continue
		}
		// Nothing records when a branch was made.
		until := time.UnixMilli(table.UpdatedMS()).Add(firstWriteTime)
		if ref.Snapshot != head {
			until = time.UnixMilli(written[ref.Snapshot]).Add(auditTime)
		}
		if until.After(last.Until) {
			last = StagedBranch{ref.Name, until}
		}
	}
	return last, last.Until.After(now)
}

// ancestry returns a function that reports whether a snapshot is root or descends from it. All its calls together take linear time.
func ancestry(table *metadata.Table, root int64) func(id int64) bool {
	parents := map[int64]*int64{}
	for _, s := range table.Snapshots() {
		parents[s.ID] = s.Parent
	}
	known := map[int64]bool{root: true}
	return func(id int64) (descends bool) {
		var passed []int64
		for at := &id; at != nil; at = parents[*at] {
			if answer, met := known[*at]; met {
				descends = answer
				break
			}
			known[*at], passed = false, append(passed, *at) // Clients write the parents, so they may form a circle.
		}
		for _, id := range passed {
			known[id] = descends
		}
		return descends
	}
}
