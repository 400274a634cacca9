package delivery

import (
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/serac-catalog/serac/internal/events/event"
)

// window is how many ids are remembered. It spans feed.Overlap at 800 changes a
// second, in about 15 MB. Beyond that rate, repeats get through.
const window = 100_000

// Seen drops the feed's repeats.
type Seen struct{ ids *lru.Cache[string, struct{}] }

// NewSeen returns a Seen that has seen nothing.
func NewSeen() *Seen {
	ids, _ := lru.New[string, struct{}](window) // only a size below 1 is an error
	return &Seen{ids}
}

// Fresh returns, in order, the events that it has not been given lately.
func (s *Seen) Fresh(events []event.Event) (fresh []event.Event) {
	for _, e := range events {
		if repeat, _ := s.ids.ContainsOrAdd(e.ID, struct{}{}); !repeat {
			fresh = append(fresh, e)
		}
	}
	return fresh
}
