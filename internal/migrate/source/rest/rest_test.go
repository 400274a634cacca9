package rest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/serac-catalog/serac/internal/migrate/source"
	"github.com/serac-catalog/serac/internal/migrate/source/rest"
	"github.com/serac-catalog/serac/test/rig"
)

// scripted answers from replies by path and query, and with 404 otherwise.
func scripted(t *testing.T, admit func(http.ResponseWriter, *http.Request) bool, replies map[string]string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply, ok := replies[strings.TrimRight(strings.TrimSuffix(r.RequestURI, "pageToken="), "?&")]
		switch {
		case admit != nil && !admit(w, r):
		case ok:
			_, _ = fmt.Fprint(w, reply)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// read returns the catalog's ID, and a line for each namespace, entry and error.
func read(t *testing.T, text string, options source.Options) (lines []string) {
	u, err := url.Parse("rest+" + text)
	rig.Must(t, err)
	c, err := rest.Open(t.Context(), u, options)
	rig.Must(t, err)
	namespaces, err := c.Namespaces(t.Context())
	rig.Must(t, err)
	for _, n := range namespaces {
		lines = append(lines, fmt.Sprint(n.Levels, n.Properties, n.Err))
		entries, err := c.Entries(t.Context(), n.Levels)
		for _, e := range entries {
			location, err := c.Pointer(t.Context(), e)
			lines = append(lines, fmt.Sprintf("%s=%s %v", e.Name, location, err))
		}
		if err != nil {
			lines = append(lines, fmt.Sprintf("= %v", err))
		}
	}
	return append([]string{c.ID()}, lines...)
}

func same(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAFlatServerWithoutViewsIsReadThroughItsFaults(t *testing.T) {
	var requests atomic.Int32
	const base = "/api/v1/catalogs/main%7Cw/namespaces"
	uri := scripted(t, func(w http.ResponseWriter, _ *http.Request) bool {
		if requests.Add(1) == 2 {
			w.WriteHeader(http.StatusBadGateway)
			return false
		}
		return true
	}, map[string]string{
		"/api/v1/config?warehouse=w":        `{"defaults":{"prefix":"catalogs/main%7Cw"},"overrides":{}}`,
		base:                                `{"namespaces":[["a"]],"next-page-token":"2"}`,
		base + "?pageToken=2":               `{"namespaces":[["empty"],["loop"]]}`,
		base + "?pageToken=&parent=a":       `{"namespaces":[["a"],["empty"]]}`,
		base + "/a":                         `{"properties":{"k":"v"}}`,
		base + "/a/tables":                  `{"identifiers":[{"name":"t"},{"name":"staged"}]}`,
		base + "/a/tables/t?snapshots=refs": `{"metadata-location":"s3://b/t"}`,
		base + "/empty":                     `{}`, base + "/empty/tables": `{}`, base + "/a/tables/staged?snapshots=refs": `{}`,
		base + "/loop": `{}`, base + "/loop/tables": `{"next-page-token":"x"}`, base + "/loop/tables?pageToken=x": `{"next-page-token":"x"}`,
	})
	same(t, read(t, uri+"/api/?warehouse=w", source.Options{}), "rest+"+uri+"/api?warehouse=w",
		"[a] map[k:v] <nil>", "t=s3://b/t <nil>", "staged= the source names no metadata file for it", "[empty] map[] <nil>",
		"[loop] map[] <nil>", "= list its tables: the source's listing never ends: it gave the same page token twice")
}

func TestTheServersNamespaceSeparatorIsUsed(t *testing.T) {
	uri := scripted(t, nil, map[string]string{
		"/v1/config":                         `{"overrides":{"namespace-separator":"%2E"}}`,
		"/v1/namespaces":                     `{"namespaces":[["a"]]}`,
		"/v1/namespaces?pageToken=&parent=a": `{"namespaces":[["a","b"]]}`,
		"/v1/namespaces/a":                   `{}`, "/v1/namespaces/a/tables": `{}`, "/v1/namespaces/a.b": `{}`, "/v1/namespaces/a.b/tables": `{}`,
		"/v1/namespaces/a.b/views":   `{"identifiers":[{"name":"v"}]}`,
		"/v1/namespaces/a.b/views/v": `{"metadata-location":"s3://b/v"}`,
	})
	same(t, read(t, uri, source.Options{})[1:], "[a] map[] <nil>", "[a b] map[] <nil>", "v=s3://b/v <nil>")
}

func TestEachWayOfProvingWhoCallsStaysOutOfTheID(t *testing.T) {
	for name, value := range map[string]string{"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true", "AWS_PROFILE": ""} {
		t.Setenv(name, value)
	}
	var logins atomic.Int32
	issuer := scripted(t, func(_ http.ResponseWriter, r *http.Request) bool {
		logins.Add(1)
		return r.PostFormValue("client_id") == "id" && r.PostFormValue("client_secret") == "s+/=" && r.PostFormValue("scope") == "PRINCIPAL_ROLE:ALL"
	}, map[string]string{"/realm/token/?v=2": `{"access_token":"issued"}`})
	oauth := "scope=PRINCIPAL_ROLE:ALL&oauth2-server-uri=" + url.QueryEscape(issuer+"/realm/token/?v=2")
	for query, want := range map[string]string{
		"token=a+b": "Bearer a+b", oauth: "Bearer issued", "signing-name=s3tables&signing-region=eu-west-1": "/eu-west-1/s3tables/aws4_request",
	} {
		uri := scripted(t, func(_ http.ResponseWriter, r *http.Request) bool {
			return strings.Contains(r.Header.Get("Authorization"), want) && r.Header.Get("Polaris-Realm") == "r"
		}, map[string]string{"/v1/config": `{}`, "/v1/namespaces": `{}`})
		same(t, read(t, uri+"?header.polaris-realm=r&"+query, source.Options{Credential: "id:s+/="}), "rest+"+uri+"?header.Polaris-Realm=r")
	}
	if logins.Load() != 1 {
		t.Errorf("%d logins for a token that states no lifetime", logins.Load())
	}
}
