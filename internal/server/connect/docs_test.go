package connect_test

import (
	"os"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/internal/server/connect"
)

func TestTheDocsShowTheseSettings(t *testing.T) {
	content, err := os.ReadFile("../../../docs/guides/engines.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range []struct {
		target  connect.Target
		engines []string
	}{
		{connect.Target{Storage: connect.Storage{Location: "s3://BUCKET/lake", Region: "REGION"}}, connect.Engines()},
		{connect.Target{Auth: connect.Credential, Storage: connect.Storage{Vended: true}}, []string{"spark", "pyiceberg", "duckdb"}},
		{connect.Target{Auth: connect.SigV4, Region: "REGION"}, []string{"pyiceberg", "trino", "duckdb"}},
		{connect.Target{Auth: connect.SigV4, Region: "REGION", Storage: connect.Storage{Vended: true}}, []string{"spark"}},
	} {
		section.target.URI = "URL"
		for _, engine := range section.engines {
			settings, err := connect.For(engine, section.target)
			if err != nil {
				t.Fatal(err)
			}
			if block := "```" + settings.Language + "\n" + settings.Text + "```\n"; !strings.Contains(string(content), block) {
				t.Errorf("the guide lacks this block for %s:\n%s", engine, block)
			}
		}
	}
}
