package compact

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/rewrite"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
	"github.com/serac-catalog/serac/internal/maintenance/selection"
)

// ampleTime is a run in which a slice should fit. In a shorter one, it is no fault if none does.
const ampleTime = 2 * time.Minute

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
