// Package stream writes real Parquet files into a table, a few rows to a snapshot, and reads
// them back with iceberg-go.
package stream

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"
	iceio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"
	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/test/icebergio"
	"github.com/serac-catalog/serac/test/rig"
)

// Table is a client's view of a table.
type Table struct {
	// State is as of the last Load or Commit.
	State *table.Table
	IO    *icebergio.IO

	t      testing.TB
	client *rig.Client
	path   string
}

// Open loads a table of a namespace of one level.
func Open(client *rig.Client, files objects.Store, namespace, name string) *Table {
	s := &Table{IO: icebergio.New(client.T.Context(), files, 1<<30), t: client.T, client: client, path: rig.TablePath(namespace, name)}
	s.Load()
	return s
}

// Load reads the table again.
func (s *Table) Load() *table.Table { return s.take(s.client.Get(s.path)) }

// Update commits updates without requirements.
func (s *Table) Update(updates ...rig.Object) { s.take(s.client.Post(s.path, rig.Updates(updates...))) }

func (s *Table) take(reply rig.Reply) *table.Table {
	s.t.Helper()
	var loaded struct{ Metadata json.RawMessage }
	reply.Is(http.StatusOK).Into(&loaded)
	parsed, err := table.ParseMetadataBytes(loaded.Metadata)
	rig.Must(s.t, err)
	s.State = table.New(nil, parsed, "", func(context.Context) (iceio.IO, error) { return s.IO, nil }, nil)
	return s.State
}

// Batch returns rows, given as JSON objects.
func Batch(t testing.TB, schema *iceberg.Schema, withIDs bool, rows ...string) arrow.RecordBatch {
	t.Helper()
	columns, err := table.SchemaToArrowSchema(schema, nil, withIDs, false)
	rig.Must(t, err)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, columns, strings.NewReader("["+strings.Join(rows, ",")+"]"))
	rig.Must(t, err)
	return batch
}

// Write stores rows as one data file for each partition, and commits nothing.
func (s *Table) Write(rows ...string) (files []iceberg.DataFile) {
	s.t.Helper()
	batch := Batch(s.t, s.State.Schema(), true, rows...)
	one := func(yield func(arrow.RecordBatch, error) bool) { yield(batch, nil) }
	for file, err := range table.WriteRecords(s.t.Context(), s.State, batch.Schema(), one) {
		rig.Must(s.t, err)
		files = append(files, file)
	}
	return files
}

// Manifests returns those of the current snapshot.
func (s *Table) Manifests() []iceberg.ManifestFile {
	s.t.Helper()
	if s.State.CurrentSnapshot() == nil {
		return nil
	}
	manifests, err := s.State.CurrentSnapshot().Manifests(s.IO)
	rig.Must(s.t, err)
	return manifests
}

// Commit adds a snapshot for each list of files, which are of one spec and all data or all
// deletes. They go in one request, which is repeated if another writer was first.
func (s *Table) Commit(snapshots ...[]iceberg.DataFile) {
	s.t.Helper()
	for {
		reply := s.client.Post(s.path, s.request(snapshots))
		if reply.Status != http.StatusConflict {
			s.take(reply)
			return
		}
		s.Load()
	}
}

func (s *Table) request(snapshots [][]iceberg.DataFile) rig.Object {
	m := s.State.Metadata()
	manifests, sequence := s.Manifests(), m.LastSequenceNumber()
	var parent *int64
	totals := map[string]string{}
	if current := m.CurrentSnapshot(); current != nil {
		parent, totals = &current.SnapshotID, current.Summary.Properties
	}
	requirements := []rig.Object{{"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": parent}}
	var updates []rig.Object
	for _, files := range snapshots {
		id := rand.Int64()
		snapshot := rig.Object{"snapshot-id": id, "timestamp-ms": time.Now().UnixMilli(), "manifest-list": s.newPath(), "schema-id": m.CurrentSchema().ID}
		if m.Version() > 1 {
			sequence++
			snapshot["sequence-number"] = sequence
		}
		if parent != nil {
			snapshot["parent-snapshot-id"] = *parent
		}
		var list bytes.Buffer
		rig.Must(s.t, iceberg.WriteManifestList(m.Version(), &list, id, parent, &sequence, 0, slices.Insert(manifests, 0, s.manifest(id, files))))
		rig.Must(s.t, s.IO.WriteFile(snapshot["manifest-list"].(string), list.Bytes()))
		var err error
		manifests, err = iceberg.ReadManifestList(&list) // They now have their sequence numbers.
		rig.Must(s.t, err)
		totals = summary(totals, files)
		snapshot["summary"], parent = totals, &id
		updates = append(updates, rig.Object{"action": "add-snapshot", "snapshot": snapshot},
			rig.Object{"action": "set-snapshot-ref", "ref-name": "main", "type": "branch", "snapshot-id": id})
	}
	return rig.Object{"requirements": requirements, "updates": updates}
}

func (s *Table) newPath() string {
	return fmt.Sprintf("%s/metadata/%s.avro", s.State.Location(), uuid.NewString())
}

func (s *Table) manifest(id int64, files []iceberg.DataFile) iceberg.ManifestFile {
	m, kind := s.State.Metadata(), iceberg.ManifestContentData
	if files[0].ContentType() != iceberg.EntryContentData {
		kind = iceberg.ManifestContentDeletes
	}
	var content bytes.Buffer
	w, err := iceberg.NewManifestWriter(m.Version(), &content, *m.PartitionSpecByID(int(files[0].SpecID())), m.CurrentSchema(), id, iceberg.WithManifestWriterContent(kind))
	rig.Must(s.t, err)
	for _, file := range files {
		rig.Must(s.t, w.Add(iceberg.NewManifestEntry(iceberg.EntryStatusADDED, &id, nil, nil, file)))
	}
	rig.Must(s.t, w.Close())
	written, err := w.ToManifestFile(s.newPath(), int64(content.Len()))
	rig.Must(s.t, err)
	rig.Must(s.t, s.IO.WriteFile(written.FilePath(), content.Bytes()))
	return written
}

func summary(parent map[string]string, files []iceberg.DataFile) map[string]string {
	next, added := map[string]string{"operation": "append"}, map[string]int64{}
	for _, file := range files {
		count, rows := "delete-files", "equality-deletes"
		switch next["operation"] = "delete"; file.ContentType() {
		case iceberg.EntryContentData:
			count, rows, next["operation"] = "data-files", "records", "append"
		case iceberg.EntryContentPosDeletes:
			rows = "position-deletes"
		}
		added[count]++
		added[rows] += file.Count()
		added["files-size"] += file.FileSizeBytes()
	}
	for _, name := range []string{"data-files", "records", "files-size", "delete-files", "position-deletes", "equality-deletes"} {
		total, _ := strconv.ParseInt(parent["total-"+name], 10, 64) // The first snapshot has no parent.
		next["total-"+name] = strconv.FormatInt(total+added[name], 10)
	}
	return next
}

// Rows loads the table, and returns its rows, sorted, with their values joined by "|".
func (s *Table) Rows() (rows []string) {
	s.t.Helper()
	_, batches, err := s.Load().Scan().ToArrowRecords(s.t.Context())
	rig.Must(s.t, err)
	for batch, err := range batches {
		rig.Must(s.t, err)
		for i := range int(batch.NumRows()) {
			var values []string
			for _, column := range batch.Columns() {
				values = append(values, column.ValueStr(i))
			}
			rows = append(rows, strings.Join(values, "|"))
		}
	}
	slices.Sort(rows)
	return rows
}
