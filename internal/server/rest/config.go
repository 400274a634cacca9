package rest

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strings"

	"github.com/serac-catalog/serac/internal/catalog/txn"
)

func getConfig(ctx context.Context, r *request) (any, error) {
	if _, err := r.catalogURI(); err != nil {
		return nil, err
	}
	var endpoints []string
	for _, e := range Endpoints() {
		if strings.HasPrefix(e.Path, "/v1/{prefix}/") {
			endpoints = append(endpoints, e.Method+" "+e.Path)
		}
	}
	// As a default, the warehouse's mode costs a load nothing, and a table's own wins over it.
	properties, err := r.call.DB.WarehouseProperties(ctx)
	if err != nil {
		return nil, err
	}
	defaults := map[string]string{}
	maps.Copy(defaults, r.server.ClientDefaults)
	maps.Copy(defaults, withPlanningMode(r.clientDefaults(ctx), properties))
	return map[string]any{
		"defaults":                 defaults,
		"overrides":                map[string]string{"prefix": r.call.DB.Warehouse.Name},
		"endpoints":                endpoints,
		"idempotency-key-lifetime": fmt.Sprintf("PT%.0fM", txn.IdempotencyLifetime.Minutes()),
	}, nil
}

// Some clients cannot follow the protocol's ways to reach files. They say who they are, and what
// a caller says changes only its own reply.

// catalogURIHeader is where a client can say by which URI it knows the catalog. Nothing else
// tells: a proxy can change the scheme, the Host and the path.
const catalogURIHeader = "X-Serac-Catalog-Uri"

var (
	// javaWithoutLogin fetches even its first keys from the refresh endpoint, and without the
	// catalog's login. 1.7 also takes only an absolute URL.
	javaWithoutLogin = regexp.MustCompile(`^Apache Iceberg 1\.[78]\.`)
	// javaWithoutChecksums has an AWS SDK that sends none by itself. 1.9.0 calls itself "unspecified".
	javaWithoutChecksums = regexp.MustCompile(`^Apache Iceberg (1\.\d\.|unspecified)`)
)

func (r *request) isFrom(client *regexp.Regexp) bool {
	return client.MatchString(r.Header.Get("X-Client-Version"))
}

// catalogURI returns the value of catalogURIHeader, which may be missing.
func (r *request) catalogURI() (string, error) {
	text := r.Header.Get(catalogURIHeader)
	if text == "" {
		return "", nil
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || strings.ContainsAny(text, "?#") {
		return "", badRequest("Invalid %s header: it must be the catalog's URI, as in https://catalog.example.com", catalogURIHeader)
	}
	return strings.TrimRight(u.String(), "/"), nil
}

// refreshConfig says where to get new keys. A client that would fail there is left with those that it has.
func (r *request) refreshConfig(route string) map[string]string {
	if !r.isFrom(javaWithoutLogin) {
		return map[string]string{refreshProperty: route}
	}
	// The settings that send the header also give that request a login. A bad value fails /v1/config.
	if uri, _ := r.catalogURI(); uri != "" {
		return map[string]string{refreshProperty: uri + "/" + route}
	}
	return map[string]string{}
}

// canReachSigner is false for PyIceberg with SigV4: its signer sends a token or nothing,
// and API Gateway refuses that before the catalog could say why.
func (r *request) canReachSigner() bool {
	return !strings.HasPrefix(r.UserAgent(), "PyIceberg/") || !strings.HasPrefix(r.caller.Principal, "arn:")
}
