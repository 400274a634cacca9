package rest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"slices"
	"strings"

	"github.com/serac-catalog/serac/internal/catalog"
)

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
