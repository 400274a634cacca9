package layout_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// With iceberg-go's table package a program is much larger, and every command starts more slowly.
func TestNoProgramLinksIcebergGosTablePackage(t *testing.T) {
	source(t, "internal") // go test reuses a result until a file that the test opened changes.
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../../cmd/...", "../../functions/...").CombinedOutput()
	linked := strings.Fields(string(out))
	if err != nil || !slices.Contains(linked, internal+"iceberg/datafile") {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	if slices.Contains(linked, "github.com/apache/iceberg-go/table") {
		t.Error("a program links github.com/apache/iceberg-go/table; use internal/iceberg's manifest, metadata and datafile")
	}
}
