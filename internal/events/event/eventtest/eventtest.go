// Package eventtest checks events against their published JSON Schema.
//
// It may import other packages of events, catalog and the ground.
package eventtest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/test/outside"
)

// Validate fails the test unless detail is an event as the schema describes it.
func Validate(t testing.TB, detail []byte) {
	t.Helper()
	if err := Check(detail); err != nil {
		t.Fatalf("%v\nin %.2000s", err, detail)
	}
}

// Check is stricter than the schema in one way: it refuses a field that the schema
// does not describe, so that none is published undocumented.
func Check(detail []byte) error { return check(closedSchema, detail) }

// CheckMirror is Check for an event of the Glue mirror.
func CheckMirror(detail []byte) error { return check(closedMirrorSchema, detail) }

func check(compiled func() (*jsonschema.Schema, error), detail []byte) error {
	if len(detail) > event.MaxBytes {
		return fmt.Errorf("the event has %d bytes, past the limit of %d", len(detail), event.MaxBytes)
	}
	schema, err := compiled()
	if err != nil {
		return err
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(detail))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

var (
	closedSchema       = sync.OnceValues(func() (*jsonschema.Schema, error) { return compile("event.v1.schema.json") })
	closedMirrorSchema = sync.OnceValues(func() (*jsonschema.Schema, error) { return compile("glue-mirror.v1.schema.json") })
)

func compile(name string) (*jsonschema.Schema, error) {
	file := filepath.Join(outside.Repository(), "events", name)
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	closeObjects(document)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource(file, document); err != nil {
		return nil, err
	}
	return compiler.Compile(file)
}

func closeObjects(schema any) {
	members, _ := schema.(map[string]any)
	for _, member := range members {
		closeObjects(member)
	}
	if members["type"] == "object" && members["additionalProperties"] == nil {
		members["additionalProperties"] = false
	}
}
