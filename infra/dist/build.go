package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// stripped leaves out the symbol table and debugging data. Stack traces need neither.
const stripped = "-s -w"

type platform struct{ system, processor string }

// build returns a program that needs no C library, and holds no path of this machine.
func (p platform) build(pkg string, flags ...string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "serac-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "binary")
	cmd := exec.Command("go", slices.Concat([]string{"build", "-trimpath", "-o", binary}, flags, []string{pkg})...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.system, "GOARCH="+p.processor)
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("build %s: %w\n%s", pkg, err, out)
	}
	return os.ReadFile(binary)
}
