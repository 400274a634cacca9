//go:build integration

package bench

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/test/program"
)

// floor is the bare handler in ./floor: what a load and a commit cost without a catalog.
type floor struct {
	server
	// snapshots is how many its reply has.
	snapshots int
}

func startFloor(t *testing.T) *floor {
	return &floor{server: start(t, "Floor", program.Build(t, "./test/bench/floor", "floor"), t.TempDir())}
}

// imitate makes the floor write and send the bytes that a load of the table returns.
func (f *floor) imitate(t *testing.T, model *table) {
	var reply jsontext.Value
	_, err := model.call(http.MethodGet, model.path, "", &reply)
	must(t, err)
	f.snapshots = len(model.snapshots)
	_, err = f.checked(http.MethodPut, string(reply))
	must(t, err)
}

func (f *floor) load() (time.Duration, error) { return f.checked(http.MethodGet, "") }

func (f *floor) append() (time.Duration, error) {
	writer := table{random: rand.New(rand.NewPCG(0, 0))}
	return f.checked(http.MethodPost, writer.nextSnapshot())
}

// checked decodes the reply as a table's is decoded, so that the same work lies between two requests.
func (f *floor) checked(method, body string) (time.Duration, error) {
	var reply tableReply
	took, err := f.call(method, "/table", body, &reply)
	if got := len(reply.Metadata.Snapshots); err == nil && got != f.snapshots {
		return 0, fmt.Errorf("%s: %s: got %d snapshots, want %d", f.name, method, got, f.snapshots)
	}
	return took, err
}
