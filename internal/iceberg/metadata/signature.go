package metadata

import (
	"strings"
)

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
