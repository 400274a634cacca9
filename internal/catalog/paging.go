package catalog

import (
	"context"
	"encoding/base64"
	"iter"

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

// items yields all that a query selects, fetching Limit at a time.
func (c *Catalog) items(ctx context.Context, q store.Query) iter.Seq2[store.Item, error] {
	return func(yield func(store.Item, error) bool) {
		for {
			page, err := c.config.Store.Query(ctx, q)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if q.After = page.Next; q.After == "" {
				return
			}
		}
	}
}

// list pages through a partition, keeping the items that pick turns into entries.
// A token is the last name returned, so changes between pages neither skip nor
// repeat an entry that was there throughout.
func list[I, T any](ctx context.Context, c *Catalog, q store.Query, req PageRequest, pick func(I) (T, bool)) (Page[T], error) {
	after, err := decodeToken(req.Token)
	if err != nil {
		return Page[T]{}, err
	}
	q.After = after
	if req.Size > 0 {
		q.Limit = req.Size + 1 // the extra one tells whether a page follows
	}
	var page Page[T]
	var last string
	for item, err := range c.items(ctx, q) {
		var decoded I
		if err == nil {
			err = item.Decode(&decoded)
		}
		if err != nil {
			return Page[T]{}, err
		}
		entry, ok := pick(decoded)
		if !ok {
			continue
		}
		if req.Size > 0 && len(page.Entries) == req.Size {
			page.Next = encodeToken(last)
			break
		}
		page.Entries, last = append(page.Entries, entry), item.Key().Sort
	}
	return page, nil
}

// readAll decodes a whole partition.
func readAll[T any](ctx context.Context, c *Catalog, partition string) ([]T, error) {
	page, err := list(ctx, c, store.Query{Partition: partition}, PageRequest{}, whole[T])
	return page.Entries, err
}

// whole is list's pick for items that are entries as they stand.
func whole[T any](item T) (T, bool) { return item, true }

// decodeToken returns the text of a page's token, which is fit to be part of a key.
func decodeToken(token string) (string, error) {
	text, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || (len(text) > 0 && checkName("token", string(text)) != nil) {
		return "", refuseToken(token)
	}
	return string(text), nil
}

func refuseToken(token string) error {
	return refuse(Invalid, "Invalid pageToken %.40q: it did not come from this catalog", token)
}

func encodeToken(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
