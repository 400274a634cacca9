//go:build integration

package bench

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/serac-catalog/serac/test/awsmodel"
	"github.com/serac-catalog/serac/test/ministack"
)

// transactionDelay is what AWS is taken to need for a commit's transaction. Package awsmodel has the other delays.
const transactionDelay = 15 * time.Millisecond

// awsCall is one HTTP request to AWS.
type awsCall struct {
	// name is DynamoDB's operation, or S3's method.
	name  string
	delay time.Duration
}

func callOf(r *http.Request) awsCall {
	_, operation, dynamo := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	switch {
	case operation == "TransactWriteItems":
		return awsCall{name: operation, delay: transactionDelay}
	case dynamo:
		return awsCall{name: operation, delay: awsmodel.ReadDelay}
	case r.Method == http.MethodPut:
		return awsCall{name: r.Method, delay: awsmodel.PutDelay(r.ContentLength)}
	}
	return awsCall{name: r.Method, delay: awsmodel.GetDelay}
}

type cloudMode int

const (
	// relaying answers as soon as MiniStack does.
	relaying cloudMode = iota
	// delaying answers when AWS would, or when MiniStack does if that is later.
	delaying
	// replaying answers a request that it has seen before at once, without MiniStack.
	replaying
)

// cloud stands between the functions and MiniStack, and notes each call.
type cloud struct {
	URL     string
	backend http.RoundTripper
	host    string

	mu      sync.Mutex
	mode    cloudMode
	calls   []awsCall
	replies map[string]storedReply
}

type storedReply struct {
	status int
	header http.Header
	body   []byte
}

func newCloud(t *testing.T, backend *ministack.Server) *cloud {
	c := &cloud{backend: &http.Transport{MaxIdleConnsPerHost: writers}, host: strings.TrimPrefix(backend.URL, "http://"), replies: map[string]storedReply{}}
	server := httptest.NewServer(c)
	t.Cleanup(server.Close)
	c.URL = server.URL
	return c
}

func (c *cloud) set(mode cloudMode) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mode = mode
}

// take returns the calls since the last take.
func (c *cloud) take() (calls []awsCall) {
	c.mu.Lock()
	defer c.mu.Unlock()
	calls, c.calls = c.calls, nil
	return calls
}

func (c *cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	arrived, call := time.Now(), callOf(r)
	c.mu.Lock()
	mode := c.mode
	c.calls = append(c.calls, call)
	c.mu.Unlock()

	reply, err := c.answer(r, call.name, mode)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	if mode == delaying {
		waitUntil(arrived.Add(call.delay))
	}
	maps.Copy(w.Header(), reply.header)
	w.WriteHeader(reply.status)
	_, _ = w.Write(reply.body) // The function reports a reply that is cut short.
}

// waitUntil spins for the last stretch, since a sleep alone overshoots by up to a millisecond.
func waitUntil(moment time.Time) {
	time.Sleep(time.Until(moment) - 1500*time.Microsecond)
	for time.Now().Before(moment) {
		runtime.Gosched()
	}
}

func (c *cloud) answer(r *http.Request, name string, mode cloudMode) (storedReply, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return storedReply{}, err
	}
	if mode != replaying {
		return c.forward(r, body)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	key := name + r.RequestURI + string(body)
	reply, seen := c.replies[key]
	if !seen {
		if reply, err = c.forward(r, body); err == nil {
			c.replies[key] = reply
		}
	}
	return reply, err
}

func (c *cloud) forward(r *http.Request, body []byte) (storedReply, error) {
	out := r.Clone(r.Context())
	out.URL.Scheme, out.URL.Host, out.RequestURI, out.Body = "http", c.host, "", http.NoBody
	if len(body) > 0 {
		out.Body = io.NopCloser(bytes.NewReader(body))
	}
	reply, err := c.backend.RoundTrip(out)
	if err != nil {
		return storedReply{}, err
	}
	defer reply.Body.Close()
	content, err := io.ReadAll(reply.Body)
	return storedReply{reply.StatusCode, reply.Header, content}, err
}
