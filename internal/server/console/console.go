// Package console serves the web console. Its pages read the catalog through the public API
// alone, so they can show no more than the viewer may see.
// It may import the rest of server, and the ground.
package console

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/go-json-experiment/json/v1"

	"github.com/serac-catalog/serac/internal/server/connect"
	"github.com/serac-catalog/serac/internal/server/rest"
)

// Path is where the console is, below the catalog's address.
const Path = "/ui/"

// contentPolicy lets a page load and call only its own origin, and parse no string as markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// SignIn is what a page sends to prove who the viewer is.
type SignIn string

// The proofs that an API can ask of a page.
const (
	Nothing SignIn = "none"
	Token   SignIn = "token"
	Key     SignIn = "key"
)

// Config is what the pages are told before they call the API. Anyone who can reach them can read it.
type Config struct {
	SignIn SignIn `json:"signIn"`
	// URI is the catalog's address for engines. Empty, it is the one that the browser used.
	URI string `json:"uri"`
	// Warehouse is the one to open first.
	Warehouse string `json:"warehouse"`
	Version   string `json:"version"`
	// Auth and Region say how an engine authenticates.
	Auth   connect.Auth `json:"-"`
	Region string       `json:"-"`
}

// Mount serves the console at Path, and leaves all else to api. That includes a request
// that the front door has refused, which api must answer with the refusal.
func Mount(api http.Handler, config Config) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, inside := strings.CutPrefix(r.URL.Path, Path)
		entrance := r.URL.Path == "/" || r.URL.Path+"/" == Path
		reads := r.Method == http.MethodGet || r.Method == http.MethodHead
		if !inside && !entrance || !reads || rest.ArrivalOf(r.Context()).Refusal != nil {
			api.ServeHTTP(w, r)
			return
		}
		protect(w.Header())
		switch {
		case entrance:
			// It is relative, for a catalog behind a proxy that adds a prefix.
			w.Header().Set("Location", "."+Path)
			w.WriteHeader(http.StatusFound)
		case name == "config.json":
			writeJSON(w, http.StatusOK, config)
		case name == "engines.json":
			config.serveEngines(w, r)
		default:
			serveFile(w, r, name)
		}
	})
}

// serveEngines asks the catalog nothing: the page passes what the API told it, which is the
// warehouse's location and the defaults of its /v1/config.
func (c Config) serveEngines(w http.ResponseWriter, r *http.Request) {
	told := map[string]string{}
	for name, values := range r.URL.Query() {
		told[name] = values[0]
	}
	target := connect.Target{
		URI: told["uri"], Warehouse: told["warehouse"], Auth: c.Auth, Region: c.Region,
		Storage: connect.StorageOf(told["location"], told),
	}
	var engines []connect.Settings
	for _, engine := range connect.Engines() {
		settings, err := connect.For(engine, target)
		if err != nil {
			writeError(w, http.StatusBadRequest, "BadRequestException", err.Error())
			return
		}
		engines = append(engines, settings)
	}
	writeJSON(w, http.StatusOK, map[string]any{"engines": engines})
}

func protect(header http.Header) {
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the browser has gone.
}

// writeError answers in the shape of the API's errors.
func writeError(w http.ResponseWriter, status int, kind, message string) {
	writeJSON(w, status, map[string]rest.Error{"error": {Status: status, Type: kind, Message: message}})
}

//go:embed web
var web embed.FS

// contentTypes stands in for package mime, which on Windows may call a script text/plain.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

func serveFile(w http.ResponseWriter, r *http.Request, name string) {
	name = cmp.Or(name, "index.html")
	content, err := web.ReadFile("web/" + name)
	contentType, known := contentTypes[path.Ext(name)]
	if err != nil || !known {
		writeError(w, http.StatusNotFound, "NotFoundException", fmt.Sprintf("The console has no file %.100q; it starts at %s", name, Path))
		return
	}
	digest := sha256.Sum256(content)
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, digest[:12]))
	// The browser asks each time, so that it never mixes the files of two releases.
	w.Header().Set("Cache-Control", "no-cache")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}
