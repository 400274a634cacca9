package compact_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/maintenance/compact"
	"github.com/serac-catalog/serac/internal/maintenance/health"
	"github.com/serac-catalog/serac/test/rig"
)

var statusPath = rig.Management + rig.TablePath("db", "t") + "/maintenance"

// findings returns those on small files and on delete files.
func findings(c *rig.Client) []api.Finding {
	var status api.Maintenance
	c.Get(statusPath).Is(200).Into(&status)
	return status.Health[:2]
}

func advises(f api.Finding) bool { return f.Status == health.Attention && f.Obstacle == "" }

// request runs compaction to its end, as a request does, and reports whether main has moved.
func (l *lake) request() (changed bool) {
	before := l.Load().CurrentSnapshot().SnapshotID
	for turn := 0; l.ask(compact.Data{}).More; turn++ {
		if turn == 50 {
			l.t.Fatal("the request does not end")
		}
	}
	return l.Load().CurrentSnapshot().SnapshotID != before
}

// withoutTotals adds a snapshot whose summary is as bare as DuckDB's.
func (l *lake) withoutTotals() {
	parent := l.Load().CurrentSnapshot()
	id := parent.SnapshotID ^ 1
	l.Update(rig.Object{"action": "add-snapshot", "snapshot": rig.Object{
		"snapshot-id": id, "parent-snapshot-id": parent.SnapshotID, "sequence-number": parent.SequenceNumber + 1, "timestamp-ms": parent.TimestampMs,
		"manifest-list": parent.ManifestList, "summary": rig.Object{"operation": "append"},
	}}, rig.Object{"action": "set-snapshot-ref", "ref-name": "main", "type": "branch", "snapshot-id": id})
}

// junk adds a data file of which only its content shows that it cannot be read.
func (l *lake) junk(beside iceberg.DataFile, size int64) string {
	path := l.State.Location() + "/data/" + uuid.NewString() + ".parquet"
	rig.Must(l.t, l.IO.WriteFile(path, make([]byte, size)))
	l.commitOne(l.describe(iceberg.EntryContentData, beside, path, iceberg.ParquetFile, 1, size))
	return path
}

// variedLake has only flaws that metadata and manifests show.
func variedLake(t *testing.T, dice *rand.Rand) *lake {
	oneOf := func(values ...string) string { return values[dice.IntN(len(values))] }
	shape, partitioned := rig.Object{}, dice.IntN(2) == 0
	if partitioned {
		shape = byZone()
	}
	if dice.IntN(3) == 0 {
		shape["write-order"] = rig.Object{"order-id": 1, "fields": []rig.Object{{"source-id": 1, "transform": "identity", "direction": "asc", "null-order": "nulls-first"}}}
	}
	l := newLake(t, shape, setting+"min-files", oneOf("2", "3", "5"), setting+"quiet-ms", oneOf("0", "600000"),
		"write.target-file-size-bytes", oneOf("2500", "20000", "1000000"), setting+"slice-bytes", oneOf("4000", "1000000", "1000000"))
	l.Ruins()
	var files []iceberg.DataFile
	for step := range 1 + dice.IntN(9) {
		if len(files) == 0 || dice.IntN(2) == 0 {
			files = append(files, l.add(oneOf("a", "a", "b"), upTo([]int{1, 5, 30, 1000}[dice.IntN(4)])...))
			continue
		}
		switch f := files[dice.IntN(len(files))]; dice.IntN(9) {
		case 0, 1:
			l.deleteAt(0, f)
		case 2:
			l.deleteAt(0, f, f) // which its bounds do not name
		case 3:
			l.deleteID(f, step)
		case 4:
			l.deleteAt(0, l.Write(`{"id":1,"zone":"a"}`)[0]) // of a file that is not in the table
		case 5:
			l.commitOne(l.describe(iceberg.EntryContentData, f, fmt.Sprint(l.State.Location(), "/", step, ".orc"), iceberg.OrcFile, 1, 9))
		case 6:
			for row := range 10 {
				l.deleteAt(row, f)
			}
		case 7:
			if partitioned = !partitioned; partitioned {
				l.repartition(specOf(2, "zone", "identity"))
			} else {
				l.repartition(rig.Object{"fields": []rig.Object{}})
			}
		case 8:
			l.Update(rig.Object{"action": "set-snapshot-ref", "ref-name": "audit", "type": "branch", "snapshot-id": l.State.CurrentSnapshot().SnapshotID})
		}
	}
	if dice.IntN(3) == 0 {
		l.withoutTotals()
	}
	switch dice.IntN(10) {
	case 0:
		l.Update(rig.SetProperty(setting+"z-order", "id, zone"))
	case 1:
		l.Update(rig.SetProperty(setting+"z-order", "id, place"))
	case 2:
		l.Update(rig.SetProperty("write.format.default", "orc"))
	case 3, 4:
		l.Update(rig.Object{"action": "upgrade-format-version", "format-version": 3})
	}
	return l
}

func TestHealthAdvisesExactlyWhatARequestDoes(t *testing.T) {
	met := map[string]int{}
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			l := variedLake(t, rand.New(rand.NewPCG(seed, 18)))
			before := findings(l.Client)
			previewed := len(l.preview()) > 0
			equal(t, before, findings(l.Client))
			advised, changed := slices.ContainsFunc(before, advises), l.request()
			if advised != changed || previewed != changed {
				t.Fatalf("previewed: %v, changed: %v, after %+v", previewed, changed, before)
			}
			for i, f := range findings(l.Client) {
				if f.Status != health.OK && f.Obstacle == "" || before[i].Status == health.Unknown {
					t.Fatalf("%+v became %+v", before[i], f)
				}
				met[fmt.Sprint(f.Check, " ", before[i].Status, " ", before[i].Obstacle != "")]++
			}
			equal(t, false, l.request())
		})
	}
	for _, check := range []string{"small-files", "delete-files"} {
		for _, verdict := range []string{" ok false", " attention false", " attention true"} {
			if met[check+verdict] == 0 {
				t.Errorf("no table had %s%s: %v", check, verdict, met)
			}
		}
	}
}

// preview returns the counts of a requested dry run.
func (l *lake) preview() counts {
	options := l.Options()
	options.Requested, options.DryRun = true, true
	return l.runWith(compact.Data{}, options).Counts
}

func TestHealthLearnsWhatOnlyARunCanFind(t *testing.T) {
	l := newLake(t, nil)
	l.Ruins()
	path := l.junk(l.add("a", 1), 9)
	equal(t, true, advises(findings(l.Client)[0]))
	equal(t, false, l.request())
	says(t, findings(l.Client)[0].Obstacle, path)

	l.preview()
	equal(t, 1, l.run(compact.Manifests{}).Counts["added-manifests"])
	says(t, findings(l.Client)[0].Obstacle, path)

	l.Load()
	l.add("a", 2)
	equal(t, true, advises(findings(l.Client)[0]))
	equal(t, true, l.request())
	says(t, findings(l.Client)[0].Obstacle, path)
}

func TestFilesThatUnfitOnesKeptApartAreMerged(t *testing.T) {
	l := newLake(t, nil, "write.target-file-size-bytes", "10000")
	l.Ruins()
	for id := range 2 {
		l.junk(l.add("a", id), 4900)
		l.junk(l.live()[0].DataFile(), 4900)
	}
	result := l.ask(compact.Data{})
	equal(t, counts{"removed-data-files": 2, "added-data-files": 1}, result.Counts)
	says(t, result.Skipped, "4 of the small files stay")
	equal(t, false, slices.ContainsFunc(findings(l.Client), advises))
}

func TestAPropertyThatStopsTheWriterIsAnObstacleUntilItChanges(t *testing.T) {
	l := newLake(t, nil, "schema.name-mapping.default", "{")
	l.add("a", 1)
	l.preview()
	l.add("a", 2)
	says(t, findings(l.Client)[0].Obstacle, "not a name mapping")
	l.Update(rig.SetProperty("schema.name-mapping.default", "[]"))
	equal(t, true, advises(findings(l.Client)[0]))
	equal(t, true, l.request())
}

func TestADeleteFileWithoutDataIsAdvisedUntilARunHasReadIt(t *testing.T) {
	l := newLake(t, byZone(), setting+"min-files", "100")
	stays, gone := l.add("a", 1, 2), l.Write(`{"id":1,"zone":"b"}`, `{"id":1,"zone":"c"}`)
	l.deleteAt(0, gone...)
	says(t, findings(l.Client)[1].Text, "1 of no use")
	equal(t, true, l.request())
	l.deleteAt(0, gone[0], stays)
	equal(t, false, l.request())
	equal(t, health.OK, findings(l.Client)[1].Status)
}

func TestALargeTableIsJudgedByTheLastRun(t *testing.T) {
	l := newLake(t, byZone())
	l.Ruins()
	first := l.add("a", 1)
	var many []iceberg.DataFile
	for n := range 50_000 {
		many = append(many, l.describe(iceberg.EntryContentData, first, fmt.Sprint(l.State.Location(), "/data/", n), iceberg.ParquetFile, 1, 9).Build())
	}
	l.Commit(many)
	files := &rig.Files{}
	c := l.Instance(t, files.Watch)
	equal(t, health.Unknown, findings(c)[0].Status)
	equal(t, 2, files.Reads()) // the metadata and the list

	l.preview()
	f := findings(c)[0]
	equal(t, []bool{true, false}, []bool{advises(f), strings.Contains(f.Text, "last looked")})
	says(t, f.Text, "50,001 data files")
	l.add("a", 2)
	says(t, findings(c)[0].Text, "when the job last looked")
}

func TestOnlyReadersSeeReasonsThatQuoteManifests(t *testing.T) {
	for name, spoil := range map[string]func(*lake, iceberg.DataFile) (secret string){
		"an unfit file": func(l *lake, f iceberg.DataFile) string {
			return l.commitOne(l.describe(iceberg.EntryContentData, f, l.State.Location()+"/zone=secret/a.orc", iceberg.OrcFile, 1, 9)).FilePath()
		},
		"a file that a run found unfit": func(l *lake, f iceberg.DataFile) string {
			defer l.request()
			return l.junk(f, 9)
		},
		"a damaged manifest": func(l *lake, _ iceberg.DataFile) string {
			path := l.Manifests()[0].FilePath()
			l.Site.Write(l.t, path, []byte("junk"))
			return path
		},
		"a list outside the table": func(l *lake, _ iceberg.DataFile) string {
			parent, path := l.State.CurrentSnapshot(), l.At("other/list.avro")
			l.Site.Write(l.t, path, l.Read(l.t, parent.ManifestList))
			l.Update(rig.Object{"action": "add-snapshot", "snapshot": rig.Object{
				"snapshot-id": 7, "sequence-number": 2, "timestamp-ms": parent.TimestampMs, "manifest-list": path, "summary": rig.Object{"operation": "append"},
			}})
			l.moveMain(7)
			return path
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLake(t, nil)
			l.Ruins()
			secret := spoil(l, l.add("a", 1))
			says(t, findings(l.Client.Holder("readers", "read", rig.On("db")))[0].Obstacle, secret)
			hidden := findings(l.Client.Holder("onlookers", "describe", rig.On("db")))
			says(t, hidden[0].Obstacle, "only to those who may read")
			equal(t, false, strings.Contains(fmt.Sprint(hidden), secret))
		})
	}
}

func TestHealthSaysUntilWhenAScheduledRunWaits(t *testing.T) {
	l := newLake(t, nil, "serac.maintenance.compact", "true", setting+"quiet-ms", "60000")
	l.add("a", 1)
	l.add("a", 2)
	waits := func(reason string) {
		t.Helper()
		f, result := findings(l.Client)[0], l.run(compact.Data{})
		says(t, f.WaitsFor, reason)
		equal(t, result.NotBefore, f.WaitsUntil)
		equal(t, nil, result.Counts)
	}
	waits("quiet")
	l.Update(rig.Object{"action": "set-snapshot-ref", "ref-name": "audit", "type": "branch", "snapshot-id": l.State.CurrentSnapshot().SnapshotID})
	l.Advance(2 * time.Minute)
	waits(`the branch "audit"`)
	l.Advance(10 * time.Minute)
	equal(t, "", findings(l.Client)[0].WaitsFor)
	l.compacts(2, 1, 0)
}

func TestTheStatusAloneReadsNoManifest(t *testing.T) {
	l := newLake(t, nil)
	l.add("a", 1)
	files := &rig.Files{}
	var status api.Maintenance
	l.Instance(t, files.Watch).Get(statusPath + "?skip-health=true").Is(200).Into(&status)
	equal(t, []int{0, 1}, []int{len(status.Health), files.Reads()})
}

func TestLongPathsCountAgainstTheBudgetAlthoughTheyCompress(t *testing.T) {
	l := newLake(t, byZone())
	l.Ruins()
	first, folder := l.add("a", 1), l.State.Location()+strings.Repeat("/a", 1<<19)
	var files []iceberg.DataFile
	for n := range 50 {
		files = append(files, l.describe(iceberg.EntryContentData, first, fmt.Sprint(folder, n), iceberg.ParquetFile, 1, 9).Build())
	}
	l.Commit(files)
	says(t, findings(l.Client)[0].Text, "too many files")
}
