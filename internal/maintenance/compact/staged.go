package compact

import (
	"fmt"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

const (
	// auditTime is how long after its last write a branch is expected to be published.
	auditTime = 24 * time.Hour
	// firstWriteTime is how long a branch that is level with main is expected to get its first write. It is
	// short because a branch that has been published is level with main too.
	firstWriteTime = 10 * time.Minute
)

// stagedBranch ends a scheduled run, whose snapshot would keep main from being fast-forwarded to a branch.
type stagedBranch struct {
	name  string
	until time.Time
}

func (b stagedBranch) Error() string {
	return fmt.Sprintf("the branch %.100q could still be published by a fast-forward of main, so the job waits for that, or until %s", b.name, b.until.UTC().Format(time.RFC3339))
}

// checkStaged returns the stagedBranch that a scheduled run has to wait for longest, if there is one.
func (r *run) checkStaged(h *live.Head) error {
	if r.Requested {
		return nil
	}
	var last stagedBranch
	leadsToMain := ancestry(h.Table, h.Snapshot.ID)
	for _, ref := range h.Table.Retentions() {
		if !ref.IsBranch || ref.Name == live.MainBranch || !leadsToMain(ref.Snapshot) {
			continue
		}
		// Nothing records when a branch was made.
		until := time.UnixMilli(h.Table.UpdatedMS()).Add(firstWriteTime)
		if tip, _ := h.Table.Snapshot(ref.Snapshot); tip.ID != h.Snapshot.ID {
			until = time.UnixMilli(tip.TimestampMS).Add(auditTime)
		}
		if until.After(last.until) {
			last = stagedBranch{ref.Name, until}
		}
	}
	if last.until.After(r.Now()) {
		return last
	}
	return nil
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
