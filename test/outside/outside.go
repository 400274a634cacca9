// Package outside finds test data that others wrote and that is kept beside the
// repository, in ../shared/iceberg, instead of in it.
package outside

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// requireVariable, when set, turns missing data from a skip into a failure. CI sets it.
const requireVariable = "SERAC_TEST_REQUIRE_OUTSIDE_DATA"

// Required reports whether missing data is a failure.
func Required() bool { return os.Getenv(requireVariable) != "" }

// Repository returns the root of the checkout.
func Repository() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Find returns the path of an outside file or folder, and whether it is there.
func Find(name string) (string, bool) {
	path := filepath.Join(Repository(), "..", "shared", "iceberg", filepath.FromSlash(name))
	_, err := os.Stat(path)
	return path, err == nil
}

// Path is Find for a test that cannot run without the data.
func Path(t testing.TB, name string) string {
	t.Helper()
	path, ok := Find(name)
	if ok {
		return path
	}
	if Required() {
		t.Fatalf("%s is missing, and %s is set", path, requireVariable)
	}
	t.Skipf("needs Apache Iceberg's %s, which is not at %s", name, path)
	return ""
}
