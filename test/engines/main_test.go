//go:build engines

// Package engines_test has real query engines share tables through the catalog, and
// checks the rows that each of them sees. `make test-engines` installs and runs them.
package engines_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/serac-catalog/serac/test/program"
)

// whole is the run of this test binary, which owns what tests share.
var whole struct {
	cleanups []func()
	failed   atomic.Bool
}

func TestMain(m *testing.M) {
	if m.Run() != 0 {
		whole.failed.Store(true)
	}
	for _, cleanup := range slices.Backward(whole.cleanups) {
		cleanup()
	}
	if whole.failed.Load() {
		os.Exit(1)
	}
}

// lasting lets a fixture outlive the test that starts it. What the fixture reports
// after its start, such as a reply against the specification, fails the whole run.
type lasting struct{ testing.TB }

func (lasting) Cleanup(f func())         { whole.cleanups = append(whole.cleanups, f) }
func (lasting) Context() context.Context { return context.Background() }
func (lasting) Failed() bool             { return whole.failed.Load() }

func (lasting) Logf(format string, args ...any) { fmt.Printf(format+"\n", args...) }

func (l lasting) Errorf(format string, args ...any) {
	whole.failed.Store(true)
	l.Logf("FAIL: "+format, args...)
}

func (l lasting) TempDir() string {
	dir, err := os.MkdirTemp("", "serac-engines-")
	check(l.TB, err)
	l.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// shared returns a fixture that is made for the first test that asks, and kept for the rest.
func shared[T any](start func(testing.TB) T) func(testing.TB) T {
	var (
		once  sync.Once
		value T
		ready bool
	)
	return func(t testing.TB) T {
		t.Helper()
		once.Do(func() { value, ready = start(lasting{t}), true })
		if !ready {
			t.Fatal("a shared fixture failed to start in an earlier test")
		}
		return value
	}
}

// tool returns the path of something that the Makefile installs into .tools.
func tool(t testing.TB, elements ...string) string {
	t.Helper()
	return program.Tool(t, "test-engines", filepath.Join(elements...))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}
