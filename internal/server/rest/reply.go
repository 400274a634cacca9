package rest

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/state"
)

// reply is an answer that is ready to send. Its body is in parts so that metadata
// goes from the cache to the connection without a copy.
type reply struct {
	status int
	header http.Header
	body   [][]byte
	// download, if set, is sent in place of body.
	download io.ReadCloser
}

var noContent = reply{status: http.StatusNoContent}

// marshal writes empty lists and maps as [] and {}, never null. Error messages can
// echo any bytes, so invalid UTF-8 is replaced instead of refused.
func marshal(v any) ([]byte, error) {
	return json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

// replyOf returns the reply for a handler's result.
func replyOf(result any) (reply, error) {
	if ready, ok := result.(reply); ok {
		return ready, nil
	}
	body, err := marshal(result)
	return reply{status: http.StatusOK, body: [][]byte{body}}, err
}

// metadataReply returns the members of envelope, which must have some, and document as "metadata".
func metadataReply(envelope any, document []byte) (reply, error) {
	head, err := marshal(envelope)
	if err != nil {
		return reply{}, err
	}
	head[len(head)-1] = ','
	return reply{status: http.StatusOK, body: [][]byte{append(head, `"metadata":`...), document, []byte("}")}}, nil
}

// BoundedWriter is the writer of a front door that bounds the memory of replies on their way.
type BoundedWriter interface {
	// Reserve is given the largest part of a reply. Its error, if it may refuse, is sent instead.
	Reserve(part []byte, mayRefuse bool) error
}

// reserve lets only a read be refused: after a change, a client would take that to mean that none was made.
func (r reply) reserve(w http.ResponseWriter, method string) error {
	bounded, ok := w.(BoundedWriter)
	if !ok || len(r.body) == 0 {
		return nil
	}
	return bounded.Reserve(slices.MaxFunc(r.body, func(a, b []byte) int { return len(a) - len(b) }), method == http.MethodGet)
}

// write sends the reply and returns the size of its body. Only a download can fail.
func (r reply) write(w http.ResponseWriter, method string) (size int, _ error) {
	if r.download != nil {
		size, err := stream(w, r.download)
		return size, errors.Join(err, r.download.Close())
	}
	maps.Copy(w.Header(), r.header) // not Set, which would respell the names
	if method == http.MethodHead {
		r.body = nil
	}
	for _, part := range r.body {
		size += len(part)
	}
	if size > 0 {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(size))
		w.Header().Set("X-Content-Type-Options", "nosniff")
	}
	w.WriteHeader(r.status)
	for _, part := range r.body {
		if _, err := w.Write(part); err != nil {
			break // the client has gone
		}
	}
	return size, nil
}

// listing is the body of one page, with its entries under a member's name.
func listing(member string, entries any, next string) map[string]any {
	return map[string]any{member: entries, "next-page-token": pageToken(next)}
}

// identifiersReply is listing for the tables or views of one namespace. It encodes the
// namespace once, where marshal would spend most of a long listing's time on it.
func identifiersReply(page state.Page[naming.Ident]) reply {
	// Strings always marshal, and AppendQuote replaces invalid UTF-8 as marshal does.
	next, _ := marshal(pageToken(page.Next))
	var start []byte
	if len(page.Entries) > 0 {
		namespace, _ := marshal(page.Entries[0].Namespace)
		start = fmt.Appendf(nil, `{"namespace":%s,"name":`, namespace)
	}
	size := 0
	for _, id := range page.Entries {
		size += len(start) + len(id.Name) + len(`""},`)
	}
	entries := make([]byte, 0, size)
	for i, id := range page.Entries {
		if i > 0 {
			entries = append(entries, ',')
		}
		entries, _ = jsontext.AppendQuote(append(entries, start...), id.Name)
		entries = append(entries, '}')
	}
	return reply{status: http.StatusOK, body: [][]byte{[]byte(`{"identifiers":[`), entries, fmt.Appendf(nil, `],"next-page-token":%s}`, next)}}
}

// pageToken is null on the last page, never "".
func pageToken(next string) *string {
	if next == "" {
		return nil
	}
	return &next
}

// secret keeps a reply that holds one out of caches.
func (r reply) secret() reply {
	if r.header == nil {
		r.header = http.Header{}
	}
	r.header.Set("Cache-Control", "no-store")
	return r
}

func convert[T, R any](all []T, one func(T) R) []R {
	converted := make([]R, len(all))
	for i, v := range all {
		converted[i] = one(v)
	}
	return converted
}
