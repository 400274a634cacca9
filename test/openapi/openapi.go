// Package openapi judges HTTP replies by Apache Iceberg's REST catalog
// specification, and by api/management.yaml, so that every test which talks to
// the catalog is also a conformance test.
package openapi

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/serac-catalog/serac/test/outside"
)

// quotedBytes bounds how much of a wrong body a failure shows.
const quotedBytes = 600

// Operation is one of the specification's operations, spelled as there.
type Operation struct{ ID, Method, Path string }

// Operations lists the specification's operations by ID. It skips the test when
// the specification is absent.
func Operations(t testing.TB) []Operation {
	t.Helper()
	outside.Path(t, specFile)
	s, err := loadSpec()
	if err != nil {
		t.Fatal(err)
	}
	operations := make([]Operation, len(s.operations))
	for i, o := range s.operations {
		operations[i] = o.Operation
	}
	return operations
}

// Check fails the test, without stopping it, if the reply to req breaks the
// specification. When Iceberg's is absent, only the rules that hold for every reply
// are checked. It is safe for concurrent use.
func Check(t testing.TB, req *http.Request, status int, header http.Header, body []byte) {
	t.Helper()
	s, err := specFor(req)
	if err == nil {
		err = judge(s, req, status, header, body)
	}
	if err != nil {
		t.Errorf("%s %s answered %d against the specification: %v\n%q",
			req.Method, req.URL.EscapedPath(), status, err, body[:min(len(body), quotedBytes)])
	}
}

// judge takes a nil specification to mean that there is none.
func judge(s *spec, req *http.Request, status int, header http.Header, body []byte) error {
	schema, err := s.schemaFor(req, status)
	if err != nil {
		return err
	}
	if req.Method == http.MethodHead || status == http.StatusNoContent || status == http.StatusNotModified {
		if len(body) > 0 {
			return errors.New("this reply must have no body")
		}
		return nil
	}
	document, err := decode(header, body)
	if err != nil {
		return err
	}
	if schema != nil {
		if err := schema.Validate(document); err != nil {
			return err
		}
	}
	if status >= http.StatusBadRequest {
		return checkErrorCode(document, status)
	}
	return nil
}

func decode(header http.Header, body []byte) (any, error) {
	contentType := header.Get("Content-Type")
	if mediaType, _, _ := mime.ParseMediaType(contentType); mediaType != jsonMediaType {
		return nil, fmt.Errorf("the content type is %q, not %s", contentType, jsonMediaType)
	}
	var text io.Reader = bytes.NewReader(body)
	if header.Get("Content-Encoding") == "gzip" {
		var err error
		if text, err = gzip.NewReader(text); err != nil {
			return nil, fmt.Errorf("the body is not gzip: %w", err)
		}
	}
	document, err := jsonschema.UnmarshalJSON(text)
	if err != nil {
		return nil, fmt.Errorf("the body is not JSON: %w", err)
	}
	return document, nil
}

// checkErrorCode exists because Java's client acts on the body's code, not on the status.
func checkErrorCode(document any, status int) error {
	if _, oauth := member(document, "error").(string); oauth {
		return nil
	}
	if code := member(document, "error", "code"); fmt.Sprint(code) != fmt.Sprint(status) {
		return fmt.Errorf("the error's code is %v, not the status", code)
	}
	return nil
}

// Transport checks each reply that passes through next, or through
// http.DefaultTransport if next is nil.
func Transport(t testing.TB, next http.RoundTripper) http.RoundTripper {
	if next == nil {
		next = http.DefaultTransport
	}
	return transport{t, next}
}

type transport struct {
	t    testing.TB
	next http.RoundTripper
}

func (c transport) RoundTrip(req *http.Request) (*http.Response, error) {
	reply, err := c.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(reply.Body)
	if err := errors.Join(err, reply.Body.Close()); err != nil {
		return nil, fmt.Errorf("read the reply: %w", err)
	}
	Check(c.t, req, reply.StatusCode, reply.Header, body)
	reply.Body = io.NopCloser(bytes.NewReader(body))
	return reply, nil
}
