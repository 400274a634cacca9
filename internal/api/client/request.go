package client

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json/v1"
)

// maxReplyBytes is above the 200 MiB that a function can stream.
const maxReplyBytes = 256 << 20

// Do sends one request, with body as JSON unless it is nil, and decodes the reply
// into into unless that is nil. In path, "{prefix}" is filled in and the rest is
// already escaped. Any status but a 2xx is an *Error.
func (c *Client) Do(ctx context.Context, method, path string, query url.Values, body, into any) error {
	reply, err := c.Send(ctx, method, path, query, body)
	if err != nil || into == nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(reply.Body))
	decoder.UseNumber() // A snapshot id does not fit a float64.
	if err := decoder.Decode(into); err != nil {
		return judge(method, fmt.Errorf("the reply to %s %s is not the JSON expected: %w", method, path, err))
	}
	return nil
}

// Get is Do for a read.
func (c *Client) Get(ctx context.Context, path string, query url.Values, into any) error {
	return c.Do(ctx, http.MethodGet, path, query, nil, into)
}

// Post is Do for a write without a query.
func (c *Client) Post(ctx context.Context, path string, body, into any) error {
	return c.Do(ctx, http.MethodPost, path, nil, body, into)
}

// Reply is a successful answer.
type Reply struct {
	Header http.Header
	// Body is decompressed, and Gzipped says whether it had to be.
	Body    []byte
	Gzipped bool
}

// Send is Do for a caller that wants the reply undecoded.
func (c *Client) Send(ctx context.Context, method, path string, query url.Values, body any) (*Reply, error) {
	for again := false; ; again = true {
		req, err := c.request(ctx, method, path, query, body)
		if err != nil {
			return nil, err
		}
		reply, err := c.exchange(req)
		tokens, ok := c.auth.(*bearer)
		if !ok || again || StatusOf(err) != http.StatusUnauthorized || !tokens.discard() {
			return reply, judge(method, hideToken(err, req))
		}
	}
}

func (c *Client) exchange(req *http.Request) (*Reply, error) {
	method, path := req.Method, req.URL.EscapedPath()
	// The transport asks for gzip and undoes it.
	res, err := c.roundTrip(c.http, req)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	data, err := io.ReadAll(io.LimitReader(res.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("read the reply to %s %s: %w", method, path, err)
	case len(data) > maxReplyBytes:
		return nil, fmt.Errorf("the reply to %s %s is over %s", method, path, humanize.IBytes(maxReplyBytes))
	case res.StatusCode/100 != 2:
		return nil, errorFrom(res.StatusCode, data)
	}
	return &Reply{Header: res.Header, Body: data, Gzipped: res.Uncompressed}, nil
}

func (c *Client) request(ctx context.Context, method, path string, query url.Values, body any) (*http.Request, error) {
	var payload []byte
	if body != nil {
		var err error
		payload, err = json.Marshal(body)
		if err != nil {
			return nil, fmt.Errorf("encode the request: %w", err)
		}
	}
	target := c.base.String() + strings.Replace(path, "{prefix}", Escape(c.prefix), 1)
	req, err := http.NewRequestWithContext(ctx, method, target, bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	c.setHeaders(req)
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if c.auth != nil {
		err = c.auth.Authenticate(req, payload)
	}
	return req, err
}

func (c *Client) setHeaders(req *http.Request) {
	maps.Copy(req.Header, c.header)
	// API Gateway decodes a gzipped reply's base64 only for a request with Accept.
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", "serac")
}

// roundTrip is client.Do, and tells a request that never left from one that got no answer.
func (c *Client) roundTrip(client *http.Client, req *http.Request) (*http.Response, error) {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	res, err := client.Do(req.WithContext(httptrace.WithClientTrace(req.Context(), trace)))
	if err != nil && !connected.Load() {
		return nil, &Unreachable{URI: c.base.String(), Err: err}
	}
	return res, err
}

// maxErrorBytes is more than any refusal needs.
const maxErrorBytes = 1 << 20

// Download sends a request without a body, and copies a reply of any size to w. Only ctx
// limits how long that takes.
func (c *Client) Download(ctx context.Context, method, path string, w io.Writer) error {
	req, err := c.request(ctx, method, path, nil, nil)
	if err != nil {
		return err
	}
	patient := *c.http
	patient.Timeout = 0
	res, err := c.roundTrip(&patient, req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if res.StatusCode/100 != 2 {
		data, _ := io.ReadAll(io.LimitReader(res.Body, maxErrorBytes)) // the status says enough
		return hideToken(errorFrom(res.StatusCode, data), req)
	}
	if _, err := io.Copy(w, res.Body); err != nil {
		return fmt.Errorf("copy the reply to %s %s: %w", method, path, err)
	}
	return nil
}
