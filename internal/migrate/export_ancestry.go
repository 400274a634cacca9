package migrate

import (
	"context"
	"errors"
	"net/url"
	"slices"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/events/event"
)

// version is a metadata file that a table or view has pointed at.
type version struct{ entityID, location string }

type logEntry struct {
	File string `json:"metadata-file"`
}

// ancestry is the part of a metadata file that says where its earlier versions are.
type ancestry struct {
	Location string     `json:"location"`
	Log      []logEntry `json:"metadata-log"`
}

var errFound = errors.New("found")

// pointedAt reports whether a location is an earlier version of a table or view. The
// metadata log is short, and a view has none, so the journal is asked too.
func (ex *exporter) pointedAt(ctx context.Context, d state.PointerInfo, document ancestry, location string) (bool, error) {
	if slices.Contains(document.Log, logEntry{location}) || d.Source != nil && d.Source.MetadataLocation == location {
		return true, nil
	}
	if d.Kind == journal.View {
		history, err := ex.viewHistory()
		return history[version{d.EntityID, location}], err
	}
	err := ex.serac.retry(ctx, func() error {
		path := managed(d.Namespace, "/tables/"+client.Escape(d.Name)+"/history")
		return client.EachPage(ctx, ex.serac.client, path, url.Values{}, "events", func(page []event.Event) error {
			if slices.ContainsFunc(page, func(e event.Event) bool { return e.OldMetadataLocation == location || e.MetadataLocation == location }) {
				return errFound
			}
			return nil
		})
	})
	if errors.Is(err, errFound) {
		return true, nil
	}
	return false, err
}

// readViewHistory reads the warehouse's events, because a view has no route for its own.
func (ex *exporter) readViewHistory(ctx context.Context) (map[version]bool, error) {
	history := map[version]bool{}
	for query := (url.Values{"since": {"1970-01-01T00:00:00Z"}}); ; {
		var page api.FeedPage[event.Event]
		if err := ex.serac.get(ctx, "/management/v1/{prefix}/events", query, &page); err != nil {
			return nil, err
		}
		for _, e := range page.Events {
			if e.Kind == string(journal.View) {
				history[version{e.EntityID, e.OldMetadataLocation}], history[version{e.EntityID, e.MetadataLocation}] = true, true
			}
		}
		if !page.More {
			return history, nil
		}
		query = url.Values{"cursor": {page.Cursor}}
	}
}
