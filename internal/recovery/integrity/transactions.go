package integrity

import (
	"crypto/sha256"
	"fmt"
	"time"
)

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
