package metadata

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// RebasedFrom is the summary key that holds the manifest list which a client sent, in a snapshot that got another.
const RebasedFrom = "serac.rebased-from"

// plainKeys only count what was added, or name the writer. Any other key may stand for a check that the
// writer would make again on a new parent, such as that of a stream's checkpoint.
var plainKeys = []string{
	"operation", "added-data-files", "added-records", "added-files-size", "changed-partition-count", "partition-summaries-included",
	"total-data-files", "total-records", "total-files-size", "total-delete-files", "total-position-deletes", "total-equality-deletes",
	"manifests-created", "manifests-kept", "manifests-replaced",
	"iceberg-version", "engine-name", "engine-version", "app-id", "app-name", "spark.app.id", "trino_query_id", "trino_user",
}

// checkPlain says why a summary is not that of a plain append.
func checkPlain(summary map[string]string) error {
	if operation := summary["operation"]; operation != "append" {
		return fmt.Errorf("has the operation %s", excerpt(operation))
	}
	for _, key := range slices.Sorted(maps.Keys(summary)) {
		// DuckDB says that an insert deleted nothing.
		if (key == "deleted-data-files" || key == "deleted-records") && summary[key] == "0" {
			continue
		}
		if !slices.Contains(plainKeys, key) && !strings.HasPrefix(key, "partitions.") {
			return fmt.Errorf("has the summary key %s", excerpt(key))
		}
	}
	return nil
}

// WrittenList returns the manifest list that the snapshot's writer gave it.
func (s Snapshot) WrittenList() string {
	if original := s.member("summary").get(RebasedFrom).text(); original != "" {
		return original
	}
	return s.ManifestList()
}

// Append is a commit that only puts one plain append on top of a branch.
type Append struct {
	Snapshot
	Commit *Commit
	Branch string
	// Sent can be parsed again, by another process.
	Sent Request

	ref ref
	// others are the requirements but for the branch's.
	others []requirement
}

// Append returns the commit as an append, or says why it is not a plain one.
func (c *Commit) Append() (*Append, error) {
	if len(c.updates) != 2 || len(c.added) != 1 || c.moved == nil || c.moved.kind != "branch" || c.moved.snapshot != c.added[0].ID {
		return nil, errors.New("the commit does more than add one snapshot to a branch")
	}
	a := &Append{Snapshot: c.added[0], Commit: c, Branch: c.moved.name, Sent: c.sent, ref: *c.moved}
	for _, r := range c.requirements {
		if r.ref != a.Branch || !sameID(r.wants, a.Parent) {
			a.others = append(a.others, r)
		}
	}
	switch {
	case len(a.others) == len(c.requirements):
		return nil, errors.New("the commit does not assert that its branch is at the snapshot's parent")
	case a.ManifestList() == "" || !a.member("schema-id").present():
		return nil, errors.New("the snapshot has no manifest list or no schema id")
	case a.member("key-id").present():
		return nil, errors.New("the snapshot is encrypted")
	}
	if err := checkPlain(a.Summary()); err != nil {
		return nil, fmt.Errorf("the snapshot %w", err)
	}
	return a, nil
}

// CheckRebase says why an append cannot go on top of its branch as that is now, as far as metadata can tell.
// Every such reason belongs here, where each attempt meets it: one sending must not land once another is refused.
func (t *Table) CheckRebase(a *Append) error {
	for _, r := range a.others {
		if err := r.check(t); err != nil {
			return errors.New("another of its requirements fails")
		}
	}
	later, found := t.since(a.Branch, a.Parent)
	switch current := t.ref(a.Branch); {
	case t.Encrypted():
		return errors.New("the table is encrypted")
	case a.member("schema-id").integer() != t.schemaID:
		return errors.New("the schema has changed")
	case !found:
		return errors.New("the branch no longer leads back to the snapshot's parent")
	case a.Parent != nil && !t.holds(*a.Parent):
		return errors.New("the snapshot's parent has expired")
	case current != nil && (current.kind != a.ref.kind || current.retention != a.ref.retention):
		return errors.New("the branch's settings differ")
	}
	// Commits to other branches take sequence numbers too.
	onBranch := newRoster(later, snapshotID)
	for _, s := range slices.Backward(t.snapshots) {
		if t.formatVersion == 1 || s.SequenceNumber < a.SequenceNumber {
			break
		}
		if onBranch.get(s.ID) == nil {
			later = append(later, s)
		}
	}
	for _, s := range later {
		if err := t.checkPassable(s); err != nil {
			return fmt.Errorf("the snapshot %d came first, and %w", s.ID, err)
		}
	}
	return nil
}

// checkPassable says why no append is moved past a snapshot. A replace changes no row, so it is no obstacle.
func (t *Table) checkPassable(s Snapshot) error {
	if _, known := t.passable.Load(s.ID); known {
		return nil
	}
	summary := s.Summary()
	delete(summary, RebasedFrom)
	if err := checkPlain(summary); err != nil && summary["operation"] != "replace" {
		return err
	}
	t.passable.Store(s.ID, true)
	return nil
}

func (t *Table) holds(id int64) bool {
	_, ok := t.Snapshot(id)
	return ok
}
