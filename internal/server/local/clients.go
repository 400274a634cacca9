package local

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"time"
)

// clients keeps connections and large bodies within limits. When one runs out, the client that
// has kept the server waiting longest gives way. A request that is being worked on never does.
type clients struct {
	limits
	// mu also guards every client.
	mu               sync.Mutex
	open             map[net.Conn]*client
	uploads, replies room
}

// client is one connection.
type client struct {
	conn net.Conn
	// since is when the server began to wait for the client. It is zero while it is the server's turn.
	since time.Time
	// changed says that the reply on its way tells of a change, which the client cannot simply ask for again.
	changed bool
	// evicted says that the client has had to give way. Nothing more that it sends is acted on.
	evicted bool
}

func newClients(l limits) *clients {
	return &clients{limits: l, open: map[net.Conn]*client{}, uploads: newRoom(), replies: newRoom()}
}

// admit returns once there is a place for a connection, or ctx has ended.
func (cs *clients) admit(ctx context.Context, conn net.Conn) *client {
	c := &client{conn: conn}
	if secure, ok := conn.(*tls.Conn); ok {
		c.conn = secure.NetConn() // Closing the TLS layer would wait for the client.
	}
	await(ctx, func() bool {
		cs.mu.Lock()
		defer cs.mu.Unlock()
		if len(cs.open) < cs.connections {
			return true
		}
		var oldest net.Conn
		for conn, c := range cs.open {
			if cs.stalledLonger(c, cs.open[oldest]) {
				oldest = conn
			}
		}
		if oldest == nil {
			return false
		}
		cs.open[oldest].hangUp()
		delete(cs.open, oldest)
		return true
	})
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c.since, cs.open[conn] = time.Now(), c
	return c
}

// stalledLonger reports whether c is stalled, and since before other, which may be nil.
func (cs *clients) stalledLonger(c, other *client) bool {
	patience := cs.stalledAfter
	if c.changed {
		patience = cs.goneAfter
	}
	return !c.since.IsZero() && (other == nil || c.since.Before(other.since)) && time.Since(c.since) >= patience
}

func (cs *clients) noteState(conn net.Conn, state http.ConnState) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	switch c := cs.open[conn]; {
	case state == http.StateClosed || state == http.StateHijacked:
		delete(cs.open, conn)
	case state == http.StateIdle && c != nil:
		c.changed = false
	}
}

// noteChange protects the reply that a client is about to get.
func (cs *clients) noteChange(c *client) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c.changed = true
}

func (cs *clients) crowded() bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return len(cs.open) >= cs.connections
}

// waitFor says that it is the client's turn from now.
func (cs *clients) waitFor(c *client) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c.since = time.Now()
}

// workFor says that it is the server's turn, and returns false if the client has been evicted.
func (cs *clients) workFor(c *client) bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c.since = time.Time{}
	return !c.evicted
}

// reserve gives a client room for a body, so long as all bodies together stay within most bytes.
// It calls evict on the stalled clients that are in the way.
func (cs *clients) reserve(r *room, c *client, b body, most int64, evict func(*client)) bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for !r.fits(b, most) {
		var oldest *client
		for holder := range r.holders {
			if cs.stalledLonger(holder, oldest) {
				oldest = holder
			}
		}
		if oldest == nil {
			return false
		}
		evict(oldest)
		r.release(oldest)
	}
	r.hold(c, b)
	c.since = time.Now() // It was not the client's fault if it had to wait.
	return true
}

func (cs *clients) release(c *client) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.uploads.release(c)
	cs.replies.release(c)
}

func (c *client) hangUp() {
	c.evicted = true
	_ = c.conn.Close() // It fails only if it is closed already.
}

// stopReading ends an upload, and leaves the connection open for the refusal.
func (c *client) stopReading() {
	c.evicted = true
	_ = c.conn.SetReadDeadline(time.Now())
}

// await returns once done is true or ctx has ended. It polls, since a client stalls by doing nothing.
func await(ctx context.Context, done func() bool) {
	for !done() && ctx.Err() == nil {
		time.Sleep(recheck)
	}
}

func (cs *clients) hasEvicted(c *client) bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return c.evicted
}

// body is a large body in memory. Readers of one table share the cache's bytes, which count once.
type body struct {
	start *byte
	size  int64
}

// room counts the memory of the bodies that clients hold, one each.
type room struct {
	used    int64
	holders map[*client]body
	sharers map[body]int
}

func newRoom() room { return room{holders: map[*client]body{}, sharers: map[body]int{}} }

// fits is true of any body in an empty room, so that none is refused for ever.
func (r *room) fits(b body, most int64) bool {
	return r.used == 0 || r.sharers[b] > 0 || r.used+b.size <= most
}

func (r *room) hold(c *client, b body) {
	r.holders[c] = b
	if r.sharers[b]++; r.sharers[b] == 1 {
		r.used += b.size
	}
}

func (r *room) release(c *client) {
	b, held := r.holders[c]
	if !held {
		return
	}
	delete(r.holders, c)
	if r.sharers[b]--; r.sharers[b] == 0 {
		delete(r.sharers, b)
		r.used -= b.size
	}
}
