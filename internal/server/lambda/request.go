package lambda

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/aws-lambda-go/events"
)

// request prepares the event so that the adapter, which pastes the path into a
// URL and reads only one of each pair of maps, loses nothing.
func (g *Gateway) request(ctx context.Context, event events.APIGatewayProxyRequest) (*http.Request, error) {
	event.Path = escapePath(trimBasePath(event.Path, event.Resource), g.settings.DecodesPath)
	if _, err := url.PathUnescape(event.Path); err != nil {
		return nil, fmt.Errorf("the path has an %w", err)
	}
	event.MultiValueQueryStringParameters = mergeValues(event.MultiValueQueryStringParameters, event.QueryStringParameters)
	event.MultiValueHeaders = mergeValues(event.MultiValueHeaders, event.Headers)

	req, err := g.adapter.EventToRequestWithContext(ctx, event)
	if _, corrupt := errors.AsType[base64.CorruptInputError](err); corrupt {
		return nil, fmt.Errorf("the body has %w", err)
	}
	return req, err
}

// trimBasePath removes what a custom domain's mapping puts before the route. It
// counts the segments of resource, the route that matched, because a base path
// can itself be "v1".
func trimBasePath(path, resource string) string {
	route := strings.Split(resource, "/")
	segments := strings.Split(path, "/")
	extra := strings.Count(strings.TrimSuffix(path, "/"), "/") - (len(route) - 1)
	if len(route) < 2 || extra <= 0 || segments[1+extra] != route[1] {
		return path
	}
	return "/" + strings.Join(segments[1+extra:], "/")
}

// escapePath escapes every byte that a URL parser might read as something else.
// A single such byte makes net/url encode the whole path afresh, which turns %2F
// into a separator. "+" stays, since clients mean either a space or a plus by it
// and the catalog tries both.
func escapePath(path string, decoded bool) string {
	var escaped strings.Builder
	for _, c := range []byte(path) {
		switch {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9', strings.IndexByte("/+-._~", c) >= 0, c == '%' && !decoded:
			escaped.WriteByte(c)
		default:
			fmt.Fprintf(&escaped, "%%%02X", c)
		}
	}
	return escaped.String()
}

// mergeValues keeps a name that has no value: "pageToken=" asks for the first
// page, and no pageToken for everything.
func mergeValues(multi map[string][]string, single map[string]string) map[string][]string {
	merged := make(map[string][]string, len(single))
	for name, value := range single {
		merged[name] = []string{value}
	}
	for name, values := range multi {
		if len(values) == 0 {
			values = []string{single[name]}
		}
		merged[name] = values
	}
	return merged
}
