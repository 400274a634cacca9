package expire

import (
	"bytes"
	"compress/flate"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json/v1"

	"github.com/serac-catalog/serac/internal/iceberg/walk"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/reach"
	"github.com/serac-catalog/serac/internal/maintenance/target"
)

const (
	// doubtTime is far longer than a commit can take to land after its sender has died.
	doubtTime = 15 * time.Minute
	// maxPackedBytes leaves a checkpoint room for base64, and for what settling adds.
	maxPackedBytes = target.MaxCheckpointBytes * 2 / 3
)

// backlog is the job's checkpoint: the roots of files that wait to be deleted.
type backlog struct {
	// Intended is saved before a commit, which may or may not have landed since.
	Intended batch `json:"intended"`
	// Expired were seen to be gone from the table. The oldest comes first.
	Expired []batch `json:"expired"`
	// Pages hold the batches that came before those.
	Pages pages `json:"pages,omitzero"`
}

type batch struct {
	walk.Roots
	AtMS int64 `json:"at"`
}

// add starts the grace period of roots that the table has lost.
func (b *backlog) add(gone walk.Roots, now time.Time) {
	if gone.Len() > 0 {
		b.Expired = append(b.Expired, batch{gone.With(walk.Roots{}), now.UnixMilli()}) // sorted, to compress well
	}
	b.Intended.Roots = b.Intended.Without(gone)
	if b.Intended.Len() == 0 {
		b.Intended = batch{}
	}
}

// settle decides an intent whose outcome nobody saw, by the roots that the table has now.
func (b *backlog) settle(live walk.Roots, now time.Time) {
	b.add(b.Intended.Without(live), now)
	if now.Sub(time.UnixMilli(b.Intended.AtMS)) > doubtTime {
		b.Intended = batch{}
	}
}

func (b backlog) intending(roots walk.Roots, now time.Time) backlog {
	return backlog{batch{b.Intended.With(roots), now.UnixMilli()}, slices.Clip(b.Expired), b.Pages}
}

func (b batch) graceEnd(grace time.Duration) time.Time { return time.UnixMilli(b.AtMS).Add(grace) }

// over returns the batches outside pages whose grace period is over.
func (b backlog) over(grace time.Duration, now time.Time) []batch {
	return slices.DeleteFunc(slices.Clone(b.Expired), func(e batch) bool { return e.graceEnd(grace).After(now) })
}

// roots returns those outside pages.
func (b backlog) roots() walk.Roots { return rootsOf(append(slices.Clip(b.Expired), b.Intended)) }

func rootsOf(batches []batch) (all walk.Roots) {
	for _, b := range batches {
		all.Lists, all.Manifests = append(all.Lists, b.Lists...), append(all.Manifests, b.Manifests...)
		all.Statistics = append(all.Statistics, b.Statistics...)
	}
	return all
}

// next returns when the roots outside pages need another run, or zero if there are none.
func (b backlog) next(grace time.Duration) (at time.Time) {
	if b.Intended.Len() > 0 {
		at = time.UnixMilli(b.Intended.AtMS + 1).Add(doubtTime)
	}
	for _, e := range b.Expired {
		at = maintenance.Earliest(at, e.graceEnd(grace))
	}
	return at
}

// checkpoint is compressed, since the paths differ only in their ends. An empty backlog has no bytes.
type checkpoint struct {
	Packed []byte `json:"packed,omitempty"`
	// Paged takes the place of Packed in a backlog that has pages. Release 0806b0b knows of no pages, and
	// would delete their files. It fails on a checkpoint without Packed, before it deletes any.
	Paged []byte `json:"paged,omitempty"`
}

func (c checkpoint) content() []byte { return slices.Concat(c.Packed, c.Paged) }

func (b backlog) pack() (checkpoint, error) {
	if b.Intended.Len()+len(b.Expired) == 0 && b.Pages == (pages{}) {
		return checkpoint{}, nil
	}
	var packed bytes.Buffer
	w, err := flate.NewWriter(&packed, flate.DefaultCompression)
	if err == nil {
		err = errors.Join(json.NewEncoder(w).Encode(b), w.Close())
	}
	if b.Pages != (pages{}) {
		return checkpoint{Paged: packed.Bytes()}, err
	}
	return checkpoint{Packed: packed.Bytes()}, err
}

// Table is a live table or a dropped one.
type Table interface {
	LoadCheckpoint(ctx context.Context, job string, v any) (found bool, err error)
}

func load(ctx context.Context, table Table) (backlog, checkpoint, error) {
	return loadFrom(ctx, table, name)
}

func loadFrom(ctx context.Context, table Table, key string) (b backlog, saved checkpoint, err error) {
	found, err := table.LoadCheckpoint(ctx, key, &saved)
	if found && err == nil {
		err = json.NewDecoder(flate.NewReader(bytes.NewReader(saved.content()))).Decode(&b)
	}
	return b, saved, err
}

// Awaiting returns the roots of snapshots that have expired, or are about to, and whose files
// are still to be deleted. Asked after the table was read, it covers all that this state has lost.
func Awaiting(ctx context.Context, table Table) (walk.Roots, error) {
	b, _, err := load(ctx, table)
	if err != nil {
		return walk.Roots{}, err
	}
	paged, err := b.Pages.roots(ctx, table)
	return paged.With(b.roots()), err
}

// KeepAwaiting marks the files that Awaiting's roots lead to. Call it under the lease, with the table's own marked.
func KeepAwaiting(ctx context.Context, table *target.Table, needs *reach.Walk) error {
	b, _, err := load(ctx, table)
	if err != nil {
		return err
	}
	return b.keep(ctx, table, needs)
}

func (b backlog) keep(ctx context.Context, table *target.Table, needs *reach.Walk) error {
	if err := b.Pages.keep(ctx, table, needs); err != nil {
		return err
	}
	return needs.KeepRemains(ctx, b.roots())
}
