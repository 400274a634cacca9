package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/events/event"
)

const objectHelp = "An object is a kind and a name:\n" +
	"  warehouse default, namespace sales.eu, table sales.orders, view sales.recent, function sales.tax\n" +
	escapeHelp

// parseObject refuses an empty name or level, which would stand for something wider.
func parseObject(kind, name string) (o api.Object, err error) {
	leaf, inNamespace := o.Names()[kind]
	if !inNamespace && kind != "namespace" && kind != "warehouse" {
		return o, misuse("unknown kind of object %.40q. %s", kind, objectHelp)
	}
	levels := strings.Split(name, ".")
	if name == "" || kind != "warehouse" && slices.Contains(levels, "") {
		return o, misuse("the %s's name %.80q is empty, or has an empty part", kind, name)
	}
	if kind == "warehouse" {
		return o, nil
	}
	for i, level := range levels {
		if levels[i], err = url.PathUnescape(level); err != nil || strings.Contains(levels[i], "\x1f") {
			return o, misuse("invalid name %.80q: write a percent sign as %%25, and use no control character", name)
		}
	}
	if last := len(levels) - 1; inNamespace {
		if last == 0 {
			return o, misuse("name the %s with its namespace, as in sales.orders", kind)
		}
		levels, *leaf = levels[:last], new(levels[last])
	}
	o.Namespace = levels
	return o, nil
}

// objectWords returns the two arguments that name an object.
func objectWords(o api.Object, warehouse string) (kind, name string) {
	if len(o.Namespace) == 0 {
		return "warehouse", warehouse
	}
	kind, _ = o.Leaf()
	return cmp.Or(kind, "namespace"), event.Path(levelsOf(o))
}

func dottedName(namespace []string, name string) string {
	return event.Path(append(slices.Clone(namespace), name))
}

// objectName names an object in a sentence: "table sales.orders".
func objectName(o api.Object, warehouse string) string {
	kind, name := objectWords(o, warehouse)
	return kind + " " + name
}

// find reads an object's name, and enters its warehouse. It returns the
// object even if that fails.
func (s *session) find(ctx context.Context, kind, name string) (api.Object, error) {
	o, err := parseObject(kind, name)
	if err != nil {
		return o, err
	}
	if kind == "warehouse" {
		s.warehouse = name
	}
	return o, s.enter(ctx)
}

const (
	escapeHelp = "Write a dot within a name as %2E, and a percent sign as %25."
	kindHelp   = "If two things share the name, put the kind first, as in `table sales.orders`.\n" + escapeHelp
)

var anyKind = []string{"namespace", "table", "view", "function"}

// entity is something in a warehouse that was found to exist.
type entity struct {
	Kind string `json:"kind"`
	// Name is dotted, as commands take it.
	Name   string   `json:"name"`
	Levels []string `json:"levels"`
	// A namespace has no EntityID. Version and ReadOnly are a table's or a view's.
	EntityID string `json:"entity-id,omitzero"`
	Version  int64  `json:"version,omitzero"`
	ReadOnly bool   `json:"read-only,omitzero"`
}

func entityAt(kind string, levels []string) entity {
	return entity{Kind: kind, Name: event.Path(levels), Levels: levels}
}

func entityOf(p state.PointerInfo) entity {
	e := entityAt(string(p.Kind), append(slices.Clone(p.Namespace), p.Name))
	e.EntityID, e.Version, e.ReadOnly = p.EntityID, p.Version, p.ReadOnly
	return e
}

func splitLevels(levels []string) (namespace []string, leaf string) {
	return levels[:len(levels)-1], levels[len(levels)-1]
}

func (e entity) String() string { return e.Kind + " " + e.Name }

// path is in the Iceberg API. The management API has the same below /management.
func (e entity) path() string {
	if e.Kind == "namespace" {
		return client.NamespacePath(e.Levels)
	}
	namespace, leaf := splitLevels(e.Levels)
	return client.NamespacePath(namespace) + "/" + e.Kind + "s/" + client.Escape(leaf)
}

// errAbsent marks a name under which nothing was found.
var errAbsent = errors.New("does not exist, or you may not see it")

// lookUp enters the session's warehouse, and finds the entity of one of the kinds that NAME or KIND NAME means.
func (s *session) lookUp(ctx context.Context, args []string, kinds ...string) (entity, error) {
	name := args[len(args)-1]
	if len(args) == 2 {
		if !slices.Contains(kinds, args[0]) {
			return entity{}, misuse("%.40q is not a kind that this command takes: use %s, or give the name alone", args[0], list(kinds))
		}
		kinds = args[:1]
	}
	o, err := parseObject(kinds[0], name)
	if err != nil {
		return entity{}, err
	}
	if err := s.enter(ctx); err != nil {
		return entity{}, err
	}
	found, err := s.named(ctx, levelsOf(o), kinds)
	switch {
	case err != nil:
		return entity{}, err
	case len(found) == 0:
		return entity{}, s.otherKind(ctx, o, kinds, ruledOut("the %s %s %w", alternatives(kinds), name, errAbsent))
	case len(found) > 1:
		choices := make([]string, len(found))
		for i, e := range found {
			choices[i] = e.Kind + " " + shellWord(e.Name)
		}
		return entity{}, misuse("%d things have that name; say which: %s", len(found), strings.Join(choices, ", or "))
	}
	return found[0], nil
}

// otherKind adds a hint to a "not found" if an entity of a kind that was not tried has the name.
func (s *session) otherKind(ctx context.Context, o api.Object, tried []string, err error) error {
	if len(levelsOf(o)) == 0 || !isAbsence(err) && !errors.Is(err, errAbsent) {
		return err
	}
	others := slices.DeleteFunc(slices.Clone(anyKind), func(kind string) bool { return slices.Contains(tried, kind) })
	if found, _ := s.named(ctx, levelsOf(o), others); len(found) > 0 {
		return fmt.Errorf("%w; there is a %s of that name", err, found[0].Kind)
	}
	return err
}

// levelsOf returns the levels of an object's namespace, followed by the name of what is in it, if anything.
func levelsOf(o api.Object) []string {
	if kind, leaf := o.Leaf(); kind != "" {
		return append(slices.Clone(o.Namespace), leaf)
	}
	return o.Namespace
}

// named returns the entities of the given kinds whose name has these levels.
func (s *session) named(ctx context.Context, levels, kinds []string) (found []entity, _ error) {
	namespace, leaf := splitLevels(levels)
	if len(namespace) > 0 && (slices.Contains(kinds, "table") || slices.Contains(kinds, "view")) {
		pointers, err := s.pointers(ctx, namespace, url.Values{"name": {leaf}})
		if err != nil && !isAbsence(err) {
			return nil, err
		}
		if len(pointers) > 0 && slices.Contains(kinds, string(pointers[0].Kind)) {
			found = append(found, entityOf(pointers[0]))
		}
	}
	for _, kind := range []string{"namespace", "function"} {
		if !slices.Contains(kinds, kind) || kind == "function" && len(namespace) == 0 {
			continue
		}
		e := entityAt(kind, levels)
		switch err := s.Get(ctx, e.path(), nil, nil); {
		case isAbsence(err):
		case client.StatusOf(err) == http.StatusBadRequest && len(found) > 0: // a table's name can be too long for a namespace
		case err == nil, errorType(err) == "ForbiddenException", errorType(err) == "NotFoundException":
			// It is there, though perhaps not the caller's to describe, or without its file.
			if kind == "function" {
				pointers, err := s.pointers(ctx, namespace, url.Values{"function": {leaf}})
				if len(pointers) > 0 && pointers[0].Kind == "function" { // or it is gone, and has no id
					e.EntityID = pointers[0].EntityID
				} else if err != nil {
					return nil, err
				}
			}
			found = append(found, e)
		default:
			return nil, err
		}
	}
	return found, nil
}

func (s *session) pointers(ctx context.Context, namespace []string, query url.Values) ([]state.PointerInfo, error) {
	return client.AllPages[state.PointerInfo](ctx, s.Client, "/management"+client.NamespacePath(namespace)+"/pointers", query, "pointers")
}

// condition is the query that keeps a drop or a rename from meeting a successor of the same name.
func (e entity) condition() url.Values {
	if e.EntityID == "" {
		return url.Values{}
	}
	return url.Values{"entity-id": {e.EntityID}}
}

func errorType(err error) string {
	if answer, ok := errors.AsType[*client.Error](err); ok {
		return answer.Type
	}
	return ""
}

// isAbsence is false for the 404 of a wrong URI or a missing file.
func isAbsence(err error) bool {
	return slices.Contains([]string{"NoSuchNamespaceException", "NoSuchTableException", "NoSuchViewException", "NoSuchFunctionException"}, errorType(err))
}

// completeEntity completes the [KIND] NAME at the start of a command's arguments.
func completeEntity(kinds ...string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, begun string) ([]string, cobra.ShellCompDirective) {
		if len(args) == 1 && slices.Contains(kinds, args[0]) {
			return completeObject(cmd, args, begun)
		}
		return completeNames(kinds...)(cmd, args, begun)
	}
}
