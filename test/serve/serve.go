// Package serve runs the compiled serac command for tests.
package serve

import (
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/serac-catalog/serac/test/intact"
	"github.com/serac-catalog/serac/test/openapi"
	"github.com/serac-catalog/serac/test/program"
)

const pollInterval = 5 * time.Millisecond

// announcement needs a character after the port, so that half a line cannot match.
var announcement = regexp.MustCompile(`(http://127\.0\.0\.1:\d+)\D`)

// Server is a running `serac serve`. When the test ends, it is killed and its catalog is checked.
type Server struct {
	*program.Process
	*intact.Damage
	// URL is the server's own address.
	URL string
	// CheckedURL leads to it through a proxy that validates every reply.
	CheckedURL string
}

// Start runs `serac serve` with args on a free loopback port, and returns when it
// listens. env is added to program.Env.
func Start(t testing.TB, env []string, args ...string) *Server {
	t.Helper()
	args = append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)
	env = program.Env(t, env...)
	damage := watch(t, env, args)
	process, err := program.Start(t, binary(t), env, args...)
	if err != nil {
		t.Fatal(err)
	}
	awaitBanner(t, process, announcement.MatchString)
	url := announcement.FindStringSubmatch(process.Stdout.String())[1]
	return &Server{process, damage, url, openapi.Proxy(t, url)}
}

// awaitBanner returns once what a server has printed is enough.
func awaitBanner(t testing.TB, process *program.Process, enough func(printed string) bool) {
	t.Helper()
	for giveUp := time.After(program.Patience); !enough(process.Stdout.String()); {
		select {
		case <-process.Exited():
			t.Fatal("serac ended before it printed its banner")
		case <-giveUp:
			t.Fatal("serac printed no banner")
		case <-time.After(pollInterval):
		}
	}
}

// Run runs serac with args to its end, and returns all that it printed.
func Run(t testing.TB, env []string, args ...string) (string, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), binary(t), args...)
	cmd.Env, cmd.Dir = program.Env(t, env...), t.TempDir()
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func binary(t testing.TB) string {
	t.Helper()
	return program.Build(t, "./cmd/serac", "serac")
}
