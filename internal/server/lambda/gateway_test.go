package lambda

import (
	"context"
	"encoding/base64"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/serac-catalog/serac/internal/server/rest"
	"github.com/serac-catalog/serac/test/openapi"
)

const (
	tableRoute = "/v1/{prefix}/namespaces/{namespace}/tables/{table}"
	tables     = "/v1/default/namespaces/n/tables/"
	alice      = "arn:aws:iam::123456789012:user/alice"
)

func newEvent(method, path string) events.APIGatewayProxyRequest {
	return events.APIGatewayProxyRequest{
		HTTPMethod: method, Path: path, Resource: tableRoute,
		RequestContext: events.APIGatewayProxyRequestContext{
			RequestID: "from-the-gateway",
			Identity:  events.APIGatewayRequestIdentity{UserArn: alice},
		},
	}
}

func handle(t *testing.T, settings Settings, event events.APIGatewayProxyRequest, handler http.HandlerFunc) events.APIGatewayProxyResponse {
	t.Helper()
	reply, err := New(handler, settings, nil, slog.New(slog.DiscardHandler)).Handle(context.Background(), event)
	if err != nil {
		t.Fatalf("the invocation failed: %v", err)
	}
	return reply
}

// received returns the request that the handler is given for event.
func received(t *testing.T, settings Settings, event events.APIGatewayProxyRequest) (req *http.Request) {
	t.Helper()
	reply := handle(t, settings, event, func(_ http.ResponseWriter, r *http.Request) { req = r })
	if reply.StatusCode != http.StatusOK {
		t.Fatalf("%q was answered %d %s", event.Path, reply.StatusCode, reply.Body)
	}
	return req
}

func wantError(t *testing.T, reply events.APIGatewayProxyResponse, method string, status int, cause string) {
	t.Helper()
	header := http.Header(reply.MultiValueHeaders)
	openapi.Check(t, httptest.NewRequest(method, tables+"t", nil), reply.StatusCode, header, []byte(reply.Body))
	if reply.StatusCode != status || !strings.Contains(reply.Body, cause) {
		t.Errorf("got %d %.300s, want %d naming %q", reply.StatusCode, reply.Body, status, cause)
	}
	if id := header.Get(rest.RequestIDHeader); id != "from-the-gateway" {
		t.Errorf("the request id is %q", id)
	}
}

func TestNamesReachTheRouterEncodedOnce(t *testing.T) {
	for _, c := range []struct {
		decodes    bool
		name, want string
	}{
		{false, "a%2Fb%1Fc", "a%2Fb%1Fc"},
		{false, "a+b%2Bc%20d", "a+b%2Bc%20d"},
		{false, "%2541", "%2541"},
		{false, `a%2F"é|`, "a%2F%22%C3%A9%7C"},
		{false, "x?y#z", "x%3Fy%23z"},
		{true, "a\x1fb", "a%1Fb"},
		{true, "x?y#z", "x%3Fy%23z"},
		{true, "%41 100%", "%2541%20100%25"},
		{true, "a+b", "a+b"},
	} {
		req := received(t, Settings{DecodesPath: c.decodes}, newEvent("GET", tables+c.name))
		if got := req.URL.EscapedPath(); got != tables+c.want || req.URL.RawQuery != "" {
			t.Errorf("%q (decoded: %t) arrived as %s, want %s", c.name, c.decodes, req.URL, c.want)
		}
	}
}

func TestAnyNameSurvivesEitherKindOfGateway(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		name := rapid.StringMatching(`[^/]+`).Draw(r, "name")
		for decodes, sent := range map[bool]string{true: name, false: url.PathEscape(name)} {
			req := received(t, Settings{DecodesPath: decodes}, newEvent("GET", tables+sent))
			if req.URL.Path != tables+name {
				r.Fatalf("%q (decoded: %t) arrived as %q", name, decodes, req.URL.Path)
			}
		}
	})
}

func TestACustomDomainsBasePathIsRemoved(t *testing.T) {
	for _, base := range []string{"", "/iceberg", "/data/catalog", "/v1"} {
		for _, want := range []string{tables + "v1", tables + "t/"} {
			if got := received(t, Settings{}, newEvent("GET", base+want)).URL.Path; got != want {
				t.Errorf("under %q, %s became %s", base, want, got)
			}
		}
	}
}

func TestAPathThatIsLongerThanItsRouteIsNotCut(t *testing.T) {
	const path = tables + "a/b"
	if got := received(t, Settings{DecodesPath: true}, newEvent("GET", path)).URL.Path; got != path {
		t.Errorf("%s became %s", path, got)
	}
}

func TestQueriesAndHeadersAreKeptExactly(t *testing.T) {
	event := newEvent("GET", tables+"t")
	event.QueryStringParameters = map[string]string{"pageToken": "", "parent": "a+b %1F\x1f&=", "twice": "2"}
	event.MultiValueQueryStringParameters = map[string][]string{"twice": {"1", "2"}, "bare": nil}
	event.Headers = map[string]string{"if-none-match": `"tag"`}
	event.MultiValueHeaders = map[string][]string{}

	req := received(t, Settings{}, event)
	want := url.Values{"pageToken": {""}, "parent": {"a+b %1F\x1f&="}, "twice": {"1", "2"}, "bare": {""}}
	if diff := cmp.Diff(want, req.URL.Query()); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(http.Header{"If-None-Match": {`"tag"`}}, req.Header); diff != "" {
		t.Error(diff)
	}
}

func TestABase64BodyIsDecoded(t *testing.T) {
	event := newEvent("POST", tables+"t")
	event.Body, event.IsBase64Encoded = base64.StdEncoding.EncodeToString([]byte(`{"é":1}`)), true
	if body, _ := io.ReadAll(received(t, Settings{}, event).Body); string(body) != `{"é":1}` {
		t.Errorf("the body is %q", body)
	}
}

func TestAMalformedEventIsABadRequest(t *testing.T) {
	badBody := newEvent("POST", tables+"t")
	badBody.Body, badBody.IsBase64Encoded = "{not base64}", true
	for cause, event := range map[string]events.APIGatewayProxyRequest{
		"the path has an invalid URL escape": newEvent("POST", tables+"100%"),
		"the body has illegal base64":        badBody,
	} {
		reply := handle(t, Settings{}, event, func(http.ResponseWriter, *http.Request) { t.Error("the handler ran") })
		wantError(t, reply, "POST", http.StatusBadRequest, cause)
	}
}

func TestAPanicIsA500RatherThanAFailedInvocation(t *testing.T) {
	reply := handle(t, Settings{}, newEvent("POST", tables+"t"), func(http.ResponseWriter, *http.Request) { panic("fault") })
	wantError(t, reply, "POST", http.StatusInternalServerError, "Internal error")
}
