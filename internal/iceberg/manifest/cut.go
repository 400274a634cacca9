package manifest

import (
	"fmt"
	"strconv"
	"sync"
)

// leastInBlock is fewer entries than fill a block. Avro's libraries end one at 16,000 bytes or
// more, or at 100 records. So a shorter list is whole, unless it has no entry at all.
const leastInBlock = 50

// CheckWhole refuses a manifest that was cut between two blocks. Avro has no end mark, so that reads well, with
// fewer live files. Some writers record a wrong length and some wrong counts, so it takes both to show a cut.
func (m Named) CheckWhole(manifest []byte, live int) error {
	if int64(len(manifest)) >= m.Length || m.Added != nil && m.Existing != nil && min(*m.Added, *m.Existing) >= 0 && int64(live) == int64(*m.Added)+int64(*m.Existing) {
		return nil
	}
	return fmt.Errorf("damaged manifest file: it has %d bytes, and its list says %d", len(manifest), m.Length)
}

// Totals finds a manifest list of one table that was cut between two blocks. Nothing records a
// list's length, but such a list counts fewer files than its snapshot's summary.
//
// So does a whole list whose totals are wrong. Writers carry totals from parent to child, so that
// shows in other snapshots too, and a list is blamed only if no other has entries and falls short.
//
// It is safe for concurrent use, and the zero value is ready.
type Totals struct {
	mu sync.Mutex
	// short counts the lists that have entries and fall short.
	short int
	// empty and long each describe a list that falls short and could have been cut.
	empty, long error
}

// Compare notes a snapshot's list. It passes over one without counts, and a summary without totals.
func (t *Totals) Compare(path string, list []Named, summary map[string]string) {
	var total, counted int64
	for _, key := range []string{"total-data-files", "total-delete-files"} {
		if n, err := strconv.ParseInt(summary[key], 10, 32); err == nil {
			total += n
		}
	}
	for _, m := range list {
		added, existing := m.Added, m.Existing
		if added == nil || existing == nil || *added < 0 || *existing < 0 {
			return
		}
		counted += int64(*added) + int64(*existing)
	}
	if counted >= total {
		return
	}
	err := fmt.Errorf("the manifest list %.300q seems to have been cut short: it counts %d files, and its snapshot's summary %d", path, counted, total)
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(list) == 0 {
		t.empty = err
		return
	}
	t.short++
	if len(list) >= leastInBlock {
		t.long = err
	}
}

// Err names a list that seems to have been cut, going by all that were compared.
func (t *Totals) Err() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch t.short {
	case 0:
		return t.empty
	case 1:
		return t.long
	}
	return nil
}
