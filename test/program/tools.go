package program

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/serac-catalog/serac/test/outside"
)

// ToolPath returns where the Makefile installs something, given its path in .tools.
func ToolPath(path string) string { return filepath.Join(outside.Repository(), ".tools", path) }

// Tool is ToolPath for something that must be there. target is the Makefile's that installs it.
func Tool(t testing.TB, target, path string) string {
	t.Helper()
	path = ToolPath(path)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("run `make %s`: %v", target, err)
	}
	return path
}

// Python returns the command that runs the tools' Python with args. env is added to Env.
func Python(t testing.TB, env []string, args ...string) *exec.Cmd {
	t.Helper()
	// go test reuses a result until something that the test opened changes, and does not
	// see what Python opens.
	for _, arg := range args {
		if about, err := os.Stat(arg); err == nil && about.IsDir() {
			_, _ = os.ReadDir(arg)
		}
	}
	cmd := exec.CommandContext(t.Context(), Tool(t, "tools", "venv/bin/python"), args...)
	cmd.Env = Env(t, env...)
	return cmd
}

// Pytest runs the tests in a folder, and fails if one of them does. env is added to Env, and so
// is the developer's PYTEST_ADDOPTS, with which "-k name" picks a test.
func Pytest(t testing.TB, folder string, env ...string) {
	t.Helper()
	env = append([]string{"PYTEST_ADDOPTS=" + os.Getenv("PYTEST_ADDOPTS")}, env...)
	out, err := Python(t, env, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", folder).CombinedOutput()
	t.Logf("%s", out)
	if err != nil {
		t.Errorf("pytest: %v", err)
	}
}
