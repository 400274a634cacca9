package rest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/text/duration"
)

const (
	// MaxRequestBytes bounds a body, also after decompression. It holds the expiry of
	// 200,000 snapshots, one update each.
	MaxRequestBytes = 16 << 20
	// maxFormBytes bounds what a caller can send before it is known.
	maxFormBytes = 128 << 10

	defaultPageSize = 1000
	// maxPageSize keeps a page of ordinary names within a Lambda reply.
	maxPageSize = 10000
)

// request is an HTTP request on its way through a handler.
type request struct {
	*http.Request
	writer   http.ResponseWriter
	server   *server
	caller   auth.Caller
	endpoint Endpoint
	// params holds the path's parameters, still encoded.
	params map[string]string
	query  url.Values
	body   []byte
	call   *catalog.Call
	// plusIsPlus says how to read "+" in a name; see inEachSpelling.
	plusIsPlus bool
	// notes join the request's log line.
	notes []slog.Attr
	// idle marks a poll that found nothing.
	idle bool
}

// handler serves an endpoint. Its result is sent as JSON with the status 200, unless it is a
// reply, and is ignored if there is an error.
type handler func(context.Context, *request) (any, error)

// with makes a handler of one that takes an argument, which read gets from the request.
func with[A any](read func(*request) (A, error), handle func(context.Context, *request, A) (any, error)) handler {
	return func(ctx context.Context, r *request) (any, error) {
		argument, err := read(r)
		if err != nil {
			return nil, err
		}
		return handle(ctx, r, argument)
	}
}

func (r *request) parseQuery() (err error) {
	// Nothing separates parameters with a semicolon any more, and a name can hold one.
	r.query, err = url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, ";", "%3B"))
	if err != nil {
		return badRequest("Invalid query string: %.200s", err.Error())
	}
	return nil
}

func (r *request) flag(name string) (bool, error) {
	switch text := r.query.Get(name); strings.ToLower(text) {
	case "", "false":
		return false, nil
	case "true":
		return true, nil
	default:
		return false, badRequest("Invalid %s %.40q: it must be true or false", name, text)
	}
}

// page reads the paging parameters. Without a pageToken the client expects
// everything, whatever its pageSize says.
func page(r *request) (state.PageRequest, error) {
	paging, err := boundedPage(r)
	if !r.query.Has("pageToken") {
		return state.PageRequest{}, err
	}
	return paging, err
}

// boundedPage pages even without a pageToken, unlike Iceberg's listings.
func boundedPage(r *request) (state.PageRequest, error) {
	return r.pageOf(defaultPageSize, maxPageSize)
}

func (r *request) pageOf(defaultSize, maxSize int) (state.PageRequest, error) {
	text := cmp.Or(r.query.Get("pageSize"), strconv.Itoa(defaultSize))
	size, err := strconv.Atoi(text)
	if err != nil || size < 1 {
		return state.PageRequest{}, badRequest("Invalid pageSize %.40q: it must be a whole number from 1", text)
	}
	return state.PageRequest{Token: r.query.Get("pageToken"), Size: min(size, maxSize)}, nil
}

// headerList returns the elements of a header whose value is a list.
func (r *request) headerList(name string) []string {
	return convert(strings.Split(strings.Join(r.Header.Values(name), ","), ","), strings.TrimSpace)
}

func (r *request) time(name string) (time.Time, error) {
	text := r.query.Get(name)
	if text == "" {
		return time.Time{}, nil
	}
	// An offset's plus arrives as a space unless the client escaped it.
	t, err := duration.ParseTime(strings.ReplaceAll(text, " ", "+"), time.Now())
	if err != nil {
		t, err = duration.ParseTime(text, time.Now())
	}
	// A program that sends 0 means 1970, and not this moment.
	if err != nil || t.Year() > 2200 || text == "0" {
		return t, badRequest("Invalid %s %.40q: it must be now, a time such as 2026-01-31T12:00:00Z, or how long ago, such as 90m or 7d", name, text)
	}
	return t, nil
}

// maxIdempotencyKeyBytes is far above the 36 of the UUID that the protocol asks for.
const maxIdempotencyKeyBytes = 255

// idempotency reads the Idempotency-Key, and binds it to the request.
func (r *request) idempotency() (txn.Idempotency, error) {
	key := r.Header.Get("Idempotency-Key")
	if key == "" || r.Method == http.MethodGet || r.Method == http.MethodHead {
		return txn.Idempotency{}, nil
	}
	if len(key) > maxIdempotencyKeyBytes {
		return txn.Idempotency{}, badRequest("Invalid Idempotency-Key: it is longer than %d bytes; send a UUID", maxIdempotencyKeyBytes)
	}
	digest := sha256.New()
	_, _ = fmt.Fprintf(digest, "%s %q %q\n", r.Method, r.URL.EscapedPath(), r.query.Encode()) // a hash takes every write
	_, _ = digest.Write(r.body)
	// Each reading of a plus has its own outcome, or the first one's "not found" would stand for both.
	return txn.Idempotency{Key: fmt.Sprint(r.plusIsPlus, " ", key), Request: hex.EncodeToString(digest.Sum(nil))}, nil
}

// entityIDParameter is Serac's addition to drops and renames. The protocol goes by name alone,
// so without it a request can meet a successor of what its sender looked at.
const entityIDParameter = "entity-id"

// conditionalCall returns the request's call, bound to the entity id in its query, if it has one.
func conditionalCall(r *request) (*catalog.Call, error) {
	if !r.query.Has(entityIDParameter) {
		return r.call, nil
	}
	id, err := uuid.Parse(r.query.Get(entityIDParameter))
	if err != nil {
		return nil, badRequest("Invalid %s %.60q: it must be a UUID, as `serac describe` shows it", entityIDParameter, r.query.Get(entityIDParameter))
	}
	return r.call.OnlyEntity(id.String()), nil
}
