package rest

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/serac-catalog/serac/internal/catalog/admin"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/store"
)

// Error is an error as a client sees it.
type Error struct {
	Message string `json:"message"`
	// Type is the name of the exception in Iceberg's Java library.
	Type   string `json:"type"`
	Status int    `json:"code"`
	allow  []string
}

func (e *Error) Error() string { return e.Message }

func badRequest(format string, args ...any) *Error {
	return &Error{Status: http.StatusBadRequest, Type: "BadRequestException", Message: fmt.Sprintf(format, args...)}
}

var refusals = map[refusal.Reason]Error{
	refusal.Invalid:         {Status: http.StatusBadRequest, Type: "BadRequestException"},
	refusal.InvalidMetadata: {Status: http.StatusBadRequest, Type: "IllegalArgumentException"},
	refusal.Unauthenticated: {Status: http.StatusUnauthorized, Type: "NotAuthorizedException"},
	refusal.Forbidden:       {Status: http.StatusForbidden, Type: "ForbiddenException"},
	refusal.NoSuchRole:      {Status: http.StatusNotFound, Type: "NoSuchRoleException"},
	refusal.NoSuchPrincipal: {Status: http.StatusNotFound, Type: "NoSuchPrincipalException"},
	refusal.NoSuchGrant:     {Status: http.StatusNotFound, Type: "NoSuchGrantException"},
	refusal.NoSuchWarehouse: {Status: http.StatusNotFound, Type: "NoSuchWarehouseException"},
	refusal.NoSuchNamespace: {Status: http.StatusNotFound, Type: "NoSuchNamespaceException"},
	refusal.NoSuchTable:     {Status: http.StatusNotFound, Type: "NoSuchTableException"},
	refusal.NoSuchView:      {Status: http.StatusNotFound, Type: "NoSuchViewException"},
	refusal.NoSuchFunction:  {Status: http.StatusNotFound, Type: "NoSuchFunctionException"},
	refusal.NoSuchRequest:   {Status: http.StatusNotFound, Type: "NotFoundException"},
	refusal.NoSuchPlan:      {Status: http.StatusNotFound, Type: "NoSuchPlanIdException"},
	refusal.NoSuchPlanTask:  {Status: http.StatusNotFound, Type: "NoSuchPlanTaskException"},
	refusal.NoSuchFile:      {Status: http.StatusNotFound, Type: "NotFoundException"},
	refusal.AlreadyExists:   {Status: http.StatusConflict, Type: "AlreadyExistsException"},
	refusal.NotEmpty:        {Status: http.StatusConflict, Type: "NamespaceNotEmptyException"},
	refusal.CommitFailed:    {Status: http.StatusConflict, Type: "CommitFailedException"},
	refusal.Contradictory:   {Status: http.StatusUnprocessableEntity, Type: "UnprocessableEntityException"},
	refusal.Busy:            {Status: http.StatusServiceUnavailable, Type: "ServiceUnavailableException"},
}

// classify is the one mapping from errors to statuses. Clients delete their data
// files on a 4xx, so whatever is not known to have changed nothing is a 500.
func classify(err error, requestID string) Error {
	failure := Error{Status: http.StatusInternalServerError, Type: "InternalServerError"}
	if errors.Is(err, refusal.ErrUnknownOutcome) {
		failure.Type = "CommitStateUnknownException"
		failure.Message = "The store did not confirm the change in time; it may or may not have happened. Load the current state before trying again, and delete no files. Request id: " + requestID
		return failure
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return *e
	}
	if e, ok := refusals[refusal.ReasonOf(err)]; ok {
		e.Message = err.Error()
		return e
	}
	// Other errors can name the deployment's own resources, so they go only to the log.
	failure.Message = "The catalog could not reach its store or its files, or failed in another way. Its log has the cause under the request id " + requestID
	if errors.Is(err, store.ErrFormat) || errors.Is(err, state.ErrDamagedFile) || errors.Is(err, admin.ErrSecretShown) {
		failure.Message = err.Error()
	}
	return failure
}

func errorReply(err error, requestID string) reply {
	if e, ok := errors.AsType[*oauthError](err); ok {
		answer, _ := replyOf(e) // strings always marshal
		answer.status = e.status
		return answer
	}
	e := classify(err, requestID)
	answer, _ := replyOf(map[string]Error{"error": e}) // strings and a number always marshal
	answer.status = e.Status
	switch {
	case len(e.allow) > 0:
		answer.header = http.Header{"Allow": {strings.Join(e.allow, ", ")}}
	case e.Status == http.StatusUnauthorized:
		answer.header = http.Header{"Www-Authenticate": {"Bearer"}}
	case e.Status == http.StatusServiceUnavailable, e.Status == http.StatusTooManyRequests:
		answer.header = http.Header{"Retry-After": {"1"}}
	}
	return answer
}

// WriteError writes Iceberg's error JSON, for a front door that has no request to hand on.
func WriteError(w http.ResponseWriter, status int, errorType, message string) {
	_, _ = errorReply(&Error{Status: status, Type: errorType, Message: message}, "").write(w, "")
}
