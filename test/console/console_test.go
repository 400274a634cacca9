//go:build integration

// Package console_test drives the console in headless Chromium.
package console_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/serac-catalog/serac/test/outside"
	"github.com/serac-catalog/serac/test/program"
)

func TestInChromium(t *testing.T) {
	python := filepath.Join(outside.Repository(), ".tools", "venv", "bin", "python")
	if _, err := os.Stat(python); err != nil {
		t.Fatalf("run `make tools`: %v", err)
	}
	// Opening the folder makes go test's cache notice a change to a script.
	if _, err := os.ReadDir("."); err != nil {
		t.Fatal(err)
	}
	pytest := exec.CommandContext(t.Context(), python, "-B", "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider")
	pytest.Env = program.Env(t, "CATALOG_CLI="+program.Build(t, "./cmd/serac", "serac"))
	out, err := pytest.CombinedOutput()
	t.Logf("%s", out)
	if err != nil {
		t.Errorf("pytest: %v", err)
	}
}
