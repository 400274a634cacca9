package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/v1"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// assumedTokenSeconds is the life of a token that states none. A refusal renews it sooner.
const assumedTokenSeconds = "3600"

// errNoToken stands in for a decoder's message, which can quote the reply.
var errNoToken = errors.New("the reply holds no token")

func (c *Client) newBearer(options Options) (*bearer, error) {
	id, secret, _ := strings.Cut(options.Credential, ":")
	switch {
	case options.Credential != "" && options.Token != "", options.SigV4:
		return nil, errors.New("give only one of --credential, --token and --sigv4; SERAC_CREDENTIAL and SERAC_TOKEN count too")
	case options.Credential != "" && (id == "" || secret == ""):
		return nil, errors.New("the credential must look like CLIENT_ID:SECRET")
	case c.base.Scheme == "http" && !OnThisMachine(c.base) && !options.AllowHTTP:
		return nil, fmt.Errorf("refusing to send a secret to %s unencrypted: use https, or --allow-http on a network that you trust", c.base.Host)
	}
	b := &bearer{client: c.Anonymous(), token: options.Token, grant: clientcredentials.Config{
		ClientID: id, ClientSecret: secret,
		TokenURL: c.base.String() + "/v1/oauth/tokens", AuthStyle: oauth2.AuthStyleInParams,
	}}
	if options.Scope != "" {
		b.grant.Scopes = []string{options.Scope} // as typed, since only the issuer knows its syntax
	}
	if options.TokenURL == "" {
		return b, nil
	}
	at, err := url.Parse(options.TokenURL)
	if err != nil || at.Host == "" || at.User != nil || at.Scheme != "https" && (at.Scheme != "http" || !OnThisMachine(at) && !options.AllowHTTP) {
		return nil, errors.New("the token URL must look like https://host/path, with no user")
	}
	b.client.base, b.grant.TokenURL = at, options.TokenURL
	return b, nil
}

// bearer sends a token: one that it was given, or those that it gets with a secret.
type bearer struct {
	client *Client
	grant  clientcredentials.Config

	mu      sync.Mutex
	token   string
	renewAt time.Time
}

func (b *bearer) Authenticate(req *http.Request, _ []byte) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.grant.ClientSecret != "" && !time.Now().Before(b.renewAt) {
		if err := b.login(req.Context()); err != nil {
			return fmt.Errorf("get a token with the credential: %w", hide(err, b.grant.ClientSecret))
		}
	}
	req.Header.Set("Authorization", "Bearer "+b.token)
	return nil
}

// login gets a token, which is renewed halfway through its life.
func (b *bearer) login(ctx context.Context) error {
	// Without its monotonic reading, which stands still while a laptop sleeps.
	asked := time.Now().Round(0)
	issued, err := b.grant.Token(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: b}))
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	if err != nil {
		return errNoToken
	}
	b.token, b.renewAt = issued.AccessToken, asked.Add(issued.Expiry.Sub(asked)/2)
	return nil
}

// RoundTrip sends the library's request for a token with the client's headers, limits and errors.
func (b *bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	b.client.setHeaders(req)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	reply, err := b.client.exchange(req)
	if err != nil {
		return nil, err
	}
	// The library gets only the members that are used, since it refuses a good token over an odd value in another.
	used := struct {
		Token   string      `json:"access_token"`
		Seconds json.Number `json:"expires_in"`
	}{Seconds: assumedTokenSeconds}
	if json.Unmarshal(reply.Body, &used) != nil {
		return nil, errNoToken
	}
	body, err := json.Marshal(used)
	if err != nil {
		return nil, errNoToken
	}
	// With no Content-Type the library reads JSON, which it would not for an issuer that says text/plain.
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body))}, nil
}

// discard makes the next request get a new token, and reports whether it can.
func (b *bearer) discard() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.renewAt = time.Time{}
	return b.grant.ClientSecret != ""
}
