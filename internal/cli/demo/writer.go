package demo

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/v1"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

const mainBranch = "main"

// definition is what a table starts as.
type definition struct {
	namespace     []string
	name, comment string
	// columns are numbered in their order, from 1.
	columns     []column
	partitioned []object
}

// column has a kind that is a primitive type's name, or a nested type as an object.
type column struct {
	name string
	kind any
	doc  string
}

func (d definition) path() string { return client.TablePath(d.namespace, d.name) }

func schemaOf(columns []column) object { return structOf(1, columns) }

// structOf numbers columns from firstID.
func structOf(firstID int, columns []column) object {
	fields := make([]object, len(columns))
	for i, c := range columns {
		fields[i] = object{"id": firstID + i, "name": c.name, "type": c.kind, "required": false, "doc": c.doc}
	}
	return object{"type": "struct", "fields": fields}
}

// writer makes one commit after another to a table. After a failure it does nothing, so
// that a history reads as a list of steps with one check at its end.
type writer struct {
	// definition follows the changes that the writer makes to the columns.
	definition
	as *client.Client
	// at is the time that new snapshots are given.
	at     time.Time
	branch string
	table  *metadata.Table
	// rows has those of each data file that the writer has made, by path. It can delete no others.
	rows map[string][]object
	err  error
}

func newWriter(as *client.Client, d definition) *writer {
	d.columns = slices.Clone(d.columns)
	return &writer{definition: d, as: as, branch: mainBranch, rows: map[string][]object{}}
}

func create(ctx context.Context, as *client.Client, d definition) *writer {
	body := object{"name": d.name, "schema": schemaOf(d.columns), "properties": object{"comment": d.comment}}
	if d.partitioned != nil {
		body["partition-spec"] = object{"fields": d.partitioned}
	}
	w := newWriter(as, d)
	w.err = w.send(ctx, http.MethodPost, client.NamespacePath(d.namespace)+"/tables", body)
	return w
}

func load(ctx context.Context, as *client.Client, d definition) *writer {
	w := newWriter(as, d)
	w.err = w.send(ctx, http.MethodGet, d.path(), nil)
	return w
}

// send makes a request whose reply is the table.
func (w *writer) send(ctx context.Context, method, path string, body any) error {
	var reply struct{ Metadata json.RawMessage }
	err := w.as.Do(ctx, method, path, nil, body, &reply)
	if err != nil {
		return err
	}
	w.table, err = metadata.ParseTable(reply.Metadata)
	return err
}

// by says who makes the next commits, and the time that their snapshots bear.
func (w *writer) by(as *client.Client, at time.Time) *writer {
	w.as, w.at = as, at
	return w
}

// done returns the first failure.
func (w *writer) done() error {
	if w.err != nil {
		return fmt.Errorf("write %s.%s: %w", strings.Join(w.namespace, "."), w.name, w.err)
	}
	return nil
}

// commit sends updates, and requires that the writer's branch has not moved.
func (w *writer) commit(ctx context.Context, updates ...object) {
	if w.err != nil {
		return
	}
	unmoved := object{"type": "assert-ref-snapshot-id", "ref": w.branch, "snapshot-id": nil}
	if head, exists := w.table.Ref(w.branch); exists {
		unmoved["snapshot-id"] = head
	}
	requirements := []object{{"type": "assert-table-uuid", "uuid": w.table.UUID()}, unmoved}
	w.err = w.send(ctx, http.MethodPost, w.path(), object{"requirements": requirements, "updates": updates})
}

// append commits one snapshot, in which each list of rows has files of its own.
func (w *writer) append(ctx context.Context, lists ...[]object) { w.change(ctx, "append", nil, lists) }

// overwrite puts rows in the place of those that match.
func (w *writer) overwrite(ctx context.Context, match filter, rows []object) {
	w.change(ctx, "overwrite", match, [][]object{rows})
}

func (w *writer) delete(ctx context.Context, match filter) { w.change(ctx, "delete", match, nil) }

// change commits a snapshot that deletes the rows that match, if match is not nil, and adds others.
func (w *writer) change(ctx context.Context, operation string, match filter, added [][]object) {
	if w.err != nil {
		return
	}
	s := newSnapshot(w)
	snapshot, err := s.write(ctx, operation, match, added)
	w.err = err
	w.commit(ctx, object{"action": "add-snapshot", "snapshot": snapshot}, setRef("branch", w.branch, s.id))
}

// setColumn adds or changes the column with a field id.
func (w *writer) setColumn(ctx context.Context, id int, change func(*column)) {
	if id > len(w.columns) {
		w.columns = append(w.columns, column{})
	}
	change(&w.columns[id-1])
	w.commit(ctx, object{"action": "add-schema", "schema": schemaOf(w.columns)}, object{"action": "set-current-schema", "schema-id": -1})
}

// addPartitionField makes a new default spec.
func (w *writer) addPartitionField(ctx context.Context, field object) {
	w.partitioned = append(slices.Clone(w.partitioned), field)
	w.commit(ctx, object{"action": "add-spec", "spec": object{"spec-id": len(w.partitioned) - 1, "fields": w.partitioned}}, object{"action": "set-default-spec", "spec-id": -1})
}

// ref makes a branch or a tag at the head of main.
func (w *writer) ref(ctx context.Context, kind, name string) {
	if w.err != nil {
		return
	}
	head, _ := w.table.Ref(mainBranch)
	w.commit(ctx, setRef(kind, name, head))
}

func setRef(kind, name string, snapshotID int64) object {
	return object{"action": "set-snapshot-ref", "ref-name": name, "type": kind, "snapshot-id": snapshotID}
}
