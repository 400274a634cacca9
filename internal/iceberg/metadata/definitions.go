package metadata

import (
	"crypto/sha256"
	"maps"
	"math"
	"slices"
)

// lastAdded is the id by which an update names what the same request added.
const lastAdded = -1

type digest [sha256.Size]byte

// A definition is a schema, a partition spec, a sort order or a view's version: something that the server numbers.
type definition struct {
	fragment
	id     int
	digest digest // equal for definitions that mean the same
	terms  []term // of a spec or order
}

func lookup(all []definition, id int) *definition {
	if i := slices.IndexFunc(all, func(d definition) bool { return d.id == id }); i >= 0 {
		return &all[i]
	}
	return nil
}

// readDefinitions reads a file's list, in which no id may come twice.
func readDefinitions(v value, read func(value) definition) []definition {
	seen := map[int]bool{}
	return list(v, func(item value) definition {
		d := read(item)
		if !firstTime(seen, d.id) {
			v.fail("Cannot parse %s: the id %d is repeated", v.name, d.id)
		}
		return d
	})
}

// A registry is a list of definitions under change. Each operation takes amortized constant time.
type registry struct {
	noun string
	roster[int, definition]
	equals map[digest][]int // ids, oldest first; some may have been removed or reused
	ids    []int            // ascending; some may have been removed
	last   *int
}

func newRegistry(noun string, all []definition) *registry {
	r := &registry{noun: noun, roster: newRoster(all, func(d *definition) int { return d.id }), equals: map[digest][]int{}}
	for _, d := range all {
		r.equals[d.digest] = append(r.equals[d.digest], d.id)
	}
	r.ids = slices.Sorted(maps.Keys(r.positions))
	return r
}

// reuse reports whether an equal definition exists, and if so makes it the last added.
func (r *registry) reuse(want digest) bool {
	for ids := r.equals[want]; len(ids) > 0; ids = ids[1:] {
		if d := r.get(ids[0]); d != nil && d.digest == want {
			r.equals[want], r.last = ids, new(d.id)
			return true
		}
	}
	delete(r.equals, want)
	return false
}

// nextID returns the highest id plus one, or least if that is more.
func (r *registry) nextID(least int) (int, error) {
	for len(r.ids) > 0 && r.get(r.ids[len(r.ids)-1]) == nil {
		r.ids = r.ids[:len(r.ids)-1]
	}
	if len(r.ids) > 0 {
		least = max(least, r.ids[len(r.ids)-1]+1)
	}
	if least > math.MaxInt32 {
		return 0, invalid("Cannot add a %s: no 32-bit id is left", r.noun)
	}
	return least, nil
}

func (r *registry) add(d definition) {
	r.put(d.id, d)
	r.equals[d.digest], r.last = append(r.equals[d.digest], d.id), new(d.id)
	// Only the unsorted order's id can be lower than the highest, and it never decides the next one.
	if len(r.ids) == 0 || d.id > r.ids[len(r.ids)-1] {
		r.ids = append(r.ids, d.id)
	}
}

// addSchema adds s unless it has an equal.
func (r *registry) addSchema(s *schema) error {
	sum := s.digest()
	if r.reuse(sum) {
		return nil
	}
	id, err := r.nextID(0)
	if err == nil {
		r.add(definition{id: id, digest: sum, fragment: fragment{s.encode(id)}})
	}
	return err
}

// choose sets chosen to the id of the definition that an update names.
func (r *registry) choose(chosen *int, id int) error {
	if id == lastAdded {
		if r.last == nil {
			return invalid("Cannot set last added %s: no %s has been added", r.noun, r.noun)
		}
		id = *r.last
	}
	if r.get(id) == nil {
		return invalid("Cannot use unknown %s: %d", r.noun, id)
	}
	*chosen = id
	return nil
}
