package migrate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/migrate/source"
)

const locationProperty = "location"

// makeNamespaces works down from the top, because a child would create its parent
// without properties. It returns, for each, why it can hold nothing, or nil.
func (im *importer) makeNamespaces(ctx context.Context, namespaces []source.Namespace) []error {
	byDepth := map[int][]int{}
	for i, n := range namespaces {
		if depth := len(im.place(n.Levels)); depth > 0 {
			byDepth[depth] = append(byDepth[depth], i)
		}
	}
	refused := make([]error, len(namespaces))
	for _, depth := range slices.Sorted(maps.Keys(byDepth)) {
		im.each(ctx, "Creating namespaces", len(byDepth[depth]), func(j int) {
			i := byDepth[depth][j]
			n, into := namespaces[i], im.place(namespaces[i].Levels)
			result := Result{Kind: namespaceKind, Name: event.Path(into)}
			properties, leftOut := withoutProblems(n.Properties)
			outcome, note, err := im.makeNamespace(ctx, into, properties)
			note = strings.TrimSuffix(leftOut+note, "; ")
			switch {
			case err != nil:
				result, refused[i] = result.failed(err), fmt.Errorf("its namespace could not be created: %w", err)
			case n.Err != nil && !errors.Is(n.Err, errImplied):
				result = result.failed(fmt.Errorf("it could not be read in full at the source: %w", n.Err))
			default:
				result = result.is(outcome, note)
			}
			im.report.add(ctx, result)
		})
	}
	return refused
}

// withoutProblems leaves out the properties that Serac would refuse, so that the others arrive.
func withoutProblems(properties map[string]string) (_ map[string]string, note string) {
	properties = maps.Clone(properties)
	for _, problem := range property.Problems(property.Namespace, properties) {
		delete(properties, problem.Name)
		note += "one property was left out, as " + problem.Text + "; "
	}
	return properties, note
}

// makeNamespace returns an error only if the namespace is not there afterwards.
func (im *importer) makeNamespace(ctx context.Context, levels []string, properties map[string]string) (_ Outcome, note string, _ error) {
	if slices.ContainsFunc(levels, func(level string) bool { return level == "" || strings.Contains(level, "\x1f") }) {
		return "", "", errors.New("a level of its name is empty, or holds the character that separates levels")
	}
	var here struct{ Properties map[string]string }
	switch err := im.serac.get(ctx, client.NamespacePath(levels), nil, &here); {
	case err == nil:
		outcome, note := im.compareNamespace(ctx, levels, here.Properties, properties)
		return outcome, note, nil
	case client.StatusOf(err) != http.StatusNotFound:
		return "", "", err
	case im.DryRun:
		return Imported, "", nil
	}
	properties = maps.Collect(maps.All(properties))
	for outcome := Imported; ; {
		err := im.serac.post(ctx, "/v1/{prefix}/namespaces", map[string]any{"namespace": levels, "properties": properties}, nil)
		_, located := properties[locationProperty]
		switch status := client.StatusOf(err); {
		case err == nil:
			return outcome, note, nil
		case status == http.StatusConflict:
			// An earlier attempt landed, or another run's did, unless the name only collides.
			if im.serac.get(ctx, client.NamespacePath(levels), nil, nil) != nil {
				return "", "", err
			}
			return outcome, note, nil
		case located && (status == http.StatusBadRequest || status == http.StatusForbidden):
			delete(properties, locationProperty)
			note = "its location property was left out, so new tables go to the warehouse: " + messageOf(err)
		case len(properties) > 0 && status == http.StatusBadRequest:
			clear(properties)
			outcome, note = Failed, "it was created without its properties: "+messageOf(err)
		default:
			return "", "", err
		}
	}
}

// compareNamespace leaves a namespace that exists as it is, short of Overwrite: nothing
// tells a property that is new at the source from one that was removed here.
func (im *importer) compareNamespace(ctx context.Context, levels []string, here, there map[string]string) (_ Outcome, note string) {
	updates := maps.Clone(there)
	maps.DeleteFunc(updates, func(key, value string) bool {
		kept, ok := here[key]
		return ok && kept == value || key == locationProperty
	})
	switch {
	case len(updates) == 0:
		return Unchanged, ""
	case !im.Overwrite:
		return Unchanged, "its properties differ from the source's and were kept; --overwrite takes the source's"
	case im.DryRun:
		return Updated, ""
	}
	if err := im.serac.post(ctx, client.NamespacePath(levels)+"/properties", map[string]any{"updates": updates}, nil); err != nil {
		return Failed, messageOf(err)
	}
	return Updated, ""
}
