package migrate

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/state"
)

// maxUnanswered is how many requests in a row may go unanswered, each after its
// retries, before the catalog is taken to be down and the run ends.
const maxUnanswered = 3

type importRequest struct {
	Kind             journal.Kind `json:"kind"`
	Name             string       `json:"name"`
	MetadataLocation string       `json:"metadata-location"`
	Source           item.Origin  `json:"source"`
	ReadOnly         bool         `json:"read-only"`
	Overwrite        bool         `json:"overwrite"`
	AdmitShared      bool         `json:"admit-shared"`
	DryRun           bool         `json:"dry-run"`
}

// serac is the catalog at this end of a run. All that it is sent is safe to repeat.
type serac struct {
	client     *client.Client
	stop       context.CancelCauseFunc
	unanswered atomic.Int32
}

func managed(namespace []string, route string) string {
	return "/management" + client.NamespacePath(namespace) + route
}

func (s *serac) retry(ctx context.Context, send func() error) error {
	err := s.client.Retry(ctx, send)
	if !client.Unanswered(err) {
		s.unanswered.Store(0)
	} else if s.unanswered.Add(1) >= maxUnanswered {
		s.stop(fmt.Errorf("the catalog does not answer: %w", err))
	}
	return err
}

func (s *serac) get(ctx context.Context, path string, query url.Values, into any) error {
	return s.retry(ctx, func() error { return s.client.Do(ctx, http.MethodGet, path, query, nil, into) })
}

func (s *serac) post(ctx context.Context, path string, body, into any) error {
	return s.retry(ctx, func() error { return s.client.Do(ctx, http.MethodPost, path, nil, body, into) })
}

// pointers returns a namespace's tables and views by name, or only the one that is named.
func (s *serac) pointers(ctx context.Context, namespace []string, name string) (map[string]state.PointerInfo, error) {
	query := url.Values{}
	if name != "" {
		query.Set("name", name)
	}
	all, err := list[state.PointerInfo](ctx, s, managed(namespace, "/pointers"), query, "pointers")
	found := map[string]state.PointerInfo{}
	for _, p := range all {
		found[p.Name] = p
	}
	return found, err
}

// children returns the namespaces directly inside one.
func (s *serac) children(ctx context.Context, namespace []string) ([][]string, error) {
	return list[[]string](ctx, s, "/v1/{prefix}/namespaces", url.Values{"parent": {client.JoinNamespace(namespace)}}, "namespaces")
}

// list returns a whole listing. A retry goes on from the page that failed, whose token is in query.
func list[T any](ctx context.Context, s *serac, path string, query url.Values, member string) (all []T, _ error) {
	err := s.retry(ctx, func() error {
		more, err := client.AllPages[T](ctx, s.client, path, query, member)
		all = append(all, more...)
		return err
	})
	return all, err
}
