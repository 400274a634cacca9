package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/handover"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/rebase"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

// appender is a request that waits for its append to be rebased.
type appender struct {
	*Call
	// pointer is the table as the request found it.
	pointer *item.Pointer
	plain   *rebase.Plain
	// digest is that of a transaction of one table.
	digest string
	// stored is the append's item, if it was handed over.
	stored store.Key

	ctx       context.Context // the request's, which a worker acts within
	lastStart time.Time
	done      chan struct{}
	result    Result
	err       error
}

// repeats reports whether both may be sendings of one request.
func (a *appender) repeats(other *appender) bool {
	return a.plain.ID == other.plain.ID || (a.Loop.Idempotency.Key != "" && a.Loop.Idempotency.Key == other.Loop.Idempotency.Key)
}

// batch is the appenders of one transaction.
type batch struct {
	appenders []*appender
	actions   int
}

// maxStacked is the most appends in one swap, which one journal.Commit can list.
const maxStacked = 48

// isFull leaves room for the three actions that an append can take, and for the pointer, a fence and a redo.
func (b *batch) isFull() bool {
	return len(b.appenders) == maxStacked || b.actions+3+3 > store.MaxActions
}

// add reports false if there is no room. A second sending of a request stays out too, to find the first one's outcome.
func (b *batch) add(a *appender) bool {
	if b.isFull() || slices.ContainsFunc(b.appenders, a.repeats) {
		return false
	}
	b.appenders, b.actions = append(b.appenders, a), b.actions+1
	for _, another := range []bool{a.Loop.Idempotency.Key != "", a.stored != store.Key{}} {
		if another {
			b.actions++
		}
	}
	return true
}

// stacker commits appends to one table, many in one swap.
type stacker struct {
	// call reads the table, and pointer says which that is.
	call    *Call
	pointer *item.Pointer
	// leader is its name, if it has taken the lead.
	leader string
	// last is the batch before, whose manifest lists need no reading.
	last *rebase.Batch
}

func (s *stacker) key() store.Key { return s.call.DB.Keys.Pointer(journal.Table, s.pointer.Ident()) }

var errMovedOn = rebase.Obstacle{Reason: "the table has changed meanwhile"}

// attempt writes one metadata file and makes one swap for all the appenders that still fit. It returns
// those, and the outcome that they share. It gives each of the others its own error.
func (s *stacker) attempt(ctx context.Context, pace *txn.Pace, waiting []*appender) (stacked []*appender, _ error) {
	ch := newChange(s.call.Under(txn.Idempotency{}).Loop.NewChange(), s.call.Auth) // each has its own receipt
	p, base, err := s.read(ctx)
	if err != nil {
		return waiting, err
	}
	s.last = rebase.NewBatch(filesOf(ch.DB, p), base, metadata.Change{Now: ch.Tx.Now, BaseLocation: p.MetadataLocation}, s.last)
	for _, a := range waiting {
		a.err = stackAppend(ctx, ch, p, base, s.last, a)
		if a.err == nil {
			stacked = append(stacked, a)
		}
	}
	if len(stacked) == 0 {
		return nil, nil
	}
	next, err := s.last.Table()
	if err != nil {
		return stacked, err
	}
	ch.leads = s.leader != ""
	if err := swapForAll(ch, p, base, next, stacked); err != nil {
		return stacked, err
	}
	return stacked, ch.Tx.Attempt(ctx, pace, nil)
}

// read returns the table, unless its appends are no longer rebased, or it is someone else's turn.
func (s *stacker) read(ctx context.Context) (*item.Pointer, *metadata.Table, error) {
	var wait error
	p, d, err := s.call.Auth.ReadCurrentUnless(ctx, journal.Table, s.pointer.Ident(), access.Write, func(p *item.Pointer) bool {
		wait = s.mustWait(p)
		return wait != nil
	})
	if refusal.ReasonOf(err) != "" || (err == nil && (p.ID != s.pointer.ID || p.ReadOnly)) {
		return nil, nil, errMovedOn
	}
	if err := cmp.Or(err, wait); err != nil {
		return nil, nil, err
	}
	base := d.(*metadata.Table)
	on, err := rebases(ctx, s.call.Auth, p, base)
	if err == nil && !on {
		err = errMovedOn
	}
	return p, base, err
}

func (s *stacker) mustWait(p *item.Pointer) error {
	switch {
	case p.IsCrowded() && p.Leader != s.leader:
		return errHasLeader
	case p.ReservedAgainst(""):
		return reservedTable{p}
	}
	return nil
}

func stackAppend(ctx context.Context, ch *Change, p *item.Pointer, base *metadata.Table, batch *rebase.Batch, a *appender) error {
	if !a.pointer.Ident().Equal(p.Ident()) || a.plain.Commit.Repeats(base) || a.Auth.Allow(ctx, access.Write, a.Auth.PointerSecurable(p), nil) != nil {
		return errMovedOn
	}
	list := txn.File{Location: naming.Below(state.MetadataFolder(base), fmt.Sprintf("snap-%d-%s.avro", a.plain.ID, uuid.NewString()))}
	var err error
	list.At, err = objects.Parse(list.Location)
	if err != nil || !p.Uses(list.At) {
		return errMovedOn
	}
	list.Content, err = batch.Add(ctx, a.plain, list.Location)
	if err == nil {
		ch.Tx.Files = append(ch.Tx.Files, list)
	}
	return err
}

// swapForAll moves the pointer once, by as many versions as there are appenders, so that each
// has its own journal record, event and receipt.
func swapForAll(ch *Change, p *item.Pointer, base, next *metadata.Table, stacked []*appender) error {
	last := p.Version + int64(len(stacked))
	location, err := ch.addFile(p, last, base, next)
	if err != nil {
		return err
	}
	all := journal.Summarize(base, next)
	for i, a := range stacked {
		r := p.Next(journal.Committed)
		r.Version, r.TransactionDigest = r.Version+int64(i), a.digest
		r.OldMetadataLocation, r.MetadataLocation, r.Commit = location, location, all.Part(i, a.plain.Branch)
		if i == 0 {
			r.OldMetadataLocation = p.MetadataLocation
		}
		ch.Tx.RecordFor(a.Auth.Caller, r)
		a.result = Result{MetadataLocation: location, Entity: p.ID, Version: last, Document: next}
		if err := a.conclude(ch.Tx); err != nil {
			return err
		}
	}
	return ch.swapPointer(p, location, last)
}

// conclude plans the append's receipt, and the end of its item, if it has those.
func (a *appender) conclude(tx *txn.Change) error {
	if a.Loop.Idempotency.Key != "" {
		put, err := a.Loop.PutReceipt(a.result)
		if err != nil {
			return err
		}
		tx.Receipts = append(tx.Receipts, put)
	}
	if a.stored == (store.Key{}) {
		return nil
	}
	landed, err := handover.End(a.stored, item.HandedAppend{
		Outcome: item.AppendLanded, RequestID: a.Auth.Caller.RequestID, MetadataLocation: a.result.MetadataLocation, Version: a.result.Version,
	})
	tx.Handovers = append(tx.Handovers, landed)
	return err
}
