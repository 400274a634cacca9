//go:build integration

package datafile_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/test/program"
)

func TestPyArrowsLayoutsAreReadExactlyOrRefused(t *testing.T) {
	python := program.Python(t, nil, "-B", "testdata/layouts.py", t.TempDir(), "testdata")
	python.Stderr = os.Stderr
	printed, err := python.Output()
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Name, Path, Refusal string
		Schema              *iceberg.Schema
		Mapping             iceberg.NameMapping
		Rows                json.RawMessage
	}
	if err := json.Unmarshal(printed, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("got %d cases and %v", len(cases), err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			content, err := os.ReadFile(c.Path)
			if err != nil {
				t.Fatal(err)
			}
			expectRead(t, content, c.Mapping, c.Schema, string(c.Rows), c.Refusal)
		})
	}
}
