package demo

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"
	"github.com/go-json-experiment/json/v1"

	"github.com/serac-catalog/serac/internal/api/client"
)

// definition is what a table starts as.
type definition struct {
	namespace     []string
	name, comment string
	// columns are numbered in their order, from 1.
	columns     []column
	partitioned []object
}

type column struct{ name, kind, doc string }

func (d definition) id() table.Identifier { return append(slices.Clone(d.namespace), d.name) }

func schemaOf(columns []column) object {
	fields := make([]object, len(columns))
	for i, c := range columns {
		fields[i] = object{"id": i + 1, "name": c.name, "type": c.kind, "required": false, "doc": c.doc}
	}
	return object{"type": "struct", "fields": fields}
}

// writer makes one commit after another to a table. After a failure it does nothing, so
// that a history reads as a list of steps with one check at its end.
type writer struct {
	remote remote
	table  *table.Table
	id     table.Identifier
	// branch is main if it is empty.
	branch string
	err    error
}

func create(ctx context.Context, as *client.Client, d definition) *writer {
	body := object{"name": d.name, "schema": schemaOf(d.columns), "properties": object{"comment": d.comment}}
	if d.partitioned != nil {
		body["partition-spec"] = object{"fields": d.partitioned}
	}
	w := &writer{remote: remote{as: as}, id: d.id()}
	w.table, w.err = w.remote.table(ctx, w.id, http.MethodPost, client.NamespacePath(d.namespace)+"/tables", body)
	return w
}

func load(ctx context.Context, as *client.Client, d definition) *writer {
	w := &writer{remote: remote{as: as}, id: d.id()}
	w.table, w.err = w.remote.LoadTable(ctx, w.id)
	return w
}

// by says who makes the next commits, and the time that their snapshots bear.
func (w *writer) by(as *client.Client, at time.Time) *writer {
	w.remote = remote{as, at}
	return w
}

// done returns the first failure.
func (w *writer) done() error {
	if w.err != nil {
		return fmt.Errorf("write %s: %w", strings.Join(w.id, "."), w.err)
	}
	return nil
}

func (w *writer) commit(ctx context.Context, change func(*table.Transaction) error) {
	if w.err != nil {
		return
	}
	tx := w.table.NewTransaction()
	if w.branch != "" {
		tx = w.table.NewTransactionOnBranch(w.branch)
	}
	w.err = change(tx)
	if w.err == nil {
		w.table, w.err = tx.Commit(ctx)
	}
}

// append commits one snapshot, in which each list of rows has files of its own.
func (w *writer) append(ctx context.Context, lists ...[]object) {
	w.commit(ctx, func(tx *table.Transaction) error {
		var files []iceberg.DataFile
		for _, rows := range lists {
			batch, err := w.batch(rows)
			if err != nil {
				return err
			}
			one := func(yield func(arrow.RecordBatch, error) bool) { yield(batch, nil) }
			for file, err := range table.WriteRecords(ctx, w.table, batch.Schema(), one) {
				if err != nil {
					return err
				}
				files = append(files, file)
			}
		}
		return tx.AddDataFiles(ctx, files, nil, table.WithoutDuplicateCheck(), table.WithoutAutoNameMapping())
	})
}

// overwrite puts rows in the place of those that match.
func (w *writer) overwrite(ctx context.Context, match iceberg.BooleanExpression, rows []object) {
	w.commit(ctx, func(tx *table.Transaction) error {
		batch, err := w.batch(rows)
		if err != nil {
			return err
		}
		reader, err := array.NewRecordReader(batch.Schema(), []arrow.RecordBatch{batch})
		if err != nil {
			return err
		}
		return tx.Overwrite(ctx, reader, nil, table.WithOverwriteFilter(match))
	})
}

func (w *writer) delete(ctx context.Context, match iceberg.BooleanExpression) {
	w.commit(ctx, func(tx *table.Transaction) error { return tx.Delete(ctx, match, nil) })
}

func (w *writer) alter(ctx context.Context, change func(*table.UpdateSchema) *table.UpdateSchema) {
	w.commit(ctx, func(tx *table.Transaction) error { return change(tx.UpdateSchema(true, false)).Commit() })
}

// ref makes a branch or a tag at the head of main.
func (w *writer) ref(ctx context.Context, kind table.RefType, name string) {
	if w.err != nil {
		return
	}
	update := object{"action": "set-snapshot-ref", "ref-name": name, "type": kind, "snapshot-id": w.table.CurrentSnapshot().SnapshotID}
	w.table, w.err = w.remote.table(ctx, w.id, http.MethodPost, tablePath(w.id), object{"requirements": []object{}, "updates": []object{update}})
}

// batch takes from each row the columns that the table has at present.
func (w *writer) batch(rows []object) (arrow.RecordBatch, error) {
	columns, err := table.SchemaToArrowSchema(w.table.Schema(), nil, true, false)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(rows)
	if err != nil {
		return nil, err
	}
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, columns, bytes.NewReader(text))
	return batch, err
}

// remote is the catalog as iceberg-go's tables see it. iceberg-go's own REST client will
// not do, since it cannot date a snapshot.
type remote struct {
	as *client.Client
	// at is the time that new snapshots are given.
	at time.Time
}

func tablePath(id table.Identifier) string { return client.TablePath(id[:len(id)-1], id[len(id)-1]) }

func (r *remote) LoadTable(ctx context.Context, id table.Identifier) (*table.Table, error) {
	return r.table(ctx, id, http.MethodGet, tablePath(id), nil)
}

func (r *remote) CommitTable(ctx context.Context, id table.Identifier, requirements []table.Requirement, updates []table.Update) (table.Metadata, string, error) {
	dated := slices.Clone(updates)
	for i, update := range updates {
		if update.Action() != table.UpdateAddSnapshot {
			continue
		}
		snapshot, err := addedSnapshot(update)
		if err != nil {
			return nil, "", err
		}
		snapshot.TimestampMs = r.at.UnixMilli()
		dated[i] = table.NewAddSnapshotUpdate(snapshot)
	}
	body := object{"requirements": append([]table.Requirement{}, requirements...), "updates": dated}
	committed, err := r.table(ctx, id, http.MethodPost, tablePath(id), body)
	if err != nil {
		return nil, "", err
	}
	return committed.Metadata(), committed.MetadataLocation(), nil
}

// addedSnapshot goes through JSON because the update's type is not exported.
func addedSnapshot(update table.Update) (*table.Snapshot, error) {
	text, err := json.Marshal(update)
	if err != nil {
		return nil, err
	}
	var added struct{ Snapshot table.Snapshot }
	return &added.Snapshot, json.Unmarshal(text, &added)
}

// table sends a request whose reply is a table.
func (r *remote) table(ctx context.Context, id table.Identifier, method, path string, body any) (*table.Table, error) {
	var reply struct {
		Location string `json:"metadata-location"`
		Metadata json.RawMessage
	}
	if err := r.as.Do(ctx, method, path, nil, body, &reply); err != nil {
		return nil, err
	}
	metadata, err := table.ParseMetadataBytes(reply.Metadata)
	if err != nil {
		return nil, err
	}
	return table.New(id, metadata, reply.Location, func(context.Context) (io.IO, error) { return io.LocalFS{}, nil }, r), nil
}
