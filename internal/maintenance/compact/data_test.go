package compact_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/apache/iceberg-go/table"

	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/compact"
	"github.com/serac-catalog/serac/test/killpoints"
	"github.com/serac-catalog/serac/test/rig"
)

func TestEachPartitionsSmallFilesBecomeOne(t *testing.T) {
	for _, version := range []string{"1", "2"} {
		t.Run("format "+version, func(t *testing.T) {
			l := newLake(t, byZone(), "format-version", version)
			for id := range 3 {
				files := l.Write(fmt.Sprintf(`{"id":%d,"zone":"a"}`, id), `{"id":7,"zone":"null"}`, fmt.Sprintf(`{"id":9,"zone":"only %d"}`, id))
				l.Commit(append(files, l.Write(`{"id":8,"zone":null}`)...))
			}
			old := l.State.CurrentSnapshot().SnapshotID
			l.Update(rig.Object{"action": "set-snapshot-ref", "ref-name": "main", "type": "branch", "snapshot-id": old, "max-snapshot-age-ms": int64(1<<53 + 1)})
			l.compacts(9, 3, 0)
			equal(t, 6, len(l.live()))
			equal(t, 4, len(l.State.Metadata().Snapshots()))
			equal(t, table.OpReplace, l.State.CurrentSnapshot().Summary.Operation)
			equal(t, 1<<53+1, *l.State.Metadata().Ref().MaxSnapshotAgeMs)
			for _, entry := range l.live() {
				if f := entry.DataFile(); f.Partition()[1000] == "a" {
					says(t, f.FilePath(), "/data/zone=a/serac-")
				}
			}
			killpoints.Readable(t, l.Rig, l.Client.Get(rig.TablePath("db", "t")).Table().MetadataLocation)
		})
	}
}

func TestTableUpgradedFromFormat1(t *testing.T) {
	l := newLake(t, nil, "format-version", "1")
	first := l.add("a", 1, 2)
	l.add("a", 3)
	l.Update(rig.Object{"action": "upgrade-format-version", "format-version": 2})
	l.deleteAt(0, first)
	l.compacts(2, 1, 1)
	equal(t, []string{"2|a", "3|a"}, l.Rows())
}

func TestEmptyTableIsLeftAsItIs(t *testing.T) {
	l := newLake(t, nil)
	equal(t, maintenance.Result{}, l.run(compact.Data{}))
	equal(t, maintenance.Result{}, l.run(compact.Manifests{}))
}

func TestDryRunCountsAndWritesNothing(t *testing.T) {
	l := newLake(t, nil)
	l.deleteAt(0, l.add("a", 1, 2))
	l.add("a", 3)
	options, files := l.Options(), &rig.Files{}
	options.DryRun = true
	equal(t, counts{"removed-data-files": 2, "added-data-files": 1, "removed-delete-files": 1}, l.runWith(compact.Data{}, options, files.Watch).Counts)
	equal(t, counts{"removed-manifests": 2, "added-manifests": 1}, l.runWith(compact.Manifests{}, options, files.Watch).Counts)
	equal(t, nil, files.Created())
	l.compacts(2, 1, 1)
}

func TestPartitionWaitsUntilItIsQuietOrHasManyFiles(t *testing.T) {
	l := newLake(t, byZone(), setting+"quiet-ms", "3600000", setting+"min-files", "3", setting+"busy-files", "4")
	for id := range 9 {
		l.add([]string{"few", "few", "waits", "waits", "waits", "busy", "busy", "busy", "busy"}[id], id)
	}
	lastWait := time.UnixMilli(l.State.Metadata().Snapshots()[4].TimestampMs)
	equal(t, lastWait.Add(time.Hour), l.compacts(4, 1, 0).NotBefore)
	l.Advance(time.Hour + time.Second)
	equal(t, time.Time{}, l.compacts(3, 1, 0).NotBefore)
}

func TestARunThatWasAskedForDoesNotWaitForQuiet(t *testing.T) {
	l := newLake(t, nil, setting+"quiet-ms", "3600000")
	l.add("a", 1)
	l.add("a", 2)
	equal(t, nil, l.run(compact.Data{}).Counts)
	equal(t, counts{"removed-data-files": 2, "added-data-files": 1}, l.ask(compact.Data{}).Counts)
}

// noise returns a zone that takes about so many bytes in a file.
func noise(seed, size int) string {
	dice, letters := rand.New(rand.NewPCG(uint64(seed), 0)), make([]byte, size*5/3)
	for i := range letters {
		letters[i] = byte('a' + dice.IntN(26))
	}
	return string(letters)
}

func TestSlicesAreCommittedOneByOne(t *testing.T) {
	l := newLake(t, nil, setting+"slice-bytes", "100000")
	for id := range 6 {
		l.add(noise(id, 28_000), id)
	}
	l.add(noise(6, 200_000), 6)
	var progress []string
	options := l.Options()
	options.Progress = func(_ string, done, total int) { progress = append(progress, fmt.Sprint(done, "/", total)) }
	before := l.Rows()
	equal(t, counts{"removed-data-files": 6, "added-data-files": 2}, l.runWith(compact.Data{}, options).Counts)
	equal(t, before, l.Rows())
	equal(t, 7+2, len(l.State.Metadata().Snapshots()))
	equal(t, "0/0 1/6 2/6 3/6 4/6 5/6 6/6", strings.Join(progress, " "))
}

func TestBigFileIsNotCopiedForAFewRows(t *testing.T) {
	l := newLake(t, nil, "write.target-file-size-bytes", "400000")
	big := l.add(noise(0, 100_000), 0)
	l.add("a", 1)
	l.add("a", 2)
	l.compacts(2, 1, 0)
	equal(t, big.FilePath(), l.live()[1].DataFile().FilePath())
}

func TestRunThatIsOutOfTimeCommitsWhatItHasAndAsksForAnother(t *testing.T) {
	for job, first := range map[maintenance.Job]counts{
		compact.Data{}:      {"removed-data-files": 2, "added-data-files": 1},
		compact.Manifests{}: {"removed-manifests": 2, "added-manifests": 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			// Arrow pools zstd's encoders, whose channels must not pass between bubbles.
			l := newLake(t, nil, "write.parquet.compression-codec", "uncompressed")
			l.add("a", 1)
			l.add("a", 2)
			l.repartition(specOf(2, "zone", "identity"))
			l.add("a", 3)
			l.add("a", 4)
			ctx, cancel := context.WithTimeout(t.Context(), 15*time.Minute)
			defer cancel()
			options := l.Options()
			late := sync.OnceFunc(func() { time.Sleep(15*time.Minute - 29*time.Second) })
			options.Progress = func(_ string, done, total int) {
				if 2*done > total || job.Name() == "manifests" && done == 1 {
					late()
				}
			}
			result, err := killpoints.Maintain(ctx, l.Catalog(), job, "db", "t", options)
			rig.Must(t, err)
			equal(t, maintenance.Result{Counts: first, More: true}, withoutBytes(result))
			equal(t, maintenance.Result{Counts: first}, l.run(job))
			equal(t, []string{"1|a", "2|a", "3|a", "4|a"}, l.Rows())
		})
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for name, job := range map[string]maintenance.Job{
		setting + "slice-bytes": compact.Data{}, setting + "min-files": compact.Data{}, setting + "busy-files": compact.Data{},
		setting + "quiet-ms": compact.Data{}, "write.target-file-size-bytes": compact.Data{}, "serac.maintenance.manifests.min-files": compact.Manifests{},
	} {
		for _, value := range []string{"-1", "1 GB", "9223372036854775808"} {
			_, err := job.Enabled(map[string]string{"serac.maintenance." + job.Name(): "true", name: value})
			says(t, fmt.Sprint(err), name)
		}
		on, err := job.Enabled(map[string]string{name: "5"})
		rig.Must(t, err)
		equal(t, false, on)
	}
}
