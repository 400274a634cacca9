package compact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"

	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
	"github.com/serac-catalog/serac/internal/maintenance/target"
)

// ampleTime is a run in which a slice should fit. In a shorter one, it is no fault if none does.
const ampleTime = 2 * time.Minute

// Data is the job that rewrites small or heavily deleted data files, with their deletes applied.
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
	r := &dataRun{run: newRun(table, options), index: &index{specs: specs{}, partitions: map[string]*partition{}}}
	err := r.compact(ctx)
	r.result.Skipped = cmp.Or(r.left.String(), r.result.Skipped)
	return r.outcome(err)
}

type dataRun struct {
	*run
	index *index
	left  leftAlone
}

func (r *dataRun) compact(ctx context.Context) error {
	s, err := policy.ReadCompaction(r.table.Policy)
	if err != nil {
		return err
	}
	if why := policy.WhyNotCompact(r.table.Metadata); why != "" {
		return unfit(why)
	}
	r.Progress("reading manifests", 0, 0)
	h, err := readHead(ctx, r.table)
	if err != nil || h == nil {
		return err
	}
	w := &rewriter{files: r.table.Files(), layout: h.layout, left: &r.left, named: map[string][]string{}}
	w.mapping, err = readNameMapping(h.layout)
	if err != nil {
		return err
	}
	w.defaults, err = readDefaults(h.table, h.schema)
	if err != nil {
		return err
	}
	w.writer, err = newParquetWriter(h.layout, s.TargetBytes)
	if err != nil {
		return err
	}
	live, err := r.index.files(ctx, w.files, h)
	if err != nil {
		return err
	}
	if r.Requested {
		s.Quiet = 0
	}
	p := &planner{Compaction: s, head: h, liveFiles: newLiveFiles(live), locations: r.table.Locations(), left: &r.left, requested: r.Requested}
	var planned []*slice
	planned, r.result.NotBefore = p.plan(r.Now())
	done, total := 0, 0
	for _, next := range planned {
		// Find out now, before any data is rewritten.
		if _, err := manifest.NewWriter(next.inputs[0].partition.spec, h.Version, manifest.Data, 0); err != nil {
			return unfitf("manifests cannot be written: %v", err)
		}
		total += len(next.inputs)
	}
	if r.DryRun {
		r.preview(p.liveFiles, planned)
		return nil
	}
	if len(planned) == 0 {
		return r.removeSpentDeletes(ctx, h, w, p.liveFiles)
	}
	if err := r.checkStaged(h); err != nil {
		return err
	}
	w.step = func() { done++; r.Progress("rewriting data files", done, total) }
	return r.execute(ctx, p, w, planned)
}

// removeSpentDeletes takes the delete files that apply to nothing out of a table that has no data to rewrite.
// To find that out, a scheduled run reads only those whose partition has no data as old.
func (r *dataRun) removeSpentDeletes(ctx context.Context, h *head, w *rewriter, live *liveFiles) error {
	doubtful := slices.DeleteFunc(slices.Clone(live.all), func(d *file) bool {
		data := live.data[d.partition]
		return !r.Requested && len(data) > 0 && d.reaches(data[0].sequence)
	})
	if err := w.readTargets(ctx, doubtful); err != nil {
		return err
	}
	if len(live.spent(nil, w.named)) == 0 {
		return nil
	}
	if err := r.checkStaged(h); err != nil {
		return err
	}
	return r.swap(ctx, w, live, nil)
}

// execute commits after each slice's worth of work, so that many small partitions share a snapshot.
func (r *dataRun) execute(ctx context.Context, p *planner, w *rewriter, planned []*slice) error {
	started := time.Now()
	work, cancel := beforeCommit(ctx)
	defer cancel()
	var ready []*slice
	var files, size int64
	for _, s := range planned {
		left := r.left.count
		err := w.rewrite(work, s, p.liveFiles)
		if reason, ok := errors.AsType[unfit](err); ok {
			r.left.add(len(s.inputs)-(r.left.count-left), string(reason))
			continue
		}
		if err != nil && work.Err() != nil && ctx.Err() == nil {
			if len(ready) == 0 && len(r.result.Counts) == 0 && time.Since(started) > ampleTime {
				return fmt.Errorf("no slice was rewritten in time: lower %s", property.CompactSlice.Name)
			}
			r.result.More = true
			break
		}
		if err != nil {
			return err
		}
		if !s.gains() {
			continue
		}
		ready, files, size = append(ready, s), files+int64(len(s.inputs)), size+totalSize(s.inputs)
		if files >= maxBinFiles || !policy.IsSmall(size, p.SliceBytes) {
			if err := r.commit(ctx, w, p.liveFiles, ready); err != nil {
				return err
			}
			ready, files, size = nil, 0, 0
		}
	}
	return r.commit(ctx, w, p.liveFiles, ready)
}

func (r *dataRun) commit(ctx context.Context, w *rewriter, planned *liveFiles, ready []*slice) error {
	if len(ready) == 0 {
		return nil
	}
	return r.swap(ctx, w, planned, ready)
}

func (r *dataRun) swap(ctx context.Context, w *rewriter, planned *liveFiles, ready []*slice) error {
	s := &swap{draft: newDraft(r.index.specs), rewriter: w, index: r.index, planned: planned, slices: slices.Clone(ready)}
	landed, err := r.land(ctx, s.draft, w.layout.Version, func(h *head) (*proposal, error) {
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

// preview reads no data, so it takes each slice for one output, and may count too few delete files.
func (r *dataRun) preview(c *liveFiles, planned []*slice) {
	t := tally{"added-data-files": int64(len(planned))}
	for _, s := range planned {
		for _, input := range s.inputs {
			t.remove(input)
		}
	}
	for _, d := range c.spent(planned, nil) {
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
