package client

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/v1"

	"github.com/serac-catalog/serac/internal/api"
)

// Escape makes text one segment of a path. It escapes all but RFC 3986's unreserved
// characters, because the catalog may read a bare "+" as a space.
func Escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// JoinNamespace returns a namespace as a query's value, not yet escaped.
func JoinNamespace(levels []string) string { return strings.Join(levels, "\x1f") }

// NamespacePath returns a namespace's path in the Iceberg API.
func NamespacePath(levels []string) string {
	return "/v1/{prefix}/namespaces/" + Escape(JoinNamespace(levels))
}

// TablePath returns a table's path in the Iceberg API.
func TablePath(namespace []string, name string) string {
	return NamespacePath(namespace) + "/tables/" + Escape(name)
}

// ObjectQuery returns the query parameters that name an object.
func ObjectQuery(o api.Object) url.Values {
	query := url.Values{}
	if len(o.Namespace) > 0 {
		query.Set("namespace", JoinNamespace(o.Namespace))
	}
	if kind, name := o.Leaf(); kind != "" {
		query.Set(kind, name)
	}
	return query
}

// Pages follows a listing to its end. For each page, visit gets a function that decodes
// the member which holds the entries. It sets pageToken in query, which may be nil.
func (c *Client) Pages(ctx context.Context, path string, query url.Values, member string, visit func(decode func(into any) error) error) error {
	if query == nil {
		query = url.Values{}
	}
	for {
		var page map[string]json.RawMessage
		if err := c.Get(ctx, path, query, &page); err != nil {
			return err
		}
		if page[member] == nil {
			return fmt.Errorf("the reply to GET %s has no %s", path, member)
		}
		if err := visit(func(into any) error { return json.Unmarshal(page[member], into) }); err != nil {
			return err
		}
		var next string
		if token := page["next-page-token"]; token != nil {
			if err := json.Unmarshal(token, &next); err != nil {
				return err
			}
		}
		if next == "" {
			return nil
		}
		query.Set("pageToken", next)
	}
}

// EachPage hands over the entries of a listing, which its pages hold under a member.
func EachPage[T any](ctx context.Context, c *Client, path string, query url.Values, member string, visit func([]T) error) error {
	return c.Pages(ctx, path, query, member, func(decode func(any) error) error {
		var entries []T
		if err := decode(&entries); err != nil {
			return err
		}
		return visit(entries)
	})
}

// AllPages is EachPage for a listing that is wanted whole.
func AllPages[T any](ctx context.Context, c *Client, path string, query url.Values, member string) ([]T, error) {
	all := []T{}
	err := EachPage(ctx, c, path, query, member, func(entries []T) error {
		all = append(all, entries...)
		return nil
	})
	return all, err
}
