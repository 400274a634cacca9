package compact

import (
	"fmt"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
)

// stagedBranch ends a scheduled run.
type stagedBranch policy.StagedBranch

func (b stagedBranch) Error() string {
	return fmt.Sprintf("the branch %.100q could still be published by a fast-forward of main, so the job waits for that, or until %s", b.Name, b.Until.UTC().Format(time.RFC3339))
}

// checkStaged returns the stagedBranch that a scheduled run has to wait for, if there is one.
func (r *run) checkStaged(h *live.Head) error {
	if branch, waits := policy.Staged(h.Table, r.Now()); waits && !r.Requested {
		return stagedBranch(branch)
	}
	return nil
}
