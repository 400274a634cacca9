package migrate

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/catalog/state"
)

// Run holds the options that imports, adoptions and exports share.
type Run struct {
	DryRun bool
	// Parallel is how many tables are worked on at once.
	Parallel int
	// Progress is called concurrently. A total of 0 is not known.
	Progress func(stage string, done, total int)
}

// each calls do for each of a number of things, until ctx ends.
func (r Run) each(ctx context.Context, stage string, total int, do func(i int)) {
	var group errgroup.Group
	var done atomic.Int64
	group.SetLimit(r.Parallel)
	for i := 0; i < total && ctx.Err() == nil; i++ {
		group.Go(func() error {
			do(i)
			r.Progress(stage, int(done.Add(1)), total)
			return nil
		})
	}
	_ = group.Wait() // Failures are results.
}

// maxUnanswered is how many requests in a row may go unanswered, each after its
// retries, before the catalog is taken to be down and the run ends.
const maxUnanswered = 3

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
