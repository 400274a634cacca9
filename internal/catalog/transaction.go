package catalog

import (
	"context"

	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/parallel"
	"github.com/serac-catalog/serac/internal/store"
)

// MaxTransactionTables is what fits DynamoDB's 100 actions: a pointer and a journal
// record for each table, a fence and a receipt. A create or a move takes more.
const MaxTransactionTables = (store.MaxActions - 2) / 2

// TableCommit is one table's part of a transaction.
type TableCommit struct {
	Ident  naming.Ident
	Commit *metadata.Commit
}

// CommitTransaction applies commits to several tables, all or none. digest is the same
// for every sending of the request, and differs for any other.
func (c *Call) CommitTransaction(ctx context.Context, commits []TableCommit, digest string) error {
	if len(commits) > MaxTransactionTables {
		return refusal.New(refusal.Invalid, "The transaction has %d tables, and the limit is %d", len(commits), MaxTransactionTables)
	}
	subjects := make([]store.Key, len(commits))
	named := map[store.Key]bool{}
	for i, commit := range commits {
		if err := commit.Ident.Check(); err != nil {
			return err
		}
		subjects[i] = c.DB.Keys.Pointer(journal.Table, commit.Ident)
		if named[subjects[i]] {
			return refusal.New(refusal.Invalid, "The transaction names %s twice; put a table's updates in one change", commit.Ident)
		}
		named[subjects[i]] = true
	}
	var refused *Target
	lastStart := txn.LastStart(ctx)
	_, err := rebasing(ctx, c, digest, func(onConflict conflictRule) (Result, error) {
		return c.Committing().Apply(ctx, subjects, func(ch *Change) (err error) {
			// DuckDB sends every commit here. With several tables, one's updates may rest on another's state.
			ch.Tx.Transaction = digest
			if len(commits) == 1 {
				ch.onConflict = onConflict
			}
			refused, err = ch.commitTables(ctx, commits)
			return err
		})
	})
	_, err = unlessResent(ctx, c, commits, digest, Result{}, err)
	awaitTurn(ctx, c, refused, err, lastStart)
	return err
}

// commitTables returns the table that an error is about, if it is about one.
func (ch *Change) commitTables(ctx context.Context, commits []TableCommit) (*Target, error) {
	ch.tables = len(commits)
	targets := readTargets(ctx, ch.Auth, commits)
	if witness, err := resent(ctx, ch.Auth, targets, ch.Tx.Transaction); witness != nil || err != nil {
		return nil, err
	}
	for _, t := range targets {
		planned := len(ch.Tx.Records)
		if _, err := ch.CommitTable(ctx, t); err != nil {
			return t, err
		}
		// The other tables' updates may rest on this one's requirements.
		if len(ch.Tx.Records) == planned {
			ch.Tx.Add(store.Action{Verb: store.Check, Key: ch.DB.Keys.Pointer(journal.Table, t.Ident), If: t.Pointer.Unchanged()})
		}
	}
	return nil, nil
}

// readTargets leaves errors with their targets, so that the first table's refusal is the one reported.
func readTargets(ctx context.Context, authz *auth.Authorizer, commits []TableCommit) []*Target {
	targets := make([]*Target, len(commits))
	for i, commit := range commits {
		targets[i] = &Target{TableCommit: commit}
	}
	_ = parallel.Every(targets, func(t *Target) error { t.read(ctx, authz); return nil })
	return targets
}
