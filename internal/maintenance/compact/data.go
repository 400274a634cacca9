package compact

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/rewrite"
	"github.com/serac-catalog/serac/internal/objects"

	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
	"github.com/serac-catalog/serac/internal/maintenance/selection"
	"github.com/serac-catalog/serac/internal/maintenance/target"
)

// ampleTime is a run in which a slice should fit. In a shorter one, it is no fault if none does.
const ampleTime = 2 * time.Minute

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

// execute commits after each target's worth of work, so that many small partitions share a snapshot.
func (r *dataRun) execute(ctx context.Context) error {
	started, step := time.Now(), r.stepper()
	work, cancel := beforeCommit(ctx)
	defer cancel()
	var ready []*selection.Slice
	var files, size int64
	for _, s := range r.plan.Slices {
		cut, err := r.rewrite(work, s, step)
		if err != nil && work.Err() != nil && ctx.Err() == nil {
			if len(ready) == 0 && len(r.result.Counts) == 0 && time.Since(started) > ampleTime {
				return fmt.Errorf("there was no time to rewrite %q and the files beside it", s.Inputs[0].Path)
			}
			r.result.More = true
			break
		}
		if err != nil {
			return err
		}
		if len(s.Inputs) > 0 {
			ready, files, size = append(ready, s), files+int64(len(s.Inputs)), size+live.TotalSize(s.Inputs)
		}
		if cut {
			r.result.More = true
			break
		}
		if files >= live.MaxBinFiles || !policy.IsSmall(size, r.settings.TargetBytes) {
			if err := r.commit(ctx, ready); err != nil {
				return err
			}
			ready, files, size = nil, 0, 0
		}
	}
	if len(ready) > 0 {
		if err := r.commit(ctx, ready); err != nil {
			return err
		}
	}
	r.result.More = r.result.More || r.plan.More && r.result.Counts["removed-data-files"] > 0
	return nil
}

// stepper returns what reports that one more input is done.
func (r *dataRun) stepper() func() {
	done, total := 0, 0
	for _, s := range r.plan.Slices {
		total += len(s.Inputs)
	}
	return func() { done++; r.Progress("rewriting data files", done, total) }
}

// rewrite gives a slice its outputs, and leaves it the inputs that they stand for. cut says that time or room ran short.
func (r *dataRun) rewrite(ctx context.Context, s *selection.Slice, step func()) (cut bool, _ error) {
	of := func(inputs []*live.File) *selection.Slice {
		return &selection.Slice{Inputs: inputs, Deletes: r.planned.DeletesOf(inputs), Sequence: s.Sequence}
	}
	var readable []*live.File // The result has none if they were not worth rewriting.
	result, err := r.rewriter.Rewrite(ctx, rewrite.Task{Inputs: s.Inputs, Deletes: s.Deletes, Step: step, Worthwhile: func(read []*live.File) bool {
		readable = read
		return of(read).Gains()
	}})
	for _, reason := range result.Refused {
		r.plan.Left.Add(1, reason)
	}
	if live.IsUnfit(err) {
		r.plan.Left.Add(len(s.Inputs)-len(result.Refused), err.Error())
		r.refuse(s.Inputs, nil, err.Error())
		s.Inputs = nil
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if len(result.Refused) > 0 && !result.Cut {
		r.refuse(s.Inputs, readable, result.Refused[0])
	}
	*s = *of(result.Read)
	s.Outputs = result.Outputs
	for _, output := range s.Outputs {
		r.outputs[output.Path] = true
	}
	return result.Cut, nil
}

// refuse notes that all of a slice's inputs but the readable ones are unfit.
func (r *dataRun) refuse(inputs, readable []*live.File, reason string) {
	for _, f := range inputs {
		r.refused[f.Key] = reason
	}
	for _, f := range readable {
		delete(r.refused, f.Key)
	}
}

// commit lands the slices that no other writer has spoiled, and removes the deletes that are spent then.
func (r *dataRun) commit(ctx context.Context, ready []*selection.Slice) error {
	r.proposed = true
	s := &swap{draft: newDraft(r.index.Specs), dataRun: r, slices: slices.Clone(ready)}
	landed, err := r.land(ctx, s.draft, r.version, func(h *live.Head) (*proposal, error) {
		return s.propose(ctx, h)
	})
	if err != nil {
		return err
	}
	lost := len(ready)
	if landed {
		lost -= len(s.slices)
		r.count(s.tally)
	}
	if lost > 0 {
		r.result.Counts["conflicts"] += int64(lost)
		r.giveWay("another writer changed the files, or took the table back, while they were being rewritten")
	}
	return nil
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
