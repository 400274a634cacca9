package client

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/v1"
)

// Error is an answer other than a 2xx.
type Error struct {
	Status int
	// Type is empty when the body was not in Iceberg's shape or OAuth's.
	Type    string
	Message string
}

func (e *Error) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", e.Status, cmp.Or(e.Type, http.StatusText(e.Status)), e.Message), ": ")
}

// StatusOf returns the status of the answer that err reports, or 0 if there was none.
func StatusOf(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Status
	}
	return 0
}

func errorFrom(status int, body []byte) *Error {
	var shapes struct {
		Iceberg struct{ Type, Message string } `json:"error"`
		Gateway string                         `json:"message"`
	}
	var oauth struct {
		Code        string `json:"error"`
		Description string `json:"error_description"`
	}
	_, _ = json.Unmarshal(body, &shapes), json.Unmarshal(body, &oauth) // What is in no shape is quoted.
	message := cmp.Or(shapes.Iceberg.Message, shapes.Gateway, oauth.Description)
	if message == "" && len(body) > 0 {
		message = fmt.Sprintf("%.200q", withoutEcho(string(body)))
	}
	return &Error{Status: status, Type: cmp.Or(shapes.Iceberg.Type, oauth.Code), Message: withoutEcho(message)}
}

// hide takes a secret out of an answer that repeats it.
func hide(err error, secret string) error {
	if e, ok := errors.AsType[*Error](err); ok && secret != "" {
		e.Message = strings.ReplaceAll(e.Message, secret, "(hidden)")
	}
	return err
}

func hideToken(err error, req *http.Request) error {
	return hide(err, strings.TrimPrefix(req.Header.Get("Authorization"), "Bearer "))
}

// withoutEcho drops the copy of the request with which API Gateway explains a
// wrong signature, since that holds the session token.
func withoutEcho(message string) string {
	before, _, _ := strings.Cut(message, "The Canonical String")
	return strings.TrimSpace(before)
}

// Unreachable is the failure of a request that was never sent, for want of a connection.
type Unreachable struct {
	URI string
	Err error
}

func (e *Unreachable) Error() string { return e.Err.Error() }
func (e *Unreachable) Unwrap() error { return e.Err }

type unknownOutcome struct{ error }

func (e unknownOutcome) Unwrap() error { return e.error }

// MayHaveLanded reports whether err is of a write that the catalog may have made, or may yet make.
func MayHaveLanded(err error) bool {
	_, unknown := errors.AsType[unknownOutcome](err)
	return unknown
}

// judge marks the failure of a write, unless docs/design/guarantees.md says that it changed nothing.
func judge(method string, err error) error {
	_, unsent := errors.AsType[*Unreachable](err)
	switch status := StatusOf(err); {
	case err == nil, unsent, method == http.MethodGet, method == http.MethodHead:
	case status == 0, status/100 == 5 && status != http.StatusServiceUnavailable && status != http.StatusNotImplemented:
		return unknownOutcome{err}
	}
	return err
}
