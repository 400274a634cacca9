package metadata

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// functionFormatVersion is the only format that functions have.
const functionFormatVersion = 1

// Function is one state of a SQL function. The protocol has no updates for one, so it is checked and kept whole.
// It is immutable and safe for concurrent use.
type Function struct{ header }

// ParseFunction reads a function's metadata, which is not gzipped. Its location is optional.
func ParseFunction(document []byte) (*Function, error) {
	root, err := scanFile("function metadata", document)
	if err != nil {
		return nil, err
	}
	root.needFormat(functionFormatVersion)
	f := &Function{header{uuid: readUUID(root.need("function-uuid")), properties: root.get("properties").textMap()}}
	if location := root.get("location"); location.present() {
		f.location = readLocation(location)
	}
	root.get("secure").boolean()
	root.get("doc").text()
	checkOverloads(root.need("definitions"))
	// The log may name versions that have expired, so only its shape is checked.
	for entry := range root.need("definition-log").items() {
		entry.need("timestamp-ms").long()
		for chosen := range entry.need("definition-versions").items() {
			chosen.need("definition-id").text()
			chosen.need("version-id").integer()
		}
	}
	if root.t.err != nil {
		return nil, root.t.err
	}
	compact := jsontext.Value(bytes.Clone(root.stored()))
	if err := compact.Compact(); err != nil {
		return nil, invalid("Invalid JSON: %v", err)
	}
	f.document = compact
	return f, nil
}

// OrAt returns the function itself if it has a location, and otherwise a copy that has the given one.
func (f *Function) OrAt(location string) *Function {
	if f.location != "" {
		return f
	}
	placed := *f
	placed.location = location
	placed.document = object(bytes.Clone(f.document[:len(f.document)-1])).text("location", location).end()
	return &placed
}

// checkOverloads checks a function's definitions, of which there is one for each signature.
func checkOverloads(definitions value) {
	ids, names := map[string]bool{}, map[string]bool{}
	for d := range definitions.items() {
		id := d.need("definition-id").text()
		if want := readSignature(d.need("parameters")); id != want {
			d.fail("Invalid definition-id %s: its parameters make it %s", excerpt(id), excerpt(want))
		}
		if !firstTime(ids, id) {
			d.fail("Invalid function: two definitions have the signature %s", excerpt(id))
		}
		if name := d.get("specific-name"); name.present() && !firstTime(names, name.text()) {
			d.fail("Invalid function: two definitions have the specific-name %s", excerpt(name.text()))
		}
		result := string(appendFunctionType(nil, d.need("return-type"), 0))
		if d.need("function-type").exactChoice("udf", "udtf") == "udtf" && !strings.HasPrefix(result, "struct<") {
			d.fail("Invalid return-type %s: a udtf returns a struct", excerpt(result))
		}
		d.get("return-nullable").boolean()
		d.get("doc").text()
		versions := checkFunctionVersions(d.need("versions"))
		if current := d.need("current-version-id").integer(); !versions[current] {
			d.fail("Cannot find current version %d in the versions of definition %s", current, excerpt(id))
		}
	}
}

// checkFunctionVersions returns the ids of one definition's versions.
func checkFunctionVersions(versions value) map[int]bool {
	ids := map[int]bool{}
	for v := range versions.items() {
		if id := v.need("version-id").integer(); !firstTime(ids, id) {
			v.fail("Invalid definition: two versions have the id %d", id)
		}
		v.need("timestamp-ms").long()
		v.get("deterministic").boolean()
		v.get("on-null-input").exactChoice("return-null", "call")
		dialects := map[string]bool{}
		for body := range v.need("representations").items() {
			body.need("type").exactChoice("sql")
			body.need("sql").text()
			if dialect := body.need("dialect").text(); !firstTime(dialects, strings.ToLower(dialect)) {
				body.fail("Invalid version: two representations have the dialect %s", excerpt(dialect))
			}
		}
	}
	return ids
}

func firstTime[K comparable](seen map[K]bool, key K) bool {
	first := !seen[key]
	seen[key] = true
	return first
}

// readSignature returns the definition-id that a function's parameters call for, such as "int,list<string>".
func readSignature(parameters value) string {
	var id []byte
	for p := range parameters.items() {
		p.need("name").text()
		p.get("doc").text()
		if len(id) > 0 {
			id = append(id, ',')
		}
		id = appendFunctionType(id, p.need("type"), 0)
	}
	return string(id)
}

// appendFunctionType checks a type, which unlike a column's has no field ids, and spells it as a signature does.
func appendFunctionType(out []byte, v value, depth int) []byte {
	if depth > MaxSchemaDepth {
		v.fail("Invalid type: it is nested more than %d deep", MaxSchemaDepth)
	}
	if !v.present() || v.t.err != nil {
		return out
	}
	if v.first() != '{' {
		name := v.text()
		if _, known := parseTypeName(name); !known || strings.ContainsAny(name, ` "'`) {
			v.mismatch("an Iceberg type without spaces or quotes")
		}
		return append(out, name...)
	}
	kind := v.need("type").exactChoice("list", "map", "struct")
	out = append(append(out, kind...), '<')
	switch kind {
	case "list":
		out = appendFunctionType(out, v.need("element"), depth+1)
	case "map":
		out = append(appendFunctionType(out, v.need("key"), depth+1), ',')
		out = appendFunctionType(out, v.need("value"), depth+1)
	case "struct":
		start := len(out)
		for f := range v.need("fields").items() {
			if len(out) > start {
				out = append(out, ',')
			}
			out = append(append(out, f.need("name").text()...), ':')
			out = appendFunctionType(out, f.need("type"), depth+1)
		}
	}
	return append(out, '>')
}
