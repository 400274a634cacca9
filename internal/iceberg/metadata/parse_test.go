package metadata_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/test/outside"
)

const oldestFile = "\xef\xbb\xbf" + `{
  "format-version": 1, "location": "s3://b/t/", "last-updated-ms": 5, "last-column-id": 1, "properties": null,
  "schema": {"type": "struct", "fields": [{"id": 1, "name": "x", "required": true, "type": "double", "write-default": 1}]},
  "partition-spec": [{"name": "x", "transform": "identity", "source-id": 1}],
  "current-snapshot-id": 4,
  "snapshots": [{"snapshot-id": 4, "parent-snapshot-id": null, "timestamp-ms": 5, "manifests": ["a"], "own": null}]
}`

func TestIcebergsOwnFilesLoadOrAreRefusedAsInJava(t *testing.T) {
	for name, fault := range map[string]string{
		"TableMetadataV1Valid": "", "TableMetadataV2Valid": "", "TableMetadataV2ValidMinimal": "", "TableMetadataV3ValidMinimal": "",
		"TableMetadataStatisticsFiles": "", "TableMetadataPartitionStatisticsFiles": "",
		"ValidViewMetadata": "", "ViewMetadataMultipleSQLsForDialect": "",
		"TableMetadataUnsupportedVersion":       "unsupported version",
		"TableMetadataV1MissingSchemaType":      "missing type",
		"TableMetadataV2CurrentSchemaNotFound":  "Cannot find schema",
		"TableMetadataV2MissingLastPartitionId": "last-partition-id must exist",
		"TableMetadataV2MissingPartitionSpecs":  "partition-specs must exist",
		"TableMetadataV2MissingSchemas":         "schemas must exist",
		"TableMetadataV2MissingSortOrder":       "sort-orders must exist",
		"ViewMetadataInvalidCurrentSchema":      "Cannot find current schema",
		"ViewMetadataInvalidCurrentVersion":     "Cannot find current version",
		"ViewMetadataMissingCurrentVersion":     "missing current-version-id",
		"ViewMetadataMissingLocation":           "missing location",
	} {
		t.Run(name, func(t *testing.T) {
			document, err := os.ReadFile(filepath.Join(outside.Path(t, "metadata"), name+".json"))
			succeed(t, err)
			if strings.Contains(name, "View") {
				var view *metadata.View
				view, err = metadata.ParseView(document)
				if err == nil {
					_, err = tryView(t, view, touch)
				}
			} else {
				var table *metadata.Table
				table, err = metadata.ParseTable(document)
				if err == nil {
					_, err = try(t, table, nil, touch)
				}
			}
			if fault == "" {
				succeed(t, err)
			} else {
				refused(t, err, 400, fault)
			}
		})
	}
}

func TestAnOldFileIsCompletedTheSameWayEachTime(t *testing.T) {
	table, err := metadata.ParseTable([]byte(oldestFile))
	succeed(t, err)
	again, err := metadata.ParseTable([]byte(oldestFile))
	succeed(t, err)
	readsBack(t, table)
	expect(t, table.JSON(), paths{
		"table-uuid": `"` + again.UUID() + `"`, "location": `"s3://b/t"`, "properties": "{}", "schemas/0/schema-id": "0",
		"schemas/0/fields/0/write-default": "1.0", "partition-specs/0/fields/0/field-id": "1000", "last-partition-id": "1000",
		"sort-orders/0/order-id": "0", "refs/main/snapshot-id": "4", "last-updated-ms": "5",
		"snapshots/0": `{"snapshot-id":4,"timestamp-ms":5,"manifests":["a"],"own":null}`,
	})
	if len(table.UUID()) != len(tableUUID) {
		t.Errorf("the UUID is %q", table.UUID())
	}
}

func edited(t *testing.T, replacements ...string) (*metadata.Table, error) {
	t.Helper()
	return metadata.ParseTable([]byte(strings.NewReplacer(replacements...).Replace(string(withHistory(t).JSON()))))
}

func TestACommitKeepsUnknownMembersByteForByte(t *testing.T) {
	const own = `"own" : [1.10, null, 12345678901234567890123, "\u00e9\"\\"] ,`
	var replacements []string
	for _, anchor := range []string{`"table-uuid"`, `"manifest-list"`, `"type":"branch"`, `"schema-id"`, `"spec-id"`, `"order-id"`, `"metadata-file"`} {
		replacements = append(replacements, anchor, own+anchor)
	}
	base, err := edited(t, replacements...)
	succeed(t, err)
	want := paths{}
	for _, path := range []string{"own", "snapshots/1", "refs/main", "schemas/0", "partition-specs/0", "sort-orders/0", "metadata-log/0"} {
		want[path] = at(t, base.JSON(), path)
	}
	next := commit(t, base, addSnapshot(4, 1), setMain(3), setRef("v", "tag", 4), addSchema(extraColumn), upgrade(3))
	// Wiping the base shows that the new table holds none of its buffer.
	clear(base.JSON())
	expect(t, commit(t, next, touch).JSON(), want)
}

func TestLogsFromTheFutureDoNotBlockCommits(t *testing.T) {
	base, err := edited(t, "1800000000000", "1900000000000", "179999999999", "189999999999")
	succeed(t, err)
	expect(t, commit(t, base, setMain(1)).JSON(), paths{"last-updated-ms": "1800000000000", "snapshot-log/0": logged(nowMS, 1)})
}

func TestInconsistentFilesAreRefused(t *testing.T) {
	for message, edit := range map[string][]string{
		"runs backwards":             {`"last-updated-ms":1800000000000`, `"last-updated-ms":1`},
		"does not match main":        {`"current-snapshot-id":3`, `"current-snapshot-id":2`},
		"greater than last sequence": {`"last-sequence-number":3`, `"last-sequence-number":2`},
		"the id 1 is repeated":       {`"m","snapshot-id":2`, `"m","snapshot-id":1`},
		"for reference main":         {`"m","snapshot-id":3`, `"m","snapshot-id":9`},
		"default partition spec":     {`"default-spec-id":0`, `"default-spec-id":1`},
	} {
		_, err := edited(t, edit...)
		refused(t, err, 400, message)
	}
}

func TestCheckJSONNamesTheCauseAndPosition(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	succeed(t, metadata.CheckJSON([]byte(nested(metadata.MaxJSONDepth))))
	for _, c := range [][2]string{
		{" ", "no value"},
		{`{"a":1,"a":2}`, "byte 7, in $/a: duplicate"},
		{`{"a":`, "unexpected EOF"},
		{"[\"\xff\"]", "invalid UTF-8"},
		{`{} {}`, "byte 2: more text"},
		{nested(metadata.MaxJSONDepth + 1), "byte 512: nested deeper"},
		{nested(100_000), "byte 512: nested deeper"},
		{`{"` + strings.Repeat("k", metadata.MaxKeyBytes+1) + `":1}`, "a name is longer"},
		{strings.Repeat("1", metadata.MaxNumberBytes+1), "a number is longer"},
		{`"` + string(bytes.Repeat([]byte("s"), metadata.MaxStringBytes+1)) + `"`, "a string is longer"},
	} {
		refused(t, metadata.CheckJSON([]byte(c[0])), 400, c[1])
	}
}
