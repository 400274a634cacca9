package metadata

import (
	"crypto/sha256"
	"strconv"
	"strings"
)

// A term is a field of a partition spec or of a sort order: a transform of a column.
type term struct {
	source    int
	transform string // as Java writes it
	kind      string // the transform without its width, or "" if Iceberg does not define it

	id   int    // of a partition field; unassigned if the client left it out
	name string // of a partition field

	direction, nullOrder string // of a sort field
}

func readTerm(v value) term {
	given := v.need("transform")
	t := term{source: v.need("source-id").integer(), transform: given.text()}
	lower := strings.ToLower(t.transform)
	switch kind, rest, _ := strings.Cut(lower, "["); kind {
	case "identity", "year", "month", "day", "hour", "void":
		if kind == lower {
			t.kind, t.transform = kind, kind
		}
	case "bucket", "truncate":
		if inner, closed := strings.CutSuffix(rest, "]"); closed && inner != "" && digits(inner) {
			width, ok := natural(inner)
			if !ok || width == 0 {
				given.mismatch("a positive 32-bit width")
			}
			t.kind, t.transform = kind, kind+"["+strconv.Itoa(width)+"]"
		}
	}
	if t.kind == "" && v.t.request {
		given.mismatch("identity, bucket[N], truncate[W], year, month, day, hour or void")
	}
	return t
}

// checkType reports a column whose type the transform cannot take.
func (t term) checkType(col column) error {
	fits := true
	switch typ := &col.typ; t.kind {
	case "identity":
		fits = !typ.oneOf("variant", "geometry", "geography")
	case "bucket":
		fits = typ.oneOf("int", "long", "decimal", "date", "time", "string", "uuid", "fixed", "binary") || typ.instant()
	case "truncate":
		fits = typ.oneOf("int", "long", "decimal", "string", "binary")
	case "year", "month", "day":
		fits = typ.kind == "date" || typ.instant()
	case "hour":
		fits = typ.instant()
	}
	if !fits {
		return invalid("Invalid source type %s for transform: %s (column %s)", excerpt(col.typ.name), t.transform, excerpt(col.path))
	}
	return nil
}

func (t *dataType) instant() bool { return strings.HasPrefix(t.kind, "timestamp") }

// bind finds the primitive column that a term of a default spec or order needs. The verb is "partition" or "sort".
func (t term) bind(s *schema, verb string) (column, error) {
	col, ok := s.byID[t.source]
	if !ok {
		return col, invalid("Cannot find source column for %s field: %s(%d)", verb, excerpt(t.transform), t.source)
	}
	if !col.typ.primitive() {
		return col, invalid("Cannot %s by non-primitive source field: %s", verb, excerpt(col.path))
	}
	return col, t.checkType(col)
}

// unsortedID is the id that Iceberg reserves for the order without fields.
const unsortedID = 0

func readSortFields(v value) []term {
	return list(v, func(item value) term {
		t := readTerm(item)
		t.direction = item.need("direction").choice("asc", "desc")
		t.nullOrder = item.need("null-order").choice("nulls-first", "nulls-last")
		return t
	})
}

func readStoredOrder(v value) definition {
	d := newOrder(v.need("order-id").integer(), readSortFields(v.need("fields")))
	if (d.id == unsortedID) != (len(d.terms) == 0) {
		v.fail("Invalid sort order %d: the id 0 is for the unsorted order, and only for it", d.id)
	}
	d.raw = v.stored()
	return d
}

func newOrder(id int, fields []term) definition {
	encoded := encodeList(fields, func(out []byte, t term) []byte {
		return append(object(out), '{').text("transform", t.transform).integer("source-id", t.source).
			text("direction", t.direction).text("null-order", t.nullOrder).end()
	})
	raw := object("{").integer("order-id", id).raw("fields", encoded).end()
	return definition{id: id, terms: fields, digest: sha256.Sum256(encoded), fragment: fragment{raw}}
}

func checkOrder(fields []term, s *schema) error {
	for _, t := range fields {
		if _, err := t.bind(s, "sort"); err != nil {
			return err
		}
	}
	return nil
}
