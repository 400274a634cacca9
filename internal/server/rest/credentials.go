package rest

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/server/vending"
)

const (
	delegationHeader = "X-Iceberg-Access-Delegation"
	vendedKeys       = "vended-credentials"
	remoteSigning    = "remote-signing"
)

// delegation is how a client is to reach a table's files.
type delegation struct {
	Config      map[string]string   `json:"config"`
	Credentials []storageCredential `json:"storage-credentials,omitempty"`
	Signing     *signingConfig      `json:"remote-signing-config,omitzero"`
}

type storageCredential struct {
	Prefix string            `json:"prefix"`
	Config map[string]string `json:"config"`
}

func loadCredentials(ctx context.Context, r *request) (any, error) {
	scope, err := r.call.TableScope(ctx, r.table())
	if err != nil {
		return nil, err
	}
	if !r.server.Storage.Vends(r.call.DB.Warehouse) || len(vending.InS3(scope)) == 0 {
		return nil, badRequest("No keys are handed out for this table: that needs a table in S3 that shares no location, in a warehouse with a storage role")
	}
	d, err := r.withKeys(ctx, r.table(), scope, r.storageConfig(ctx, "", scope))
	if errors.Is(err, vending.ErrPolicyTooLarge) {
		return nil, badRequest("No keys can be handed out: %v. Ask for %s instead, which PyIceberg can use only with a bearer token", err, remoteSigning)
	}
	if err != nil {
		return nil, err
	}
	answer, err := replyOf(map[string]any{"storage-credentials": d.Credentials})
	return answer.secret(), err
}

// asksFor reports whether the client named a way of delegation. One that did not may
// have keys of its own, which ours would replace.
func (r *request) asksFor(way string) bool {
	return slices.ContainsFunc(r.headerList(delegationHeader), func(asked string) bool { return strings.EqualFold(asked, way) })
}

// getsKeys is also true of a client that asks for signatures and could not fetch them.
func (r *request) getsKeys() bool {
	return (r.asksFor(vendedKeys) || r.asksFor(remoteSigning) && !r.canReachSigner()) && r.server.Storage.Vends(r.call.DB.Warehouse)
}

func (r *request) getsSignatures() bool {
	return r.asksFor(remoteSigning) && r.canReachSigner() && r.server.Storage.Signs(r.call.DB.Warehouse)
}

// undelegated leaves a client to its own keys.
func (r *request) undelegated(ctx context.Context, table catalog.Table) delegation {
	return delegation{Config: r.storageConfig(ctx, table.MetadataLocation, table.Scope)}
}

// delegate gives a client what it asks for, and prefers keys.
func (r *request) delegate(ctx context.Context, id naming.Ident, table catalog.Table) (delegation, error) {
	plain := r.undelegated(ctx, table)
	if len(vending.InS3(table.Scope)) == 0 {
		return plain, nil
	}
	if r.getsKeys() {
		d, err := r.withKeys(ctx, id, table.Scope, plain.Config)
		if !errors.Is(err, vending.ErrPolicyTooLarge) {
			return d, err
		}
		// The table must still load, or nobody could move it.
		r.warnOfNoKeys(ctx, err)
	}
	if r.getsSignatures() {
		return r.withSigning(id, plain.Config), nil
	}
	return plain, nil
}

// delegateNew is delegate for a table that has just been made, so it cannot fail.
func (r *request) delegateNew(ctx context.Context, id naming.Ident, table catalog.Table) delegation {
	// A staged table has no metadata file to say where it is.
	table.MetadataLocation = cmp.Or(table.MetadataLocation, table.Metadata.Location())
	plain := r.undelegated(ctx, table)
	if !r.getsKeys() && !r.getsSignatures() {
		return plain
	}
	d, err := r.delegateInScope(ctx, id, table)
	if err == nil {
		return d
	}
	r.warnOfNoKeys(ctx, err)
	if r.getsKeys() {
		// Java asks there when it has no keys.
		maps.Copy(plain.Config, r.refreshConfig(r.tableRoute(id, "credentials")))
		return plain
	}
	return r.withSigning(id, plain.Config)
}

func (r *request) delegateInScope(ctx context.Context, id naming.Ident, table catalog.Table) (delegation, error) {
	scope, err := r.call.TableScope(ctx, id)
	if err != nil {
		return delegation{}, err
	}
	table.Scope = scope
	return r.delegate(ctx, id, table)
}

func (r *request) warnOfNoKeys(ctx context.Context, cause error) {
	r.server.Log.LogAttrs(ctx, slog.LevelWarn, "could not hand out keys", slog.String("request_id", r.caller.RequestID), slog.Any("error", cause))
}

const refreshProperty = "client.refresh-credentials-endpoint"

// withKeys adds keys to a table's storageConfig.
func (r *request) withKeys(ctx context.Context, id naming.Ident, scope auth.Scope, config map[string]string) (delegation, error) {
	keys, err := r.server.Storage.Keys(ctx, r.call, scope)
	if err != nil {
		return delegation{}, err
	}
	maps.Copy(config, r.refreshConfig(r.tableRoute(id, "credentials")))
	maps.Copy(config, map[string]string{
		"s3.access-key-id":               keys.AccessKeyID,
		"s3.secret-access-key":           keys.SecretAccessKey,
		"s3.session-token":               keys.SessionToken,
		"s3.session-token-expires-at-ms": strconv.FormatInt(keys.Expires.UnixMilli(), 10),
	})
	if r.asksFor(remoteSigning) && !r.canReachSigner() {
		// This overrides a signer in the client's own settings, which would leave the keys unused.
		config["s3.signer"] = ""
	}
	// Java's refresh fails unless there is exactly one entry.
	return delegation{Config: config, Credentials: []storageCredential{{commonFolder(vending.InS3(scope)), config}}}, nil
}

func commonFolder(locations []objects.Location) string {
	folder := locations[0]
	for _, at := range locations {
		if at.Bucket != folder.Bucket {
			return "s3://"
		}
		for !folder.Contains(at) {
			folder = folder.Parent()
		}
	}
	return folder.String()
}

// tableRoute is relative to the catalog's URI, which only the client knows.
func (r *request) tableRoute(id naming.Ident, last string) string {
	segments := []string{"v1", r.call.DB.Warehouse.Name, "namespaces", strings.Join(id.Namespace, levelSeparator), "tables", id.Name, last}
	return strings.Join(convert(segments, func(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }), "/")
}

// clientDefaults make the clients that do not ask for keys by themselves, Java's among
// them, ask. A client's own setting wins over a default.
func (r *request) clientDefaults(ctx context.Context) map[string]string {
	config := r.storageConfig(ctx, "", auth.Scope{})
	if len(config) > 0 && r.isFrom(javaWithoutChecksums) {
		// A bucket with Object Lock takes no upload without one.
		config["s3.checksum-enabled"] = "true"
	}
	if r.server.Storage.Vends(r.call.DB.Warehouse) {
		config["header."+delegationHeader] = vendedKeys
	}
	return config
}

// storageConfig tells a client how to reach a table's files, in its bucket's region. Without a
// metadata file or a location in S3, it is that of the warehouse. The caller may change it.
func (r *request) storageConfig(ctx context.Context, metadataLocation string, scope auth.Scope) map[string]string {
	warehouse := r.call.DB.Warehouse
	config := map[string]string{}
	maps.Copy(config, warehouse.ClientProperties)
	if endpoint := config["s3.endpoint"]; endpoint != "" && strings.HasPrefix(r.UserAgent(), "ClickHouse/") {
		// Without the slash, it looks for the metadata file under the table's path twice over.
		config["s3.endpoint"] = strings.TrimRight(endpoint, "/") + "/"
	}
	if r.server.Storage == nil || len(config) == 0 {
		return config
	}
	file, _ := objects.Parse(metadataLocation) // a staged table has none
	places := vending.InS3(auth.Scope{Locations: append([]objects.Location{file}, scope.Locations...)})
	if len(places) == 0 {
		// Only a warehouse with a root in S3 has ClientProperties.
		places = vending.InS3(auth.Scope{Locations: warehouse.Roots})[:1]
	}
	regions := convert(places, func(at objects.Location) string { return r.server.Storage.Files().Region(ctx, at.Bucket) })
	config["client.region"], config["s3.region"] = regions[0], regions[0]
	if len(slices.Compact(regions)) > 1 {
		// Java reads the first, and PyIceberg the second.
		config["s3.cross-region-access-enabled"], config["s3.resolve-region"] = "true", "true"
	}
	return config
}
