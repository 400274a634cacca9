package integrity

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/store"
)

// record is a stored record of the journal or of the audit trail.
type record struct{ journal.Stored }

func (r *record) String() string {
	return describe(r.Kind, fullName(r.Namespace, r.Name), entityKey{r.Warehouse, r.Entity})
}

// readRecord checks what a record shows by itself, and adds it to its entity's history.
func (c *checker) readRecord(stored store.Item) {
	r := &record{}
	if !c.decode(stored, r) {
		return
	}
	c.report.Records++
	if r.Key() != stored.Key() {
		c.violate(Journal, r, "its record of version %d is stored as %s", r.Version, itemName(stored.Key()))
		return
	}
	if r.Shard != r.FeedShard() || r.Order != r.FeedOrder() {
		c.violate(Event, r, "its record of version %d lacks its key in the time index", r.Version)
	}
	if fault := eventFault(event.From(r.Record)); fault != "" {
		c.violate(Event, r, "the event of its version %d %s", r.Version, fault)
	}
	if kept := time.Unix(r.Expires, 0).Sub(time.UnixMilli(r.AtMS)); r.Expires > 0 && (c.retention == 0 || kept < c.retention) {
		c.retention = kept
	}
	if r.Version > 0 {
		c.extendHistory(r)
		c.transactions.add(r)
	}
}

// eventFault says how an event breaks the promises of its schema, if it does.
func eventFault(e event.Event) string {
	is := func(actions ...journal.Action) bool { return slices.Contains(actions, journal.Action(e.Action)) }
	files := hasFiles(journal.Kind(e.Kind))
	switch {
	case e.Warehouse == "" || e.Kind == "" || e.Action == "" || e.EntityID == "" || e.Epoch < 1:
		return "lacks a warehouse, a kind, an action, an id or an epoch"
	// An action of a later release may be of either sort.
	case e.Version < 0, e.Version > 0 && is(journal.Denied, journal.Vended, journal.Signed, journal.BackedUp, journal.Restored, journal.Resumed),
		e.Version == 0 && is(journal.Created, journal.Updated, journal.Committed, journal.Renamed, journal.Dropped, journal.Registered,
			journal.Unregistered, journal.Forfeited, journal.Undropped, journal.Purging, journal.Purged, journal.Retained,
			journal.Granted, journal.Revoked, journal.Rotated):
		return "has an action that does not go with that version"
	case e.Version == 0 && e.Access == nil,
		is(journal.Granted, journal.Revoked) && (e.Access == nil || e.Access.Role == "" || e.Access.Privilege == ""):
		return "does not say which access it is about"
	case files && is(journal.Created, journal.Committed, journal.Registered, journal.Undropped) && (e.Name == "" || e.UUID == "" || e.MetadataLocation == ""):
		return "lacks a name, a UUID or a metadata location"
	case files && is(journal.Committed, journal.Dropped, journal.Unregistered) && e.OldMetadataLocation == "":
		return "lacks the old metadata location"
	case e.Kind == string(journal.Table) && is(journal.Created, journal.Committed) && e.Commit == nil:
		return "does not say what was committed"
	case is(journal.Purged, journal.Retained) && e.Run == nil:
		return "does not say what its purge did"
	case files && is(journal.Renamed) && (e.Name == "" || e.OldName == "" || e.OldNamespace == ""):
		return "lacks the old or the new name"
	}
	text, err := json.Marshal(e)
	if err != nil {
		return fmt.Sprintf("cannot be written as JSON: %v", err)
	}
	if len(text) > event.MaxBytes {
		return fmt.Sprintf("has %d bytes, and the limit is %d", len(text), event.MaxBytes)
	}
	return ""
}

// maxOpenTransactions bounds those that are remembered by name, to some megabytes.
const maxOpenTransactions = 20_000

// transactions finds commits to several tables of which only some records exist.
//
// A scan meets all of one table's records before any of the next, so the transactions
// that are still open can be as many as the journal is long. Past a limit they are
// therefore only summed: each record adds the hash of its transaction's id to a tally,
// modulo the transaction's size. A whole one adds up to zero, and a torn one does so
// with a chance of at most 2^-32. What is lost is which one it was.
type transactions struct {
	open    map[string]*transaction
	tallies map[tallyKey]*[sha256.Size]int
}

type transaction struct {
	size, seen    int
	atMS, expires int64
	// witness is one of its tables.
	witness string
}

// tallyKey is the same for all records of a transaction. The hour of expiry lets the
// end of the check leave out those that the store may have begun to delete.
type tallyKey struct {
	size                 int
	written, expiresFrom time.Time
}

func (ts *transactions) add(r *record) {
	if r.TransactionSize < 2 {
		return
	}
	if ts.tallies != nil {
		ts.tally(r.Attempt, &transaction{size: r.TransactionSize, seen: 1, atMS: r.AtMS, expires: r.Expires})
		return
	}
	t := ts.open[r.Attempt]
	if t == nil {
		t = &transaction{size: r.TransactionSize, atMS: r.AtMS, expires: r.Expires, witness: r.String()}
		ts.open[r.Attempt] = t
	}
	if t.seen++; t.seen == t.size {
		delete(ts.open, r.Attempt)
	}
	if len(ts.open) > maxOpenTransactions {
		ts.tallies = map[tallyKey]*[sha256.Size]int{}
		for id, t := range ts.open {
			ts.tally(id, t)
		}
		ts.open = nil
	}
}

func (ts *transactions) tally(id string, t *transaction) {
	key := tallyKey{t.size, time.UnixMilli(t.atMS).UTC().Truncate(time.Hour), time.Unix(t.expires, 0).UTC().Truncate(time.Hour)}
	if ts.tallies[key] == nil {
		ts.tallies[key] = new([sha256.Size]int)
	}
	sums := ts.tallies[key]
	for i, b := range sha256.Sum256([]byte(id)) {
		sums[i] = (sums[i] + t.seen*int(b)) % t.size
	}
}

func (c *checker) checkTransactions() {
	for id, t := range c.transactions.open {
		if time.Unix(t.expires, 0).After(c.horizon) {
			c.violate(Transaction, t.witness, "its transaction %s has %d of %d records", id, t.seen, t.size)
		}
	}
	for key, sums := range c.transactions.tallies {
		if key.expiresFrom.After(c.horizon) && *sums != [sha256.Size]int{} {
			c.violate(Transaction, fmt.Sprintf("a transaction in the hour from %s", key.written.Format(time.RFC3339)), "it has only some of its %d records", key.size)
		}
	}
}
