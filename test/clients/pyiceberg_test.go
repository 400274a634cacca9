//go:build integration

package clients_test

import (
	"testing"

	"github.com/serac-catalog/serac/test/program"
)

func TestPyIceberg(t *testing.T) {
	onEachDeployment(t, func(t *testing.T, uri string) {
		program.Pytest(t, "python", "CATALOG_URI="+uri, "CATALOG_CLI="+program.Build(t, "./cmd/serac", "serac"))
	})
}
