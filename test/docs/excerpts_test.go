package docs_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/test/outside"
)

// excerpt finds a block of code that follows the name of its file.
var excerpt = regexp.MustCompile("(?s)`([^`\n]+)`:\n\n```\\w+\n(.*?)```")

func TestContributingQuotesTodaysCode(t *testing.T) {
	tree := os.DirFS(outside.Repository())
	page, err := fs.ReadFile(tree, "CONTRIBUTING.md")
	excerpts := excerpt.FindAllStringSubmatch(string(page), -1)
	if len(excerpts) == 0 {
		t.Fatalf("found no excerpt: %v", err)
	}
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for _, match := range excerpts {
		if source, err := fs.ReadFile(tree, match[1]); !strings.Contains(words(string(source)), words(match[2])) {
			t.Errorf("%s does not hold this (%v):\n%s", match[1], err, match[2])
		}
	}
}
