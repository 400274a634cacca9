package client

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// issuer numbers its tokens, and refuses those up to a number.
type issuer struct {
	seconds         int
	issued, refused atomic.Int32
}

func (i *issuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var token int32
	_, _ = fmt.Sscanf(r.Header.Get("Authorization"), "Bearer t%d", &token)
	switch {
	case r.PostFormValue("client_secret") == "right+secret":
		fmt.Fprintf(w, `{"access_token":"t%d","expires_in":%d}`, i.issued.Add(1), i.seconds)
	case token <= i.refused.Load():
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprintf(w, `{"error":"invalid_client","error_description":"not %s%s"}`, r.PostFormValue("client_secret"), r.Header.Get("Authorization"))
	}
}

func (i *issuer) client(t *testing.T, options Options) func() error {
	server := httptest.NewServer(i)
	t.Cleanup(server.Close)
	options.URI = server.URL
	c, err := New(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return func() error { return c.Do(t.Context(), http.MethodPost, "/x", nil, 1, nil) }
}

func TestATokenIsKeptUntilItEndsOrIsRefused(t *testing.T) {
	for _, c := range []struct {
		seconds         int
		refused, issued int32
		works           bool
	}{{3600, 0, 1, true}, {0, 0, 2, true}, {3600, 1, 2, true}, {3600, 99, 2, false}} {
		i := &issuer{seconds: c.seconds}
		call := i.client(t, Options{Credential: "id:right+secret"})
		if err := call(); err != nil {
			t.Fatal(err)
		}
		i.refused.Store(c.refused)
		if err := call(); (err == nil) != c.works || i.issued.Load() != c.issued {
			t.Errorf("%+v: %v after %d tokens", c, err, i.issued.Load())
		}
	}
}

func TestAnErrorRepeatsNoSecret(t *testing.T) {
	for _, options := range []Options{{Credential: "id:hunter2"}, {Token: "hunter2"}} {
		if err := new(issuer).client(t, options)(); StatusOf(err) != http.StatusUnauthorized || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: %v", options, err)
		}
	}
}

// New sends nothing, so none of these hosts is reached.
func TestASecretIsOnlySentWhereItIsSafe(t *testing.T) {
	for _, c := range []struct {
		options Options
		refusal string
	}{
		{Options{URI: "http://catalog.invalid", Token: "hunter2"}, "unencrypted"},
		{Options{URI: "http://localhost.invalid", Credential: "id:hunter2"}, "unencrypted"},
		{Options{URI: "https://catalog.invalid", Credential: "hunter2"}, "CLIENT_ID:SECRET"},
		{Options{URI: "https://catalog.invalid", Credential: "id:hunter2", Token: "hunter2"}, "only one"},
		{Options{URI: "https://catalog.invalid", Token: "hunter2", SigV4: true}, "only one"},
		{Options{URI: "https://catalog.invalid", CAFile: "bearer.go"}, "no certificate"},
		{Options{URI: "http://catalog.invalid", Token: "hunter2", AllowHTTP: true}, "<nil>"},
		{Options{URI: "http://[::1]:8181", Token: "hunter2"}, "<nil>"},
		{Options{URI: "http://catalog.invalid"}, "<nil>"},
	} {
		_, err := New(t.Context(), c.options)
		if said := fmt.Sprint(err); !strings.Contains(said, c.refusal) || strings.Contains(said, "hunter2") {
			t.Errorf("%+v: %v", c.options, err)
		}
	}
}

func TestAnOddReplyGivesItsTokenAndTheScopeGoesAsTyped(t *testing.T) {
	const scope = " read\twrite  all "
	for _, odd := range []string{
		`"token_type":1`, `"refresh_token":false`, `"error":"none"`, `"error":0`, `"error_description":{}`, `"error_uri":[]`,
		`"expires_in":null`, `"expires_in":"600"`, `"Expires_In":600`, `"padding":"` + strings.Repeat("x", 2<<20) + `"`,
	} {
		var issued atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.PostFormValue("scope") == scope:
				issued.Add(1)
				fmt.Fprintf(w, `{"access_token":"good",%s}`, odd)
			case r.Header.Get("Authorization") != "Bearer good":
				w.WriteHeader(http.StatusUnauthorized)
			}
		}))
		t.Cleanup(server.Close)
		c, err := New(t.Context(), Options{URI: server.URL, Credential: "id:secret", Scope: scope})
		if err != nil {
			t.Fatal(err)
		}
		for range 2 {
			if err := c.Do(t.Context(), http.MethodGet, "/x", nil, nil, nil); err != nil || issued.Load() != 1 {
				t.Errorf("%.40s: %v after %d tokens", odd, err, issued.Load())
			}
		}
	}
}
