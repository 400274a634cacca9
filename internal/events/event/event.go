// Package event is the public form of a journal record: what EventBridge, a
// webhook and the feed all deliver.
//
// Other people's rules and programs depend on these fields, so one may be added,
// but none may be removed or change its meaning. events/event.v1.schema.json
// states the same promise for them.
//
// It may import catalog and the ground.
package event

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/store"
)

const (
	// Source is the source of every event on a bus.
	Source = "serac.catalog"
	// SchemaVersion changes only if a field must break its promise.
	SchemaVersion = 1
	// MaxBytes bounds an event's JSON, with room for the envelope in EventBridge's 256 KB.
	MaxBytes = 200_000

	// maxPrincipalBytes is the longest ARN.
	maxPrincipalBytes = 2048
	// maxLabelBytes is for text that a client chooses and no rule of the catalog limits.
	maxLabelBytes = 255
)

// Event describes one change to one entity.
type Event struct {
	SchemaVersion int `json:"schema-version"`
	// ID is the same however often, and by whichever way, the change is delivered.
	ID string `json:"id"`
	// Time is the writer's clock, and does not order events.
	Time      time.Time `json:"time"`
	Warehouse string    `json:"warehouse"`
	Kind      string    `json:"kind"`
	Action    string    `json:"action"`

	// EntityID survives a rename and is never reused.
	EntityID string `json:"entity-id"`
	// Epoch grows when a restore rewinds versions.
	Epoch int64 `json:"epoch"`
	// Version counts the entity's changes from 1, without gaps.
	Version int64 `json:"version"`

	Principal string `json:"principal"`
	RequestID string `json:"request-id,omitzero"`

	// Namespace is the levels as one string. See Path.
	Namespace       string   `json:"namespace"`
	NamespaceLevels []string `json:"namespace-levels"`
	Name            string   `json:"name,omitzero"`
	// The old names are set by a rename, and by an undrop under another name.
	OldNamespace       string   `json:"old-namespace,omitzero"`
	OldNamespaceLevels []string `json:"old-namespace-levels,omitempty"`
	OldName            string   `json:"old-name,omitzero"`

	// UUID is the one in the table's or view's metadata.
	UUID                string `json:"uuid,omitzero"`
	OldMetadataLocation string `json:"old-metadata-location,omitzero"`
	MetadataLocation    string `json:"metadata-location,omitzero"`
	// RestorableUntil is set by the drop of a table or view. A purge waits for it.
	RestorableUntil time.Time `json:"restorable-until,omitzero"`
	// Reason is set when Serac gains or loses consent to delete a table's files, as after an export.
	Reason string `json:"reason,omitzero"`
	// Purge is true for a drop that asks for the files to be deleted.
	Purge  bool    `json:"purge"`
	Commit *Commit `json:"commit,omitzero"`
	// Access is set for a grant, a role's members, and the records of the audit trail.
	Access *Access `json:"access,omitzero"`
	// Run is set for a maintenance job.
	Run *Run `json:"run,omitzero"`
	// Transaction is set if the change was part of a commit to several tables.
	Transaction Transaction `json:"transaction,omitzero"`
}

// Access is journal.Access in public form.
type Access struct {
	Role      string   `json:"role,omitzero"`
	Privilege string   `json:"privilege,omitzero"`
	Added     []string `json:"added-members,omitempty"`
	Removed   []string `json:"removed-members,omitempty"`
	Operation string   `json:"operation,omitzero"`
	KeyID     string   `json:"access-key-id,omitzero"`
}

// Transaction ties the events of one atomic commit together.
type Transaction struct {
	ID string `json:"id"`
	// Size is the number of events that have this ID.
	Size int `json:"size"`
}

// From returns the event for a record. It depends on nothing but the record.
func From(r journal.Record) Event {
	id := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d\x00%s\x00%d", r.Warehouse, r.Epoch, r.Entity, r.Version))
	if !r.IsChange() {
		id = sha256.Sum256([]byte(r.Attempt))
	}
	principal, _ := clip(r.Principal, maxPrincipalBytes)
	request, _ := clip(r.RequestID, maxLabelBytes)
	e := Event{
		SchemaVersion:       SchemaVersion,
		ID:                  hex.EncodeToString(id[:16]),
		Time:                time.UnixMilli(r.AtMS).UTC(),
		Warehouse:           r.Warehouse,
		Kind:                string(r.Kind),
		Action:              string(r.Action),
		EntityID:            r.Entity,
		Epoch:               r.Epoch,
		Version:             r.Version,
		Principal:           principal,
		RequestID:           request,
		Namespace:           Path(r.Namespace),
		NamespaceLevels:     append([]string{}, r.Namespace...),
		Name:                r.Name,
		OldNamespace:        Path(r.OldNamespace),
		OldNamespaceLevels:  append([]string(nil), r.OldNamespace...),
		OldName:             r.OldName,
		UUID:                r.UUID,
		OldMetadataLocation: r.OldMetadataLocation,
		MetadataLocation:    r.MetadataLocation,
		Reason:              r.Reason,
		Purge:               r.Purge,
		Commit:              commitFrom(r.Commit),
		Access:              (*Access)(r.Access),
		Run:                 RunFrom(r.Run),
	}
	if r.TransactionSize > 0 {
		e.Transaction = Transaction{ID: r.Attempt, Size: r.TransactionSize}
	}
	if r.RestorableUntilMS != 0 {
		e.RestorableUntil = time.UnixMilli(r.RestorableUntilMS).UTC()
	}
	return e
}

var levelEscaper = strings.NewReplacer("%", "%25", ".", "%2E")

// Path joins a namespace's levels with dots. A dot or percent sign within a level
// is percent-encoded, so no two namespaces share a path, and the prefix "a."
// selects exactly the namespaces below a.
func Path(levels []string) string {
	escaped := make([]string, len(levels))
	for i, level := range levels {
		escaped[i] = levelEscaper.Replace(level)
	}
	return strings.Join(escaped, ".")
}

// DetailType is the kind and the action in capitalised words: "Table Committed".
func (e Event) DetailType() string {
	words := strings.FieldsFunc(e.Kind+" "+e.Action, func(r rune) bool { return r == ' ' || r == '-' || r == '_' })
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, " ")
}

// clip cuts text to what takes at most limit bytes as a JSON string, where one
// control character takes six.
func clip(text string, limit int) (_ string, cut bool) {
	text = strings.ToValidUTF8(text, "\uFFFD")
	for i, r := range text {
		switch {
		case r < ' ':
			limit -= len(`\u0000`)
		case r == '"' || r == '\\':
			limit -= len(`\"`)
		default:
			limit -= len(string(r))
		}
		if limit < 0 {
			return text[:i], true
		}
	}
	return text, false
}

// Stored returns the journal's own account of the change that an event names, or nil if
// there was no such change. It is for a Lambda function, since whoever may invoke one can
// hand it any event.
func Stored(ctx context.Context, from store.Store, claimed Event) (*Event, error) {
	record := journal.Record{Warehouse: claimed.Warehouse, Entity: claimed.EntityID, Version: claimed.Version}
	if possible := record.IsChange() && record.Key().Validate() == nil; !possible {
		return nil, nil
	}
	item, err := from.Get(ctx, record.Key())
	if err != nil {
		return nil, fmt.Errorf("read the event's journal record: %w", err)
	}
	if item == nil {
		return nil, nil
	}
	if err := item.Decode(&record); err != nil {
		return nil, err
	}
	return new(From(record)), nil
}
