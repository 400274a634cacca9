package compact_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/iceberg-go"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/compact"
	"github.com/serac-catalog/serac/internal/maintenance/target"
	"github.com/serac-catalog/serac/test/killpoints"
	"github.com/serac-catalog/serac/test/rig"
	"github.com/serac-catalog/serac/test/stream"
)

const (
	idColumn   = `{"id":1,"name":"id","type":"int","required":false}`
	zoneColumn = `{"id":2,"name":"zone","type":"string","required":false}`
	setting    = "serac.maintenance.compact."
)

type counts = map[string]int64

// lake is one table, whose small files are due at once.
type lake struct {
	*killpoints.Site
	*stream.Table
	t *testing.T
}

func schemaOf(columns ...string) json.RawMessage {
	return json.RawMessage(`{"type":"struct","fields":[` + strings.Join(columns, ",") + `]}`)
}

func specOf(source int, name, transform string) rig.Object {
	return rig.Object{"fields": []rig.Object{{"source-id": source, "field-id": 1000, "name": name, "transform": transform}}}
}

func byZone() rig.Object { return rig.Object{"partition-spec": specOf(2, "zone", "identity")} }

// newLake takes what to add to the request that creates the table, and pairs of properties.
func newLake(t *testing.T, more rig.Object, properties ...string) *lake {
	return lakeAt(t, killpoints.NewSite(t, rig.Local(t)), more, properties...)
}

func lakeAt(t *testing.T, s *killpoints.Site, more rig.Object, properties ...string) *lake {
	t.Helper()
	set := rig.Object{setting + "quiet-ms": "0", setting + "min-files": "2", "serac.maintenance.manifests.min-files": "2"}
	for i := 0; i < len(properties); i += 2 {
		set[properties[i]] = properties[i+1]
	}
	request := rig.Object{"schema": schemaOf(idColumn, zoneColumn), "properties": set}
	maps.Copy(request, more)
	s.Client.CreateNamespace("db").Is(200)
	s.Client.CreateTable("db", "t", request).Is(200)
	return &lake{s, stream.Open(s.Client, s.Objects, "db", "t"), t}
}

// add appends one file of these ids.
func (l *lake) add(zone string, ids ...int) iceberg.DataFile {
	var rows []string
	for _, id := range ids {
		rows = append(rows, fmt.Sprintf(`{"id":%d,"zone":%q}`, id, zone))
	}
	return l.addRows(rows...)
}

func (l *lake) addRows(rows ...string) iceberg.DataFile {
	files := l.Write(rows...)
	l.Commit(files)
	return files[0]
}

// parquet stores a file as another writer might, in the partition of beside.
func (l *lake) parquet(content iceberg.ManifestEntryContent, beside iceberg.DataFile, schema *iceberg.Schema, withIDs bool, rows ...string) *iceberg.DataFileBuilder {
	batch := stream.Batch(l.t, schema, withIDs, rows...)
	var out bytes.Buffer
	w, err := pqarrow.NewFileWriter(batch.Schema(), &out, nil, pqarrow.DefaultWriterProps())
	rig.Must(l.t, err)
	rig.Must(l.t, w.Write(batch))
	rig.Must(l.t, w.Close())
	path := l.State.Location() + "/data/" + uuid.NewString() + ".parquet"
	rig.Must(l.t, l.IO.WriteFile(path, out.Bytes()))
	return l.describe(content, beside, path, iceberg.ParquetFile, batch.NumRows(), int64(out.Len()))
}

func (l *lake) describe(content iceberg.ManifestEntryContent, beside iceberg.DataFile, path string, format iceberg.FileFormat, rows, size int64) *iceberg.DataFileBuilder {
	spec := l.State.Metadata().PartitionSpecByID(int(beside.SpecID()))
	b, err := iceberg.NewDataFileBuilder(*spec, content, path, format, beside.Partition(), nil, nil, rows, size)
	rig.Must(l.t, err)
	return b
}

func (l *lake) commitOne(b *iceberg.DataFileBuilder) iceberg.DataFile {
	l.Commit([]iceberg.DataFile{b.Build()})
	return b.Build()
}

// deleteAt deletes one position in each file. As in Java's, the bounds name a single file.
func (l *lake) deleteAt(position int, files ...iceberg.DataFile) iceberg.DataFile {
	var rows []string
	for _, f := range files {
		rows = append(rows, fmt.Sprintf(`{"file_path":%q,"pos":%d}`, f.FilePath(), position))
	}
	b := l.parquet(iceberg.EntryContentPosDeletes, files[0], iceberg.PositionalDeleteSchema, true, rows...)
	if bounds := map[int][]byte{2147483546: []byte(files[0].FilePath())}; len(files) == 1 {
		b.LowerBoundValues(bounds).UpperBoundValues(bounds)
	}
	return l.commitOne(b)
}

func (l *lake) deleteID(beside iceberg.DataFile, id any) {
	schema, err := l.State.Schema().Select(true, "id")
	rig.Must(l.t, err)
	l.commitOne(l.parquet(iceberg.EntryContentEqDeletes, beside, schema, true, fmt.Sprintf(`{"id":%v}`, id)).EqualityFieldIDs([]int{1}))
}

func (l *lake) evolve(columns ...string) {
	l.Update(rig.Object{"action": "add-schema", "schema": schemaOf(columns...)}, rig.Object{"action": "set-current-schema", "schema-id": -1})
}

func (l *lake) repartition(spec rig.Object) {
	l.Update(rig.Object{"action": "add-spec", "spec": spec}, rig.Object{"action": "set-default-spec", "spec-id": -1})
}

func (l *lake) moveMain(snapshot int64) {
	l.Update(rig.Object{"action": "set-snapshot-ref", "ref-name": "main", "type": "branch", "snapshot-id": snapshot})
}

func (l *lake) runWith(job maintenance.Job, options maintenance.Options, config ...func(*state.Config)) maintenance.Result {
	l.t.Helper()
	result, err := killpoints.Maintain(l.t.Context(), l.Catalog(config...), job, "db", "t", options)
	rig.Must(l.t, err)
	return withoutBytes(result)
}

func withoutBytes(result maintenance.Result) maintenance.Result {
	delete(result.Counts, "added-bytes")
	delete(result.Counts, "removed-bytes")
	return result
}

func (l *lake) run(job maintenance.Job) maintenance.Result { return l.runWith(job, l.Options()) }

// ask runs a job as someone's request does.
func (l *lake) ask(job maintenance.Job) maintenance.Result {
	options := l.Options()
	options.Requested = true
	return l.runWith(job, options)
}

// during runs a job, and has something happen after the job has read the table.
func (l *lake) during(job maintenance.Job, happen func()) maintenance.Result {
	l.t.Helper()
	call, err := l.Catalog().BeginMaintenance(l.t.Context(), item.DefaultWarehouse)
	rig.Must(l.t, err)
	table, err := target.Open(l.t.Context(), call, naming.Ident{Namespace: naming.Namespace{"db"}, Name: "t"})
	rig.Must(l.t, err)
	happen()
	result, err := job.Run(l.t.Context(), table, l.Options())
	rig.Must(l.t, err)
	return withoutBytes(result)
}

// compacts checks that a run replaces so many files, that it keeps the rows, and that the next does nothing.
func (l *lake) compacts(removed, added, deletes int64) maintenance.Result {
	l.t.Helper()
	before := l.Rows()
	result := l.run(compact.Data{})
	want := counts{"removed-data-files": removed, "added-data-files": added, "removed-delete-files": deletes}
	maps.DeleteFunc(want, func(_ string, n int64) bool { return n == 0 })
	if diff := cmp.Diff(want, result.Counts); diff != "" {
		l.t.Fatalf("skipped: %q, -want +got:\n%s", result.Skipped, diff)
	}
	equal(l.t, before, l.Rows())
	l.checkTotals()
	equal(l.t, nil, l.run(compact.Data{}).Counts)
	return result
}

func (l *lake) live() (entries []iceberg.ManifestEntry) {
	l.Load()
	for _, m := range l.Manifests() {
		for entry, err := range m.Entries(l.IO, true) {
			rig.Must(l.t, err)
			entries = append(entries, entry)
		}
	}
	return entries
}

func (l *lake) checkTotals() {
	l.t.Helper()
	want := counts{"data-files": 0, "records": 0, "files-size": 0, "delete-files": 0, "position-deletes": 0, "equality-deletes": 0}
	for _, entry := range l.live() {
		f := entry.DataFile()
		want[[]string{"data-files", "delete-files", "delete-files"}[f.ContentType()]]++
		want[[]string{"records", "position-deletes", "equality-deletes"}[f.ContentType()]] += f.Count()
		want["files-size"] += f.FileSizeBytes()
	}
	for name, total := range want {
		equal(l.t, name+"="+strconv.FormatInt(total, 10), name+"="+l.State.CurrentSnapshot().Summary.Properties["total-"+name])
	}
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func says(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Fatalf("got %q, want %q in it", text, want)
	}
}
