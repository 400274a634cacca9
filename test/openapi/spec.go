package openapi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/serac-catalog/serac/test/outside"
)

const (
	specFile      = "rest-catalog-open-api.yaml"
	specURL       = "urn:iceberg:rest"
	jsonMediaType = "application/json"
	errorRef      = "#/components/schemas/IcebergErrorResponse"
)

type spec struct {
	operations []operation
	anyError   *jsonschema.Schema
}

type operation struct {
	Operation
	// replies maps a status, "5XX" or "default" to its schema, which is nil if it has no body.
	replies map[string]*jsonschema.Schema
}

// loadSpec returns nil when the specification is absent and not required.
var loadSpec = sync.OnceValues(func() (*spec, error) {
	path, ok := outside.Find(specFile)
	if !ok && !outside.Required() {
		return nil, nil
	}
	document, err := readYAML(path)
	if err != nil {
		return nil, fmt.Errorf("read the specification: %w", err)
	}
	correct(document)
	return compile(specURL, document, errorRef)
})

// readYAML goes by way of JSON, which makes every key a string and every number exact.
func readYAML(path string) (any, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		return nil, err
	}
	quoteKeys(&root)
	var document any
	if err := root.Decode(&document); err != nil {
		return nil, err
	}
	if text, err = json.Marshal(document); err != nil {
		return nil, err
	}
	return jsonschema.UnmarshalJSON(bytes.NewReader(text))
}

func quoteKeys(node *yaml.Node) {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			child.Tag = "!!str"
		}
		quoteKeys(child)
	}
}

func compile(address string, document any, errorRef string) (*spec, error) {
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	anyError, err := compiler.Compile(address + errorRef)
	if err != nil {
		return nil, err
	}
	s := &spec{anyError: anyError}
	for path, item := range object(document, "paths") {
		for method, definition := range object(item) {
			id, ok := member(definition, "operationId").(string)
			if !ok {
				continue
			}
			o := operation{Operation{id, strings.ToUpper(method), path}, map[string]*jsonschema.Schema{}}
			for status, response := range object(definition, "responses") {
				o.replies[status] = nil
				if ref := bodyRef(document, response); ref != "" {
					if o.replies[status], err = compiler.Compile(address + ref); err != nil {
						return nil, fmt.Errorf("compile reply %s of %s: %w", status, id, err)
					}
				}
			}
			s.operations = append(s.operations, o)
		}
	}
	slices.SortFunc(s.operations, func(a, b operation) int { return strings.Compare(a.ID, b.ID) })
	return s, nil
}

// bodyRef names the schema of a response's body. The specification defines none in place.
func bodyRef(document, response any) string {
	if ref, ok := member(response, "$ref").(string); ok {
		response = member(document, strings.Split(ref, "/")[1:]...)
	}
	ref, _ := member(response, "content", jsonMediaType, "schema", "$ref").(string)
	return correctBodyRef(ref)
}

// schemaFor returns what the body of a reply must fit, or nil if that is not known.
func (s *spec) schemaFor(req *http.Request, status int) (*jsonschema.Schema, error) {
	if s == nil {
		return nil, nil
	}
	o, ok := s.find(req.Method, req.URL.EscapedPath())
	if !ok {
		if status < http.StatusBadRequest {
			return nil, fmt.Errorf("no operation has this method and path, so %d is wrong", status)
		}
		return s.anyError, nil
	}
	for _, key := range []string{strconv.Itoa(status), strconv.Itoa(status/100) + "XX"} {
		if schema, ok := o.replies[key]; ok {
			return schema, nil
		}
	}
	if schema, ok := o.replies["default"]; ok && status >= http.StatusBadRequest {
		return schema, nil
	}
	return nil, fmt.Errorf("%s lists only the statuses %v", o.ID, slices.Sorted(maps.Keys(o.replies)))
}

// find allows one leading segment, a gateway's stage, before the operation's path.
func (s *spec) find(method, path string) (operation, bool) {
	segments := strings.Split(strings.TrimPrefix(path, "/"), "/")
	for _, candidate := range [][]string{segments, segments[1:]} {
		for _, o := range s.operations {
			if o.Method == method && slices.EqualFunc(strings.Split(o.Path[1:], "/"), candidate, segmentFits) {
				return o, true
			}
		}
	}
	return operation{}, false
}

func segmentFits(pattern, segment string) bool {
	return pattern == segment || strings.HasPrefix(pattern, "{") && segment != ""
}

// member follows keys through decoded JSON, and returns nil if one is missing.
func member(value any, keys ...string) any {
	for _, key := range keys {
		members, _ := value.(map[string]any)
		value = members[key]
	}
	return value
}

func object(value any, keys ...string) map[string]any {
	members, _ := member(value, keys...).(map[string]any)
	return members
}
