package compact

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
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
	err := r.compact(ctx)
	r.result.Skipped = cmp.Or(r.plan.Left.String(), r.result.Skipped)
	return r.outcome(err)
}

type dataRun struct {
	*run
	files    objects.Store
	index    *live.Index
	rewriter *rewrite.Rewriter
	// planned and version are the files and the format of the head that the plan was made from.
	planned *live.Files
	version int
	plan    *selection.Plan
}

func (r *dataRun) compact(ctx context.Context) error {
	settings, err := policy.ReadCompaction(r.table.Policy)
	if err != nil {
		return err
	}
	if why := policy.WhyNotCompact(r.table.Metadata); why != "" {
		return live.Unfit(why)
	}
	order, err := policy.ReadOrder(r.table.Metadata)
	if err != nil {
		return live.Unfit(err.Error())
	}
	r.Progress("reading manifests", 0, 0)
	h, err := r.readHead(ctx)
	if err != nil || h == nil {
		return err
	}
	r.rewriter, err = rewrite.New(r.files, h.Table, rewrite.Options{TargetBytes: settings.TargetBytes, Order: order.Terms, ZOrder: order.ZOrder})
	if err != nil {
		return err
	}
	if err := r.readFiles(ctx, h); err != nil {
		return err
	}
	r.plan = selection.Chooser{
		Compaction: settings, Head: h, Files: r.planned, Locations: r.table.Locations(), Sorted: len(order.Terms) > 0, Requested: r.Requested,
	}.Choose(r.Now())
	r.result.NotBefore = r.plan.QuietAt
	switch {
	case r.DryRun:
		r.preview(settings.TargetBytes)
		return nil
	case len(r.plan.Slices) == 0:
		return r.removeSpentDeletes(ctx, h)
	}
	if err := r.checkStaged(h); err != nil {
		return err
	}
	return r.execute(ctx, settings.TargetBytes)
}

// readFiles also finds out, before any data is rewritten, what would make that wrong or useless.
func (r *dataRun) readFiles(ctx context.Context, h *live.Head) (err error) {
	r.version = h.Table.FormatVersion()
	r.planned, err = r.index.Read(ctx, r.files, h)
	if err != nil {
		return err
	}
	for _, spec := range r.index.Specs {
		if _, err := manifest.NewWriter(spec, r.version, manifest.Data, 0); err != nil {
			return live.Unfitf("manifests cannot be written: %v", err)
		}
	}
	if len(r.index.Specs) == 1 || r.DryRun {
		return nil
	}
	// DuckDB lists a delete under the current spec. If the data file has another, only some engines apply it.
	if err := r.rewriter.ReadTargets(ctx, r.planned.All); err != nil {
		return err
	}
	for key, paths := range r.rewriter.Named {
		for _, path := range paths {
			if data := r.planned.ByKey[path]; len(data) > 0 && data[0].Partition != r.planned.ByKey[key][0].Partition {
				data[0].Flaw = "has position deletes that are listed in another partition"
			}
		}
	}
	return nil
}

// removeSpentDeletes takes the delete files that apply to nothing out of a table that has no data to rewrite.
// To find that out, a scheduled run reads only those whose partition has no data as old.
func (r *dataRun) removeSpentDeletes(ctx context.Context, h *live.Head) error {
	doubtful := slices.DeleteFunc(slices.Clone(r.planned.All), func(d *live.File) bool {
		data := r.planned.Data[d.Partition]
		return !r.Requested && len(data) > 0 && d.Reaches(data[0].Sequence)
	})
	if err := r.rewriter.ReadTargets(ctx, doubtful); err != nil {
		return err
	}
	if len(selection.Spent(r.planned, nil, r.rewriter.Named)) == 0 {
		return nil
	}
	if err := r.checkStaged(h); err != nil {
		return err
	}
	return r.commit(ctx, nil)
}

// execute commits after each target's worth of work, so that many small partitions share a snapshot.
func (r *dataRun) execute(ctx context.Context, targetBytes int64) error {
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
		if files >= live.MaxBinFiles || !policy.IsSmall(size, targetBytes) {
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
	result, err := r.rewriter.Rewrite(ctx, rewrite.Task{
		Inputs: s.Inputs, Deletes: s.Deletes, Step: step, Worthwhile: func(read []*live.File) bool { return of(read).Gains() },
	})
	for _, reason := range result.Refused {
		r.plan.Left.Add(1, reason)
	}
	if live.IsUnfit(err) {
		r.plan.Left.Add(len(s.Inputs)-len(result.Refused), err.Error())
		s.Inputs = nil
		return false, nil
	}
	if err != nil {
		return false, err
	}
	*s = *of(result.Read)
	s.Outputs = result.Outputs
	return result.Cut, nil
}

// commit lands the slices that no other writer has spoiled, and removes the deletes that are spent then.
func (r *dataRun) commit(ctx context.Context, ready []*selection.Slice) error {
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
func (r *dataRun) preview(targetBytes int64) {
	t := tally{}
	for _, s := range r.plan.Slices {
		t["added-data-files"] += max(1, (live.TotalSize(s.Inputs)+targetBytes-1)/targetBytes)
		for _, input := range s.Inputs {
			t.remove(input)
		}
	}
	for _, d := range selection.Spent(r.planned, r.plan.Slices, nil) {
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
