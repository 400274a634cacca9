package rest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

func listTables(ctx context.Context, r *request, paging state.PageRequest) (any, error) {
	tables, err := r.call.ListTables(ctx, r.namespace(), paging)
	return identifiersReply(tables), err
}

type createTableRequest struct {
	Name       string         `json:"name"`
	Location   string         `json:"location"`
	Schema     jsontext.Value `json:"schema"`
	Spec       jsontext.Value `json:"partition-spec"`
	Order      jsontext.Value `json:"write-order"`
	Stage      bool           `json:"stage-create"`
	Properties api.Properties `json:"properties"`
}

func createTable(ctx context.Context, r *request, body createTableRequest) (any, error) {
	table, err := r.call.CreateTable(ctx, catalog.NewTable{
		Ident:    r.named(body.Name),
		Location: body.Location,
		Stage:    body.Stage,
		Definition: metadata.TableDefinition{
			Schema: body.Schema, Spec: body.Spec, Order: body.Order, Properties: body.Properties.Values(),
		},
	})
	if err != nil {
		return nil, err
	}
	return r.tableReply(table, false, r.delegateNew(ctx, r.named(body.Name), table))
}

func registerTable(ctx context.Context, r *request, body api.Register) (any, error) {
	table, err := r.call.RegisterTable(ctx, r.named(body.Name), body.MetadataLocation, body.Overwrite)
	if err != nil {
		return nil, err
	}
	return r.tableReply(table, false, r.delegateNew(ctx, r.named(body.Name), table))
}

func unregisterTable(ctx context.Context, r *request) (any, error) {
	table, err := r.call.UnregisterTable(ctx, r.table())
	if err != nil {
		return nil, err
	}
	return committedReply(table)
}

func tableExists(ctx context.Context, r *request) (any, error) {
	return noContent, r.call.CheckTable(ctx, r.table())
}

func dropTable(ctx context.Context, r *request) (any, error) {
	purge, purgeErr := r.flag("purgeRequested")
	call, callErr := conditionalCall(r)
	if err := cmp.Or(purgeErr, callErr); err != nil {
		return nil, err
	}
	return noContent, call.DropTable(ctx, r.table(), purge)
}

// renaming returns the handler that renames a table or a view.
func renaming(rename func(*catalog.Call, context.Context, naming.Ident, naming.Ident) error) handler {
	return withBody(func(ctx context.Context, r *request, body api.Rename) (any, error) {
		call, err := conditionalCall(r)
		if err != nil {
			return nil, err
		}
		if body.Source == nil || body.Destination == nil {
			return nil, badRequest(`Invalid request: a rename needs "source" and "destination"`)
		}
		return noContent, rename(call, ctx, identOf(body.Source), identOf(body.Destination))
	})
}

func loadTable(ctx context.Context, r *request) (any, error) {
	snapshots := strings.ToLower(r.query.Get("snapshots"))
	if snapshots != "" && snapshots != "all" && snapshots != "refs" {
		return nil, badRequest("Invalid snapshots %.40q: it must be all or refs", snapshots)
	}
	refsOnly := snapshots == "refs"
	var (
		d       delegation
		failure error
	)
	table, err := r.call.LoadTable(ctx, r.table(), func(table catalog.Table) bool {
		d, failure = r.delegate(ctx, r.table(), table)
		if failure != nil || len(r.Header.Values("If-None-Match")) == 0 {
			return failure != nil
		}
		// "*" does not say which keys the client has.
		return r.holds(r.etag(table, refsOnly, d)) || d.Credentials == nil && d.Signing == nil && r.holds("*")
	})
	if err := cmp.Or(err, failure); err != nil {
		return nil, err
	}
	if table.Metadata == nil {
		return r.tagged(reply{status: http.StatusNotModified}, table, refsOnly, d), nil
	}
	return r.tableReply(table, refsOnly, d)
}

// tableReply is the answer to a load, a create or a registration.
func (r *request) tableReply(table catalog.Table, refsOnly bool, d delegation) (any, error) {
	document := table.Metadata.JSON()
	if refsOnly {
		document = table.Metadata.RefsOnlyJSON()
	}
	// The tag leaves the mode out: the revision covers it, and a 304 reads no metadata.
	told := d
	told.Config = withPlanningMode(d.Config, table.Metadata.Properties())
	answer, err := metadataReply(struct {
		MetadataLocation string `json:"metadata-location,omitempty"`
		delegation
	}{table.MetadataLocation, told}, document)
	answer = r.tagged(answer, table, refsOnly, d)
	if d.Credentials != nil {
		answer = answer.secret()
	}
	return answer, err
}

func (r *request) tagged(answer reply, table catalog.Table, refsOnly bool, d delegation) reply {
	if table.MetadataLocation != "" {
		// Java looks for the header under this spelling alone.
		answer.header = http.Header{"ETag": {r.etag(table, refsOnly, d)}}
	}
	return answer
}

// etag covers everything that a load's reply depends on. That includes the keys, so
// a 304 goes only to a client that has the ones it would be given.
func (r *request) etag(table catalog.Table, refsOnly bool, d delegation) string {
	// Strings and a bool always marshal.
	inputs, _ := marshal([]any{table.Revision, refsOnly, d.Config, r.Header.Values(delegationHeader)})
	digest := sha256.Sum256(inputs)
	return `"` + hex.EncodeToString(digest[:16]) + `"`
}

// holds reports whether the client says that it has the reply with this tag.
func (r *request) holds(etag string) bool {
	return slices.ContainsFunc(r.headerList("If-None-Match"), func(held string) bool {
		return strings.Trim(strings.TrimPrefix(held, "W/"), `"`) == strings.Trim(etag, `"`)
	})
}
