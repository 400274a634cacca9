package compact

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/rewrite"
	"github.com/serac-catalog/serac/internal/objects"

	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
	"github.com/serac-catalog/serac/internal/maintenance/selection"
	"github.com/serac-catalog/serac/internal/maintenance/target"
)

// Data is the job that rewrites small or heavily deleted data files, with their deletes applied and their rows in order.
type Data struct{}

// Name implements maintenance.Job.
func (Data) Name() string { return "compact" }

// Enabled implements maintenance.Job.
func (Data) Enabled(properties map[string]string) (bool, error) {
	on, err := property.Compact.Bool(properties)
	if on {
		_, err = policy.ReadCompaction(properties)
	}
	return on && err == nil, err
}

// Run implements maintenance.Job.
func (Data) Run(ctx context.Context, table *target.Table, options maintenance.Options) (maintenance.Result, error) {
	r := &dataRun{run: newRun(table, options), files: table.Files(), index: live.NewIndex(), plan: &selection.Plan{}}
	r.refused, r.outputs = map[string]string{}, map[string]bool{}
	if err := r.readSettings(); err != nil {
		return r.outcome(err)
	}
	var err error
	// Without the files that have proved unfit, the others may fall into slices that gain.
	for known := -1; err == nil && !r.result.More && known < len(r.refused); {
		known, r.proposed = len(r.refused), false
		err = r.compact(ctx)
		r.result.Skipped = cmp.Or(r.plan.Left.String(), r.result.Skipped)
	}
	r.report(ctx, err)
	return r.outcome(err)
}

type dataRun struct {
	*run
	files    objects.Store
	index    *live.Index
	settings policy.Compaction
	order    policy.Order
	rewriter *rewrite.Rewriter
	// planned and version are the files and the format of the head that the plan was made from.
	planned *live.Files
	version int
	plan    *selection.Plan
	// refused has why files proved unfit, by their Key, and outputs the paths of the files that were written.
	refused map[string]string
	outputs map[string]bool
	// unwritable says why no data file of the table can be written.
	unwritable string
	// proposed says that the plan has led to an attempt to commit.
	proposed bool
}

func (r *dataRun) readSettings() (err error) {
	r.settings, err = policy.ReadCompaction(r.table.Policy)
	if err != nil {
		return err
	}
	if why := policy.WhyNotCompact(r.table.Metadata); why != "" {
		return live.Unfit(why)
	}
	r.order, err = policy.ReadOrder(r.table.Metadata)
	if err != nil {
		return live.Unfit(err.Error())
	}
	return nil
}

func (r *dataRun) compact(ctx context.Context) error {
	r.Progress("reading manifests", 0, 0)
	h, err := r.readHead(ctx)
	if err != nil || h == nil {
		return err
	}
	r.rewriter, err = rewrite.New(r.files, h.Table, rewrite.Options{TargetBytes: r.settings.TargetBytes, Order: r.order.Terms, ZOrder: r.order.ZOrder})
	if err != nil {
		r.unwritable = err.Error()
		return err
	}
	r.version = h.Table.FormatVersion()
	r.planned, err = selection.Read(ctx, r.files, r.index, h)
	if err != nil {
		return err
	}
	if err := r.readTargets(ctx); err != nil {
		return err
	}
	chooser := r.chooser(h, r.planned)
	r.plan = chooser.Choose(r.Now())
	r.result.NotBefore = maintenance.Earliest(r.result.NotBefore, r.plan.QuietAt)
	if r.DryRun {
		r.preview(chooser.Presumed())
		return nil
	}
	if len(r.plan.Slices) == 0 {
		return r.removeSpentDeletes(ctx, h)
	}
	if err := r.checkStaged(h); err != nil {
		return err
	}
	if err := r.execute(ctx); err != nil || r.proposed || r.result.More {
		return err
	}
	return r.removeSpentDeletes(ctx, h)
}

func (r *dataRun) chooser(h *live.Head, files *live.Files) selection.Chooser {
	return selection.Chooser{
		Compaction: r.settings, Head: h, Files: files, Locations: r.table.Locations(), Sorted: len(r.order.Terms) > 0, Requested: r.Requested, Refused: r.refused,
	}
}

// readTargets finds out, before any data is rewritten, which position delete files are spent, and which would make that wrong.
// In a table with one spec, a scheduled run reads only those whose partition has no data as old.
func (r *dataRun) readTargets(ctx context.Context) error {
	if r.DryRun {
		return nil
	}
	doubtful := slices.DeleteFunc(slices.Clone(r.planned.All), func(d *live.File) bool {
		return !r.Requested && len(r.index.Specs) == 1 && selection.MayApplyInPartition(r.planned, d)
	})
	if err := r.rewriter.ReadTargets(ctx, doubtful); err != nil || len(r.index.Specs) == 1 {
		return err
	}
	// DuckDB lists a delete under the current spec. If the data file has another, only some engines apply it.
	for key, paths := range r.rewriter.Named {
		for _, path := range paths {
			if data := r.planned.ByKey[path]; len(data) > 0 && data[0].Partition != r.planned.ByKey[key][0].Partition {
				r.refused[path] = fmt.Sprintf("%q has position deletes that are listed in another partition", path)
			}
		}
	}
	return nil
}

// removeSpentDeletes takes the delete files that apply to nothing out of a table of which no data was rewritten.
func (r *dataRun) removeSpentDeletes(ctx context.Context, h *live.Head) error {
	if len(selection.Spent(r.planned, nil, r.rewriter.Named)) == 0 {
		return nil
	}
	if err := r.checkStaged(h); err != nil {
		return err
	}
	return r.commit(ctx, nil)
}

// preview reads no data, so it takes outputs to be as large as their inputs, and may count too few delete files.
func (r *dataRun) preview(presumed live.Targets) {
	t, targetBytes := tally{}, r.settings.TargetBytes
	for _, s := range r.plan.Slices {
		t["added-data-files"] += max(1, (live.TotalSize(s.Inputs)+targetBytes-1)/targetBytes)
		for _, input := range s.Inputs {
			t.remove(input)
		}
	}
	for _, d := range selection.Spent(r.planned, r.plan.Slices, presumed) {
		t.remove(d)
	}
	r.count(t)
}

func (r *dataRun) count(t tally) {
	for name, source := range map[string]string{
		"removed-data-files": "deleted-data-files", "added-data-files": "added-data-files", "removed-delete-files": "removed-delete-files",
		"removed-bytes": "removed-files-size", "added-bytes": "added-files-size",
	} {
		if t[source] > 0 {
			r.result.Counts[name] += t[source]
		}
	}
}
