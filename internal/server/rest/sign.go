package rest

import (
	"context"
	"maps"
	"net/http"

	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/server/vending"
)

// signingConfig is empty: the route and the caller's token say all that a signer needs.
type signingConfig struct {
	Properties map[string]string   `json:"properties"`
	Headers    map[string][]string `json:"headers"`
}

// withSigning adds the signer to a table's storageConfig.
func (r *request) withSigning(id naming.Ident, config map[string]string) delegation {
	route := r.tableRoute(id, "sign")
	maps.Copy(config, map[string]string{
		"s3.remote-signing-enabled": "true",
		"signer.endpoint":           route,
		"s3.signer.endpoint":        route,
		// PyIceberg signs remotely with this signer and this FileIO alone.
		"s3.signer":  "S3V4RestSigner",
		"py-io-impl": "pyiceberg.io.fsspec.FsspecFileIO",
	})
	return delegation{Signing: &signingConfig{}, Config: config}
}

func signRequest(ctx context.Context, r *request, body vending.Request) (any, error) {
	scope, err := r.call.TableScope(ctx, r.table())
	if refusal.ReasonOf(err) == refusal.NoSuchTable {
		// The protocol has no 404 here.
		return nil, refusal.New(refusal.Forbidden, "%v", err)
	}
	if err != nil {
		return nil, err
	}
	if !r.server.Storage.Signs(r.call.DB.Warehouse) || len(vending.InS3(scope)) == 0 {
		return nil, badRequest("No requests are signed for this table: that needs a table in S3, and a storage role or --sign-requests")
	}
	if body.Region == "" || body.URI == "" || body.Method == "" {
		return nil, badRequest(`Invalid request: signing needs "region", "uri" and "method"`)
	}
	signature, err := r.server.Storage.Sign(ctx, r.call, scope, body)
	if err != nil {
		return nil, err
	}
	answer, err := replyOf(map[string]any{"uri": body.URI, "headers": signature.Headers})
	// On "private", Java reuses a signature for 30 seconds, whatever the headers and the body.
	answer.header = http.Header{"Cache-Control": {"no-cache"}}
	if signature.Reusable {
		answer.header.Set("Cache-Control", "private")
	}
	return answer, err
}
