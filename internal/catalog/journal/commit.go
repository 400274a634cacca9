package journal

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// These bounds keep a record under 40 KB whatever a client commits, so that it
// fits an item and an event, and forty of them fit a transaction.
const (
	maxListed    = 50
	maxTextBytes = 255
)

// Commit says what a commit did, so that a reader can choose without opening the table.
type Commit struct {
	// Refs and Snapshots are cut short if Truncated is set.
	Refs             []RefMove  `dynamodbav:"refs,omitempty"`
	Snapshots        []Snapshot `dynamodbav:"snapshots,omitempty"`
	Truncated        bool       `dynamodbav:"truncated,omitempty"`
	AddedSnapshots   int        `dynamodbav:"added,omitempty"`
	RemovedSnapshots int        `dynamodbav:"removed,omitempty"`

	Schema        bool `dynamodbav:"schema,omitempty"`
	Spec          bool `dynamodbav:"spec,omitempty"`
	SortOrder     bool `dynamodbav:"sort_order,omitempty"`
	Properties    bool `dynamodbav:"properties,omitempty"`
	Location      bool `dynamodbav:"location,omitempty"`
	FormatVersion bool `dynamodbav:"format_version,omitempty"`

	// SchemaMove is set with Schema, except by release 0806b0b.
	SchemaMove *SchemaMove `dynamodbav:"schema_move,omitempty"`

	// RolledBackTo is the version whose state a rollback brought back.
	RolledBackTo int64 `dynamodbav:"rolled_back_to,omitempty"`
}

// SchemaMove is a change of the current schema.
type SchemaMove struct {
	// From is nil for a new table.
	From *int `dynamodbav:"from,omitempty"`
	To   int  `dynamodbav:"to"`
	// Added says that the table did not have To. The id of a schema that was removed can be given out again.
	Added bool `dynamodbav:"added,omitempty"`
}

// RefMove is a branch or tag that was created (no From), moved, or removed (no To).
type RefMove struct {
	Name string `dynamodbav:"name"`
	Type string `dynamodbav:"type"`
	From *int64 `dynamodbav:"from,omitempty"`
	To   *int64 `dynamodbav:"to,omitempty"`
	Jump
}

// Snapshot is a snapshot that a commit added, with the counts that its writer gave.
type Snapshot struct {
	ID        int64  `dynamodbav:"id"`
	Parent    *int64 `dynamodbav:"parent,omitempty"`
	Operation string `dynamodbav:"operation,omitempty"`
	// List is a digest of the manifest list that its writer gave it, by which a resend is known.
	List string `dynamodbav:"list,omitempty"`

	AddedRecords       int64 `dynamodbav:"added_records,omitempty"`
	DeletedRecords     int64 `dynamodbav:"deleted_records,omitempty"`
	AddedDataFiles     int64 `dynamodbav:"added_files,omitempty"`
	DeletedDataFiles   int64 `dynamodbav:"deleted_files,omitempty"`
	AddedDeleteFiles   int64 `dynamodbav:"added_deletes,omitempty"`
	RemovedDeleteFiles int64 `dynamodbav:"removed_deletes,omitempty"`

	// These count the entries of delete files. A deletion vector's are position deletes.
	AddedPositionDeletes   int64 `dynamodbav:"added_pos,omitempty"`
	RemovedPositionDeletes int64 `dynamodbav:"removed_pos,omitempty"`
	AddedEqualityDeletes   int64 `dynamodbav:"added_eq,omitempty"`
	RemovedEqualityDeletes int64 `dynamodbav:"removed_eq,omitempty"`
}

// Summarize describes the step from one state of a table to the next. For a new
// table, before is nil.
func Summarize(before, after *metadata.Table) *Commit {
	d := metadata.Diff(before, after)
	c := &Commit{
		Truncated:        len(d.Refs) > maxListed || len(d.Added) > maxListed,
		AddedSnapshots:   len(d.Added),
		RemovedSnapshots: d.RemovedSnapshots,
		Schema:           d.Schema,
		Spec:             d.Spec,
		SortOrder:        d.SortOrder,
		Properties:       d.Properties,
		Location:         d.Location,
		FormatVersion:    d.FormatVersion,
	}
	if d.Schema {
		c.SchemaMove = &SchemaMove{From: d.OldSchemaID, To: d.SchemaID, Added: d.SchemaAdded}
	}
	parents := make(map[int64]*int64, len(d.Added))
	for _, s := range d.Added {
		parents[s.ID] = s.Parent
	}
	for _, ref := range d.Refs[:min(len(d.Refs), maxListed)] {
		c.Refs = append(c.Refs, RefMove{Name: c.bound(ref.Name), Type: ref.Type, From: ref.From, To: ref.To, Jump: jumpIn(ref, before, after, parents)})
	}
	for _, s := range d.Added[max(0, len(d.Added)-maxListed):] {
		summary := s.Summary()
		added := SnapshotOf(s.ID, s.Parent, summary)
		added.Operation, added.List = c.bound(added.Operation), listDigest(cmp.Or(summary[metadata.RebasedFrom], s.ManifestList()))
		c.Snapshots = append(c.Snapshots, added)
	}
	return c
}

// SnapshotOf reads a snapshot's operation and counts from its summary.
func SnapshotOf(id int64, parent *int64, summary map[string]string) Snapshot {
	return Snapshot{
		ID:                 id,
		Parent:             parent,
		Operation:          summary["operation"],
		AddedRecords:       Count(summary, "added-records"),
		DeletedRecords:     Count(summary, "deleted-records"),
		AddedDataFiles:     Count(summary, "added-data-files"),
		DeletedDataFiles:   Count(summary, "deleted-data-files"),
		AddedDeleteFiles:   Count(summary, "added-delete-files"),
		RemovedDeleteFiles: Count(summary, "removed-delete-files"),

		AddedPositionDeletes:   Count(summary, "added-position-deletes"),
		RemovedPositionDeletes: Count(summary, "removed-position-deletes"),
		AddedEqualityDeletes:   Count(summary, "added-equality-deletes"),
		RemovedEqualityDeletes: Count(summary, "removed-equality-deletes"),
	}
}

// Rewrites reports whether it only put the same rows in other files, as a compaction does.
func (s Snapshot) Rewrites() bool { return s.Operation == "replace" }

// Count reads what a snapshot added or removed. Writers leave out a count that is zero.
func Count(summary map[string]string, key string) int64 {
	n, err := strconv.ParseInt(summary[key], 10, 64)
	if err != nil {
		return 0
	}
	return max(n, 0)
}

func listDigest(location string) string {
	digest := sha256.Sum256([]byte(location))
	return hex.EncodeToString(digest[:6])
}

// Is reports whether the record is of a snapshot that a client sends.
func (s Snapshot) Is(sent metadata.Snapshot) bool {
	return s.ID == sent.ID && s.List == listDigest(sent.WrittenList())
}

// Part describes one of the appends of a commit that did nothing else.
func (c *Commit) Part(i int, branch string) *Commit {
	s := c.Snapshots[i]
	part := &Commit{AddedSnapshots: 1, Snapshots: []Snapshot{s}}
	part.Refs = []RefMove{{Name: part.bound(branch), Type: "branch", From: s.Parent, To: &s.ID}}
	return part
}

func (c *Commit) bound(text string) string {
	if len(text) <= maxTextBytes {
		return text
	}
	c.Truncated = true
	return strings.ToValidUTF8(text[:maxTextBytes], "")
}
