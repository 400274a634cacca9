// Package refusal holds the errors that a caller may be told: refusals, which promise that nothing
// changed, and the one outcome that is unknown.
//
// It may import the ground.
package refusal

import (
	"errors"
	"fmt"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// Reason says why the catalog refused a request. Receipts store it.
type Reason string

// The reasons.
const (
	Invalid Reason = "invalid"
	// InvalidMetadata is Invalid for what Iceberg's format forbids.
	InvalidMetadata Reason = "invalid-metadata"
	Unauthenticated Reason = "unauthenticated"
	Forbidden       Reason = "forbidden"
	NoSuchRole      Reason = "no-such-role"
	NoSuchPrincipal Reason = "no-such-principal"
	NoSuchGrant     Reason = "no-such-grant"
	NoSuchWarehouse Reason = "no-such-warehouse"
	NoSuchNamespace Reason = "no-such-namespace"
	NoSuchTable     Reason = "no-such-table"
	NoSuchView      Reason = "no-such-view"
	NoSuchFunction  Reason = "no-such-function"
	NoSuchRequest   Reason = "no-such-request"
	NoSuchPlan      Reason = "no-such-plan"
	NoSuchPlanTask  Reason = "no-such-plan-task"
	// NoSuchFile means that a metadata file is not there.
	NoSuchFile    Reason = "no-such-file"
	AlreadyExists Reason = "already-exists"
	NotEmpty      Reason = "not-empty"
	// Contradictory means that a request both sets and removes a property.
	Contradictory Reason = "contradictory"
	// CommitFailed means that a commit's requirements failed, or that it could not land in time.
	CommitFailed Reason = "commit-failed"
	// Busy means that another kind of change could not land in time.
	Busy Reason = "busy"
)

// Error is an error that the caller may be told. It promises that the request
// changed nothing and never will.
type Error struct {
	Reason  Reason
	Message string
	cause   error
}

func (r *Error) Error() string { return r.Message }

func (r *Error) Unwrap() error { return r.cause }

// New returns a refusal with a message for the caller. As with fmt.Errorf, %w keeps a cause.
func New(reason Reason, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &Error{Reason: reason, Message: err.Error(), cause: errors.Unwrap(err)}
}

// ReasonOf returns why err is a refusal, or "" if it is none.
func ReasonOf(err error) Reason {
	if r, ok := errors.AsType[*Error](err); ok {
		return r.Reason
	}
	if _, ok := errors.AsType[*metadata.ConflictError](err); ok {
		return CommitFailed
	}
	if _, ok := errors.AsType[*metadata.InvalidError](err); ok {
		return InvalidMetadata
	}
	return ""
}

// ErrUnknownOutcome marks a change that may have landed, or may yet land.
var ErrUnknownOutcome = errors.New("the outcome of the change is unknown")
