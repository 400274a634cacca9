package lambda

import (
	"fmt"
	"net/url"
	"strings"
)

// maxPathNameBytes is what a namespace and a name can take of a path. API Gateway refuses a
// request whose method's ARN, which ends in the path, has over 1,600 bytes. The rest is
// kept for the longest region, stage, warehouse and route, so that a name that fits one
// stack fits all.
const maxPathNameBytes = 1200

// addressable counts as the client that escapes most does, which is all but letters, digits and "-._".
func addressable(levels []string) error {
	path := strings.Join(levels, "\x1f")
	// QueryEscape spends one byte on a space or a tilde, where that client spends three.
	size := len(url.QueryEscape(path)) + 2*(strings.Count(path, " ")+strings.Count(path, "~"))
	if size > maxPathNameBytes {
		return fmt.Errorf("with its namespace it takes %d bytes of a URL, and API Gateway leaves room for %d", size, maxPathNameBytes)
	}
	return nil
}
