//go:build integration && dist

package readme_test

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/test/outside"
)

func TestTheExamplesRunWithTheReleasesCommand(t *testing.T) {
	suffix := "-" + runtime.GOOS + "-" + runtime.GOARCH + ".tar.gz"
	found, _ := filepath.Glob(filepath.Join(outside.Repository(), "dist", "serac-*"+suffix))
	if len(found) != 1 {
		t.Fatalf("run `make test-dist`: this machine's archives are %q", found)
	}
	version := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(found[0]), "serac-"), suffix)
	follow(t, func(bin string) {
		if out, err := exec.Command("tar", "-xzf", found[0], "-C", bin, "--strip-components", "1").CombinedOutput(); err != nil {
			t.Fatalf("tar: %v\n%s", err, out)
		}
		if out, err := exec.Command(filepath.Join(bin, "serac"), "version").Output(); err != nil || !strings.Contains(string(out), version) {
			t.Errorf("serac version: got %q (%v), want %s", out, err, version)
		}
	})
}
