// Package program builds the project's commands and runs them as processes, for
// tests that judge the product from outside.
package program

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/serac-catalog/serac/test/outside"
)

// builds maps a binary's name to the function that builds it once.
var builds sync.Map

// Build compiles pkg, such as "./cmd/serac", once in each test process, and
// returns the path of the binary, which is called name.
func Build(t testing.TB, pkg, name string) string {
	t.Helper()
	binary := filepath.Join(outside.Repository(), ".tools", "test", name)
	once, _ := builds.LoadOrStore(name, sync.OnceValue(func() error { return build(pkg, binary) }))
	if err := once.(func() error)(); err != nil {
		t.Fatalf("build %s: %v", pkg, err)
	}
	return binary
}

func build(pkg, binary string) error {
	// go test reuses a result until something that the test opened changes, and
	// does not see what the compiler opens.
	for _, sources := range []string{pkg, "internal"} {
		visit := func(_ string, _ fs.DirEntry, err error) error { return err }
		if err := filepath.WalkDir(filepath.Join(outside.Repository(), sources), visit); err != nil {
			return err
		}
	}
	// Another package's tests may be running the binary, so it is replaced whole.
	fresh := fmt.Sprintf("%s.%d", binary, os.Getpid())
	// Go spares the linking, which takes seconds, if it finds the binary up to date. If not, it
	// makes a new file.
	_ = os.Link(binary, fresh)
	defer os.Remove(fresh) // A rename between two links to one file leaves both.
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", fresh, pkg)
	cmd.Dir = outside.Repository()
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return os.Rename(fresh, binary)
}
