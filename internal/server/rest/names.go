package rest

import (
	"net/url"
	"strings"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
)

// levelSeparator joins a namespace's levels in a URL.
const levelSeparator = "\x1f"

func identOf(i *api.Identifier) naming.Ident {
	return naming.Ident{Namespace: i.Namespace, Name: i.Name}
}

// inEachSpelling runs the handler. Java writes a space in a URL as "+", and other
// clients a plus, so a name that is not found with spaces is tried with pluses.
// The catalog never holds both, and "not found" means that nothing was changed.
func (r *request) inEachSpelling(handle func() (any, error)) (any, error) {
	answer, err := handle()
	ambiguous := strings.Contains(r.URL.EscapedPath(), "+") || strings.Contains(r.rawParent(), "+")
	if !ambiguous || !isMissing(err) {
		return answer, err
	}
	r.plusIsPlus = true
	if second, secondErr := handle(); refusal.ReasonOf(secondErr) != refusal.ReasonOf(err) {
		return second, secondErr
	}
	return answer, err
}

func isMissing(err error) bool {
	reason := refusal.ReasonOf(err)
	return reason == refusal.NoSuchNamespace || reason == refusal.NoSuchTable || reason == refusal.NoSuchView || reason == refusal.NoSuchFunction
}

// unescape decodes once. Text that is not valid percent-encoding stays as it is.
func (r *request) unescape(text string) string {
	unescape := url.QueryUnescape
	if r.plusIsPlus {
		unescape = url.PathUnescape
	}
	if decoded, err := unescape(text); err == nil {
		return decoded
	}
	return text
}

func (r *request) param(name string) string { return r.unescape(r.params[name]) }

func levels(joined string) naming.Namespace { return strings.Split(joined, levelSeparator) }

func (r *request) namespace() naming.Namespace { return levels(r.param("namespace")) }

func (r *request) named(name string) naming.Ident {
	return naming.Ident{Namespace: r.namespace(), Name: name}
}

func (r *request) table() naming.Ident { return r.named(r.param("table")) }

func (r *request) view() naming.Ident { return r.named(r.param("view")) }

func (r *request) function() naming.Ident { return r.named(r.param("function")) }

// agreeWith checks a body's optional identifier against the path. It also settles
// what "+" means, which a name that does not exist yet cannot.
func (r *request) agreeWith(inBody *api.Identifier, inPath func() naming.Ident) error {
	if inBody == nil || inBody.Name == "" {
		return nil
	}
	for _, r.plusIsPlus = range []bool{false, true} {
		// Older PyIceberg puts its own name for the catalog before the namespace.
		path, body := inPath(), identOf(inBody)
		if len(body.Namespace) == len(path.Namespace)+1 {
			body.Namespace = body.Namespace[1:]
		}
		if path.Equal(body) {
			return nil
		}
	}
	return badRequest("The path names %.300q and the body names %.300q", inPath(), identOf(inBody))
}

func (r *request) rawParent() string {
	for pair := range strings.SplitSeq(r.URL.RawQuery, "&") {
		if value, ok := strings.CutPrefix(pair, "parent="); ok {
			return value
		}
	}
	return ""
}

// parents returns the readings of ?parent=, likeliest first. Java 1.7.0 and newer
// PyIceberg encode it twice.
func (r *request) parents() []naming.Namespace {
	once := r.unescape(r.rawParent())
	if once == "" {
		return []naming.Namespace{nil}
	}
	readings := []naming.Namespace{levels(once)}
	for _, unescape := range []func(string) (string, error){url.QueryUnescape, url.PathUnescape} {
		if twice, err := unescape(once); err == nil && twice != once {
			readings = append(readings, levels(twice))
		}
	}
	return readings
}
