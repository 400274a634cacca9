package doctor_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/cli/doctor"
	"github.com/serac-catalog/serac/test/serve"
)

var notOK = regexp.MustCompile(`(?m)^(FAIL|limit|skip) +(.{18})`)

// examine runs the doctor, checks that it left nothing, and returns the label of
// each check that was not "ok".
func examine(ctx context.Context, t *testing.T, options client.Options, bus *doctor.Bus) (map[string]string, error) {
	t.Helper()
	c, err := client.Dial(ctx, options)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	_, verdict := doctor.Run(ctx, doctor.Config{Client: c, Bus: bus, Out: &out})
	t.Log("\n" + out.String())

	var left struct{ Namespaces [][]string }
	if err := c.Do(t.Context(), http.MethodGet, "/v1/{prefix}/namespaces", nil, nil, &left); err != nil || len(left.Namespaces) > 0 {
		t.Errorf("left behind: %v, %v", left.Namespaces, err)
	}
	labels := map[string]string{}
	for _, match := range notOK.FindAllStringSubmatch(out.String(), -1) {
		labels[strings.TrimSpace(match[2])] = match[1]
	}
	return labels, verdict
}

// A fault stands between the doctor and a healthy catalog.
type fault func(w http.ResponseWriter, r *http.Request, catalog http.Handler)

func front(t *testing.T, f fault) string {
	t.Helper()
	target, err := url.Parse(serve.Start(t, nil, "--data", t.TempDir()).URL)
	if err != nil {
		t.Fatal(err)
	}
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { f(w, r, proxy) }))
	t.Cleanup(server.Close)
	return server.URL
}

const token = "a-test-token"

func healthy(w http.ResponseWriter, r *http.Request, catalog http.Handler) { catalog.ServeHTTP(w, r) }

// guarding refuses unproven requests whose path begins with prefix.
func guarding(prefix string, next fault) fault {
	return func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		if strings.HasPrefix(r.URL.Path, prefix) && r.Header.Get("Authorization") == "" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		next(w, r, catalog)
	}
}

func rewritingPath(from, to string) fault {
	return func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		r.URL.RawPath = strings.ReplaceAll(r.URL.EscapedPath(), from, to)
		r.URL.Path, _ = url.PathUnescape(r.URL.RawPath)
		catalog.ServeHTTP(w, r)
	}
}

func rewritingBody(pattern, to string) fault {
	return func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/race") {
			body, _ := io.ReadAll(r.Body)
			body = regexp.MustCompile(pattern).ReplaceAll(body, []byte(to))
			r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		}
		catalog.ServeHTTP(w, r)
	}
}

func leavingBase64(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
	if r.Method != http.MethodGet || !strings.HasSuffix(r.URL.Path, "/large") {
		catalog.ServeHTTP(w, r)
		return
	}
	reply := httptest.NewRecorder()
	catalog.ServeHTTP(reply, r)
	_, _ = io.WriteString(w, base64.StdEncoding.EncodeToString(reply.Body.Bytes()))
}

func failingWith304(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
	if r.Header.Get("If-None-Match") != "" {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	catalog.ServeHTTP(w, r)
}

func withoutHead(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
	if r.Method == http.MethodHead {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	catalog.ServeHTTP(w, r)
}

func TestEachFaultFailsItsCheckAndNoOther(t *testing.T) {
	for name, c := range map[string]struct {
		fault fault
		token string
		want  string
	}{
		"none":                       {healthy, "", ""},
		"none, guarded":              {guarding("/", healthy), token, ""},
		"a stand-in decodes a slash": {rewritingPath("%2F", "/"), "", ""},
		"a gateway decodes a slash":  {guarding("/", rewritingPath("%2F", "/")), token, "slash in a name"},
		"management is unguarded":    {guarding("/v1/", healthy), token, "authentication"},
		"HEAD is not declared":       {withoutHead, "", "errors"},
		"the separator is dropped":   {rewritingPath("%1F", ""), "", "nested namespaces"},
		"a path is decoded twice":    {rewritingPath("%2541", "A"), "", "awkward names"},
		"a path is cut short":        {rewritingPath(strings.Repeat("%E9%9B%AA", 100), ""), "", "long name"},
		"a 304 is lost":              {failingWith304, "", "empty replies"},
		"base64 is left undecoded":   {leavingBase64, "", "large reply"},
		"requirements are dropped":   {rewritingBody(`"requirements":\[.*?\]`, `"requirements":[]`), "", "racing commits"},
		"an update is lost":          {rewritingBody(`peer3`, `other`), "", "racing commits"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			labels, verdict := examine(t.Context(), t, client.Options{URI: front(t, c.fault), Token: c.token}, nil)
			var failed []string
			for check, label := range labels {
				if label == "FAIL" {
					failed = append(failed, check)
				}
			}
			if got := strings.Join(failed, ", "); got != c.want || (verdict != nil) != (c.want != "") {
				t.Errorf("failed %q with the verdict %v, want %q", got, verdict, c.want)
			}
		})
	}
}

func TestAStandInsLostSlashIsALimit(t *testing.T) {
	labels, _ := examine(t.Context(), t, client.Options{URI: front(t, rewritingPath("%2F", "/"))}, nil)
	want := map[string]string{"authentication": "skip", "direct invocation": "skip", "slash in a name": "limit", "large reply": "limit", "event": "skip"}
	if diff := cmp.Diff(want, labels); diff != "" {
		t.Error(diff)
	}
}

func TestAnInterruptedRunCleansUpAndDoesNotPass(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	uri := front(t, func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/a?b") {
			interrupt()
		}
		catalog.ServeHTTP(w, r)
	})
	if _, verdict := examine(ctx, t, client.Options{URI: uri}, nil); verdict == nil || !strings.Contains(verdict.Error(), "interrupted") {
		t.Errorf("the verdict is %v", verdict)
	}
}

func TestTheExitStatusFollowsTheChecks(t *testing.T) {
	if out, err := serve.Run(t, nil, "doctor", "--uri", front(t, healthy)); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	undroppable := front(t, func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		if r.Method == http.MethodDelete {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		catalog.ServeHTTP(w, r)
	})
	if out, err := serve.Run(t, nil, "doctor", "--uri", undroppable); err == nil || !strings.Contains(out, "FAIL  clean-up") {
		t.Errorf("%v\n%s", err, out)
	}
}
