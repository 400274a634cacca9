package health

import (
	"strconv"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
)

// byTotals corrects findings that are unknown or out of date by what the summary of main's snapshot settles.
func (s Subject) byTotals(small, deletes Finding, settings policy.Compaction) (_, _ Finding) {
	id, _ := s.Table.Ref(live.MainBranch)
	head, found := s.Table.Snapshot(id)
	if !found {
		return small, deletes
	}
	summary := head.Summary()
	if summary["total-delete-files"] == "0" || s.Table.FormatVersion() == 1 {
		deletes = deletes.says(OK, "No delete files")
	}
	files, badFiles := strconv.ParseInt(summary["total-data-files"], 10, 64)
	bytes, badBytes := strconv.ParseInt(summary["total-files-size"], 10, 64)
	if badFiles != nil || badBytes != nil || files <= 0 || bytes < 0 || small.Status == Attention || s.Table.HasPartitionedSpec() {
		return small, deletes
	}
	// If the average is over half the target, no two may fit together.
	surelySmall := files - bytes/policy.SmallLimit(settings.TargetBytes)
	if surelySmall >= settings.MinFiles && bytes/files <= settings.TargetBytes/2 {
		small = small.says(Attention, "%s", sizes(files, bytes, settings))
	}
	return small, deletes
}
