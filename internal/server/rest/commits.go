package rest

import (
	"context"
	"crypto/sha256"
	"encoding/hex"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

type commitRequest struct {
	Identifier   *api.Identifier `json:"identifier"`
	Requirements rawList         `json:"requirements"`
	Updates      rawList         `json:"updates"`
}

func (c commitRequest) parse() (*metadata.Commit, error) {
	// A misspelt member, ignored like other unknown ones, would drop the commit's
	// updates or its requirements, and still be answered 200.
	if c.Updates == nil || c.Requirements == nil {
		return nil, badRequest(`Invalid request: a commit needs "requirements" and "updates"`)
	}
	return metadata.ParseCommit(c.Requirements, c.Updates)
}

func updateTable(ctx context.Context, r *request, body commitRequest) (any, error) {
	commit, err := body.parse()
	if err != nil {
		return nil, err
	}
	if err := r.agreeWith(body.Identifier, r.table); err != nil {
		return nil, err
	}
	table, err := r.call.CommitTable(ctx, r.table(), commit)
	if err != nil {
		return nil, err
	}
	answer, err := committedReply(table)
	return r.tagged(answer, table, false, r.undelegated(ctx, table)), err
}

func committedReply(table catalog.Table) (reply, error) {
	return metadataReply(map[string]string{"metadata-location": table.MetadataLocation}, table.Metadata.JSON())
}

type transactionRequest struct {
	Changes []commitRequest `json:"table-changes"`
}

func commitTransaction(ctx context.Context, r *request, body transactionRequest) (any, error) {
	if body.Changes == nil {
		return nil, badRequest(`Invalid request: a transaction needs "table-changes"`)
	}
	commits := make([]catalog.TableCommit, len(body.Changes))
	for i, change := range body.Changes {
		if change.Identifier == nil {
			return nil, badRequest(`Invalid request: /table-changes/%d needs an "identifier"`, i)
		}
		commit, err := change.parse()
		if err != nil {
			return nil, err
		}
		commits[i] = catalog.TableCommit{Ident: identOf(change.Identifier), Commit: commit}
	}
	digest := sha256.Sum256(r.body)
	return noContent, r.call.CommitTransaction(ctx, commits, hex.EncodeToString(digest[:12]))
}
