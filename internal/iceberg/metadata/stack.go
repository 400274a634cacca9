package metadata

import (
	"maps"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Stack puts appends on top of each other, and writes one document for them all.
type Stack struct {
	b      *builder
	change Change
}

// NewStack starts from a table's current state.
func NewStack(base *Table, ch Change) *Stack { return &Stack{newBuilder(base, false), ch} }

// Place is where the next snapshot of a branch goes.
type Place struct {
	// Parent is nil if the branch does not exist.
	Parent         *Snapshot
	SequenceNumber int64
	FirstRowID     int64
}

// Next returns the place on top of a branch.
func (s *Stack) Next(branch string) Place {
	place := Place{FirstRowID: s.b.nextRowID}
	if s.b.formatVersion > 1 {
		place.SequenceNumber = s.b.lastSequenceNumber + 1
	}
	if r := s.b.refs.get(branch); r != nil {
		place.Parent = new(*s.b.snapshots.get(r.snapshot))
	}
	return place
}

// Rebased is what the manifest list for an append's new place holds.
type Rebased struct {
	ManifestList string
	// Files, Records and Bytes are what the append adds.
	Files, Records, Bytes int64
	KeptManifests         int
	// RowIDs is how many the list has given out.
	RowIDs int64
}

// Push adds an append at its branch's Next. After an error the stack is as it was.
func (s *Stack) Push(a *Append, r Rebased) error {
	place, now := s.Next(a.Branch), s.change.Now.UnixMilli()
	// Clients travel in time by timestamps, so they must not run backwards, unless the parent's is far off.
	if place.Parent != nil && !runsBackwards(place.Parent.TimestampMS, now) {
		now = max(now, place.Parent.TimestampMS)
	}
	err := s.add(NewSnapshot{
		Place: place, ID: a.ID, TimestampMS: now, SchemaID: &s.b.schemaID, Summary: r.summary(a, place.Parent), ManifestList: r.ManifestList, RowIDs: r.RowIDs,
	})
	if err != nil {
		return err
	}
	return s.b.setRef(a.ref)
}

func (s *Stack) add(n NewSnapshot) error {
	v, err := scanRequest("snapshot", n.encode(s.b.formatVersion))
	if err != nil {
		return err
	}
	snapshot := readNewSnapshot(v)
	if v.t.err != nil {
		return v.t.err
	}
	return s.b.addSnapshot(snapshot)
}

// summary carries the parent's totals forward. One that the parent lacks is unknown from then on.
func (r Rebased) summary(a *Append, parent *Snapshot) map[string]string {
	summary := maps.Clone(a.Summary())
	summary[RebasedFrom] = a.ManifestList()
	if _, counted := summary["manifests-kept"]; counted {
		summary["manifests-kept"] = strconv.Itoa(r.KeptManifests)
	}
	var before map[string]string
	if parent != nil {
		before = parent.Summary()
	}
	for key, added := range map[string]int64{
		"total-data-files": r.Files, "total-records": r.Records, "total-files-size": r.Bytes,
		"total-delete-files": 0, "total-position-deletes": 0, "total-equality-deletes": 0,
	} {
		delete(summary, key)
		if total, err := strconv.ParseInt(before[key], 10, 64); (err == nil || parent == nil) && total+added >= 0 {
			summary[key] = strconv.FormatInt(total+added, 10)
		}
	}
	return summary
}

// Table returns the state after all that was pushed.
func (s *Stack) Table() (*Table, error) { return s.b.build(s.change) }

// NewSnapshot is a snapshot that Serac itself adds: for a rebased append, a rollback or maintenance.
type NewSnapshot struct {
	Place
	ID, TimestampMS int64
	// SchemaID is nil for a snapshot that records none.
	SchemaID     *int
	Summary      map[string]string
	ManifestList string
	// RowIDs is how many the manifest list has given out.
	RowIDs int64
}

func (s NewSnapshot) encode(formatVersion int) []byte {
	o := object("{").long("snapshot-id", s.ID)
	if s.Parent != nil {
		o = o.long("parent-snapshot-id", s.Parent.ID)
	}
	if formatVersion > 1 {
		o = o.long("sequence-number", s.SequenceNumber)
	}
	o = o.long("timestamp-ms", s.TimestampMS).raw("summary", encodeTextMap(s.Summary)).text("manifest-list", s.ManifestList)
	if s.SchemaID != nil {
		o = o.integer("schema-id", *s.SchemaID)
	}
	if formatVersion >= 3 {
		o = o.long("first-row-id", s.FirstRowID).long("added-rows", s.RowIDs)
	}
	return o.end()
}

// PlaceAfter returns the place of the table's next snapshot, as a child of parent.
func (t *Table) PlaceAfter(parent Snapshot) Place {
	return Place{Parent: &parent, SequenceNumber: t.lastSequenceNumber + 1, FirstRowID: t.nextRowID}
}

// CommitAdding returns the commit that adds a snapshot and moves some of t's refs to it. They keep their type and retention.
func (t *Table) CommitAdding(s NewSnapshot, refs []string) (*Commit, error) {
	updates := []jsontext.Value{action("add-snapshot").raw("snapshot", s.encode(t.formatVersion)).end()}
	for _, name := range refs {
		moved := t.ref(name).at(s.ID).raw
		updates = append(updates, object(moved[:len(moved)-1]).text("action", "set-snapshot-ref").text("ref-name", name).end())
	}
	return t.ownCommit(refs, updates)
}

// CommitRemoving returns the commit that removes some of t's snapshots and refs. The other refs may
// move meanwhile, so it lands beside any writer, unless a ref has come to name one of the snapshots.
func (t *Table) CommitRemoving(snapshots []int64, refs []string) (*Commit, error) {
	ids := encodeList(snapshots, func(out []byte, id int64) []byte { return strconv.AppendInt(out, id, 10) })
	updates := []jsontext.Value{action("remove-snapshots").raw("snapshot-ids", ids).end()}
	for _, name := range refs {
		updates = append(updates, action("remove-snapshot-ref").text("ref-name", name).end())
	}
	return t.ownCommit(refs, updates)
}

func action(name string) object { return object("{").text("action", name) }

// ownCommit requires the same table, with refs where t has them. Serac's commits repeat or act on the
// refs' retentions, so it adds a requirement that the protocol lacks: none of those has changed.
// The commit is parsed as a client's would be, and so passes the same checks.
func (t *Table) ownCommit(refs []string, updates []jsontext.Value) (*Commit, error) {
	requirements := []jsontext.Value{object("{").text("type", "assert-table-uuid").text("uuid", t.uuid).end()}
	for _, name := range refs {
		requirements = append(requirements, object("{").text("type", "assert-ref-snapshot-id").text("ref", name).long("snapshot-id", t.ref(name).snapshot).end())
	}
	c, err := ParseCommit(requirements, updates)
	if err != nil {
		return nil, err
	}
	c.requirements = append(c.requirements, requirement{kind: "retentions", check: func(base *Table) error { return base.requireRetentions(t.refs) }})
	return c, nil
}
