//go:build integration

// Package console_test drives the console in headless Chromium.
package console_test

import (
	"testing"

	"github.com/serac-catalog/serac/test/program"
)

func TestInChromium(t *testing.T) {
	program.Pytest(t, ".", "CATALOG_CLI="+program.Build(t, "./cmd/serac", "serac"))
}
