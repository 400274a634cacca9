package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/server/rest"
	"github.com/serac-catalog/serac/test/rig"
)

const (
	// round is how often clients gather for a burst. Without such waits a run would be over
	// before its first late write arrived.
	round = 3 * time.Second
	// maxSendings is how often a client sends one operation to get an answer.
	maxSendings = 4
)

// client does one operation at a time.
type client struct {
	*world
	r *rand.Rand
	// seen holds the latest state that this client has seen under each name.
	seen map[name]*table
	done int
	calm bool
	// home, if set, is the one instance that it sends to.
	home *int
	// script, if set, goes with each of its requests.
	script script
}

func (w *world) newClient(number int) *client {
	return &client{world: w, r: dice(w.seed, "client", number), seen: map[name]*table{}}
}

func (c *client) work(operations int) {
	c.think()
	c.createNamespace(c.anyName().space)
	c.createTable(c.anyName())
	for c.done < operations {
		if chance(c.r, 0.2) {
			time.Sleep(round - c.now()%round)
			c.think()
		}
		oneOf(c.r, c.kinds...).play(c)
	}
}

// survey loads everything once all is quiet, so that the model also judges the end.
func (c *client) survey() {
	c.calm = true
	for space := range c.namespaces {
		c.loadNamespace(space)
		for table := range c.tables {
			c.load(name{space, table})
			if c.views {
				c.loadView(name{space, table})
				c.loadFunction(name{space, table})
			}
		}
	}
}

func (c *client) think() { time.Sleep(upTo(c.r, 20*time.Millisecond)) }

func (c *client) anyName() name { return name{c.r.IntN(c.namespaces), c.r.IntN(c.tables)} }

// likelyName leans towards a name that the client believes to be taken, or to be free.
func (c *client) likelyName(taken bool) name {
	n := c.anyName()
	for try := 0; try < 3 && (c.seen[n] != nil) != taken; try++ {
		n = c.anyName()
	}
	return n
}

// begin gives an operation its number.
func (c *client) begin(kind string, names ...name) *operation {
	c.mu.Lock()
	defer c.mu.Unlock()
	op := &operation{id: len(c.operations) + 1, kind: kind, about: fmt.Sprint(names), names: names, method: http.MethodPost, records: 1}
	c.operations = append(c.operations, op)
	return op
}

// do sends an operation as real clients and their proxies do: again after an unknown
// outcome, and sometimes twice at once, or again although it was answered.
func (c *client) do(op *operation) answer {
	c.done++
	defer c.think()
	if op.method != http.MethodGet && op.job == nil && !op.keyless && chance(c.r, c.keyRate) {
		op.key = fmt.Sprintf("key-%d", op.id)
	}
	if op.key == "" && !op.resendable {
		return c.send(op, c.r)
	}
	var twin sync.WaitGroup
	defer twin.Wait()
	if chance(c.r, 0.2) {
		r := dice(c.seed, "twin", op.id)
		twin.Go(func() {
			time.Sleep(upTo(r, 60*time.Millisecond))
			c.send(op, r)
		})
	}
	a := c.send(op, c.r)
	for n := 1; n < maxSendings && (a.unknown() || chance(c.r, 0.2)); n++ {
		time.Sleep(upTo(c.r, oneOf(c.r, 20*time.Millisecond, time.Second)))
		a = c.send(op, c.r)
	}
	return a
}

func (c *client) send(op *operation, r *rand.Rand) answer {
	s := &sending{op: op, calm: c.calm || op.calm, script: c.script, called: c.now()}
	if chance(r, c.outageRate) {
		s.outage = &outage{
			fault: oneOf(r, dropped, lostReply, late, stalled, throttled, throttled),
			from:  time.Now().Add(upTo(r, 8*hop)), only: oneOf(r, "", itemWrite, itemWrite, itemRead),
		}
	}
	width := min(len(op.names)/2, 1)
	c.mu.Lock()
	in, slot := c.route(r, c.home, width > 0)
	in.wide += width
	s.id, s.slot = len(c.sendings)+1, slot
	c.sendings, op.sendings = append(c.sendings, s), append(op.sendings, s)
	c.mu.Unlock()

	request, reply, served := c.request(s), httptest.NewRecorder(), make(chan struct{})
	c.running.Go(func() {
		defer close(served)
		if op.job != nil {
			reply.Code = in.runJob(request.Context(), s)
		} else {
			in.handler.ServeHTTP(reply, request)
		}
	})
	var a answer
	select {
	case <-in.dead:
	case <-served:
		var err error
		if a, err = readAnswer(reply); err != nil {
			c.t.Error(err)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	in.wide -= width
	s.answer, s.returned = a, c.now()
	return a
}

func (c *client) request(s *sending) *http.Request {
	var body []byte
	if s.op.body != nil {
		body, _ = json.Marshal(s.op.body) // maps of strings and numbers always marshal
	}
	ctx := rest.WithArrival(context.WithValue(context.Background(), sendingKey{}, s),
		rest.Arrival{Caller: auth.Caller{Principal: rig.Administrator, RequestID: s.requestID()}})
	path := s.op.path
	if !strings.HasPrefix(path, "/") {
		path = "/v1/" + item.DefaultWarehouse + "/" + path
	}
	request, _ := http.NewRequestWithContext(ctx, s.op.method, path, bytes.NewReader(body)) // the path is plain
	if s.op.key != "" {
		request.Header.Set("Idempotency-Key", s.op.key)
	}
	return request
}

// learn notes what an answer says of a name, and returns its table or nil.
func (c *client) learn(n name, a answer) *table {
	if c.seen[n] = a.table; a.table == nil {
		delete(c.seen, n)
	}
	return a.table
}

// base returns a state to build on, which may be stale, or nil if the client finds no table.
func (c *client) base(n name) *table {
	if t := c.seen[n]; t != nil && chance(c.r, 0.6) {
		return t
	}
	return c.load(n)
}
