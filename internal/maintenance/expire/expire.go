// Package expire removes old snapshots from a table, and later deletes the files that only they used.
//
// The two steps are joined by a backlog, which is saved before the commit. Deleting never
// trusts it: whatever the table references at that moment stays. So a backlog that is lost or
// out of date can leave orphans, and cannot cost a file.
//
// It may import maintenance, policy, reach, target, the catalog and the ground.
package expire

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/iceberg/walk"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
	"github.com/serac-catalog/serac/internal/maintenance/reach"
	"github.com/serac-catalog/serac/internal/maintenance/target"
	"github.com/serac-catalog/serac/internal/objects"
)

const (
	name = "expire"
	// maxPlans bounds how often a run starts over because a ref has moved onto an old snapshot, or has a new retention.
	maxPlans = 3
	// idlePause keeps a stream that has ended from waking the job once for each of its snapshots.
	idlePause = time.Hour
)

// Job is snapshot expiry.
type Job struct{}

// Name implements maintenance.Job.
func (Job) Name() string { return name }

// Enabled implements maintenance.Job.
func (Job) Enabled(properties map[string]string) (bool, error) {
	return property.Expire.Bool(properties)
}

// Run implements maintenance.Job.
func (Job) Run(ctx context.Context, table *target.Table, options maintenance.Options) (maintenance.Result, error) {
	if why, err := reach.WhyNot(ctx, table, options); why != "" || err != nil {
		return maintenance.Result{Skipped: why}, err
	}
	r := &run{table: table, Options: options, result: maintenance.Result{Counts: map[string]int64{}}}
	var err error
	r.backlog, r.saved, err = load(ctx, table)
	if err != nil {
		return r.result, err
	}
	err = r.expire(ctx)
	for plans := 1; plans < maxPlans && refusal.ReasonOf(err) == refusal.CommitFailed; plans++ {
		err = table.Refresh(ctx)
		if err == nil {
			err = r.expire(ctx)
		}
	}
	if err != nil {
		return r.result, err
	}
	settled, err := r.sweep(ctx)
	switch {
	case r.full && r.swept:
		r.result.More = true
	case r.full:
		r.result.Skipped = "too many expired snapshots wait for their grace period to end, so no more expire until then"
	}
	r.result.NotBefore = maintenance.Earliest(r.result.NotBefore, r.backlog.next(r.grace))
	maps.DeleteFunc(r.result.Counts, func(_ string, n int64) bool { return n == 0 })
	return reach.Conclude(r.table, r.result, err, settled, options)
}

type run struct {
	maintenance.Options
	settings
	table   *target.Table
	backlog backlog
	saved   checkpoint
	// full says that snapshots were left for want of room in the backlog, and swept that some was made.
	full, swept bool
	result      maintenance.Result
}

// forgetIfRewound drops an intent whose snapshots a rollback may have taken, and can give back.
func (r *run) forgetIfRewound(ctx context.Context) error {
	if r.backlog.Intended.Len() == 0 {
		return nil
	}
	rewound, err := r.table.RewoundAt(ctx)
	if rewound.Add(doubtTime).After(time.UnixMilli(r.backlog.Intended.AtMS)) {
		r.backlog.Intended = batch{}
	}
	return err
}

// expire commits the removal of snapshots and refs, and moves their roots to the backlog.
func (r *run) expire(ctx context.Context) (err error) {
	r.settings, err = readSettings(r.table.Policy)
	if err != nil {
		return err
	}
	if err := r.forgetIfRewound(ctx); err != nil {
		return err
	}
	now, before := r.Now(), r.table.Metadata
	r.backlog.settle(walk.RootsOf(before), now)
	p := r.Choose(before, now)
	r.result.NotBefore = p.Next
	if !p.Next.IsZero() && p.Next.Before(now.Add(idlePause)) {
		r.result.NotBefore = now.Add(idlePause)
	}
	earlier := r.backlog.Intended
	commit, after, err := r.intend(p, now)
	err = errors.Join(err, r.save(ctx))
	if err != nil || after == before {
		return err
	}
	if r.DryRun {
		r.table = new(*r.table) // The sweep goes by the table as the commit would leave it.
		r.table.Metadata = after
	} else {
		r.Progress("expiring snapshots", 0, len(before.Snapshots())-len(after.Snapshots()))
		before, after, err = r.table.Commit(ctx, commit)
	}
	// The outcome takes the intent's place: the commit may have met a state with more to lose, or less.
	r.backlog.Intended = earlier
	if err != nil {
		return err
	}
	r.result.Counts["expired-snapshots"] = int64(len(before.Snapshots()) - len(after.Snapshots()))
	r.result.Counts["expired-refs"] = int64(len(before.RefNames()) - len(after.RefNames()))
	r.backlog.add(walk.RootsOf(before).Without(walk.RootsOf(after)), r.Now())
	return r.save(ctx)
}

// intend adds to the backlog as much of a plan as fits, oldest snapshots first, and returns its commit and effect.
func (r *run) intend(p policy.Expiry, now time.Time) (*metadata.Commit, *metadata.Table, error) {
	before := r.table.Metadata
	for r.full = false; len(p.Snapshots)+len(p.Refs) > 0; p.Snapshots, r.full = p.Snapshots[:len(p.Snapshots)/2], true {
		commit, err := before.CommitRemoving(p.Snapshots, p.Refs)
		if err != nil {
			return nil, nil, err
		}
		after, err := commit.Apply(before, metadata.Change{Now: now, BaseLocation: r.table.Pointer.MetadataLocation})
		if err != nil {
			return nil, nil, err
		}
		next := r.backlog.intending(walk.RootsOf(before).Without(walk.RootsOf(after)), now)
		if c, err := next.pack(); err != nil || len(c.Packed) <= maxPackedBytes || len(p.Snapshots) == 0 || r.DryRun {
			r.backlog = next
			return commit, after, err
		}
	}
	return nil, before, nil
}

// save writes the backlog if it has changed.
func (r *run) save(ctx context.Context) error {
	c, err := r.backlog.pack()
	switch {
	case err != nil || r.DryRun || bytes.Equal(c.Packed, r.saved.Packed):
		return err
	case c.Packed == nil:
		err = r.table.SaveCheckpoint(ctx, name, nil)
	default:
		err = r.table.SaveCheckpoint(ctx, name, c)
	}
	if err == nil {
		r.saved = c
	}
	return err
}

// sweep deletes the files whose grace period is over; a dry run counts the others too. It
// returns how many the next run will not meet again, which holds for no file of a manifest that is left.
func (r *run) sweep(ctx context.Context) (settled int64, err error) {
	due, rest := r.backlog.split(r.grace, r.Now())
	if r.DryRun {
		due, rest = rootsOf(r.backlog.Expired), backlog{}
	}
	if due.Len() == 0 {
		return 0, nil
	}
	needs := reach.New(r.table.Files(), r.table.Locations(), r.Progress)
	if err := needs.KeepTable(ctx, r.table.Metadata, r.table.Pointer.MetadataLocation); err != nil {
		return 0, err
	}
	if err := needs.KeepRemains(ctx, rest.roots()); err != nil {
		return 0, err
	}
	var tally reach.Tally
	err = needs.Sweep(ctx, r.table, r.DryRun, func(ctx context.Context, remove func(objects.Location) error) (err error) {
		tally, err = needs.Dispose(ctx, due, remove)
		return err
	})
	maps.Copy(r.result.Counts, tally.Counts())
	if err == nil {
		r.backlog, r.swept = rest, true
		err = r.save(ctx)
	}
	return tally.Manifests + tally.Lists + tally.Statistics, err
}

type settings struct {
	policy.Retention
	grace time.Duration
}

func readSettings(properties map[string]string) (s settings, _ error) {
	var errs [2]error
	s.Retention, errs[0] = policy.ReadRetention(properties)
	s.grace, errs[1] = property.ExpireGrace.Duration(properties)
	return s, errors.Join(errs[:]...)
}
