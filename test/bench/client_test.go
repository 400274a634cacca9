//go:build integration

package bench

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"
)

const (
	// writers is how many requests are under way at once, where any are.
	writers = 64
	// patience bounds one request.
	patience = 2 * time.Minute
)

// interrupted ends when the user interrupts the run.
var interrupted = context.Background()

// buffers keep the client's own allocation out of the times.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// client speaks the REST protocol to one catalog.
type client struct {
	name      string
	transport http.RoundTripper
	token     string
	// base is the catalog's URI with /v1 and, after connect, its prefix.
	base string
	// tidying lets requests go on after an interrupt.
	tidying bool
}

func newClient(name, uri string, transport http.RoundTripper) *client {
	return &client{name: name, transport: transport, base: strings.TrimSuffix(uri, "/") + "/v1"}
}

func (c *client) connect(warehouse string) error {
	path := "/config"
	if warehouse != "" {
		path += "?warehouse=" + url.QueryEscape(warehouse)
	}
	var config struct {
		Defaults  map[string]string `json:"defaults"`
		Overrides map[string]string `json:"overrides"`
	}
	_, err := c.call(http.MethodGet, path, "", &config)
	if prefix := cmp.Or(config.Overrides["prefix"], config.Defaults["prefix"]); prefix != "" {
		c.base += "/" + prefix
	}
	return err
}

// refusal is a reply that is no success.
type refusal struct {
	status int
	body   string
}

func (r refusal) Error() string { return fmt.Sprint(r.status, " ", r.body) }

// scanner reads a reply in place of a JSON decoder. It must not keep the bytes.
type scanner func(reply []byte) error

// call returns the time from sending a request to the last byte of a reply that
// is a success. Decoding it comes after.
func (c *client) call(method, path, body string, into any) (time.Duration, error) {
	ctx := interrupted
	if c.tidying {
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, strings.NewReader(body))
	if err != nil {
		return 0, err
	}
	maps.Copy(request.Header, http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}})
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()

	started := time.Now()
	reply, err := c.transport.RoundTrip(request)
	if err == nil {
		defer reply.Body.Close()
		_, err = buffer.ReadFrom(reply.Body)
	}
	took := time.Since(started)

	scan, scans := into.(scanner)
	switch {
	case err != nil:
	case reply.StatusCode != http.StatusOK && reply.StatusCode != http.StatusNoContent:
		err = refusal{reply.StatusCode, fmt.Sprintf("%.500s", buffer)}
	case scans:
		err = scan(buffer.Bytes())
	case into != nil:
		err = json.Unmarshal(buffer.Bytes(), into)
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %s %s: %w", c.name, method, path, err)
	}
	return took, nil
}

// namespace is a scratch namespace.
type namespace struct {
	*client
	name string
}

func (c *client) newNamespace() (namespace, error) {
	n := namespace{c, "serac_bench_" + strings.ToLower(rand.Text()[:10])}
	_, err := c.call(http.MethodPost, "/namespaces", fmt.Sprintf(`{"namespace":[%q],"properties":{}}`, n.name), nil)
	return n, err
}

func (n namespace) tablesPath() string { return "/namespaces/" + n.name + "/tables" }

// list asks for everything at once, and follows pages if the catalog makes them anyway.
func (n namespace) list() (names []string, took time.Duration, err error) {
	for query := ""; ; {
		var page struct {
			Next        string `json:"next-page-token"`
			Identifiers []struct {
				Name string `json:"name"`
			} `json:"identifiers"`
		}
		more, err := n.call(http.MethodGet, n.tablesPath()+query, "", &page)
		for _, id := range page.Identifiers {
			names = append(names, id.Name)
		}
		if took += more; err != nil || page.Next == "" {
			return names, took, err
		}
		query = "?pageToken=" + url.QueryEscape(page.Next)
	}
}

// remove drops the namespace and its tables, with their files where the catalog will.
func (n namespace) remove() error {
	tidy := *n.client
	n.client, tidy.tidying = &tidy, true
	names, _, err := n.list()
	if err != nil {
		return err
	}
	// A purge can fail after the drop, on the manifest lists that were never written.
	// So the namespace's own drop is what tells whether every table has gone.
	_ = inParallel(len(names), func(i int) error {
		path := n.tablesPath() + "/" + url.PathEscape(names[i])
		if _, err := n.call(http.MethodDelete, path+"?purgeRequested=true", "", nil); err != nil {
			_, _ = n.call(http.MethodDelete, path, "", nil)
		}
		return nil
	})
	_, err = n.call(http.MethodDelete, "/namespaces/"+n.name, "", nil)
	return err
}

// inParallel calls do for 0 to n-1, and starts no more after an error.
func inParallel(n int, do func(i int) error) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(writers)
	for i := 0; i < n && failed.Err() == nil; i++ {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}
