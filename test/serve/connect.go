package serve

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/test/program"
)

// Connect returns what `serac connect` with args would write into a file. env is added to program.Env.
func Connect(t testing.TB, env []string, args ...string) string {
	t.Helper()
	var notes strings.Builder
	cmd := exec.CommandContext(t.Context(), binary(t), append([]string{"connect"}, args...)...)
	cmd.Env, cmd.Stderr = program.Env(t, env...), &notes
	settings, err := cmd.Output()
	if err != nil {
		t.Fatalf("serac connect %v: %v\n%s", args, err, &notes)
	}
	return string(settings)
}
