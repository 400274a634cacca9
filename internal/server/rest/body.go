package rest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// withBody makes a handler of one that takes a decoded JSON body.
func withBody[B any](handle func(context.Context, *request, B) (any, error)) handler {
	return with(func(r *request) (body B, err error) {
		err = r.decode(&body)
		return body, err
	}, handle)
}

func (r *request) takesBody() bool { return r.Method == http.MethodPost || r.Method == http.MethodPut }

func (r *request) readBody(limit int64) (err error) {
	if r.Body == nil || !r.takesBody() && !r.endpoint.isManagement() {
		return nil
	}
	if r.ContentLength > limit {
		return tooLarge(limit)
	}
	encoding := strings.ToLower(r.Header.Get("Content-Encoding"))
	if !slices.Contains([]string{"", "identity", "gzip"}, encoding) {
		return badRequest("Unsupported Content-Encoding %.40q; send gzip or none", encoding)
	}
	// It is expanded only once it is whole, so that a stalled client holds no more than it sent.
	r.body, err = readUpTo(r.Body, limit)
	if err != nil || encoding != "gzip" {
		return err
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(r.body))
	if err != nil {
		return badRequest("The request says that it is gzipped, and is not: %v", err)
	}
	r.body, err = readUpTo(unzipped, limit)
	return err
}

func readUpTo(source io.Reader, limit int64) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(source, limit+1))
	if refusal, ok := errors.AsType[*Error](err); ok {
		return nil, refusal // the front door's
	}
	if err != nil {
		return nil, badRequest("Cannot read the request: %v", err)
	}
	if int64(len(body)) > limit {
		return nil, tooLarge(limit)
	}
	return body, nil
}

func tooLarge(limit int64) error { return badRequest("The request is larger than %d bytes", limit) }

func (r *request) decode(into any) error {
	body := bytes.TrimSpace(bytes.TrimPrefix(r.body, []byte("\ufeff")))
	if len(body) == 0 {
		return badRequest("The request has no body; it needs a JSON object")
	}
	if err := metadata.CheckJSON(body); err != nil {
		return err
	}
	if body[0] != '{' {
		return badRequest("The request must be a JSON object")
	}
	err := json.Unmarshal(body, into, json.RejectUnknownMembers(r.endpoint.isManagement()))
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if ok && errors.Is(err, json.ErrUnknownName) {
		return refuseUnknownMember(wrong.JSONPointer, membersOf(wrong.GoType))
	}
	if ok && wrong.GoType != nil {
		return badRequest("Invalid request: %.200s must be %s", wrong.JSONPointer, describe(wrong.GoType))
	}
	if err != nil {
		return badRequest("Invalid request: %.300s", err.Error())
	}
	return nil
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "an array"
	case reflect.Map, reflect.Struct:
		return "an object"
	}
	return "a whole number of at most " + strconv.Itoa(t.Bits()) + " bits"
}

// rawList is an array that is decoded later. It is nil only if the member is
// absent; null makes it empty.
type rawList []jsontext.Value

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (l *rawList) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	var values []jsontext.Value
	err := json.UnmarshalDecode(d, &values)
	*l = append(rawList{}, values...)
	return err
}
