package metadata

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Commit is a decoded request to change a table. It is immutable, and can be applied many times, to different bases.
type Commit struct {
	requirements []requirement
	updates      []update
	creates      bool
	firstVersion int               // of the first upgrade-format-version, or 0
	added        []Snapshot        // by add-snapshot
	moved        *ref              // by the last set-snapshot-ref that follows one of those
	properties   map[string]string // by set-properties
	// sent is the request, if it has the size of an append.
	sent Request
}

// Request is the requirements and updates of a commit, as they were sent.
type Request struct{ Requirements, Updates []jsontext.Value }

// ParseCommit decodes the requirements and updates of a CommitTableRequest. It keeps no reference to them.
func ParseCommit(requirements, updates []jsontext.Value) (*Commit, error) {
	c := &Commit{properties: map[string]string{}}
	var err error
	c.requirements, err = readEach("requirement", "type", requirements, c.readRequirement)
	if err != nil {
		return nil, err
	}
	c.updates, err = readEach("update", "action", updates, c.readUpdate)
	if err != nil {
		return nil, err
	}
	if len(updates) == 2 && len(c.added) == 1 {
		c.sent = Request{cloneAll(requirements), cloneAll(updates)}
	}
	return c, nil
}

func cloneAll(texts []jsontext.Value) (clones []jsontext.Value) {
	for _, text := range texts {
		clones = append(clones, text.Clone())
	}
	return clones
}

// readEach reads requirements or updates, whose kind is in the member named by discriminator.
func readEach[T any](noun, discriminator string, texts []jsontext.Value, read func(kind string, v value) T) ([]T, error) {
	all := make([]T, len(texts))
	for i, text := range texts {
		v, err := scanRequest(noun, text)
		if err == nil {
			kind := v.need(discriminator).text()
			v.name = kind
			all[i] = read(kind, v)
			err = v.t.err
		}
		if err != nil {
			return nil, invalid("%v (%s %d of %d)", err, noun, i+1, len(texts))
		}
	}
	return all, nil
}

// Creates reports whether the commit has assert-create.
func (c *Commit) Creates() bool { return c.creates }

// AddsSnapshots reports whether the commit has an add-snapshot update.
func (c *Commit) AddsSnapshots() bool { return len(c.added) > 0 }

// Writer names who sent a commit that adds snapshots, by the id of the last: clients keep that when they retry.
// It is "" for any other commit.
func (c *Commit) Writer() string {
	if len(c.added) == 0 {
		return ""
	}
	return strconv.FormatInt(c.added[len(c.added)-1].ID, 10)
}

// Properties returns those that the commit sets, even to the values that the table has. The map must not be modified.
func (c *Commit) Properties() map[string]string { return c.properties }

// Repeats reports whether the commit has landed already: it adds at least one snapshot, and base has all of them,
// with the same manifest lists. Some clients resend after a gateway error, and delete their files if refused.
func (c *Commit) Repeats(base *Table) bool {
	if base == nil || len(c.added) == 0 {
		return false
	}
	wanted := newRoster(c.added, snapshotID)
	if len(wanted.positions) != len(c.added) {
		return false
	}
	found := 0
	for _, s := range base.snapshots {
		if added := wanted.get(s.ID); added != nil && added.sameFiles(s) {
			found++
		}
	}
	return found == len(c.added)
}

// Apply checks the requirements in order, then applies the updates. The base is nil if the table does not exist,
// which only a commit that Creates allows. If nothing changes, the result is base itself.
func (c *Commit) Apply(base *Table, ch Change) (*Table, error) {
	creating := base == nil
	if creating {
		if !c.creates {
			return nil, invalid("Cannot commit to a table that does not exist without assert-create")
		}
		base = emptyTable(cmp.Or(c.firstVersion, defaultFormatVersion), ch)
	}
	for _, r := range c.requirements {
		if creating && !r.forCreate {
			return nil, invalid("Invalid create requirements: %s needs a table that exists", r.kind)
		}
		if !creating {
			if err := r.check(base); err != nil {
				return nil, err
			}
		}
	}
	b := newBuilder(base, creating)
	for _, apply := range c.updates {
		if err := apply(b); err != nil {
			return nil, err
		}
	}
	return b.build(ch)
}

// MissingParent returns the parent of an added snapshot that is neither in base nor added with it.
func (c *Commit) MissingParent(base *Table) (parent int64, found bool) {
	missing := map[int64]bool{}
	for _, s := range c.added {
		if s.Parent != nil {
			missing[*s.Parent] = true
		}
	}
	for _, s := range c.added {
		delete(missing, s.ID)
	}
	// A parent is nearly always the newest snapshot.
	for _, s := range slices.Backward(base.snapshots) {
		if len(missing) == 0 {
			break
		}
		delete(missing, s.ID)
	}
	for _, s := range c.added {
		if s.Parent != nil && missing[*s.Parent] {
			return *s.Parent, true
		}
	}
	return 0, false
}

// MayHaveExpired returns the last snapshot that the commit adds, if that could have landed and been removed since.
// It could not if a ref that the commit asserts still leads back, without a gap, to where the client saw it.
func (c *Commit) MayHaveExpired(base *Table) (Snapshot, bool) {
	if base == nil || len(c.added) == 0 {
		return Snapshot{}, false
	}
	whole := false
	for _, r := range c.requirements {
		if r.ref != "" {
			_, whole = base.since(r.ref, r.wants)
			if !whole {
				break
			}
		}
	}
	return c.added[len(c.added)-1], !whole
}

// since returns the snapshots of a ref that follow an ancestor, newest first, or all of them for nil.
func (t *Table) since(name string, ancestor *int64) (later []Snapshot, found bool) {
	var next *int64
	if head, ok := t.Ref(name); ok {
		next = &head
	}
	// Snapshots are listed in the order of their commits, so a parent comes before its child.
	for i := len(t.snapshots) - 1; i >= 0 && next != nil && !sameID(next, ancestor); i-- {
		if s := t.snapshots[i]; s.ID == *next {
			later, next = append(later, s), s.Parent
		}
	}
	return later, sameID(next, ancestor)
}

func sameID(a, b *int64) bool { return a == b || (a != nil && b != nil && *a == *b) }
