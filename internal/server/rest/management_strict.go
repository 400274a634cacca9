package rest

import (
	"bytes"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/text/phrase"
)

// Iceberg's protocol has servers ignore what they do not know. Serac's own routes refuse it,
// because ignoring a misspelt member or parameter would widen a grant, or make a dry run real.

func (e Endpoint) isManagement() bool { return strings.HasPrefix(e.Path, "/management/") }

// strictly returns a management endpoint that refuses any query parameter but those after the "?" of its
// path in the table, and any body if its method takes none. withBody checks the other bodies.
func (e Endpoint) strictly() Endpoint {
	path, query, _ := strings.Cut(e.Path, "?")
	known, handle := strings.Fields(strings.ReplaceAll(query, "&", " ")), e.handle
	e.Path = path
	e.handle = func(ctx context.Context, r *request) (any, error) {
		if err := r.refuseUnknown(known); err != nil {
			return nil, err
		}
		return handle(ctx, r)
	}
	return e
}

func (r *request) refuseUnknown(known []string) error {
	for _, name := range slices.Sorted(maps.Keys(r.query)) {
		if !slices.Contains(known, name) {
			return badRequest("Invalid request: unknown query parameter %.100q; %s", name, alternatives(name, known))
		}
		if len(r.query[name]) > 1 && name != "group" {
			return badRequest("Invalid request: the query parameter %s is given more than once", name)
		}
	}
	if r.takesBody() {
		return nil
	}
	return r.refuseMembers()
}

// refuseMembers passes only a body that is missing, or an empty object.
func (r *request) refuseMembers() error {
	if len(bytes.TrimSpace(r.body)) == 0 {
		return nil
	}
	return r.decode(&struct{}{})
}

func refuseUnknownMember(at jsontext.Pointer, known []string) error {
	return badRequest("Invalid request: unknown member %.200s; %s", at, alternatives(at.LastToken(), known))
}

func membersOf(t reflect.Type) (names []string) {
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names
}

// alternatives names the nearest known name, or all of them if none is near.
func alternatives(unknown string, known []string) string {
	if len(known) == 0 {
		return "this route takes none"
	}
	if nearest, edits := phrase.Nearest(unknown, known); edits <= len(nearest)/2 {
		return "the nearest is " + nearest
	}
	return "use " + strings.Join(known, ", ")
}
