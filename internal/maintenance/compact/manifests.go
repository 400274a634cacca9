package compact

import (
	"context"
	"slices"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"

	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
	"github.com/serac-catalog/serac/internal/maintenance/selection"
	"github.com/serac-catalog/serac/internal/maintenance/target"
)

// maxMergeBins bounds one run, which then asks for the next.
const maxMergeBins = 8

// Manifests is the job that merges small manifests, and repairs their bounds. It opens no data file.
type Manifests struct{}

var _ maintenance.UrgentJob = Manifests{}

// Name implements maintenance.Job.
func (Manifests) Name() string { return "manifests" }

// Enabled implements maintenance.Job.
func (Manifests) Enabled(properties map[string]string) (bool, error) {
	on, err := property.Manifests.Bool(properties)
	if on {
		_, err = property.ManifestsMinFiles.Number(properties)
	}
	return on && err == nil, err
}

// Run implements maintenance.Job.
func (Manifests) Run(ctx context.Context, table *target.Table, options maintenance.Options) (maintenance.Result, error) {
	r := newRun(table, options)
	err := r.repairBounds(ctx)
	if err == nil && !r.result.More {
		err = r.mergeManifests(ctx)
	}
	return r.outcome(err)
}

// RunUrgent implements maintenance.UrgentJob. Every append copies the list of manifests, so it must stay short.
func (Manifests) RunUrgent(ctx context.Context, table *target.Table, options maintenance.Options) (maintenance.Result, error) {
	r := newRun(table, options)
	return r.outcome(r.mergeManifests(ctx))
}

func (r *run) mergeManifests(ctx context.Context) error {
	least, err := property.ManifestsMinFiles.Number(r.table.Policy)
	if err != nil {
		return err
	}
	h, err := r.readHead(ctx)
	if err != nil || h == nil {
		return err
	}
	merges := planMerges(h, least)
	if r.DryRun || len(merges) == 0 {
		r.countMerges(merges)
		return nil
	}
	if err := r.checkStaged(h); err != nil {
		return err
	}
	work, cancel := beforeCommit(ctx)
	defer cancel()
	d, ready := newDraft(live.Specs{}), 0
	for _, merge := range merges[:min(len(merges), maxMergeBins)] {
		r.Progress("merging manifests", ready, len(merges))
		if _, err := d.manifest(work, r.table.Files(), h, merge); err != nil {
			if work.Err() != nil && ctx.Err() == nil {
				break
			}
			return err
		}
		ready++
	}
	r.Progress("merging manifests", ready, len(merges))
	r.result.More, merges = ready < len(merges), merges[:ready]
	landed, err := r.land(ctx, d, h.Table.FormatVersion(), func(h *live.Head) (*proposal, error) {
		return d.proposeMerges(h, &merges), nil
	})
	if err != nil {
		return err
	}
	if !landed {
		merges = nil
	}
	r.countMerges(merges)
	if len(merges) < ready {
		r.result.Counts["conflicts"] = int64(ready - len(merges))
		r.giveWay("another writer replaced manifests while they were being merged")
	}
	return nil
}

func planMerges(h *live.Head, least int64) (merges []recipe) {
	target, size := manifestTarget(h.Table), live.ManifestLength
	small := slices.DeleteFunc(slices.Clone(h.Manifests), func(m manifest.Listed) bool { return !policy.IsSmall(m.Length, target) })
	for _, group := range groupByKind(small) {
		if int64(len(group)) < least {
			continue
		}
		for _, bin := range live.Pack(selection.WithoutOutliers(group, size, target), size, target, live.MaxBinFiles) {
			if len(bin) > 1 && slices.ContainsFunc(bin, live.HasLiveFiles) {
				merges = append(merges, recipe{manifestKind: kindOf(bin[0]), sources: bin})
			}
		}
	}
	return merges
}

// proposeMerges drops the merges whose sources the head no longer has, or has given their first row ids since.
func (d *draft) proposeMerges(h *live.Head, merges *[]recipe) *proposal {
	listed, hasRowIDs := make(map[string]int, len(h.Manifests)), map[string]bool{}
	for _, m := range h.Manifests {
		listed[m.Path]++
		hasRowIDs[m.Path] = m.FirstRowID != nil
	}
	*merges = slices.DeleteFunc(*merges, func(r recipe) bool {
		return slices.ContainsFunc(r.sources, func(m manifest.Listed) bool { return listed[m.Path] != 1 || hasRowIDs[m.Path] != (m.FirstRowID != nil) })
	})
	if len(*merges) == 0 {
		return nil
	}
	p, t := &proposal{}, tally{"manifests-created": int64(len(*merges))}
	for _, r := range *merges {
		p.manifests = append(p.manifests, d.written[r.key()])
		for _, m := range r.sources {
			delete(listed, m.Path)
			t["manifests-replaced"]++
			t["entries-processed"] += int64(*m.AddedFiles) + int64(*m.ExistingFiles)
		}
	}
	for _, m := range h.Manifests {
		if listed[m.Path] > 0 {
			p.manifests = append(p.manifests, m)
			t["manifests-kept"]++
		}
	}
	p.summary = t.summary(h.Snapshot.Summary())
	return p
}

func (r *run) countMerges(merges []recipe) {
	for _, merge := range merges {
		r.result.Counts["removed-manifests"] += int64(len(merge.sources))
		r.result.Counts["added-manifests"]++
	}
}

// manifestTarget falls back on the default for a value that Java would not take either.
func manifestTarget(table *metadata.Table) int64 {
	const most = 64 << 20 // A manifest is written in memory.
	target, _ := property.TargetManifestSize.Number(table.Properties())
	return min(target, most)
}
