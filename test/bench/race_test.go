//go:build integration

package bench

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// outcome is how one append ended, after any retries.
type outcome struct {
	id int64
	// refusal is zero if the append was acknowledged.
	refusal refusal
	// wait is the time of its slowest commit request, and took that from its first load to its end.
	wait, took time.Duration
	ended      time.Time
	// writer is the place of its appender in a race.
	writer, tries int
}

// tally adds up races. Its rate leaves out the appends that were still under way when a
// race closed, so that idle writers and the last ones' back-off do not lower it.
type tally struct {
	landed, failed, inTime int
	open, longestWait      time.Duration
}

func (s tally) rate() float64 { return float64(s.inTime) / s.open.Seconds() }

func (s tally) String() string {
	if s.failed == 0 {
		return figure(s.rate()) + " / 0"
	}
	return figure(s.rate()) + " / " + figure(100*float64(s.failed)/float64(s.landed+s.failed))
}

// rebasing is the property that has Serac rebase a table's appends.
const rebasing = `"serac.commit.rebase-appends":"true"`

// sharedTable creates an empty table and returns its path. The properties are members of a JSON object.
func (n namespace) sharedTable(t *testing.T, properties ...string) string {
	name := fmt.Sprintf("events_%07d", tablesMade.Add(1))
	members := strings.Join(append([]string{`"format-version":"2"`}, properties...), ",")
	_, err := n.call(http.MethodPost, n.tablesPath(), fmt.Sprintf(`{"name":%q,"schema":%s,"properties":{%s}}`, name, schema, members), nil)
	must(t, err)
	return n.tablesPath() + "/" + name
}

// race has each appender append without a pause, until enough have landed or the time is up.
func (s *tally) race(t *testing.T, appenders []appender, enough int, limit time.Duration) (outcomes []outcome) {
	var mu sync.Mutex
	var landed int
	started := time.Now()
	closes := started.Add(limit)
	note := func(o outcome) (goOn bool) {
		mu.Lock()
		defer mu.Unlock()
		outcomes = append(outcomes, o)
		s.longestWait = max(s.longestWait, o.wait)
		now := time.Now()
		if o.refusal.status != 0 {
			s.failed++
		} else if s.landed++; now.Before(closes) {
			s.inTime++
			if landed++; landed == enough {
				closes = now
			}
		}
		return now.Before(closes)
	}
	group, broken := errgroup.WithContext(interrupted)
	// The second seed keeps the snapshot ids of a tally's races apart.
	earlier := uint64(s.landed + s.failed)
	for i, a := range appenders {
		a.random = rand.New(rand.NewPCG(uint64(i), earlier))
		group.Go(func() error {
			for broken.Err() == nil {
				o, err := a.append()
				o.writer = i
				if err != nil || !note(o) {
					return err
				}
			}
			return broken.Err()
		})
	}
	must(t, group.Wait())
	s.open += closes.Sub(started)
	return outcomes
}

// reportFailures prints how many appends got each status, and the first refusal with it.
func reportFailures(label string, outcomes []outcome) {
	byStatus := map[int][]outcome{}
	for _, o := range outcomes {
		if o.refusal.status != 0 {
			byStatus[o.refusal.status] = append(byStatus[o.refusal.status], o)
		}
	}
	for _, failed := range byStatus {
		fmt.Fprintf(os.Stderr, "%s: %d appends failed like this one, after %s ms: %v\n", label, len(failed), ms(failed[0].wait), failed[0].refusal)
	}
}
