package awsmodel

import (
	"slices"
	"strings"
	"time"

	"github.com/serac-catalog/serac/internal/store"
)

// What one partition serves in a second, and the bytes of a unit.
const (
	maxReadUnits, readUnitBytes   = 3000, 4 << 10
	maxWriteUnits, writeUnitBytes = 1000, 1 << 10
)

func units(bytes, unitBytes int) int { return max(1, (bytes+unitBytes-1)/unitBytes) }

// entry is a stored item, which nothing changes. If there is none, item is nil.
type entry struct {
	sort string
	item store.Item
	size int
}

// partition holds the items of one partition key, in order. DynamoDB can split a busy one
// after some minutes; the model never does.
type partition struct {
	name          string
	entries       []entry
	reads, writes rate
}

func (p *partition) search(sort string) (int, bool) {
	return slices.BinarySearchFunc(p.entries, sort, func(e entry, sort string) int { return strings.Compare(e.sort, sort) })
}

func (p *partition) get(sort string) entry {
	if i, found := p.search(sort); found {
		return p.entries[i]
	}
	return entry{sort: sort}
}

// set stores an entry, or deletes it if it has no item.
func (p *partition) set(e entry) {
	switch i, found := p.search(e.sort); {
	case found && e.item == nil:
		p.entries = slices.Delete(p.entries, i, i+1)
	case found:
		p.entries[i] = e
	case e.item != nil:
		p.entries = slices.Insert(p.entries, i, e)
	}
}

// between returns the entries from one sort key up to, but without, another.
func (p *partition) between(from, before string) []entry {
	first, _ := p.search(from)
	end, _ := p.search(before)
	return p.entries[first:max(first, end)]
}

// rate is a leaky bucket that holds one second's units.
type rate struct {
	level float64
	at    time.Time
	// inSecond is the units used in the second of the clock that at lies in.
	inSecond int
}

// full reports whether a call must be throttled now.
func (r *rate) full(limit float64) bool {
	now := time.Now()
	if now.Unix() != r.at.Unix() {
		r.inSecond = 0
	}
	r.level, r.at = max(0, r.level-limit*now.Sub(r.at).Seconds()), now
	return r.level >= limit
}

// use follows full, and raises the peak if this partition has passed it.
func (r *rate) use(units int, partition string, peak *Peak) {
	r.level += float64(units)
	r.inSecond += units
	if r.inSecond > peak.Units {
		*peak = Peak{partition, r.inSecond}
	}
}
