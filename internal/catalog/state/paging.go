package state

import (
	"context"
	"encoding/base64"
	"iter"
	"slices"

	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/store"
)

// PageRequest asks for part of a listing. Its zero value asks for all of it.
type PageRequest struct {
	// Token is the previous page's Next, or empty for the first page.
	Token string
	// Size, if positive, is the most entries to return.
	Size int
}

// Page is part of a listing, in the order of the names.
type Page[T any] struct {
	Entries []T
	// Next is empty on the last page.
	Next string
}

// Query yields all that a query selects, fetching Limit at a time.
func (db *DB) Query(ctx context.Context, q store.Query) iter.Seq2[store.Item, error] {
	return store.All(ctx, db.Config.Store, q)
}

// Each is Query with the items decoded. The caller stops at the first error.
func Each[T any](ctx context.Context, db *DB, q store.Query) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for stored, err := range db.Query(ctx, q) {
			var decoded T
			if err == nil {
				err = stored.Decode(&decoded)
			}
			if !yield(decoded, err) {
				return
			}
		}
	}
}

// List pages through a partition, keeping the items that pick turns into entries.
// A token is the last name returned, so changes between pages neither skip nor
// repeat an entry that was there throughout.
func List[I, T any](ctx context.Context, db *DB, q store.Query, req PageRequest, pick func(I) (T, bool)) (Page[T], error) {
	q, err := req.narrow(q)
	if err != nil {
		return Page[T]{}, err
	}
	p := pager[T]{size: req.Size}
	for item, err := range db.Query(ctx, q) {
		if err != nil {
			return Page[T]{}, err
		}
		var decoded I
		if err := item.Decode(&decoded); err != nil {
			return Page[T]{}, err
		}
		if entry, ok := pick(decoded); ok && !p.add(entry, item.Key().Sort) {
			break
		}
	}
	return p.page, nil
}

// ListRows is List for entries that need only a few strings of each item, and is several
// times as fast. pick is given the values of the named attributes, in that order.
func ListRows[T any](ctx context.Context, db *DB, q store.Query, req PageRequest, names []string, pick func(values []string) (T, bool)) (Page[T], error) {
	q, err := req.narrow(q)
	if err != nil {
		return Page[T]{}, err
	}
	p := pager[T]{size: req.Size}
	for row, err := range store.Rows(ctx, db.Config.Store, q, names...) {
		if err != nil {
			return Page[T]{}, err
		}
		if entry, ok := pick(row.Values); ok && !p.add(entry, row.Sort) {
			break
		}
	}
	return p.page, nil
}

// narrow makes a query start at the requested page.
func (req PageRequest) narrow(q store.Query) (store.Query, error) {
	after, err := DecodeToken(req.Token)
	q.After = after
	if req.Size > 0 {
		q.Limit = req.Size + 1 // the extra one tells whether a page follows
	}
	return q, err
}

// pager fills a page.
type pager[T any] struct {
	page Page[T]
	size int
	// last is the sort key of the last entry.
	last string
}

// add returns false if the page is full, and the entry belongs to the next one.
func (p *pager[T]) add(entry T, sortKey string) bool {
	entries := p.page.Entries
	if p.size > 0 && len(entries) == p.size {
		p.page.Next = EncodeToken(p.last)
		return false
	}
	if len(entries) == cap(entries) {
		entries = slices.Grow(entries, len(entries)) // append alone grows a long list by only a quarter
	}
	p.page.Entries, p.last = append(entries, entry), sortKey
	return true
}

// ReadAll decodes a whole partition.
func ReadAll[T any](ctx context.Context, db *DB, partition string) ([]T, error) {
	page, err := List(ctx, db, store.Query{Partition: partition}, PageRequest{}, Whole[T])
	return page.Entries, err
}

// Whole is List's pick for items that are entries as they stand.
func Whole[T any](item T) (T, bool) { return item, true }

// DecodeToken returns the text of a page's token, which is fit to be part of a key.
func DecodeToken(token string) (string, error) {
	text, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || (len(text) > 0 && naming.CheckName("token", string(text)) != nil) {
		return "", RefuseToken(token)
	}
	return string(text), nil
}

// RefuseToken refuses a page's token.
func RefuseToken(token string) error {
	return refusal.New(refusal.Invalid, "Invalid pageToken %.40q: it did not come from this catalog", token)
}

// EncodeToken turns a position into a page's token.
func EncodeToken(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
