//go:build integration

package bench

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/serac-catalog/serac/test/program"
)

// measureRecovery checks a large catalog, backs it up, and restores the backup into a new folder.
func measureRecovery(t *testing.T, _ *field) {
	if runtime.GOOS != "linux" {
		t.Skip("the peak of a process's memory is read from Linux's /proc")
	}
	tables := size(100000, 20)
	binary := program.Build(t, "./cmd/serac", "serac")
	data, restored, file := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "backup.serac")
	s := start(t, "Serac", binary, "serve", "--listen", "127.0.0.1:0", "--data", data, "--log-level", "warn")
	n := s.scratch(t)
	must(t, inParallel(tables, func(int) error {
		_, err := n.newTable(0)
		return err
	}))
	must(t, s.process.Stop())

	// measure runs a command, which must succeed and print what is wanted.
	measure := func(want string, args ...string) []string {
		process, err := program.Start(t, binary, program.Env(t), args...)
		must(t, err)
		peak := peakUntilExit(process)
		must(t, process.Stop())
		if said := process.Stdout.String(); !strings.Contains(said, want) {
			t.Fatalf("serac %s said %q, want %q", args[0], said, want)
		}
		return []string{"`serac " + args[0] + "`", figure(process.CPUTime().Seconds()), figure(megabytes(peak))}
	}
	printTable("Recovery of "+count(tables)+" tables", []string{"Command", "CPU, in s", "Peak memory, in MB"},
		measure(fmt.Sprintf(" and %d metadata files.\nThe catalog is sound.", tables), "check", "--data", data),
		measure("Backed up ", "backup", file, "--data", data),
		measure(fmt.Sprintf("Looked for %d files of %[1]d tables", tables), "restore", file, "--data", restored))
}

// peakUntilExit waits for a process to end, and returns its peak of memory as last seen. The
// peak in its exit status would not do: Linux starts that at the peak of its parent.
func peakUntilExit(process *program.Process) (peak int64) {
	for {
		if seen, err := process.PeakMemory(); err == nil {
			peak = seen
		}
		select {
		case <-process.Exited():
			return peak
		case <-time.After(10 * time.Millisecond):
		}
	}
}
