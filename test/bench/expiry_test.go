//go:build integration

package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/serac-catalog/serac/internal/maintenance/agenda"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/test/bigtable"
	"github.com/serac-catalog/serac/test/program"
	"github.com/serac-catalog/serac/test/rig"
)

// agedFiles writes files that are a week old, and does not wait for the disk.
type agedFiles struct{ objects.Files }

func (agedFiles) Create(_ context.Context, at objects.Location, content []byte) error {
	path, then := "/"+at.Path, time.Now().AddDate(0, 0, -7)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600), os.Chtimes(path, then, then))
}

// measureExpiry has a new server run one job, and times `serac maintain` from exec to exit.
func measureExpiry(t *testing.T, _ *field) {
	const mostMB = 512
	if runtime.GOOS != "linux" {
		t.Skip("the peak of a process's memory is read from Linux's /proc")
	}
	files, snapshots, data, binary := size(100000, 200), size(100, 4), t.TempDir(), program.Build(t, "./cmd/serac", "serac")
	serve := func() (*program.Process, string) {
		s := start(t, "Serac", binary, "serve", "--listen", "127.0.0.1:0", "--data", data, "--log-level", "warn")
		return s.process, announcement.FindStringSubmatch(s.process.Stdout.String())[1]
	}
	server, uri := serve()
	c := rig.Remote(t, uri)
	c.CreateNamespace("db").Is(200)
	made := bigtable.Create(c, agedFiles{}, "db", "t", bigtable.Shape{
		Files: files, Snapshots: snapshots, Replaced: snapshots / 2, OnDisk: true,
		Properties: map[string]string{"history.expire.max-snapshot-age-ms": "0", "serac.maintenance.expire.grace-ms": "0"},
	})
	for i := range files / 100 {
		must(t, agedFiles{}.Create(t.Context(), rig.Location(t, fmt.Sprintf("%s/data/orphan-%d", made.Metadata.Location, i)), nil))
	}
	must(t, server.Stop())

	rows := [][]string{{"Job", "Data files deleted", "Seconds", "Peak, in MB"}}
	measure := func(label, job, counted string, want int) {
		server, uri := serve()
		started := time.Now()
		p, err := program.Start(t, binary, program.Env(t), "maintain", "db.t", "--job", job, "--yes", "--uri", uri, "--json")
		must(t, err)
		<-p.Exited()
		seconds, peak := time.Since(started).Seconds(), peakMegabytes(t, server)
		must(t, errors.Join(p.Stop(), server.Stop()))
		var run agenda.Request
		must(t, json.Unmarshal([]byte(p.Stdout.String()), &run))
		if len(run.Outcomes) != 1 || run.Outcomes[0].Counts[counted] != int64(want) || peak > mostMB {
			t.Fatalf("%s came to %+v in %.0f MB, want %d %s", job, run, peak, want, counted)
		}
		rows = append(rows, []string{label, count(want), figure(seconds), figure(peak)})
	}
	measure("Orphan removal", "orphans", "deleted-orphan-files", files/100)
	measure("Expiry of "+count(snapshots-1)+" snapshots", "expire", "deleted-content-files", len(made.Replaced))
	for _, file := range made.Live {
		_, err := os.Stat("/" + rig.Location(t, file).Path)
		must(t, err)
	}
	printTable("Maintenance of a table of "+count(files)+" data files", rows...)
}
