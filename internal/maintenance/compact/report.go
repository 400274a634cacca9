package compact

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/maintenance/selection"
)

// reportLife keeps the health of a large table known although nobody writes to it.
const reportLife = 365 * 24 * time.Hour

// report stores, for the check of health, what is left to do after a run that ended with failure.
// If that cannot be done, the run is no worse for it, and the last report stays.
func (r *dataRun) report(ctx context.Context, failure error) {
	if _, waits := errors.AsType[stagedBranch](failure); waits {
		failure = nil
	}
	if failure != nil && !live.IsUnfit(failure) {
		return
	}
	report := selection.NewReport(r.table.Metadata, r.settings, r.table.Locations(), r.Now())
	switch err := r.lookAgain(ctx, &report); {
	case live.IsUnfit(err):
		report.Obstacle = fmt.Sprintf("%.600s", err)
	case err != nil || report.Outlook == nil:
		return
	case r.unwritable != "":
		report.Unwritable = fmt.Sprintf("%.600s", r.unwritable)
	case failure != nil:
		report.Obstacle, report.Opened = fmt.Sprintf("%.600s", failure), true
	}
	var last selection.Report
	if _, err := r.table.LoadCheckpoint(ctx, selection.ReportName, &last); err != nil {
		last = selection.Report{}
	}
	// A run that may have passed over the files knows less than one that opened them.
	triedAll := r.Requested && !r.DryRun
	if !triedAll && len(r.refused) == 0 && last.Opened && last.IsCurrent(r.table.Metadata, report.Basis) {
		return
	}
	_ = r.table.SaveCheckpointFor(ctx, selection.ReportName, report, reportLife)
}

// lookAgain gives a report the outlook of the table's last head, unless it has none. Only new manifests are read.
func (r *dataRun) lookAgain(ctx context.Context, report *selection.Report) error {
	h, err := r.readHead(ctx)
	if err != nil || h == nil {
		return err
	}
	files, err := selection.Read(ctx, r.files, r.index, h)
	if err != nil {
		return err
	}
	chooser := r.chooser(h, files)
	named := chooser.Presumed()
	if !r.DryRun && r.planned != nil {
		named, report.Opened = r.rewriter.Named, len(r.refused) > 0 || slices.ContainsFunc(files.All, selection.HasUnknownTargets)
	}
	report.Outlook = chooser.Outlook(named, r.Now())
	r.result.More = r.result.More || r.Requested && report.Outlook.HasWork() && r.shrank(files)
	return nil
}

// shrank reports whether the run has left fewer files, and no other writer has added any. Only then does a request
// go on with outputs that are small themselves, since it is sure to end.
func (r *dataRun) shrank(now *live.Files) bool {
	isForeign := func(f *live.File) bool { return len(r.planned.ByKey[f.Key]) == 0 && !r.outputs[f.Path] }
	return r.planned != nil && len(now.All) < len(r.planned.All) && !slices.ContainsFunc(now.All, isForeign)
}
