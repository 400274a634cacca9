package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
	"github.com/serac-catalog/serac/internal/maintenance/selection"
	"github.com/serac-catalog/serac/internal/text/phrase"
)

// view is what is known of a table's files.
type view struct {
	// outlook is nil if nothing is, and whyUnknown then says why.
	outlook    *selection.Outlook
	whyUnknown string
	// seenAt is set if the table has changed since the outlook was made.
	seenAt   time.Time
	obstacle string
}

// files returns the findings on small files and on delete files.
func (s Subject) files(ctx context.Context, now time.Time) []Finding {
	settings, badSetting := policy.ReadCompaction(s.Policy)
	order, badOrder := policy.ReadOrder(s.Table)
	v := view{whyUnknown: "A setting of compaction cannot be read"}
	if badSetting == nil {
		v = s.look(ctx, selection.Chooser{Compaction: settings, Locations: s.Locations, Sorted: len(order.Terms) > 0}, now)
	}
	small := s.finding("small-files", "compact", cmp.Or(badSetting, badOrder), policy.WhyNotCompact(s.Table))
	small.Obstacle, small.Text = cmp.Or(small.Obstacle, v.obstacle), v.whyUnknown
	deletes := small
	deletes.Check = "delete-files"
	if v.outlook != nil {
		small, deletes = s.smallFiles(small, v.outlook, settings), s.deleteFiles(deletes, v.outlook)
	}
	if !v.seenAt.IsZero() {
		asOf := ". That was at " + v.seenAt.Format(time.RFC3339) + ", when the job last looked"
		small.Text, deletes.Text = small.Text+asOf, deletes.Text+asOf
	}
	if badSetting == nil && (v.outlook == nil || !v.seenAt.IsZero()) {
		small, deletes = s.byTotals(small, deletes, settings)
	}
	return []Finding{s.withWait(small, v, now), s.withWait(deletes, v, now)}
}

// look prefers the manifests to the job's report, unless that is of the same files and knows more.
func (s Subject) look(ctx context.Context, c selection.Chooser, now time.Time) view {
	basis := selection.Basis(s.Table, c.Compaction, s.Locations)
	isCurrent := s.Report.IsCurrent(s.Table, basis)
	reported := view{outlook: s.Report.Outlook, seenAt: s.Report.At}
	var unwritable string
	if s.Report.Basis == basis {
		unwritable, reported.obstacle = s.Report.Unwritable, s.Report.Unwritable
	}
	if isCurrent {
		reported.seenAt, reported.obstacle = time.Time{}, cmp.Or(unwritable, s.shown(s.Report.Obstacle))
	}
	if isCurrent && s.Report.Opened {
		return reported
	}
	outlook, err := s.readOutlook(ctx, c, now)
	switch {
	case err == nil:
		return view{outlook: outlook, obstacle: unwritable}
	case live.IsUnfit(err):
		return view{whyUnknown: "The manifests cannot be read", obstacle: s.shown(err.Error())}
	case errors.Is(err, errOverBudget):
		reported.whyUnknown = "The table has too many files or manifests to read here. A compaction or its dry run finds out"
	default:
		s.Log.WarnContext(ctx, "could not read manifests for a table's health", "error", err)
		reported.whyUnknown = "The storage failed, or was too slow, when the manifests were read"
	}
	if reported.outlook == nil {
		reported.seenAt = time.Time{}
	}
	return reported
}

// shown withholds a reason that may quote a path or a value from those who may only describe the table.
func (s Subject) shown(reason string) string {
	if reason == "" || s.ShowsFiles {
		return fmt.Sprintf("%.600s", reason)
	}
	return "a file is unfit for it; the reason is shown only to those who may read the table"
}

func (s Subject) smallFiles(f Finding, o *selection.Outlook, settings policy.Compaction) Finding {
	if o.DataFiles == 0 {
		return f.says(OK, "No data files")
	}
	f = f.says(OK, "%s", sizes(o.DataFiles, o.DataBytes, settings))
	if o.Small.Files > 0 {
		return f.says(Attention, "%s. %s can be merged", f.Text, phrase.Number(int64(o.Small.Files)))
	}
	if o.Small.Unfit == 0 && o.DataFiles > 1 && policy.IsSmall(o.DataBytes/o.DataFiles, settings.TargetBytes) {
		return f.says(OK, "%s. No partition has enough that are worth merging", f.Text)
	}
	return s.withUnfit(f, o.Small)
}

func sizes(files, bytes int64, settings policy.Compaction) string {
	text := phrase.Count(files, "data file") + " average "
	if files == 1 {
		text = "1 data file of "
	}
	return text + phrase.Bytes(bytes/files) + "; the target is " + phrase.Bytes(settings.TargetBytes)
}

func (s Subject) deleteFiles(f Finding, o *selection.Outlook) Finding {
	if o.DeleteFiles == 0 {
		return f.says(OK, "No delete files")
	}
	f = f.says(OK, "%s", phrase.Count(o.DeleteFiles, "delete file"))
	if o.Spent > 0 {
		f = f.says(Attention, "%s, %s of no use", f.Text, phrase.Number(int64(o.Spent)))
	}
	if o.Deleted.Files > 0 {
		f = f.says(Attention, "%s. Enough is deleted to rewrite %s", f.Text, phrase.Count(o.Deleted.Files, "data file"))
	}
	if f.Status == Attention {
		return f
	}
	return s.withUnfit(f, o.Deleted)
}

// withUnfit is for a check that leaves a run nothing to do. That is not fine if it is because of files that cannot be rewritten.
func (s Subject) withUnfit(f Finding, w selection.Work) Finding {
	if w.Unfit == 0 {
		return f
	}
	f.Obstacle = cmp.Or(f.Obstacle, s.shown(w.Reason))
	return f.says(Attention, "%s. %s cannot be rewritten", f.Text, phrase.Count(w.Unfit, "data file"))
}

// withWait says what keeps a scheduled run from doing the work now.
func (s Subject) withWait(f Finding, v view, now time.Time) Finding {
	if f.Status != Attention || f.Obstacle != "" || !f.Enabled {
		return f
	}
	if v.outlook != nil && v.seenAt.IsZero() && v.outlook.QuietAt.After(now) {
		f.WaitsFor, f.WaitsUntil = "writers to go quiet", v.outlook.QuietAt.UTC()
	}
	if branch, waits := policy.Staged(s.Table, now); waits && branch.Until.After(f.WaitsUntil) {
		f.WaitsFor, f.WaitsUntil = fmt.Sprintf("the branch %.100q to be published", branch.Name), branch.Until.UTC()
	}
	return f
}
