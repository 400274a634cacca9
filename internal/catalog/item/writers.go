package item

import (
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog/journal"
)

// MaxPrecedence is the furthest ahead that a reservation or a leader's lease is believed, so a wrong clock stops no table.
const MaxPrecedence = 2 * time.Minute

// Precedence says who goes first on a table with many writers. It is on the pointer, which every commit
// reads anyway. It is only advice, so it changes without a version, and no condition of a swap names it.
type Precedence struct {
	// ReservedFor is a writer whom other commits wait for, from ReservedFromMS to ReservedUntilMS.
	ReservedFor     string `dynamodbav:"reserved_for,omitempty"`
	ReservedFromMS  int64  `dynamodbav:"reserved_from,omitempty"`
	ReservedUntilMS int64  `dynamodbav:"reserved_until,omitempty"`
	// Leader is the request that commits the HandedAppends, until LeaderUntilMS.
	Leader        string `dynamodbav:"leader,omitempty"`
	LeaderUntilMS int64  `dynamodbav:"leader_until,omitempty"`
}

// The attributes that end a reservation and a lease.
const (
	ReservedUntilAttribute = "reserved_until"
	LeaderUntilAttribute   = "leader_until"
)

// PromisedToOther reports whether another writer has a reservation that has not ended. It may not have begun either.
func (p Precedence) PromisedToOther(writer string) bool {
	return p.ReservedFor != writer && isAhead(p.ReservedUntilMS)
}

// ReservedAgainst reports whether a writer has to wait now.
func (p Precedence) ReservedAgainst(writer string) bool {
	return p.PromisedToOther(writer) && p.ReservedFromMS <= time.Now().UnixMilli()
}

// ReservedBy reports whether a writer has a reservation that has not ended.
func (p Precedence) ReservedBy(writer string) bool {
	return p.ReservedFor == writer && isAhead(p.ReservedUntilMS)
}

// HasLeader reports whether an instance is committing the appends that others hand over.
func (p Precedence) HasLeader() bool { return isAhead(p.LeaderUntilMS) }

// MayHaveHandedAppends reports whether an append to the table was ever handed over. None is stored before Leader is set, and that stays.
func (p Precedence) MayHaveHandedAppends() bool { return p.Leader != "" }

// IsCrowded reports whether a leader has served others a moment ago, or does now. Appends are then handed
// over at once, since a swap of their own would only spoil the next leader's.
func (p Precedence) IsCrowded() bool {
	const memory = 3 * time.Second
	return p.HasLeader() || isAhead(p.LeaderUntilMS+memory.Milliseconds())
}

func isAhead(ms int64) bool {
	left := time.Until(time.UnixMilli(ms))
	return left > 0 && left <= MaxPrecedence
}

// Ticket is the place of a writer that has lost a commit, and waits to be told so.
type Ticket struct {
	// Writer is the same for every try of one commit.
	Writer string `dynamodbav:"writer"`
	// Losses counts those tries, and SinceMS, the time of the first, orders the line.
	Losses  int   `dynamodbav:"losses"`
	SinceMS int64 `dynamodbav:"since"`
	// UntilMS ends the wait, or once the writer has been told, its turn.
	UntilMS int64 `dynamodbav:"until"`
	// ToldMS is when the writer was told, and Version the table's version then.
	ToldMS  int64 `dynamodbav:"told,omitempty"`
	Version int64 `dynamodbav:"version,omitempty"`
	Expires int64 `dynamodbav:"expires"`
}

// HandedAppend is an append that one instance has checked, and that any may commit. Its Outcome is set
// once, and then the append is dropped. The item is never deleted, so no delayed write can bring it back.
type HandedAppend struct {
	// Append is the commit, and what was found in its files.
	Append []byte `dynamodbav:"append,omitempty"`
	// Commit is the same for every sending of the append.
	Commit string `dynamodbav:"commit,omitempty"`
	// UntilMS is when its request gives up.
	UntilMS int64 `dynamodbav:"until,omitempty"`

	Namespace []string `dynamodbav:"namespace,omitempty"`
	Name      string   `dynamodbav:"name,omitempty"`
	Principal string   `dynamodbav:"principal,omitempty"`
	Groups    []string `dynamodbav:"groups,omitempty"`
	Operation string   `dynamodbav:"operation,omitempty"`
	RequestID string   `dynamodbav:"request,omitempty"`
	// IdempotencyKey and RequestDigest are those of its receipt, and TransactionDigest that of a transaction of one table.
	IdempotencyKey    string `dynamodbav:"key,omitempty"`
	RequestDigest     string `dynamodbav:"request_digest,omitempty"`
	TransactionDigest string `dynamodbav:"transaction_digest,omitempty"`

	Outcome AppendOutcome `dynamodbav:"outcome,omitempty"`
	// MetadataLocation and Version are the state that it landed in.
	MetadataLocation string `dynamodbav:"metadata,omitempty"`
	Version          int64  `dynamodbav:"version,omitempty"`
	// Obstacle says why it was returned.
	Obstacle string `dynamodbav:"obstacle,omitempty"`
	Expires  int64  `dynamodbav:"expires"`
}

// AppendOutcome is how a HandedAppend ended. It is empty while it waits.
type AppendOutcome string

// The outcomes. Only the transaction that commits an append sets the first.
const (
	AppendLanded    AppendOutcome = "landed"
	AppendReturned  AppendOutcome = "returned"
	AppendWithdrawn AppendOutcome = "withdrawn"
	// AppendSurplus is for one that had too many ahead of it.
	AppendSurplus AppendOutcome = "surplus"
	// AppendRefused is for a note that a Commit was refused. It speaks for every sending that is stored under an earlier key.
	AppendRefused AppendOutcome = "refused"
)

// ArrivalOrder returns the sort key of a new Ticket or HandedAppend. It starts with a journal.Stamp.
func ArrivalOrder(now time.Time) string {
	return fmt.Sprintf("%s#%06d#%s", journal.Stamp(now.UnixMilli()), now.Nanosecond()%1e6, uuid.NewString())
}
