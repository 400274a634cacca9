package rest

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// listFunctions spells a name as one array of levels, unlike the other listings.
func listFunctions(ctx context.Context, r *request, paging state.PageRequest) (any, error) {
	functions, err := r.call.ListFunctions(ctx, r.namespace(), paging)
	return listing("identifiers", convert(functions.Entries, naming.Ident.Levels), functions.Next), err
}

func loadFunction(ctx context.Context, r *request) (any, error) {
	return functionReply(r.call.LoadFunction(ctx, r.function()))
}

func putFunction(ctx context.Context, r *request, body jsontext.Value) (any, error) {
	if err := checkFunctionMembers(body); err != nil {
		return nil, err
	}
	f, err := metadata.ParseFunction(body)
	if err != nil {
		return nil, err
	}
	return functionReply(r.call.PutFunction(ctx, r.function(), f))
}

func dropFunction(ctx context.Context, r *request, call *catalog.Call) (any, error) {
	return noContent, call.DropFunction(ctx, r.function())
}

func functionReply(f catalog.Function, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return metadataReply(map[string]string{"metadata-location": f.MetadataLocation}, f.Metadata.JSON())
}

// extensionPrefix starts the members of a function that are its author's own. They are kept.
const extensionPrefix = "x-"

// members names those of an object, or of each object in an array. Nil allows any value.
type members map[string]members

// functionMembers is Iceberg's UDF format. metadata.ParseFunction judges the values.
var functionMembers = func() members {
	dataType := members{"type": nil}
	dataType["element"], dataType["key"], dataType["value"] = dataType, dataType, dataType
	dataType["fields"] = members{"name": nil, "type": dataType}
	return members{
		"function-uuid": nil, "format-version": nil, "location": nil, "properties": nil, "secure": nil, "doc": nil,
		"definitions": {
			"definition-id": nil, "specific-name": nil, "function-type": nil, "doc": nil, "current-version-id": nil,
			"parameters": {"name": nil, "type": dataType, "doc": nil}, "return-type": dataType, "return-nullable": nil,
			"versions": {
				"version-id": nil, "timestamp-ms": nil, "deterministic": nil, "on-null-input": nil,
				"representations": {"type": nil, "dialect": nil, "sql": nil},
			},
		},
		"definition-log": {"timestamp-ms": nil, "definition-versions": {"definition-id": nil, "version-id": nil}},
	}
}()

func checkFunctionMembers(body jsontext.Value) error {
	return functionMembers.check(jsontext.NewDecoder(bytes.NewBuffer(body)))
}

// check reads one value.
func (known members) check(d *jsontext.Decoder) error {
	kind := d.PeekKind()
	if known == nil || kind != '{' && kind != '[' {
		return d.SkipValue()
	}
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	next := known.check
	if kind == '{' {
		next = known.checkMember
	}
	for d.PeekKind() != '}' && d.PeekKind() != ']' {
		if err := next(d); err != nil {
			return err
		}
	}
	_, err := d.ReadToken()
	return err
}

func (known members) checkMember(d *jsontext.Decoder) error {
	name, err := d.ReadToken()
	if err != nil {
		return err
	}
	inner, ok := known[name.String()]
	if !ok && !strings.HasPrefix(name.String(), extensionPrefix) {
		return refuseUnknownMember(d.StackPointer(), slices.Sorted(maps.Keys(known)))
	}
	return inner.check(d)
}
