//go:build integration

// Package sam_test runs the real SAM CLI on the project's templates, with no Docker.
package sam_test

import (
	"debug/elf"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/serac-catalog/serac/test/outside"
	"github.com/serac-catalog/serac/test/program"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func tool(t *testing.T, name string) string {
	t.Helper()
	return program.Tool(t, "test-sam", "sam/bin/"+name)
}

// offline returns the settings that keep SAM CLI from sending telemetry and from
// asking PyPI for a newer version.
func offline(t *testing.T) []string {
	t.Helper()
	dir := t.TempDir()
	write(t, filepath.Join(dir, "metadata.json"), fmt.Sprintf(`{"lastVersionCheck": %d}`, time.Now().Unix()))
	return []string{"SAM_CLI_TELEMETRY=0", "__SAM_CLI_APP_DIR=" + dir, "AWS_DEFAULT_REGION=us-east-1"}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func sam(t *testing.T, extraEnv []string, args ...string) {
	t.Helper()
	env := append(program.Env(t, append(offline(t), extraEnv...)...), "GOGC="+os.Getenv("GOGC"))
	// The compiler keeps its caches and settings, although HOME is empty.
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOENV", "GOPROXY", "GOFLAGS", "GOTOOLCHAIN"} {
		env = append(env, name+"="+strings.TrimSpace(string(must(exec.Command("go", "env", name).Output())(t))))
	}
	cmd := exec.CommandContext(t.Context(), tool(t, "sam"), args...)
	cmd.Env, cmd.Dir = env, t.TempDir()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("sam %s: %v\n%s", strings.Join(args, " "), err, out)
	}
}

// build returns the folder that `sam build` filled from a template whose paths start at base.
func build(t *testing.T, template, base string) string {
	t.Helper()
	// go test reuses a result until something that the test opened changes.
	for _, sources := range []string{"functions", "internal", "infra"} {
		visit := func(_ string, _ fs.DirEntry, err error) error { return err }
		if err := filepath.WalkDir(filepath.Join(outside.Repository(), sources), visit); err != nil {
			t.Fatal(err)
		}
	}
	built := filepath.Join(t.TempDir(), "build")
	sam(t, nil, "build", "--template", template, "--base-dir", base, "--build-dir", built)
	return built
}

func TestEveryTemplateValidatesAndBuildsForArm(t *testing.T) {
	examples := must(filepath.Glob(filepath.Join(outside.Repository(), "infra", "examples", "*", "template.yaml")))(t)
	for _, template := range append(examples, filepath.Join(outside.Repository(), "template.yaml")) {
		t.Run(must(filepath.Rel(outside.Repository(), template))(t), func(t *testing.T) {
			sam(t, nil, "validate", "--lint", "--template", template)

			binaries := must(filepath.Glob(filepath.Join(build(t, template, filepath.Dir(template)), "*", "bootstrap")))(t)
			if want := strings.Count(string(must(os.ReadFile(template))(t)), "Type: AWS::Serverless::Function"); len(binaries) != want {
				t.Errorf("got %d binaries for %d functions", len(binaries), want)
			}
			for _, path := range binaries {
				binary := must(elf.Open(path))(t)
				if err := binary.Close(); err != nil || binary.Machine != elf.EM_AARCH64 {
					t.Errorf("%s is for %s (%v), want arm64", path, binary.Machine, err)
				}
			}
		})
	}
}
