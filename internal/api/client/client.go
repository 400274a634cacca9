// Package client calls a Serac catalog over HTTP. By itself it repeats only
// a request whose token was refused, since a write that got no answer may have landed.
// It may import only the ground.
package client

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"time"
)

// requestTimeout outlasts API Gateway's 29 s and a large reply's transfer.
const requestTimeout = 2 * time.Minute

// Options say which catalog to reach, and how to prove who calls.
type Options struct {
	// URI is what an Iceberg client is given: everything before /v1.
	URI string
	// Warehouse is a warehouse's name or location. Empty means the default one.
	Warehouse string
	// SigV4 signs even though the host is not an execute-api one.
	SigV4 bool
	// Region is the one to sign for. It defaults to the host's, then to the AWS settings'.
	Region string
	// Service and Profile say for which AWS service to sign, and with which profile's
	// credentials. They default to execute-api and to the AWS settings' own.
	Service, Profile string
	// Credential is a principal's ID:SECRET, with which tokens are got as they are needed.
	Credential string
	// TokenURL and Scope are for a catalog whose tokens come from elsewhere, or have scopes.
	TokenURL, Scope string
	// Header is sent with each request.
	Header http.Header
	// Token is a bearer token. It and Credential take the place of SigV4.
	Token string
	// AllowHTTP lets either travel unencrypted to another machine.
	AllowHTTP bool
	// CAFile holds the certificates to trust, in PEM form. Empty means the system's.
	CAFile string
}

// An authenticator adds a proof of identity to a request that is otherwise complete.
type authenticator interface {
	Authenticate(req *http.Request, body []byte) error
}

// Client calls one warehouse of one catalog. It is safe for concurrent use.
type Client struct {
	base   *url.URL
	prefix string
	auth   authenticator
	header http.Header
	http   *http.Client
	window *window
}

// Dial is New and then Open.
func Dial(ctx context.Context, options Options) (*Client, error) {
	c, err := New(ctx, options)
	if err != nil {
		return nil, err
	}
	return c.Open(ctx, options.Warehouse)
}

// New sends nothing. Its client has no warehouse, and serves for the paths that need none.
func New(ctx context.Context, options Options) (*Client, error) {
	base, err := ParseURI(options.URI)
	if err != nil {
		return nil, err
	}
	transport, err := trusting(options.CAFile)
	if err != nil {
		return nil, err
	}
	c := &Client{base: base, header: options.Header, window: newWindow(), http: &http.Client{
		Transport: transport,
		Timeout:   requestTimeout,
		// A redirect would carry a session token elsewhere, or turn a write into a GET.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	switch {
	case options.Credential != "" || options.Token != "":
		c.auth, err = c.newBearer(options)
	case options.SigV4 || regionOfHost(base.Hostname()) != "":
		c.auth, err = newSigV4(ctx, options, base.Hostname())
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Open returns a client of a warehouse, given as in Options. It reads /v1/config, which
// needs a grant there.
func (c *Client) Open(ctx context.Context, warehouse string) (*Client, error) {
	config, err := c.Config(ctx, warehouse)
	if err != nil {
		return nil, fmt.Errorf("read the configuration of %s: %w", c.base, err)
	}
	if config.Overrides["prefix"] == "" {
		return nil, fmt.Errorf("%s is not a Serac catalog: its configuration has no prefix", c.base)
	}
	return c.In(config.Overrides["prefix"]), nil
}

// Config returns what the catalog tells an engine that asks for a warehouse, given as in Options.
func (c *Client) Config(ctx context.Context, warehouse string) (config struct{ Defaults, Overrides map[string]string }, err error) {
	query := url.Values{}
	if warehouse != "" {
		query.Set("warehouse", warehouse)
	}
	err = c.Get(ctx, "/v1/config", query, &config)
	return config, err
}

// In returns a client whose prefix is taken on trust.
func (c *Client) In(prefix string) *Client {
	in := *c
	in.prefix = prefix
	return &in
}

// With returns a client that also sends a header.
func (c *Client) With(name, value string) *Client {
	with := *c
	with.header = http.Header{}
	maps.Copy(with.header, c.header)
	with.header.Set(name, value)
	return &with
}

// URI returns the catalog's address.
func (c *Client) URI() *url.URL { return new(*c.base) }

// Prefix returns the name of the warehouse.
func (c *Client) Prefix() string { return c.prefix }

// Authenticates reports whether requests carry a proof of identity.
func (c *Client) Authenticates() bool { return c.auth != nil }

// Region returns the region that requests are signed for, or "".
func (c *Client) Region() string {
	if signer, ok := c.auth.(*sigV4); ok {
		return signer.region
	}
	return ""
}

// Anonymous returns a client of the same warehouse that proves no identity.
func (c *Client) Anonymous() *Client {
	anonymous := *c
	anonymous.auth = nil
	return &anonymous
}

// ParseURI reads a catalog's URI. Its error does not repeat the text, which may hold a password.
func ParseURI(text string) (*url.URL, error) {
	base, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" ||
		base.User != nil || base.RawQuery != "" || base.Fragment != "" {
		return nil, errors.New("the catalog's URI must look like https://host/stage or http://127.0.0.1:8181, with no user, query or fragment")
	}
	return base, nil
}

// OnThisMachine reports whether a URI's host is localhost or a loopback address.
func OnThisMachine(uri *url.URL) bool {
	address, _ := netip.ParseAddr(uri.Hostname())
	return address.IsLoopback() || uri.Hostname() == "localhost"
}

// idleConnections spares parallel callers new handshakes. Go keeps 2 for each host.
const idleConnections = 256

// trusting returns a transport that trusts only the authorities in a PEM file, or
// the system's if there is no file.
func trusting(caFile string) (http.RoundTripper, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = idleConnections, idleConnections
	if caFile == "" {
		return transport, nil
	}
	certificates, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("read the CA file: %w", err)
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("the CA file %s holds no certificate in PEM form", caFile)
	}
	transport.TLSClientConfig = &tls.Config{RootCAs: authorities}
	return transport, nil
}
