// Package expire removes old snapshots from a table, and later deletes the files that only they used.
//
// The two steps are joined by a backlog, which is saved before the commit. Deleting never
// trusts it: whatever the table references at that moment stays. So a backlog that is lost or
// out of date can leave orphans, and cannot cost a file.
//
// The backlog's older batches move to pages, which never change, so it has no limit. A sweep keeps the
// files that younger pages need by a digest of each, so it does not read their manifests again.
//
// It may import maintenance, policy, reach, target, the catalog and the ground.
package expire

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/iceberg/walk"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
	"github.com/serac-catalog/serac/internal/maintenance/reach"
	"github.com/serac-catalog/serac/internal/maintenance/target"
)

const (
	name = "expire"
	// maxPlans bounds how often a run starts over because a ref has moved onto an old snapshot, or has a new retention.
	maxPlans = 3
	// idlePause keeps a stream that has ended from waking the job once for each of its snapshots.
	idlePause = time.Hour
	// busyTime is how long after its last snapshot a table is not taken to be idle. Events can be that late.
	busyTime = time.Minute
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
	r := newRun(ctx, table, options)
	if err := r.expireAll(ctx); err != nil || !r.allowed {
		return r.result, err
	}
	settled, err := r.sweep(ctx)
	return reach.Conclude(r.table, r.finish(), err, settled, options)
}

// RunUrgent implements maintenance.UrgentJob. It removes snapshots, and deletes no file.
func (Job) RunUrgent(ctx context.Context, table *target.Table, options maintenance.Options) (maintenance.Result, error) {
	r := newRun(ctx, table, options)
	err := r.expireAll(ctx)
	if r.backlog.Pages != (pages{}) {
		r.result.NotBefore = r.Now() // a whole run finds out when the first page is due
	}
	return r.finish(), err
}

type run struct {
	maintenance.Options
	settings
	table   *target.Table
	backlog backlog
	saved   checkpoint
	// halfway is the middle of the run's time, by the real clock, or zero if it has no deadline.
	halfway time.Time
	// allowed says that the table's files may be deleted, and partial that the last plan was too large for one commit.
	allowed, partial bool
	result           maintenance.Result
}

func newRun(ctx context.Context, table *target.Table, options maintenance.Options) *run {
	r := &run{table: table, Options: options, result: maintenance.Result{Counts: map[string]int64{}}}
	if deadline, ok := ctx.Deadline(); ok {
		r.halfway = deadline.Add(-time.Until(deadline) / 2)
	}
	return r
}

// halfSpent reports whether to leave the rest of a long task to the next run.
func (r *run) halfSpent() bool { return !r.halfway.IsZero() && time.Now().After(r.halfway) }

func (r *run) finish() maintenance.Result {
	r.result.NotBefore = maintenance.Earliest(r.result.NotBefore, r.backlog.next(r.grace))
	maps.DeleteFunc(r.result.Counts, func(_ string, n int64) bool { return n == 0 })
	return r.result
}

// expireAll removes all that has expired, in as many commits as that takes.
func (r *run) expireAll(ctx context.Context) (err error) {
	r.result.Skipped, err = reach.WhyNot(ctx, r.table, r.Options)
	if r.result.Skipped != "" || err != nil {
		return err
	}
	r.allowed = true
	r.backlog, r.saved, err = load(ctx, r.table)
	if err != nil {
		return err
	}
	for plans := 1; ; {
		expired := r.result.Counts["expired-snapshots"]
		err := r.expire(ctx)
		switch {
		case refusal.ReasonOf(err) == refusal.CommitFailed && plans < maxPlans:
			plans++
		case err != nil || !r.partial:
			return err
		case r.result.Counts["expired-snapshots"] == expired:
			r.result.Skipped = "the oldest snapshot names more files than a checkpoint has room for"
			return nil
		case r.halfSpent():
			r.result.More = true
			return nil
		}
		if err := r.table.Refresh(ctx); err != nil {
			return err
		}
	}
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
	if err := r.fillPage(ctx); err != nil {
		return err
	}
	p := r.Choose(before, now)
	if err := r.spareWaitingAppends(ctx, &p); err != nil {
		return err
	}
	r.result.NotBefore = p.Next
	busy := slices.ContainsFunc(before.Snapshots(), func(s metadata.Snapshot) bool { return now.Sub(time.UnixMilli(s.TimestampMS)).Abs() < busyTime })
	if !busy && !p.Next.IsZero() && p.Next.Before(now.Add(idlePause)) {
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
	r.result.Counts["expired-snapshots"] += int64(len(before.Snapshots()) - len(after.Snapshots()))
	r.result.Counts["expired-refs"] += int64(len(before.RefNames()) - len(after.RefNames()))
	r.backlog.add(walk.RootsOf(before).Without(walk.RootsOf(after)), r.Now())
	if err := r.fillPage(ctx); err != nil {
		return err
	}
	return r.save(ctx)
}

// spareWaitingAppends keeps the snapshots from the oldest that a waiting append was built on, so that the time
// which an append spends in the catalog cannot fail it.
func (r *run) spareWaitingAppends(ctx context.Context, p *policy.Expiry) error {
	if len(p.Snapshots) == 0 {
		return nil
	}
	parents, err := r.table.WaitingParents(ctx)
	needed := map[int64]bool{}
	for _, s := range r.table.Metadata.Snapshots() { // in the order of their commits
		if parents[s.ID] || len(needed) > 0 {
			needed[s.ID] = true
		}
	}
	planned := len(p.Snapshots)
	p.Snapshots = slices.DeleteFunc(p.Snapshots, func(id int64) bool { return needed[id] })
	if len(p.Snapshots) < planned {
		p.Next = r.Now()
	}
	return err
}

// fillPage moves the backlog's batches to a new page, if there are enough. The backlog is still to be saved.
func (r *run) fillPage(ctx context.Context) error {
	page, err := backlog{Expired: r.backlog.Expired}.pack()
	if err != nil || r.DryRun || len(page.Packed) < pageBytes && rootsOf(r.backlog.Expired).Len() < pageRoots {
		return err
	}
	p := r.backlog.Pages
	if p.Series == "" {
		p.Series = uuid.NewString()
	}
	if err := r.table.SaveCheckpointFor(ctx, p.key(p.End), page, r.grace); err != nil {
		return err
	}
	p.End++
	r.backlog.Expired, r.backlog.Pages = nil, p
	return nil
}

// intend adds to the backlog as much of a plan as fits, oldest snapshots first, and returns its commit and effect.
func (r *run) intend(p policy.Expiry, now time.Time) (*metadata.Commit, *metadata.Table, error) {
	before := r.table.Metadata
	for r.partial = false; len(p.Snapshots)+len(p.Refs) > 0; p.Snapshots, r.partial = p.Snapshots[:len(p.Snapshots)/2], true {
		commit, err := before.CommitRemoving(p.Snapshots, p.Refs)
		if err != nil {
			return nil, nil, err
		}
		after, err := commit.Apply(before, metadata.Change{Now: now, BaseLocation: r.table.Pointer.MetadataLocation})
		if err != nil {
			return nil, nil, err
		}
		next := r.backlog.intending(walk.RootsOf(before).Without(walk.RootsOf(after)), now)
		if c, err := next.pack(); err != nil || len(c.content()) <= maxPackedBytes || len(p.Snapshots) == 0 || r.DryRun {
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
	case err != nil || r.DryRun || bytes.Equal(c.content(), r.saved.content()):
		return err
	case len(c.content()) == 0:
		err = r.table.SaveCheckpoint(ctx, name, nil)
	default:
		err = r.table.SaveCheckpointFor(ctx, name, c, r.grace)
	}
	if err == nil {
		r.saved = c
	}
	return err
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
