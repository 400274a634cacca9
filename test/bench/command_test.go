//go:build integration

package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/serac-catalog/serac/test/program"
)

// measureCommand times `serac version` from exec to exit, beside a Go program that does nothing.
func measureCommand(t *testing.T, _ *field) {
	empty := filepath.Join(t.TempDir(), "empty.go")
	must(t, os.WriteFile(empty, []byte("package main\n\nfunc main() {}\n"), 0o600))
	binaries := []string{program.Build(t, "./cmd/serac", "serac"), releaseBuild(t, empty)}
	if *full {
		binaries[0] = releaseBuild(t, "../../cmd/serac")
	}
	env, times := program.Env(t), make([]samples, len(binaries))
	interleave(repeats(200), len(binaries), func(i int) {
		cmd := exec.CommandContext(t.Context(), binaries[i], "version")
		cmd.Env = env
		started := time.Now()
		must(t, cmd.Run())
		times[i] = append(times[i], time.Since(started))
	})
	binary, err := os.Stat(binaries[0])
	must(t, err)
	printTable("The command line", []string{"Measure", "Result"},
		[]string{"`serac version`, in ms", times[0].String()},
		[]string{"An empty Go program", times[1].String()},
		[]string{"The ratio of their medians", figure(ratio(times[0].median(), times[1].median()))},
		[]string{"Binary, in MB", figure(megabytes(binary.Size()))})
}

// releaseBuild links a program as `make dist` does.
func releaseBuild(t *testing.T, source string) string {
	binary := filepath.Join(t.TempDir(), "program")
	cmd := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", binary, source)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	return binary
}
