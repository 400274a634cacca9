package backup

import (
	"math"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/journal/feed"
	"github.com/serac-catalog/serac/internal/store"
)

// log gathers the changes that a scan of the state may have seen in part.
type log struct {
	// Changes that began before fromMS need no replay. Those before settledMS are whole in
	// the second scan. The cut is the first moment that is left out.
	fromMS, settledMS, cutMS int64
	// landed holds attempts that are before the cut although their stamps are not.
	landed map[string]bool
	// known holds, for each entity, a version that is certainly before the cut.
	known map[string]int64
	// open holds, by attempt, the changes that may or may not be before the cut.
	open map[string][]entry

	// These are what is before the cut: redos, and each entity's last record with a location.
	redos []item.Redo
	last  map[string]step
}

func newLog(from time.Time) *log {
	return &log{
		fromMS: from.UnixMilli(), settledMS: math.MaxInt64, cutMS: math.MaxInt64,
		landed: map[string]bool{}, known: map[string]int64{}, open: map[string][]entry{}, last: map[string]step{},
	}
}

func (l *log) cutAt(cut time.Time) {
	l.cutMS, l.settledMS = cut.UnixMilli(), cut.Add(-feed.Overlap).UnixMilli()
}

func (l *log) know(entity string, version int64) { l.known[entity] = max(l.known[entity], version) }

func (l *log) covers(e entry) bool { return e.BeganMS >= l.fromMS }

// add emits an entry that is certainly before the cut, and holds one that may be.
func (l *log) add(e entry, emit func(store.Item) error) error {
	switch {
	case e.BeganMS >= l.cutMS && !l.landed[e.Attempt]:
		return nil
	case e.class == auditClass:
		return emit(e.item)
	case e.BeganMS < l.settledMS:
		return l.accept(e, emit)
	}
	l.open[e.Attempt] = append(l.open[e.Attempt], e)
	return nil
}

func (l *log) accept(e entry, emit func(store.Item) error) error {
	if e.class == redoClass {
		if l.covers(e) {
			l.redos = append(l.redos, e.redo)
		}
		return nil
	}
	l.know(e.step.Entity, e.step.Version)
	if s := e.step; l.covers(e) && s.Location != "" && s.Version > l.last[s.Entity].Version {
		l.last[s.Entity] = s
	}
	return emit(e.item)
}

// settle accepts the open changes that are before the cut, or all if nothing moved.
func (l *log) settle(moved bool, emit func(store.Item) error) error {
	if moved {
		l.dropLate()
	}
	for _, entries := range l.open {
		for _, e := range entries {
			if err := l.accept(e, emit); err != nil {
				return err
			}
		}
	}
	return nil
}

// dropLate leaves out the changes that landed after the cut: those that the scan saw in
// part, or that were sealed later, and then those that follow one of them. Nothing that is
// kept rests on any of these.
func (l *log) dropLate() {
	type version struct {
		entity string
		number int64
	}
	attempts := map[version]string{}
	var late []string
	for attempt, entries := range l.open {
		for _, e := range entries {
			attempts[version{e.step.Entity, e.step.Version}] = attempt
		}
		sealedLate := func(e entry) bool { return e.redo.SealedNS/int64(time.Millisecond) >= l.cutMS && !l.landed[attempt] }
		if len(entries) < entries[0].Parts || slices.ContainsFunc(entries, sealedLate) {
			late = append(late, attempt)
		}
	}
	// A commit is stamped before its reads, so it can follow a version that is after the cut.
	for attempt, entries := range l.open {
		if slices.ContainsFunc(entries, func(e entry) bool {
			_, open := attempts[version{e.step.Entity, e.step.Version - 1}]
			return e.step.Action == journal.Committed && !open && e.step.Version-1 > l.known[e.step.Entity]
		}) {
			late = append(late, attempt)
		}
	}
	for len(late) > 0 {
		attempt := late[0]
		late = late[1:]
		for _, e := range l.open[attempt] {
			if next, ok := attempts[version{e.step.Entity, e.step.Version + 1}]; ok && e.class == recordClass {
				late = append(late, next)
			}
		}
		delete(l.open, attempt)
	}
}

// class is the part that an item plays in a copy.
type class int

const (
	// stateClass is what changes in place, and any item that this release does not know.
	stateClass class = iota
	// looseClass is a fence, or a receipt without a change: written once, by itself, with no stamp.
	looseClass
	// auditClass is a record of the audit trail, and recordClass one of the journal.
	auditClass
	recordClass
	// receiptClass is a receipt that was written with a change.
	receiptClass
	// redoClass holds the actions of a change other than a plain commit.
	redoClass
	// transientClass is a scan plan, a place in a line or the index of loans, which no restored catalog has a use for.
	transientClass
)

func classOf(stored store.Item) class {
	switch item.KindOf(stored.Key()) {
	case item.JournalPrefix:
		return recordClass
	case item.AuditPrefix:
		return auditClass
	case item.RedoPrefix:
		return redoClass
	case item.ReceiptPrefix:
		if stored.Text("attempt") != "" {
			return receiptClass
		}
		return looseClass
	case item.PlanPrefix, item.LinePrefix, item.LoansPrefix:
		return transientClass
	case item.FencePrefix:
		return looseClass
	}
	return stateClass
}

// entry is a record, a receipt or a redo.
type entry struct {
	item.Part
	item  store.Item
	class class
	step  step
	redo  item.Redo
}

// step is the part of a journal.Record that a replay needs. A record that is damaged elsewhere
// must not stop a backup.
type step struct {
	Entity          string         `dynamodbav:"entity"`
	Version         int64          `dynamodbav:"version"`
	Action          journal.Action `dynamodbav:"action"`
	Location        string         `dynamodbav:"metadata"`
	AtMS            int64          `dynamodbav:"at"`
	TransactionSize int            `dynamodbav:"transaction_size"`
}

func entryOf(stored store.Item) (e entry, err error) {
	e = entry{item: stored, class: classOf(stored)}
	if err := stored.Decode(&e.Part); err != nil {
		return e, err
	}
	switch e.class {
	case redoClass:
		e.redo, err = item.DecodeRedo(stored)
	case recordClass, auditClass:
		err = stored.Unmarshal(&e.step)
		e.BeganMS, e.Parts = e.step.AtMS, max(e.Parts, e.step.TransactionSize)
	}
	return e, err
}
