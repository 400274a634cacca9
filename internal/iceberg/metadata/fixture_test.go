package metadata_test

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

const (
	nowMS     = 1_800_000_000_000
	tableUUID = "11111111-2222-4333-8444-555555555555"
	otherUUID = "99999999-2222-4333-8444-555555555555"

	idColumn   = `{"id":1,"name":"id","required":true,"type":"long"}`
	atColumn   = `{"id":2,"name":"at","required":false,"type":"timestamptz"}`
	bucketByID = `{"source-id":1,"field-id":1000,"name":"b","transform":"bucket[4]"}`
	sortByAt   = `{"source-id":2,"transform":"identity","direction":"asc","null-order":"nulls-last"}`

	useLastSchema = `{"action":"set-current-schema","schema-id":-1}`
	useLastSpec   = `{"action":"set-default-spec","spec-id":-1}`
	useLastOrder  = `{"action":"set-default-sort-order","sort-order-id":-1}`
	touch         = `{"action":"set-properties","updates":{"touched":"yes"}}`
)

// tester is what testing.T, testing.B and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

func change() metadata.Change {
	return metadata.Change{Now: time.UnixMilli(nowMS), BaseLocation: "s3://b/t/base.json", UUID: tableUUID, Location: "s3://b/t"}
}

func values(texts ...string) []jsontext.Value {
	all := make([]jsontext.Value, len(texts))
	for i, text := range texts {
		all[i] = jsontext.Value(text)
	}
	return all
}

func structOf(fields ...string) string {
	return `{"type":"struct","fields":[` + strings.Join(fields, ",") + `]}`
}

func addSchema(fields ...string) string {
	return `{"action":"add-schema","schema":` + structOf(fields...) + `}`
}

func addSpec(fields ...string) string {
	return `{"action":"add-spec","spec":{"spec-id":77,"fields":[` + strings.Join(fields, ",") + `]}}`
}

func addOrder(fields ...string) string {
	return `{"action":"add-sort-order","sort-order":{"order-id":77,"fields":[` + strings.Join(fields, ",") + `]}}`
}

func snapshotWith(members string) string {
	return `{"action":"add-snapshot","snapshot":{"manifest-list":"m",` + members + `}}`
}

// addSnapshot adds a child of id-1 whose sequence number is its id.
func addSnapshot(id, timestamp int64) string {
	return snapshotWith(fmt.Sprintf(`"snapshot-id":%d,"parent-snapshot-id":%d,"sequence-number":%[1]d,"timestamp-ms":%[3]d,`+
		`"summary":{"operation":"append"},"first-row-id":%[1]d,"added-rows":1`, id, id-1, timestamp))
}

func setRef(name, kind string, id int64) string {
	return fmt.Sprintf(`{"action":"set-snapshot-ref","ref-name":%q,"type":%q,"snapshot-id":%d}`, name, kind, id)
}

func setMain(id int64) string { return setRef("main", "branch", id) }

func removeSnapshot(id int64) string {
	return fmt.Sprintf(`{"action":"remove-snapshots","snapshot-ids":[%d]}`, id)
}

func setProperty(key, text string) string {
	return fmt.Sprintf(`{"action":"set-properties","updates":{%q:%q}}`, key, text)
}

func upgrade(version int) string {
	return fmt.Sprintf(`{"action":"upgrade-format-version","format-version":%d}`, version)
}

func succeed(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

func newTable(t tester, version int) *metadata.Table {
	t.Helper()
	table, err := metadata.NewTable(metadata.TableDefinition{
		Schema: jsontext.Value(structOf(idColumn, atColumn)), Properties: map[string]string{"format-version": strconv.Itoa(version)},
	}, change())
	succeed(t, err)
	return table
}

// withHistory returns a v2 table whose main went through snapshots 1, 2 and 3.
func withHistory(t tester) *metadata.Table {
	t.Helper()
	table := newTable(t, 2)
	for id := int64(1); id <= 3; id++ {
		table = commit(t, table, addSnapshot(id, nowMS-10+id), setMain(id))
	}
	return table
}

// try applies a commit, and checks that any result is strict JSON that reads back unchanged.
func try(t tester, base *metadata.Table, requirements []string, updates ...string) (*metadata.Table, error) {
	t.Helper()
	c, err := metadata.ParseCommit(values(requirements...), values(updates...))
	if err != nil {
		return nil, err
	}
	table, err := c.Apply(base, change())
	if err == nil {
		readsBack(t, table)
	}
	return table, err
}

func readsBack(t tester, table *metadata.Table) {
	t.Helper()
	again, err := metadata.ParseTable(bytes.Clone(table.JSON()))
	succeed(t, err)
	if !bytes.Equal(again.JSON(), table.JSON()) {
		t.Fatalf("wrote\n%s\nread back\n%s", table.JSON(), again.JSON())
	}
}

func commit(t tester, base *metadata.Table, updates ...string) *metadata.Table {
	t.Helper()
	table, err := try(t, base, nil, updates...)
	succeed(t, err)
	return table
}

// at returns the text at a path such as "schemas/0/fields", or "" if there is none.
func at(t tester, document []byte, path string) string {
	t.Helper()
	for step := range strings.SplitSeq(path, "/") {
		if i, err := strconv.Atoi(step); err == nil {
			var items []jsontext.Value
			if succeed(t, json.Unmarshal(document, &items)); i >= len(items) {
				return ""
			}
			document = items[i]
			continue
		}
		var members map[string]jsontext.Value
		succeed(t, json.Unmarshal(document, &members))
		document = members[step]
		if document == nil {
			return ""
		}
	}
	return string(document)
}

type paths map[string]string

func expect(t tester, document []byte, want paths) {
	t.Helper()
	for path, text := range want {
		if got := at(t, document, path); got != text {
			t.Fatalf("%s is %s, want %s", path, got, text)
		}
	}
}

// status is the HTTP status that an error stands for, or 0 if it is of neither kind.
func status(err error) int {
	if _, ok := errors.AsType[*metadata.InvalidError](err); ok {
		return 400
	}
	if _, ok := errors.AsType[*metadata.ConflictError](err); ok {
		return 409
	}
	return 0
}

func refused(t tester, err error, wantStatus int, message string) {
	t.Helper()
	if status(err) != wantStatus || !strings.Contains(err.Error(), message) || len(err.Error()) > 600 {
		t.Fatalf("got %d %.700v, want a short %d with %q", status(err), err, wantStatus, message)
	}
}
