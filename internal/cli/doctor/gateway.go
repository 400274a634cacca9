package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/serac-catalog/serac/internal/api/client"
)

const pathAdvice = "The gateway changes paths. SERAC_GATEWAY_DECODES_PATH must be true behind one that decodes them, and only there."

// errNameLost marks a table that exists and that its own path does not lead to.
var errNameLost = errors.New("did not reach the catalog intact")

func (e *exam) nestedNamespaces(ctx context.Context) (string, error) {
	nested := []string{e.scratch, "inner"}
	path := client.NamespacePath(nested)
	// A namespace that no path leads to could not be dropped, so the path is tried first.
	err := e.do(ctx, http.MethodGet, path, nil, nil)
	if err == nil || ignoreMissing(err) != nil || !strings.Contains(err.Error(), strings.Join(nested, ".")) {
		return "", unexpected("a path with %1F to an absent namespace", err)
	}
	e.undo = append(e.undo, func(ctx context.Context) error {
		return ignoreMissing(e.Client.Do(ctx, http.MethodDelete, path, nil, nil, nil))
	})
	if err := e.do(ctx, http.MethodPost, namespacesPath, object{"namespace": nested}, nil); err != nil {
		return "", err
	}
	var loaded struct{ Namespace []string }
	if err := e.do(ctx, http.MethodGet, path, nil, &loaded); err != nil {
		return "", err
	}
	if !slices.Equal(loaded.Namespace, nested) {
		return "", fmt.Errorf("the path of %q led to %q", nested, loaded.Namespace)
	}
	query := url.Values{"parent": {client.JoinNamespace(nested)}, "pageToken": {""}}
	if err := e.Client.Get(ctx, namespacesPath, query, nil); err != nil {
		return "", fmt.Errorf("list with %%1F in the query: %w", err)
	}
	return "%1F arrives in a path and in a query", nil
}

func (e *exam) awkwardNames(ctx context.Context) (string, error) {
	names := []string{"a b", "c+d", "100%", "a%41", "a?b", "a#b", "a;b=c&d", "glaciär雪"}
	return fmt.Sprintf("%q all load", names), e.loadAs(ctx, "names", names...)
}

func (e *exam) slashInName(ctx context.Context) (string, error) {
	err := e.loadAs(ctx, "slash", "a/b")
	if errors.Is(err, errNameLost) && e.standIn() {
		return "", limit(`this gateway decodes paths, as sam local and MiniStack do, so a name cannot hold "/"`)
	}
	return "%2F arrives", err
}

// longName is within a character of what a stack allows beside the scratch namespace.
func (e *exam) longName(ctx context.Context) (string, error) {
	name := strings.Repeat("雪", 130)
	return fmt.Sprintf("a name that takes %d bytes of a URL loads", len(client.Escape(name))), e.loadAs(ctx, "long", name)
}

// loadAs gives a new table each name in turn, which a rename does in its body, and
// loads it by its path.
func (e *exam) loadAs(ctx context.Context, current string, names ...string) error {
	created, err := e.createTable(ctx, current)
	if err != nil {
		return err
	}
	var lost error
	for _, name := range names {
		if err := e.rename(ctx, current, name); err != nil {
			return err
		}
		current = name
		switch loaded, err := e.load(ctx, name); {
		case client.StatusOf(err)/100 == 4:
			lost = errors.Join(lost, fmt.Errorf("%q %w (%w)", name, errNameLost, err))
		case err != nil:
			return fmt.Errorf("load %q: %w", name, err)
		case loaded.Metadata.UUID != created.Metadata.UUID:
			return fmt.Errorf("the path of %q led to another table", name)
		}
	}
	return lost
}

// authentication tries a route of each kind, as the gateway guards each by itself.
func (e *exam) authentication(ctx context.Context) (string, error) {
	if e.standIn() {
		return "", skipped("this endpoint is on this machine and asks for no identity")
	}
	namespace := client.NamespacePath(e.namespace())
	for _, probe := range []struct {
		method, path string
		body         any
	}{
		{http.MethodGet, "/v1/config", nil},
		{http.MethodGet, namespace, nil},
		{http.MethodPost, namespace + "/properties", object{"updates": object{"unsigned": "true"}}},
		{http.MethodGet, "/management/v1/{prefix}/events", nil},
	} {
		err := e.Client.Anonymous().Do(ctx, probe.method, probe.path, nil, probe.body, nil)
		if err == nil {
			return "", fmt.Errorf("an unsigned %s %s was served", probe.method, probe.path)
		}
		if status := client.StatusOf(err); status != http.StatusUnauthorized && status != http.StatusForbidden {
			return "", fmt.Errorf("an unsigned %s %s got neither 401 nor 403: %w", probe.method, probe.path, err)
		}
	}
	return "your requests are served; anonymous reads and writes are refused", nil
}

func (e *exam) errorShapes(ctx context.Context) (string, error) {
	if err := e.do(ctx, http.MethodHead, client.NamespacePath(e.namespace()), nil, nil); err != nil {
		return "", fmt.Errorf("HEAD of a namespace: %w", err)
	}
	if err := e.do(ctx, http.MethodHead, e.tablePath("absent"), nil, nil); client.StatusOf(err) != http.StatusNotFound {
		return "", unexpected("HEAD of an absent table", err)
	}
	if _, err := e.load(ctx, "absent"); err == nil || ignoreMissing(err) != nil {
		return "", unexpected("a load of an absent table", err)
	}
	err := e.do(ctx, http.MethodGet, "/v1/{prefix}/no-such-route", nil, nil)
	switch refusal, refused := errors.AsType[*client.Error](err); {
	case refused && refusal.Type != "":
		return "HEAD works; absent tables and unknown routes get Iceberg's errors", nil
	case refused && e.standIn():
		return "", limit("HEAD and the catalog's errors work; this gateway refuses unknown routes in a shape of its own")
	}
	return "", unexpected("an unknown route", err)
}

// unexpected describes the outcome of a request that should have got a certain refusal.
func unexpected(what string, err error) error {
	if err == nil {
		return fmt.Errorf("%s succeeded", what)
	}
	return fmt.Errorf("%s did not get Iceberg's error: %w", what, err)
}
