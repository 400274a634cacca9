package serve

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/test/program"
)

// Demo is a running `serac demo`, as its banner describes it.
type Demo struct {
	*program.Process `json:"-"`

	URI, Console, State, Warehouse string
}

// StartDemo runs `serac demo` on a free loopback port and without its live appends, unless
// args say otherwise, and returns when it is filled. env is added to program.Env.
func StartDemo(t testing.TB, env []string, args ...string) *Demo {
	t.Helper()
	// A demo that is killed cannot remove its folder, so that lies in one of the test's.
	env = program.Env(t, append([]string{"TMPDIR=" + t.TempDir()}, env...)...)
	process, err := program.Start(t, binary(t), env, append([]string{"demo", "--json", "--listen", "127.0.0.1:0", "--append-every", "0"}, args...)...)
	if err != nil {
		t.Fatal(err)
	}
	awaitBanner(t, process, func(printed string) bool { return strings.HasSuffix(printed, "\n") })
	demo := &Demo{Process: process}
	if err := json.Unmarshal([]byte(process.Stdout.String()), demo); err != nil {
		t.Fatal(err)
	}
	return demo
}
