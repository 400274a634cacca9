//go:build integration

package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/serac-catalog/serac/test/lambda"
	"github.com/serac-catalog/serac/test/outside"
	"github.com/serac-catalog/serac/test/program"
)

// measureColdStart times the function's binary from its exec to the result of a load,
// with AWS answering at once.
func measureColdStart(t *testing.T, _ *field) {
	d := deploy(t)
	subject := d.newTable(t, 1)
	d.set(replaying)
	var times samples
	for range 1 + repeats(30) {
		f, process := d.process(t, "LoadTable")
		_, err := subject.through(f.timed(&times)).load()
		must(t, err)
		process().Kill()
	}
	// The first gave the cloud its replies.
	took, plain, lean := times[1:].median(), deployedSize(t, ""), deployedSize(t, "lambda.norpc")
	printTable("Cold start of the API function", []string{"Measure", "Result"},
		[]string{"Exec to first reply, median, in ms", ms(took)},
		[]string{"Binary from `GOFLAGS=-tags=lambda.norpc sam build`, in MB", figure(lean)},
		[]string{"Binary from a bare `sam build`, in MB", figure(plain)})
}

// process returns an instance of the compiled function, which starts at its first event.
func (d *deployment) process(t *testing.T, operation string) (function, func() *program.Process) {
	binary := program.Build(t, "./functions/api", "functions/api/bootstrap")
	instance := lambda.NewInstance(t, operation, binary, program.Env(t, d.environment(t, operation)...), patience)
	return instance.Invoke, func() *program.Process {
		process, err := instance.Process()
		must(t, err)
		return process
	}
}

// deployedSize builds as `sam build` does, and returns megabytes. A smoke run spares itself the other architecture.
func deployedSize(t *testing.T, tags string) float64 {
	binary := filepath.Join(t.TempDir(), "bootstrap")
	cmd := exec.CommandContext(interrupted, "go", "build", "-tags", tags, "-o", binary, ".")
	cmd.Dir = filepath.Join(outside.Repository(), "functions", "api")
	if *full {
		cmd.Env = append(os.Environ(), "GOOS=linux", "GOARCH=arm64")
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	info, err := os.Stat(binary)
	must(t, err)
	return megabytes(info.Size())
}
