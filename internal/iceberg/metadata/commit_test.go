package metadata_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

const assertCreate = `{"type":"assert-create"}`

func TestRequirementsHoldOrConflict(t *testing.T) {
	base := withHistory(t)
	for _, c := range []struct{ start, holds, fails, message string }{
		{`"assert-table-uuid","uuid":`, `"` + tableUUID + `"`, `"x"`, "UUID does not match"},
		{`"assert-ref-snapshot-id","ref":"main","snapshot-id":`, "3", "2", "branch main has changed: expected id 2 != 3"},
		{`"assert-ref-snapshot-id","ref":"main","snapshot-id":`, "3", "null", "branch main was created concurrently"},
		{`"assert-ref-snapshot-id","ref":"v","snapshot-id":`, "null", "2", "branch or tag v is missing"},
		{`"assert-last-assigned-field-id","last-assigned-field-id":`, "2", "1", "last assigned field id changed"},
		{`"assert-current-schema-id","current-schema-id":`, "0", "1", "current schema changed"},
		{`"assert-last-assigned-partition-id","last-assigned-partition-id":`, "999", "1", "last assigned partition id changed"},
		{`"assert-default-spec-id","default-spec-id":`, "0", "1", "default partition spec changed"},
		{`"assert-default-sort-order-id","default-sort-order-id":`, "0", "1", "default sort order changed"},
	} {
		_, err := try(t, base, all(`{"type":`+c.start+c.holds+`}`), touch)
		succeed(t, err)
		_, err = try(t, base, all(`{"type":`+c.start+c.fails+`}`, assertCreate), setMain(9))
		refused(t, err, 409, "Requirement failed: "+c.message)
	}
	_, err := try(t, base, all(assertCreate))
	refused(t, err, 409, "Requirement failed: table already exists")
	_, err = try(t, base, all(`{"type":"assert-view-uuid","uuid":"x"}`))
	refused(t, err, 400, "Unknown table requirement")
}

func TestACreatingCommitKeepsTheClientsIDsAndVersion(t *testing.T) {
	table, err := try(t, nil, all(assertCreate), `{"action":"assign-uuid","uuid":"`+otherUUID+`"}`, upgrade(1),
		addSchema(extraColumn, idColumn), useLastSchema, addSpec(bucketByID), useLastSpec,
		`{"action":"add-snapshot","snapshot":{"snapshot-id":1,"timestamp-ms":1,"manifests":["a"]}}`, setMain(1))
	succeed(t, err)
	expect(t, table.JSON(), paths{
		"table-uuid": `"` + otherUUID + `"`, "format-version": "1", "schema/fields/0/id": "7", "partition-spec/0/field-id": "1000",
		"location": `"s3://b/t"`, "metadata-log": "[]", "snapshots/0/manifests": `["a"]`, "last-sequence-number": "",
	})
	_, err = try(t, table, nil, addSnapshot(2, 1))
	refused(t, err, 400, "must be 0 in v1")
	_, err = try(t, table, nil, addSpec(`{"source-id":7,"field-id":1005,"name":"x","transform":"identity"}`))
	refused(t, err, 400, "sequential IDs")
	expect(t, commit(t, table, upgrade(2)).JSON(), paths{"schema": "", "partition-spec": "", "last-sequence-number": "0"})
	_, err = try(t, nil, all(assertCreate), touch)
	refused(t, err, 400, "no schema")
	_, err = try(t, nil, nil, addSchema(idColumn))
	refused(t, err, 400, "does not exist")
}

func TestARepeatHasAllItsSnapshotsInTheTable(t *testing.T) {
	base := withHistory(t)
	for _, c := range []struct {
		updates []string
		want    bool
	}{
		{all(addSnapshot(1, 1), addSnapshot(2, 1), setMain(2)), true},
		{all(addSnapshot(3, 1), addSnapshot(4, 1)), false},
		{all(strings.Replace(addSnapshot(3, 1), `"m"`, `"other"`, 1)), false},
		{all(setMain(3)), false},
	} {
		parsed, err := metadata.ParseCommit(nil, values(c.updates...))
		succeed(t, err)
		if parsed.Repeats(base) != c.want || parsed.Repeats(nil) {
			t.Errorf("Repeats is not %v for %s", c.want, c.updates)
		}
	}
}

func TestDiffNamesWhatChanged(t *testing.T) {
	before := commit(t, withHistory(t), setRef("old", "tag", 1))
	after := commit(t, before, addSnapshot(4, 7), setMain(4), setRef("a", "branch", 2), removeSnapshot(1), touch,
		`{"action":"remove-snapshot-ref","ref-name":"old"}`, addSpec(bucketByID), useLastSpec, addSchema(extraColumn))
	id := func(n int64) *int64 { return &n }
	want := metadata.Difference{
		Refs: []metadata.RefMove{
			{Name: "main", Type: "branch", From: id(3), To: id(4)}, {Name: "a", Type: "branch", To: id(2)}, {Name: "old", Type: "tag", From: id(1)},
		},
		Added:            []metadata.Snapshot{{ID: 4, Parent: id(3), SequenceNumber: 4, TimestampMS: 7}},
		RemovedSnapshots: 1, Spec: true, Properties: true,
	}
	got := metadata.Diff(before, after)
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(metadata.Snapshot{})); diff != "" {
		t.Fatal(diff)
	}
	if s := got.Added[0]; !cmp.Equal(s.Summary(), map[string]string{"operation": "append"}) || s.ManifestList() != "m" {
		t.Errorf("the added snapshot has the summary %v and the list %q", s.Summary(), s.ManifestList())
	}
	if got := metadata.Diff(nil, before); len(got.Added) != 3 || !got.Schema {
		t.Errorf("a new table differs by %+v", got)
	}
}

func TestRefsOnlyKeepsNamedSnapshotsAndTheLog(t *testing.T) {
	table := commit(t, withHistory(t), setRef("v", "tag", 2), setStatistics)
	expect(t, table.RefsOnlyJSON(), paths{
		"snapshots/0/snapshot-id": "2", "snapshots/1/snapshot-id": "3", "snapshots/2": "", "statistics": "[]", "snapshot-log/0/snapshot-id": "1",
	})
	expect(t, commit(t, table, touch).JSON(), paths{"snapshots/0/snapshot-id": "1", "statistics/0": statistics})
}
