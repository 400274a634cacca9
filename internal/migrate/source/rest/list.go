package rest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/migrate/source"
)

// maxDepth is deeper than a namespace can be, so it ends a walk that went astray.
const maxDepth = 32

// listing is all the pages of one. Some servers leave out a member that would be empty.
type listing struct {
	Namespaces  [][]string
	Identifiers []struct{ Name string }
	Next        string `json:"next-page-token"`
}

func (r *remote) list(ctx context.Context, path string, query url.Values) (all listing, _ error) {
	if r.pageSize != "" {
		query.Set("pageSize", r.pageSize)
	}
	for seen := map[string]bool{}; !seen[all.Next]; {
		seen[all.Next] = true
		query.Set("pageToken", all.Next)
		var page listing
		if err := r.get(ctx, path, query, &page); err != nil {
			return all, err
		}
		all = listing{append(all.Namespaces, page.Namespaces...), append(all.Identifiers, page.Identifiers...), page.Next}
		if all.Next == "" {
			return all, nil
		}
	}
	return all, errors.New("the source's listing never ends: it gave the same page token twice")
}

// unsupported reports whether err is one of the ways in which servers decline a feature.
func unsupported(err error) bool {
	return slices.Contains([]int{
		http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotAcceptable, http.StatusNotImplemented,
	}, client.StatusOf(err))
}

func (r *remote) path(namespace []string) string {
	return r.base + "/namespaces/" + client.Escape(strings.Join(namespace, r.separator))
}

// Namespaces walks the tree a level at a time.
func (r *remote) Namespaces(ctx context.Context) (all []source.Namespace, _ error) {
	level, err := r.children(ctx, nil)
	if err != nil {
		return nil, fmt.Errorf("list the namespaces: %w", err)
	}
	for seen := map[string]bool{}; len(level) > 0; {
		// A server without a tree may list every depth at once.
		level = slices.DeleteFunc(level, func(n source.Namespace) bool {
			key := client.JoinNamespace(n.Levels)
			again := seen[key]
			seen[key] = true
			return again || r.options.Wants != nil && !r.options.Wants(n.Levels)
		})
		below := make([][]source.Namespace, len(level))
		var group errgroup.Group
		group.SetLimit(max(1, r.options.Parallel))
		for i := range level {
			group.Go(func() error {
				below[i], level[i].Err = r.describe(ctx, &level[i])
				return ctx.Err()
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		all, level = append(all, level...), slices.Concat(below...)
	}
	return all, nil
}

// describe fills in a namespace's properties, and returns its children.
func (r *remote) describe(ctx context.Context, n *source.Namespace) ([]source.Namespace, error) {
	if len(n.Levels) > maxDepth {
		return nil, fmt.Errorf("it is more than %d levels deep", maxDepth)
	}
	var loaded struct{ Properties map[string]string }
	loadErr := r.get(ctx, r.path(n.Levels), nil, &loaded)
	n.Properties = loaded.Properties
	children, err := r.children(ctx, n.Levels)
	if loadErr != nil || unsupported(err) {
		return children, loadErr
	}
	return children, err
}

func (r *remote) children(ctx context.Context, parent []string) (children []source.Namespace, _ error) {
	query := url.Values{}
	if len(parent) > 0 {
		query.Set("parent", strings.Join(parent, r.separator))
	}
	found, err := r.list(ctx, r.base+"/namespaces", query)
	for _, levels := range found.Namespaces {
		// A server without nested namespaces may ignore the parent.
		if len(levels) > len(parent) && slices.Equal(levels[:len(parent)], parent) {
			children = append(children, source.Namespace{Levels: levels})
		}
	}
	return children, err
}

func (r *remote) Entries(ctx context.Context, namespace []string) (all []source.Entry, _ error) {
	for _, kind := range r.kinds {
		found, err := r.list(ctx, r.path(namespace)+"/"+string(kind)+"s", url.Values{})
		for _, identifier := range found.Identifiers {
			all = append(all, source.Entry{Namespace: namespace, Name: identifier.Name, Kind: kind})
		}
		if err != nil && (kind == journal.Table || !unsupported(err)) {
			return all, fmt.Errorf("list its %ss: %w", kind, err)
		}
	}
	return all, nil
}

func (r *remote) Pointer(ctx context.Context, e source.Entry) (string, error) {
	query := url.Values{}
	if e.Kind == journal.Table {
		query.Set("snapshots", "refs")
	}
	var loaded struct {
		Location string `json:"metadata-location"`
	}
	err := r.get(ctx, r.path(e.Namespace)+"/"+string(e.Kind)+"s/"+client.Escape(e.Name), query, &loaded)
	refusal, refused := errors.AsType[*client.Error](err)
	switch {
	case refused && (refusal.Type == "NoSuchIcebergTableException" || strings.Contains(strings.ToLower(refusal.Message), "not an iceberg")):
		return "", source.ErrNotIceberg
	case err == nil && loaded.Location == "":
		return "", errors.New("the source names no metadata file for it")
	}
	return loaded.Location, err
}
