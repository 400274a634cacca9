package planner_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/planner"
	"github.com/serac-catalog/serac/test/bigtable"
	"github.com/serac-catalog/serac/test/rig"
)

// crafted is a table partitioned by its string column "part", whose manifests a test writes as other engines have.
type crafted struct {
	*scene
	table   rig.Table
	version int
	spec    metadata.Spec
	written int
}

func craft(t *testing.T, config planner.Config, version int, moreFields string) *crafted {
	c := &crafted{scene: newScene(t, rig.Local(t), config), version: version}
	c.table = c.CreateTable("db", "t", rig.Object{
		"schema":         json.RawMessage(`{"type":"struct","fields":[{"id":1,"name":"part","type":"string","required":false}` + moreFields + `]}`),
		"partition-spec": json.RawMessage(`{"fields":[{"source-id":1,"name":"part","transform":"identity"}]}`),
		"properties":     rig.Object{"format-version": fmt.Sprint(version)},
	}).Is(http.StatusOK).Table()
	c.useSpec(0)
	return c
}

func (c *crafted) useSpec(id int) {
	parsed, err := metadata.ParseTableFile(c.rig.Read(c.T, c.table.MetadataLocation))
	rig.Must(c.T, err)
	c.spec, err = parsed.Spec(id)
	rig.Must(c.T, err)
}

// file returns one of ten rows, in the partition that is the first letter of its name.
func (c *crafted) file(content int32, name string) manifest.File {
	f := manifest.File{Content: content, Path: c.table.Metadata.Location + "/data/" + name, Format: "parquet", Rows: 10, Size: 1}
	for range c.spec.Fields {
		f.Partition = append(f.Partition, manifest.Value{Bytes: name[:1]})
	}
	return f
}

// manifest writes one that is listed with the given content, whatever its files are.
func (c *crafted) manifest(content int32, files ...manifest.File) manifest.Listed {
	w, err := manifest.NewWriter(c.spec, c.version, content, 1)
	rig.Must(c.T, err)
	for _, f := range files {
		rig.Must(c.T, w.Add(&manifest.Entry{Status: manifest.Added, SnapshotID: 1, SequenceNumber: manifest.Unassigned, FileSequenceNumber: manifest.Unassigned, File: f}))
	}
	c.written++
	written, m, err := w.Finish(fmt.Sprintf("%s/metadata/m%d.avro", c.table.Metadata.Location, c.written))
	rig.Must(c.T, err)
	c.rig.Write(c.T, m.Path, written)
	return m
}

// commit adds the snapshot 1, after change has seen it.
func (c *crafted) commit(change func(snapshot rig.Object), manifests ...manifest.Listed) {
	commit := rig.Append(c.table, 1)
	snapshot := commit["updates"].([]rig.Object)[0]["snapshot"].(rig.Object)
	list, _, err := manifest.List{FormatVersion: c.version, Manifests: manifests}.EncodeAt(1, metadata.Place{SequenceNumber: 1})
	rig.Must(c.T, err)
	c.rig.Write(c.T, snapshot["manifest-list"].(string), list)
	if change != nil {
		change(snapshot)
	}
	c.rig.Ruins()
	c.Post(table, commit).Is(http.StatusOK)
}

// wantTasks compares each task's file, partition and delete files.
func (c *crafted) wantTasks(request, want string) {
	c.T.Helper()
	pages := []bigtable.Plan{bigtable.Submit(c.Client, table, request)}
	for _, name := range pages[0].Pages {
		var page bigtable.Plan
		c.Post(table+"/tasks", rig.Object{"plan-task": name}).Is(http.StatusOK).Into(&page)
		pages = append(pages, page)
	}
	var tasks []string
	for _, page := range pages {
		for _, task := range page.Tasks {
			text := task.File.Path + string(task.File.Partition)
			for _, i := range task.Deletes {
				text += "-" + page.Deletes[i].Path
			}
			tasks = append(tasks, text)
		}
	}
	if got := strings.NewReplacer(c.table.Metadata.Location+"/data/", "", `"`, "").Replace(strings.Join(tasks, " ")); got != want {
		c.T.Errorf("%s: got %s, want %s", request, got, want)
	}
}

func TestATableWithDefaultsOfAnyTypeIsPlanned(t *testing.T) {
	fields := ""
	for i, pair := range [][2]string{
		{`"boolean"`, `true`}, {`"long"`, `9223372036854775807`}, {`"double"`, `1.5`}, {`"decimal(9,2)"`, `"1.50"`}, {`"date"`, `"2020-01-02"`},
		{`"time"`, `"01:02:03"`}, {`"timestamptz"`, `"2020-01-02T03:04:05+00:00"`}, {`"timestamp_ns"`, `"2020-01-02T03:04:05.000000001"`},
		{`"uuid"`, `"f79c3e09-677c-4bbd-a479-3f349cb785e7"`}, {`"fixed[2]"`, `"0AFF"`}, {`"binary"`, `"0AFF"`}, {`"variant"`, `null`}, {`"geometry"`, `null`},
		{`{"type":"list","element-id":50,"element":"int","element-required":false}`, `null`},
		{`{"type":"map","key-id":51,"key":"string","value-id":52,"value":"int","value-required":false}`, `null`},
		{`{"type":"struct","fields":[{"id":53,"name":"x","type":"int","required":false,"initial-default":1}]}`, `null`},
	} {
		fields += fmt.Sprintf(`,{"id":%d,"name":"c%d","required":false,"type":%s,"initial-default":%s,"write-default":%[4]s}`, i+2, i, pair[0], pair[1])
	}
	c := craft(t, planner.Config{}, 3, fields)
	c.commit(func(s rig.Object) { s["first-row-id"], s["added-rows"] = 0, 10 }, c.manifest(manifest.Data, c.file(manifest.Data, "a1")))
	c.wantTasks(`{"select":["c13.element","c14.value"],"stats-fields":["c11"],"filter":{"type":"eq","term":"c15.x","value":1}}`, "a1[a]")
}

func TestAListsCountsLoseNoRows(t *testing.T) {
	c := craft(t, planner.Config{}, 2, "")
	overstated, empty := c.manifest(manifest.Data, c.file(manifest.Data, "a1")), c.manifest(manifest.Data, c.file(manifest.Data, "b1"))
	*overstated.AddedRows, *empty.AddedFiles = 1000, 0
	c.commit(func(s rig.Object) { s["summary"].(rig.Object)["total-delete-files"] = "0" }, overstated, empty, c.manifest(manifest.Data, c.file(manifest.Data, "c1")))
	c.wantTasks(`{}`, "a1[a] b1[b] c1[c]")
	c.wantTasks(`{"min-rows-requested":11}`, "a1[a] b1[b]")
}

func TestAnEntrysContentCountsAndNotItsLists(t *testing.T) {
	for _, deletesListedAs := range []int32{manifest.Data, manifest.PositionDeletes} {
		c := craft(t, planner.Config{PageBytes: 1}, 2, "")
		c.commit(nil,
			c.manifest(manifest.Data, c.file(manifest.Data, "a1"), c.file(manifest.Data, "a2"), c.file(manifest.Data, "b1")),
			c.manifest(manifest.Data, c.file(manifest.Data, "b2")),
			c.manifest(deletesListedAs, c.file(manifest.PositionDeletes, "a-deletes")),
			c.manifest(manifest.PositionDeletes, c.file(manifest.Data, "c1")))
		for _, request := range []string{`{}`, `{"min-rows-requested":1}`} {
			c.wantTasks(request, "a1[a]-a-deletes a2[a]-a-deletes b1[b] b2[b] c1[c]")
		}
	}
}

func TestAPlanThatStartsAgainMayReplaceAPageWithAShorterOne(t *testing.T) {
	c := craft(t, planner.Config{PageBytes: 1 << 20}, 2, "")
	// Each task takes 440 KB that gzip can only halve, so two share a page and need two items.
	dice := rand.NewChaCha8([32]byte{})
	large := func(content int32, name string) manifest.File {
		f := c.file(content, name)
		f.KeyMetadata = make([]byte, 220_000)
		_, _ = dice.Read(f.KeyMetadata) // It never fails.
		return f
	}
	c.commit(nil, c.manifest(manifest.Data, large(manifest.Data, "b1"), large(manifest.Data, "b2"), large(manifest.Data, "b3"),
		large(manifest.Data, "a1"), large(manifest.Data, "b4"), large(manifest.PositionDeletes, "a-deletes")))
	c.wantTasks(`{}`, "b1[b] b2[b] b3[b] a1[a]-a-deletes b4[b]")
}

func TestASnapshotWithoutAManifestListIsPlanned(t *testing.T) {
	c := craft(t, planner.Config{}, 1, "")
	first := c.manifest(manifest.Data, c.file(manifest.Data, "a1"), c.file(manifest.Data, "b1"))
	c.table = c.Post(table, rig.Updates(rig.Object{"action": "add-spec", "spec": json.RawMessage(`{"fields":[
		{"source-id":1,"field-id":1000,"name":"part","transform":"identity"},{"source-id":1,"field-id":1001,"name":"letter","transform":"truncate[1]"}]}`)})).Is(http.StatusOK).Table()
	c.useSpec(1)
	second := c.manifest(manifest.Data, c.file(manifest.Data, "b2"))
	c.commit(func(s rig.Object) {
		delete(s, "manifest-list")
		delete(s, "sequence-number")
		s["manifests"] = []string{first.Path, second.Path}
	})
	c.wantTasks(`{"filter":{"type":"eq","term":"part","value":"b"}}`, "b1[b] b2[b,b]")
}

func TestADeleteThatNamesItsFileAppliesWhereverItIsListed(t *testing.T) {
	c := craft(t, planner.Config{}, 2, "")
	old := c.manifest(manifest.Data, c.file(manifest.Data, "a1.parquet"), c.file(manifest.Data, "a2.parquet"), c.file(manifest.Data, "a3.parquet"))
	c.table = c.Post(table, rig.Updates(rig.Object{"action": "add-spec", "spec": json.RawMessage(`{"fields":[
		{"source-id":1,"field-id":1001,"name":"letter","transform":"truncate[1]"}]}`)}, rig.Object{"action": "set-default-spec", "spec-id": -1})).Is(http.StatusOK).Table()
	c.useSpec(1)
	named := func(data string) string { return c.table.Metadata.Location + "/data/" + data }
	bounded, referring := c.file(manifest.PositionDeletes, "y-bounded"), c.file(manifest.PositionDeletes, "z-referring")
	bounded.LowerBounds = manifest.ByColumn[string]{{Key: manifest.DuckDBPathID, Value: named("a1.parquet")}}
	bounded.UpperBounds = bounded.LowerBounds
	referring.Referenced, referring.Partition = new(named("a2.parquet")), manifest.Partition{{Null: true}}
	c.commit(nil, old, c.manifest(manifest.Data, c.file(manifest.Data, "y1.parquet")),
		c.manifest(manifest.PositionDeletes, bounded, referring, c.file(manifest.PositionDeletes, "y-any")))

	const ofOldSpec = "a1.parquet[a]-y-bounded a2.parquet[a]-z-referring a3.parquet[a]"
	c.wantTasks(`{}`, ofOldSpec+" y1.parquet[y]-y-any")
	// Neither the list's summary nor the entries' partitions match this.
	c.wantTasks(`{"filter":{"type":"eq","term":"part","value":"a"}}`, ofOldSpec)
}

func TestAMissingIdentityValueComesFromTheStatisticsOrIsRefused(t *testing.T) {
	c := craft(t, planner.Config{}, 2, "")
	c.spec.Fields = nil
	between := func(name, lower, upper string) manifest.File {
		f := c.file(manifest.Data, name)
		f.LowerBounds, f.UpperBounds = manifest.ByColumn[string]{{Key: 1, Value: lower}}, manifest.ByColumn[string]{{Key: 1, Value: upper}}
		f.NullCounts = manifest.ByColumn[int64]{{Key: 1}}
		return f
	}
	c.commit(nil, c.manifest(manifest.Data, between("one", "a", "a"), between("several", "x", "z")))
	c.wantTasks(`{"filter":{"type":"eq","term":"part","value":"a"}}`, "one[a]")
	c.Post(table+"/plan", `{}`).Fails(http.StatusBadRequest, "IllegalArgumentException", `has no value for the partition field "part"`)
}

func BenchmarkFindingOneFileOf100000(b *testing.B) {
	s := &scene{rig: rig.Local(b)}
	s.Client, _ = s.instance(b)
	s.CreateNamespace("db").Is(http.StatusOK)
	made := s.create(bigtable.Shape{Files: 100_000, PerManifest: 5000})
	b.ReportAllocs()
	for b.Loop() {
		s.wantFiles(`{"filter":{"type":"eq","term":"id","value":0}}`, made.Live[:1])
	}
}
