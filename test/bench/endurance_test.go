//go:build integration

package bench

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/test/program"
)

// enduranceJobs are compaction, the merging of manifests and expiry.
const enduranceJobs = 3

// measureEndurance has rebased appenders on separate instances write real data files, beside maintenance.
func measureEndurance(t *testing.T, _ *field) {
	const periods = 10
	m, writers, limit := newModel(t), size(mostAppenders, 3), raceTime(periods*time.Minute)
	// Old metadata files are deleted, since the model keeps files in memory.
	properties := []string{rebasing, shortHistory(size(4000, 500)), `"serac.maintenance.compact":"true"`, `"write.metadata.delete-after-commit.enabled":"true"`}
	if !*full {
		properties = append(properties, `"serac.maintenance.compact.busy-files":"8"`, `"serac.maintenance.manifests.min-files":"2"`)
	}
	appenders := m.appenders(t, writers, appender{path: m.namespace.sharedTable(t, properties...), writesData: true})
	jobs := m.maintain(t)
	m.startMeasuring()
	var s tally
	started := time.Now()
	outcomes := s.race(t, appenders, size(math.MaxInt, 3), limit)
	// A tiny run goes on until each job has had its turn.
	for !*full && len(jobs.committed()) < enduranceJobs && time.Since(started) < patience {
		outcomes = append(outcomes, s.race(t, appenders, 1, limit)...)
	}
	span := min(limit, time.Since(started))
	jobs.stop()
	used := m.stopMeasuring()

	reportFailures("Endurance", outcomes)
	printTable(fmt.Sprintf("%s rebased appenders on separate instances, beside maintenance", count(writers)), byPeriod(started, span, size(periods, 1), outcomes, used.invocations)...)
	printTable("The whole of that run",
		[]string{"Landed", "Failed", "Longest commit, in s", "Overrun of a call, in ms", "Conflicts", "Throttles", "Commits of maintenance"},
		[]string{count(s.landed), count(s.failed), figure(s.longestWait.Seconds()), ms(used.overrun()), count(used.table.Conflicts), count(used.table.Throttles), jobs.String()})
	if len(jobs.committed()) < enduranceJobs {
		t.Errorf("not every job committed: %s", jobs)
	}
	must(t, onceEach(outcomes, m.rowsByPyIceberg(t, appenders[0])))
}

// byPeriod splits a run into equal periods. What ended after the last counts in it, but not for its rate.
func byPeriod(started time.Time, span time.Duration, periods int, outcomes []outcome, invocations []invocation) [][]string {
	length := span / time.Duration(periods)
	all := make([]struct{ landed, failed, largest int }, periods)
	indexOf := func(ended time.Time) int { return min(int(ended.Sub(started)/length), periods-1) }
	for _, o := range outcomes {
		if o.refusal.status != 0 {
			all[indexOf(o.ended)].failed++
		} else if o.ended.Sub(started) <= span {
			all[indexOf(o.ended)].landed++
		}
	}
	for _, i := range invocations {
		p := &all[indexOf(i.ended)]
		p.largest = max(p.largest, i.replyBytes)
	}
	rows := [][]string{{"Up to minute", "Landed a second", "Failed", "Largest reply, in kB"}}
	for i, p := range all {
		rows = append(rows, []string{figure(float64(i+1) * length.Minutes()), figure(float64(p.landed) / length.Seconds()), count(p.failed), figure(float64(p.largest) / 1e3)})
	}
	return rows
}

// rowsByPyIceberg copies a table's files to a folder, and returns the ids that PyIceberg reads there.
func (m *model) rowsByPyIceberg(t *testing.T, a appender) (ids []int64) {
	var reply struct {
		Current string      `json:"metadata-location"`
		Table   loadedTable `json:"metadata"`
	}
	_, err := a.loads.call(http.MethodGet, a.path, "", &reply)
	must(t, err)
	location, err := objects.Parse(reply.Table.Location)
	must(t, err)
	folder := t.TempDir()
	root, err := objects.FromPath(folder)
	must(t, err)
	for entry, err := range m.bucket.List(interrupted, location) {
		must(t, err)
		if strings.HasSuffix(entry.At.Path, ".metadata.json") && path.Base(entry.At.Path) != path.Base(reply.Current) {
			continue
		}
		content, err := m.bucket.Get(interrupted, entry.At, metadata.MaxFileBytes)
		must(t, err)
		must(t, unsynced{}.Create(interrupted, root.Join(entry.At.Bucket, entry.At.Path), content))
	}
	reader := program.Python(t, nil, "rows.py", folder, reply.Current)
	reader.Stderr = os.Stderr
	out, err := reader.Output()
	must(t, err)
	must(t, json.Unmarshal(out, &ids))
	return ids
}
