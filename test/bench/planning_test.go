//go:build integration

package bench

import (
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/test/bigtable"
	"github.com/serac-catalog/serac/test/program"
	"github.com/serac-catalog/serac/test/rig"
)

// measurePlanning has a new `serac serve` make each plan, so that its peak is that plan's.
func measurePlanning(t *testing.T, _ *field) {
	if runtime.GOOS != "linux" {
		t.Skip("the peak of a process's memory is read from Linux's /proc")
	}
	files, data, binary := size(100000, 300), t.TempDir(), program.Build(t, "./cmd/serac", "serac")
	serve := func() server {
		return start(t, "Serac", binary, "serve", "--listen", "127.0.0.1:0", "--data", data, "--log-level", "warn")
	}
	s := serve()
	c := rig.Remote(t, announcement.FindStringSubmatch(s.process.Stdout.String())[1])
	c.CreateNamespace("db").Is(http.StatusOK)
	made := bigtable.Create(c, objects.Files{}, "db", "t", bigtable.Shape{Files: files, Snapshots: size(20, 2), PerManifest: 5000})
	must(t, s.process.Stop())

	rows := [][]string{{"Scan", "Tasks", "Pages", "Planned, ms", "All fetched, ms", "Peak, MB"}}
	for _, scan := range []struct {
		label, request string
		want           []string
	}{
		{"Every file", `{}`, made.Live},
		{"Every file, with the statistics of 10 columns", `{"stats-fields":["id","part","c3","c4","c5","c6","c7","c8","c9","c10"]}`, made.Live},
		{"One file, found by its bounds", `{"filter":{"type":"eq","term":"id","value":0}}`, made.Live[:1]},
		{"One partition", `{"filter":{"type":"eq","term":"part","value":0}}`, made.Live[:bigtable.FilesPerPartition]},
	} {
		var planned, fetched samples
		var peak float64
		var pages int
		for range repeats(3) {
			s := serve()
			ask := func(method, route, body string, into *bigtable.Plan) {
				_, err := s.call(method, "/namespaces/db/tables/t/"+route, body, into)
				must(t, err)
			}
			var plan bigtable.Plan
			started := time.Now()
			for ask(http.MethodPost, "plan", scan.request, &plan); plan.Status == "submitted"; ask(http.MethodGet, "plan/"+plan.ID, "", &plan) {
				time.Sleep(10 * time.Millisecond)
			}
			planned = append(planned, time.Since(started))
			for _, name := range plan.Pages {
				var page bigtable.Plan
				ask(http.MethodPost, "tasks", fmt.Sprintf(`{"plan-task":%q}`, name), &page)
				plan.Tasks = append(plan.Tasks, page.Tasks...)
			}
			fetched, peak, pages = append(fetched, time.Since(started)), max(peak, peakMegabytes(t, s.process)), len(plan.Pages)+1
			if !slices.EqualFunc(plan.Tasks, scan.want, func(task bigtable.Task, path string) bool { return task.File.Path == path }) {
				t.Fatalf("%s: the plan is %s with %d tasks, want %d. %s", scan.label, plan.Status, len(plan.Tasks), len(scan.want), plan.Error.Message)
			}
			must(t, s.process.Stop())
		}
		rows = append(rows, []string{scan.label, count(len(scan.want)), count(pages), ms(planned.median()), ms(fetched.median()), figure(peak)})
	}
	printTable("Planning a table of "+count(files)+" data files", rows...)
}
