package metadata

import (
	"slices"
	"strings"
)

const mainBranch = "main"

var retentionSettings = [...]string{"min-snapshots-to-keep", "max-snapshot-age-ms", "max-ref-age-ms"}

// A ref is a branch or a tag.
type ref struct {
	fragment
	name, kind string
	snapshot   int64
	retention  [3]int64 // as in retentionSettings; zero where unset
}

func readRef(name string, v value) ref {
	r := ref{name: name, snapshot: v.need("snapshot-id").long(), kind: v.need("type").choice("branch", "tag")}
	v.get("min-snapshots-to-keep").integer()
	for i, setting := range retentionSettings {
		given := v.get(setting)
		if !given.present() {
			continue
		}
		r.retention[i] = given.long()
		if r.retention[i] <= 0 {
			given.mismatch("a number greater than 0")
		}
		if r.kind == "tag" && setting != "max-ref-age-ms" {
			v.fail("Invalid tag %s: only a branch can have %s", excerpt(name), setting)
		}
	}
	if name == mainBranch && r.kind == "tag" {
		v.fail("Cannot set main to a tag, it must be a branch")
	}
	if v.t.request {
		return r.at(r.snapshot)
	}
	r.raw = v.stored()
	return r
}

// at returns the ref, newly written, as it would be at a snapshot.
func (r ref) at(snapshot int64) ref {
	o := object("{").long("snapshot-id", snapshot).text("type", r.kind)
	for i, setting := range retentionSettings {
		if r.retention[i] > 0 {
			o = o.long(setting, r.retention[i])
		}
	}
	r.snapshot, r.raw = snapshot, o.end()
	return r
}

func impliedMain(snapshot int64) ref { return ref{name: mainBranch, kind: "branch"}.at(snapshot) }

func (r *ref) equals(other *ref) bool {
	return r.snapshot == other.snapshot && r.kind == other.kind && r.retention == other.retention
}

func sortRefs(refs []ref) {
	slices.SortFunc(refs, func(a, b ref) int { return strings.Compare(a.name, b.name) })
}

// Ref returns the snapshot that a branch or tag names.
func (t *Table) Ref(name string) (snapshotID int64, ok bool) {
	if r := t.ref(name); r != nil {
		return r.snapshot, true
	}
	return 0, false
}

func (t *Table) ref(name string) *ref {
	i, ok := slices.BinarySearchFunc(t.refs, name, func(r ref, name string) int { return strings.Compare(r.name, name) })
	if !ok {
		return nil
	}
	return &t.refs[i]
}

// RefNames returns the names of the branches and tags, sorted.
func (t *Table) RefNames() []string {
	return convert(t.refs, func(r ref) string { return r.name })
}

// Retention is a branch or tag, with its own rules for expiry. A rule that is not set is 0.
type Retention struct {
	Name     string
	Snapshot int64
	IsBranch bool

	MinSnapshots, MaxSnapshotAgeMS, MaxRefAgeMS int64
}

// Retentions returns the branches and tags, sorted by name.
func (t *Table) Retentions() []Retention {
	return convert(t.refs, func(r ref) Retention {
		return Retention{r.name, r.snapshot, r.kind == "branch", r.retention[0], r.retention[1], r.retention[2]}
	})
}
