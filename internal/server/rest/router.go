package rest

import (
	"fmt"
	"net/http"
	"strings"
)

// route is an endpoint with its path in segments. net/http's own router will not
// do: it cleans paths, redirects, and decodes names before we can see their spelling.
type route struct {
	Endpoint
	segments []string
}

// match returns the endpoint of a request, and its path parameters, still encoded.
func match(routes []route, method, escapedPath string) (Endpoint, map[string]string, error) {
	segments := strings.Split(escapedPath, "/")
	var allowed []string
	for _, r := range routes {
		if !r.fits(segments) {
			continue
		}
		if r.Method != method {
			allowed = append(allowed, r.Method)
			continue
		}
		params := map[string]string{}
		for i, segment := range r.segments {
			if name, ok := strings.CutPrefix(segment, "{"); ok {
				params[strings.TrimSuffix(name, "}")] = segments[i]
			}
		}
		return r.Endpoint, params, nil
	}
	if len(allowed) > 0 {
		return Endpoint{}, nil, &Error{
			Status: http.StatusMethodNotAllowed, Type: "MethodNotAllowedException", allow: allowed,
			Message: fmt.Sprintf("%.20s is not allowed on %.300s; use %s", method, escapedPath, strings.Join(allowed, " or ")),
		}
	}
	return Endpoint{}, nil, &Error{
		Status: http.StatusNotFound, Type: "NotFoundException",
		Message: fmt.Sprintf("There is no endpoint %.20s %.300s. This is an Iceberg REST catalog; GET %s lists its endpoints and gives their prefix", method, escapedPath, configPath),
	}
}

func (r route) fits(segments []string) bool {
	if len(segments) != len(r.segments) {
		return false
	}
	for i, want := range r.segments {
		if want != segments[i] && !strings.HasPrefix(want, "{") {
			return false
		}
	}
	return true
}
