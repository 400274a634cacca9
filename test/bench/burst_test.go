//go:build integration

package bench

import (
	"math"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"
)

// writerWork is the time that an ordinary writer takes from a load to its commit, at each try.
const writerWork = 100 * time.Millisecond

// crowd returns ordinary writers of a new table, which has no property of Serac's.
type crowd struct {
	label   string
	writers func(n int) []appender
}

func measureBurst(t *testing.T, f *field) {
	ordinary := appender{retries: javaRetries, work: writerWork}
	local := func(s server) func(int) []appender {
		return func(writers int) []appender {
			n, a := s.scratch(t), ordinary
			a.loads, a.commits, a.path, a.files = n.client, n.client, n.sharedTable(t), unsynced{}
			return slices.Repeat([]appender{a}, writers)
		}
	}
	servers := f.servers(t)
	crowds := []crowd{
		{"`serac serve`", local(servers[serac])},
		{"Reference", local(servers[reference])},
		{"Serac, separate instances", func(writers int) []appender {
			m, a := newModel(t), ordinary
			// The time of a writer's own calls to S3 is part of writerWork.
			files := m.bucket.Client()
			files.SetInstant(true)
			a.path, a.files = m.namespace.sharedTable(t), files
			defer m.startMeasuring()
			return m.appenders(t, writers, a)
		}},
	}

	writers := size(mostAppenders, 3)
	rows := [][]string{{"Catalog", "Landed", "Seconds to the last", "Most tries"}}
	for _, c := range crowds {
		rows = append(rows, c.burst(t, writers))
	}
	printTable(count(writers)+" writers commit at the same moment, with Java's retries", rows...)

	writers = size(32, 2)
	rows = [][]string{{"Catalog", "Landed a second / % that fail", "Fewest / most by one writer", "Longest commit, in s", "Longest append, in s"}}
	for _, c := range crowds {
		rows = append(rows, c.sustain(t, writers))
	}
	printTable(count(writers)+" writers commit without a pause, with Java's retries", rows...)
}

// burst has each writer append once. All have loaded the table before any commits.
func (c crowd) burst(t *testing.T, writers int) []string {
	appenders, start := c.writers(writers), make(chan struct{})
	var started time.Time
	var mu sync.Mutex
	waiting := 0
	ready := func() {
		mu.Lock()
		if waiting++; waiting == writers {
			started = time.Now()
			close(start)
		}
		mu.Unlock()
		select {
		case <-start:
		case <-time.After(patience):
			t.Errorf("%s: a writer never came to its commit", c.label)
		}
	}
	for i := range appenders {
		appenders[i].ready = ready
	}
	var s tally
	outcomes := s.race(t, appenders, writers, 0)
	c.verify(t, appenders[0], outcomes)
	last, tries := started, 0
	for _, o := range outcomes {
		tries = max(tries, o.tries)
		if o.refusal.status == 0 && o.ended.After(last) {
			last = o.ended
		}
	}
	return []string{c.label, count(s.landed), figure(last.Sub(started).Seconds()), count(tries)}
}

// sustain lasts longer than the catalog holds a conflict, so that a writer who starves shows.
func (c crowd) sustain(t *testing.T, writers int) []string {
	appenders := c.writers(writers)
	var s tally
	outcomes := s.race(t, appenders, size(math.MaxInt, 3), raceTime(20*time.Second))
	c.verify(t, appenders[0], outcomes)
	landed, longest := make([]int, writers), time.Duration(0)
	for _, o := range outcomes {
		longest = max(longest, o.took)
		if o.refusal.status == 0 {
			landed[o.writer]++
		}
	}
	return []string{c.label, s.String(), count(slices.Min(landed)) + " / " + count(slices.Max(landed)), figure(s.longestWait.Seconds()), figure(longest.Seconds())}
}

// verify also fails if a writer got anything but a conflict.
func (c crowd) verify(t *testing.T, a appender, outcomes []outcome) {
	must(t, a.verify(outcomes))
	if i := slices.IndexFunc(outcomes, func(o outcome) bool { return o.refusal.status != 0 && o.refusal.status != http.StatusConflict }); i >= 0 {
		t.Errorf("%s: an append got %v", c.label, outcomes[i].refusal)
	}
}
