package rig

import (
	"context"
	"io"
	"iter"
	"net/http"
	"path"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/server/rest"
	"github.com/serac-catalog/serac/internal/store"
)

type usedKey struct{}

var parameter = regexp.MustCompile(`\{[^}]*\}`)

// watchNeeds notes what a request does to the stores. The check fails if that is
// more than its endpoint declares, since on AWS its role would not allow it.
func watchNeeds(ctx context.Context) (context.Context, func(testing.TB, *http.Request)) {
	var used atomic.Uint64
	return context.WithValue(ctx, usedKey{}, &used), func(t testing.TB, r *http.Request) {
		t.Helper()
		for _, e := range rest.Endpoints() {
			fits, _ := path.Match(parameter.ReplaceAllString(e.Path, "*"), r.URL.EscapedPath())
			if extra := rest.Needs(used.Load()) &^ e.Needs; fits && e.Method == r.Method && extra != 0 {
				t.Errorf("%s did %b, which is not in its Needs", e.Operation, extra)
			}
		}
	}
}

func note(ctx context.Context, needs rest.Needs) {
	if used, ok := ctx.Value(usedKey{}).(*atomic.Uint64); ok {
		used.Or(uint64(needs))
	}
}

type notingStore struct{ store.Store }

func (s notingStore) Get(ctx context.Context, key store.Key) (store.Item, error) {
	note(ctx, rest.GetItems)
	return s.Store.Get(ctx, key)
}

func (s notingStore) Query(ctx context.Context, q store.Query) (store.Page, error) {
	note(ctx, rest.QueryItems)
	return s.Store.Query(ctx, q)
}

func (s notingStore) Write(ctx context.Context, tx store.Transaction) error {
	needs := map[store.Verb]rest.Needs{
		store.Check: rest.CheckItems, store.Put: rest.PutItems, store.Update: rest.UpdateItems, store.Delete: rest.DeleteItems,
	}
	for _, action := range tx.Actions {
		switch partition := action.Key.Partition; {
		case action.Verb == store.Put && strings.HasPrefix(partition, journal.AuditPrefix):
			note(ctx, rest.AppendAudit)
		case action.Verb == store.Put && strings.HasPrefix(partition, item.PlanPrefix):
			note(ctx, rest.KeepPlans)
		case action.Verb == store.Put && partition == item.SigningKeyPartition:
			note(ctx, rest.PublishKeys)
		default:
			note(ctx, needs[action.Verb])
		}
	}
	return s.Store.Write(ctx, tx)
}

type notingFiles struct{ objects.Store }

func (f notingFiles) Get(ctx context.Context, at objects.Location, limit int64) ([]byte, error) {
	note(ctx, rest.ReadFiles)
	return f.Store.Get(ctx, at, limit)
}

func (f notingFiles) List(ctx context.Context, folder objects.Location) iter.Seq2[objects.Entry, error] {
	note(ctx, rest.ReadFiles)
	return f.Store.List(ctx, folder)
}

func (f notingFiles) Create(ctx context.Context, at objects.Location, content []byte) error {
	note(ctx, rest.WriteFiles)
	return f.Store.Create(ctx, at, content)
}

func (f notingFiles) Download(ctx context.Context, at objects.Location, span objects.Span, to io.Writer) error {
	note(ctx, rest.ReadFiles)
	return f.Store.Download(ctx, at, span, to)
}

func (f notingFiles) Upload(ctx context.Context, at objects.Location, content *io.SectionReader) error {
	note(ctx, rest.WriteFiles)
	return f.Store.Upload(ctx, at, content)
}

func (f notingFiles) Delete(ctx context.Context, at objects.Location) error {
	note(ctx, rest.DeleteFiles)
	return f.Store.Delete(ctx, at)
}
