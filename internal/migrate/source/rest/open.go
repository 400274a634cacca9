// Package rest reads any catalog that speaks Iceberg's REST protocol.
//
// It may import other packages of migrate, catalog and the ground.
package rest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/migrate/source"
)

const listViews = "GET /v1/{prefix}/namespaces/{namespace}/views"

var (
	// identifying settings say which catalog is meant, and the others how to get in.
	identifying = []string{"warehouse", "prefix", "header.Polaris-Realm", "header.X-Project-Id"}
	settings    = []string{
		"warehouse", "prefix", "token", "credential", "scope", "oauth2-server-uri", "sigv4",
		"signing-name", "signing-region", "profile", "ca-file", "allow-http", "page-size",
	}
)

type remote struct {
	id      string
	client  *client.Client
	options source.Options
	// base is the path that leads to /namespaces.
	base, separator, pageSize string
	kinds                     []journal.Kind
}

// Open opens rest+https://host/path, which is the catalog's URI as Iceberg clients are
// given it. The query holds the settings.
func Open(ctx context.Context, u *url.URL, options source.Options) (source.Catalog, error) {
	query, err := readQuery(u.RawQuery)
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host), Path: strings.TrimRight(u.Path, "/"), RawPath: strings.TrimRight(u.RawPath, "/")}
	c, err := connect(ctx, strings.TrimPrefix(address.String(), "rest+"), u.User, query, options)
	if err != nil {
		return nil, err
	}
	identity := url.Values{}
	for _, name := range identifying {
		if value := query.Get(name); value != "" {
			identity.Set(name, value)
		}
	}
	address.RawQuery = identity.Encode()
	r := &remote{id: address.String(), client: c, options: options, pageSize: query.Get("page-size")}
	if err := r.configure(ctx, query); err != nil {
		if client.StatusOf(err) == http.StatusUnauthorized {
			err = fmt.Errorf("%w; check SERAC_SOURCE_CREDENTIAL or SERAC_SOURCE_TOKEN", err)
		}
		return nil, fmt.Errorf("read the configuration of %s: %w", r.id, err)
	}
	return r, nil
}

// readQuery names nothing that it refuses, since a stray & makes a name of a secret's end.
func readQuery(text string) (url.Values, error) {
	// Tokens are in base64, so a plus is a plus.
	given, err := url.ParseQuery(strings.ReplaceAll(text, "+", "%2B"))
	if err != nil {
		return nil, errors.New("the source's query is malformed: percent-encode its values")
	}
	query := url.Values{}
	for name, values := range given {
		if header, ok := strings.CutPrefix(name, "header."); ok {
			name = "header." + http.CanonicalHeaderKey(header)
		} else if !slices.Contains(settings, name) {
			return nil, fmt.Errorf("the source has an unknown setting: use %s or header.NAME", strings.Join(settings, ", "))
		}
		query[name] = values
	}
	return query, nil
}

func connect(ctx context.Context, uri string, user *url.Userinfo, query url.Values, options source.Options) (*client.Client, error) {
	o := client.Options{
		URI: uri, Token: query.Get("token"), Credential: query.Get("credential"), Header: http.Header{},
		Scope: cmp.Or(query.Get("scope"), "catalog"), TokenURL: query.Get("oauth2-server-uri"), CAFile: query.Get("ca-file"),
		Service: query.Get("signing-name"), Region: query.Get("signing-region"), Profile: query.Get("profile"),
	}
	for name, into := range map[string]*bool{"sigv4": &o.SigV4, "allow-http": &o.AllowHTTP} {
		value, err := strconv.ParseBool(cmp.Or(query.Get(name), "false"))
		if err != nil {
			return nil, fmt.Errorf("the source's %s must be true or false", name)
		}
		*into = value
	}
	for name, values := range query {
		if header, ok := strings.CutPrefix(name, "header."); ok {
			o.Header[header] = values
		}
	}
	if user != nil {
		secret, _ := user.Password()
		o.Credential = user.Username() + ":" + cmp.Or(secret, options.Password)
	}
	o.SigV4 = o.SigV4 || o.Service != ""
	if !o.SigV4 && o.Token == "" && o.Credential == "" {
		o.Token, o.Credential = options.Token, options.Credential
	}
	if o.Token != "" && o.Credential != "" || o.SigV4 && o.Token+o.Credential != "" {
		return nil, errors.New("give the source only one of a token, a credential and SigV4")
	}
	c, err := client.New(ctx, o)
	if err != nil {
		// The client's advice names the flags that are about Serac.
		return nil, errors.New(strings.NewReplacer("--allow-http", "allow-http=true in the source's query", "--region", "signing-region").Replace(err.Error()))
	}
	return c, nil
}

// configure follows /v1/config, but not to another URI, which would get the credentials.
func (r *remote) configure(ctx context.Context, given url.Values) error {
	query := url.Values{}
	if given.Has("warehouse") {
		query["warehouse"] = given["warehouse"]
	}
	var config struct {
		Defaults, Overrides map[string]any
		Endpoints           []string
	}
	if err := r.get(ctx, "/v1/config", query, &config); err != nil {
		return err
	}
	setting := func(name string) string {
		override, _ := config.Overrides[name].(string)
		fallback, _ := config.Defaults[name].(string)
		return cmp.Or(override, given.Get(name), fallback)
	}
	r.base = "/v1"
	// A prefix can have several segments, and comes escaped or not.
	for segment := range strings.SplitSeq(setting("prefix"), "/") {
		if segment != "" {
			r.base += "/" + client.Escape(unescaped(segment))
		}
	}
	r.separator = cmp.Or(unescaped(setting("namespace-separator")), "\x1f")
	r.kinds = []journal.Kind{journal.Table}
	if len(config.Endpoints) == 0 || slices.Contains(config.Endpoints, listViews) {
		r.kinds = append(r.kinds, journal.View)
	}
	return nil
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func (r *remote) ID() string   { return r.id }
func (r *remote) Close() error { return nil }

func (r *remote) get(ctx context.Context, path string, query url.Values, into any) error {
	return r.client.Retry(ctx, func() error { return r.client.Do(ctx, http.MethodGet, path, query, nil, into) })
}
