package manifest

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/twmb/avro"
)

// projection is what to decode of one kind of file.
type projection struct {
	name string
	// fields returns the specification's, and needs is the one without which the file is of another kind.
	fields func() []field
	needs  string
	// only, if set, has the names of the fields to decode, and except those to pass over.
	only, except []string
}

func (p *projection) wants(name string) bool {
	return (p.only == nil || slices.Contains(p.only, name)) && !slices.Contains(p.except, name)
}

// decoder reads the records of one Avro schema into this package's types. It gives the Avro library the writer's
// layout under the specification's names and without logical types, so values come as they are stored.
type decoder struct {
	*avro.Schema
	// has holds the specification's fields that the writer has, and unknown is one that is not among them.
	has     map[string]bool
	unknown string
	// partition holds that record's fields, which are decoded as p0, p1 and so on.
	partition []avroField
}

// decoders saves parsing a schema for each file, which would cost more than reading a small one.
var decoders struct {
	sync.Mutex
	all map[decoderKey]*decoder
}

type decoderKey struct {
	schema string
	of     *projection
}

const maxDecoders, maxKeptSchemaBytes = 128, 64 << 10

func decoderFor(schema []byte, p *projection) (*decoder, error) {
	key := decoderKey{string(schema), p}
	decoders.Lock()
	d := decoders.all[key]
	decoders.Unlock()
	if d != nil {
		return d, nil
	}
	d, err := newDecoder(schema, p)
	if err != nil || len(schema) > maxKeptSchemaBytes {
		return d, err
	}
	decoders.Lock()
	defer decoders.Unlock()
	if decoders.all == nil || len(decoders.all) == maxDecoders {
		decoders.all = map[decoderKey]*decoder{}
	}
	decoders.all[key] = d
	return d, nil
}

func newDecoder(schema []byte, p *projection) (*decoder, error) {
	root, err := parseAvroSchema(schema)
	if err != nil {
		return nil, err
	}
	d, known := &decoder{has: map[string]bool{}}, &field{kind: "record", parts: p.fields()}
	written, err := avro.Parse(d.spell(root, known, nil))
	if err != nil {
		return nil, err
	}
	if !d.has[p.needs] {
		return nil, fmt.Errorf("it has no field %s", p.needs)
	}
	wanted, err := avro.Parse(d.spell(root, known, p))
	if err != nil {
		return nil, err
	}
	d.Schema, err = avro.Resolve(written, wanted)
	return d, err
}

// spell returns a type as an Avro schema. known is the specification's field for it, or nil. With a
// projection, the schema has only the fields that it wants.
func (d *decoder) spell(t *avroType, known *field, p *projection) string {
	switch t.kind {
	case "union":
		var branches []string
		for _, branch := range t.parts {
			branches = append(branches, d.spell(branch, known, p))
		}
		return "[" + strings.Join(branches, ",") + "]"
	case "record":
		return fmt.Sprintf(`{"type":"record","name":"r%d","fields":[%s]}`, t.serial, strings.Join(d.spellFields(t, known, p), ","))
	case "fixed":
		return fmt.Sprintf(`{"type":"fixed","name":"f%d","size":%d}`, t.serial, t.size)
	case "map":
		return `{"type":"map","values":` + d.spell(t.parts[0], nil, p) + `}`
	case "array":
		if known != nil && known.kind == "array" {
			known = &known.parts[0]
		}
		return `{"type":"array","items":` + d.spell(t.parts[0], known, p) + `}`
	case "bytes":
		// Both are laid out alike, and the library decodes many strings with one allocation.
		if known != nil && known.name == "value" {
			return `"string"`
		}
	}
	return `"` + t.kind + `"`
}

func (d *decoder) spellFields(t *avroType, known *field, p *projection) (fields []string) {
	add := func(name string, f avroField, known *field, p *projection) {
		fields = append(fields, fmt.Sprintf(`{"name":%q,"type":%s}`, name, d.spell(f.avroType, known, p)))
	}
	if known == nil || known.id == partitionID {
		if known != nil {
			d.partition = t.fields
		}
		for i, f := range t.fields {
			add(fmt.Sprint("p", i), f, nil, nil)
		}
		return fields
	}
	for i, as := range match(t.fields, known.parts) {
		f := t.fields[i]
		// No reader can use statistics that are an Avro map, whose keys are text.
		if as == nil || as.kind == "map" && f.nonNull().kind != "array" {
			d.unknown = f.name
			if p == nil {
				add(fmt.Sprint("unknown", i), f, nil, nil)
			}
			continue
		}
		d.has[as.name] = true
		if p == nil || p.wants(as.name) {
			add(as.name, f, as, p)
		}
	}
	return fields
}
