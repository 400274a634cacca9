package health_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/maintenance/health"
	"github.com/serac-catalog/serac/internal/maintenance/selection"
	"github.com/serac-catalog/serac/internal/objects"
)

// failing is a storage whose every read ends in one way.
type failing struct {
	objects.Store
	err error
}

func (f failing) Get(context.Context, objects.Location, int64) ([]byte, error) { return nil, f.err }

// check judges a table whose manifest list is too long to read, unless the subject has a storage.
func check(t *testing.T, s health.Subject) []health.Finding {
	if s.Files == nil {
		s.Files = failing{err: objects.ErrTooLarge}
	}
	s.Log = slog.New(slog.DiscardHandler)
	return health.Check(t.Context(), s, time.UnixMilli(1000))
}

func TestFindingsWithoutManifests(t *testing.T) {
	const (
		deletes, old = 1, 2
		tiny         = `"total-data-files":"412","total-files-size":"1265664"`
		byID         = `{"source-id":1,"field-id":1000,"name":"id","transform":"identity"}`
		age          = "history.expire.max-snapshot-age-ms"
	)
	type policy = map[string]string
	earlier := health.Subject{Report: selection.Report{At: time.UnixMilli(0).UTC(), Snapshot: 1, Outlook: &selection.Outlook{DataFiles: 1, DataBytes: 9, DeleteFiles: 3, Spent: 2}}}
	for name, c := range map[string]struct {
		format                    int
		summary, spec, properties string
		subject                   health.Subject
		check                     int
		status                    string
		text, obstacle            string
	}{
		"tiny files":            {summary: tiny, status: health.Attention, text: "412 data files average 3 KiB; the target is 512 MiB"},
		"a target that is met":  {summary: tiny, subject: health.Subject{Policy: policy{"write.target-file-size-bytes": "4096"}}, status: health.Unknown, text: "too many files"},
		"partitions":            {summary: tiny, spec: byID, status: health.Unknown, text: "dry run finds out"},
		"a removed field":       {summary: tiny, spec: `]},{"spec-id":1,"fields":[` + byID, status: health.Unknown, text: "dry run finds out"},
		"one may be large":      {summary: `"total-data-files":"5","total-files-size":"800000000"`, status: health.Unknown, text: "dry run finds out"},
		"five are small":        {summary: `"total-data-files":"6","total-files-size":"800000000"`, status: health.Attention, text: "6 data files"},
		"no totals":             {summary: `"total-data-files":"many"`, status: health.Unknown, text: "dry run finds out"},
		"an earlier report":     {summary: tiny, spec: byID, subject: earlier, status: health.OK, text: "1 data file of 9 B; the target is 512 MiB. That was at 1970-01-01T00:00:00Z"},
		"its deletes":           {summary: tiny, subject: earlier, check: deletes, status: health.Attention, text: "3 delete files, 2 of no use. That was at"},
		"files since":           {summary: tiny, subject: earlier, status: health.Attention, text: "412"},
		"no deletes since":      {summary: `"total-delete-files":"0"`, subject: earlier, check: deletes, status: health.OK, text: "No delete files"},
		"the storage fails":     {summary: tiny, spec: byID, subject: health.Subject{Files: failing{err: errors.New("down")}}, status: health.Unknown, text: "The storage failed"},
		"a missing list":        {summary: tiny, spec: byID, subject: health.Subject{Files: failing{err: objects.ErrNotFound}, ShowsFiles: true}, status: health.Unknown, text: "cannot be read", obstacle: `"/t/2" is missing`},
		"a bad target":          {summary: tiny, subject: health.Subject{Policy: policy{"write.target-file-size-bytes": "big"}}, status: health.Unknown, text: "cannot be read", obstacle: `is "big"`},
		"a bad switch":          {summary: tiny, subject: health.Subject{Policy: policy{"serac.maintenance.compact": "yes"}}, status: health.Attention, text: "use true or false"},
		"format 3":              {format: 3, summary: tiny, status: health.Attention, text: "412"},
		"ORC":                   {summary: tiny, properties: `"write.format.default":"orc"`, status: health.Attention, text: "412", obstacle: "only Parquet"},
		"read-only":             {summary: tiny, subject: health.Subject{WhyNotRun: "read-only"}, status: health.Attention, text: "412", obstacle: "read-only"},
		"merging deletes none":  {summary: tiny, subject: health.Subject{WhyKeepFiles: "gc"}, status: health.Attention, text: "412"},
		"format 1 has no count": {format: 1, summary: tiny, check: deletes, status: health.OK, text: "No delete files"},
		"uncounted deletes":     {summary: tiny, check: deletes, status: health.Unknown, text: "dry run finds out"},
		"young snapshots":       {summary: tiny, check: old, status: health.OK, text: "2 snapshots, none past retention"},
		"old snapshots":         {summary: tiny, subject: health.Subject{Policy: policy{age: "1"}, WhyKeepFiles: "gc"}, check: old, status: health.Attention, text: "1 of 2 snapshots past retention", obstacle: "gc"},
		"kept by number":        {summary: tiny, subject: health.Subject{Policy: policy{age: "1", "history.expire.min-snapshots-to-keep": "2"}}, check: old, status: health.OK, text: "none"},
		"a bad age":             {summary: tiny, subject: health.Subject{Policy: policy{age: "-1"}}, check: old, status: health.Unknown, text: "cannot be read", obstacle: age},
		"encrypted":             {summary: tiny, properties: `"encryption.key-id":"k"`, check: old, status: health.OK, text: "none", obstacle: "encrypted"},
	} {
		c.subject.Table = parse(t, cmp.Or(c.format, 2), c.properties, c.spec, c.summary)
		f := check(t, c.subject)[c.check]
		if f.Status != c.status || !strings.Contains(f.Text+f.Advice, c.text) || !strings.Contains(f.Obstacle, c.obstacle) || (f.Obstacle == "") != (c.obstacle == "") {
			t.Errorf("%s: %+v", name, f)
		}
	}
}

// parse returns a table with two snapshots, and one earlier metadata file in its log.
func parse(t *testing.T, format int, properties, spec, summary string) *metadata.Table {
	t.Helper()
	table, err := metadata.ParseTable(fmt.Appendf(nil, `{"format-version":%d,"table-uuid":"9c12d441-03fe-4693-9a96-a0705ddf69c1","location":"s3://lake/t",
		"last-updated-ms":1,"last-column-id":1,"last-sequence-number":0,"next-row-id":0,"last-partition-id":1000,"properties":{%s},
		"current-schema-id":0,"schemas":[{"schema-id":0,"type":"struct","fields":[{"id":1,"name":"id","type":"long","required":false}]}],
		"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[%s]}],"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],
		"metadata-log":[{"timestamp-ms":1,"metadata-file":"/t/earlier"}],
		"current-snapshot-id":2,"snapshots":[{"snapshot-id":1,"timestamp-ms":1,"manifest-list":"/t/1"},
		{"snapshot-id":2,"parent-snapshot-id":1,"timestamp-ms":1,"manifest-list":"/t/2","summary":{"operation":"append",%s}}]}`, format, properties, spec, summary))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestMetadataFilesPileUpWhileNothingDeletesThem(t *testing.T) {
	const trims, both, onlyTrim = `"write.metadata.delete-after-commit.enabled":"TRUE"`, "Set serac.maintenance.orphans=true", "Set write.metadata.delete"
	auto := map[string]string{"serac.maintenance": "auto"}
	for name, c := range map[string]struct {
		file, properties               string
		subject                        health.Subject
		status, text, advice, obstacle string
	}{
		"all in the log":    {file: "t/metadata/00001-a", status: health.OK, text: "2 metadata files, none beyond"},
		"a few":             {file: "t/metadata/00100-a", status: health.OK, text: "Up to 99 metadata files"},
		"many":              {status: health.Attention, text: "Up to 100 metadata files", advice: both},
		"no number":         {file: "t/metadata/first", status: health.Unknown, text: "does not say"},
		"commits delete":    {properties: trims, status: health.OK, text: "Commits delete"},
		"the job deletes":   {subject: health.Subject{Policy: auto}, status: health.OK, text: "The job orphans deletes"},
		"files stay":        {properties: trims, subject: health.Subject{Policy: auto, WhyKeepFiles: "gc"}, status: health.Attention, text: "100", obstacle: "gc"},
		"another's commits": {properties: trims, subject: health.Subject{WhyNotRun: "read-only", WhyKeepFiles: "read-only"}, status: health.OK, text: "Commits delete", obstacle: "read-only"},
		"encrypted":         {properties: `"encryption.key-id":"k"`, subject: health.Subject{Policy: auto}, status: health.Attention, text: "100", advice: onlyTrim, obstacle: "encrypted"},
		"elsewhere":         {file: "apart/00101-a", subject: health.Subject{Policy: auto}, status: health.Attention, text: "100", advice: onlyTrim, obstacle: "outside"},
	} {
		c.subject.Table = parse(t, 2, c.properties, "", `"a":"b"`)
		c.subject.MetadataLocation = "s3://lake/" + cmp.Or(c.file, "t/metadata/00101-a") + ".metadata.json"
		f := check(t, c.subject)[3]
		has := func(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }
		if f.Status != c.status || !has(f.Text, c.text) || !has(f.Advice, c.advice) || !has(f.Obstacle, c.obstacle) {
			t.Errorf("%s: %+v", name, f)
		}
	}
}
