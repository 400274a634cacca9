//go:build engines

package engines_test

import (
	"strings"
	"testing"

	"github.com/serac-catalog/serac/test/serve"
)

// printed returns what `serac connect` prints for an engine. env says how to authenticate.
func printed(t testing.TB, engine, uri string, env ...string) string {
	t.Helper()
	return serve.Connect(t, env, engine, "--uri", uri)
}

// filled replaces placeholders, given in pairs with their values, each of which must be there.
func filled(t testing.TB, settings string, pairs ...string) string {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(settings, pairs[i]) {
			t.Fatalf("there is no %s in:\n%s", pairs[i], settings)
		}
	}
	return strings.NewReplacer(pairs...).Replace(settings)
}

// properties reads lines of name=value.
func properties(lines string) map[string]string {
	values := map[string]string{}
	for line := range strings.SplitSeq(strings.TrimSpace(lines), "\n") {
		name, value, _ := strings.Cut(line, "=")
		values[name] = value
	}
	return values
}
