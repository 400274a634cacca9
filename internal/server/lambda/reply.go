package lambda

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"

	"github.com/aws/aws-lambda-go/events"
	"github.com/awslabs/aws-lambda-go-api-proxy/core"
	"github.com/go-json-experiment/json/v1"

	"github.com/serac-catalog/serac/internal/server/rest"
)

const (
	// maxReplyBytes is Lambda's limit on a buffered function's result, in which
	// the body is a JSON string.
	maxReplyBytes = 6 << 20
	// envelopeBytes covers the headers and the under 8 KiB that a reply puts around
	// a metadata document, escaped.
	envelopeBytes = 32 << 10

	// One byte in a JSON string can grow to either of these.
	shortEscape, longEscape = len(`\n`), len(`\u0000`)

	shrinkAdvice = "expire snapshots or remove unused schemas to shrink a table's metadata, use a client that accepts gzip, or deploy with response streaming"
)

// collect does for the adapter's writer what net/http's server does for its own.
func collect(w *core.ProxyResponseWriter, method string) events.APIGatewayProxyResponse {
	reply, err := w.GetProxyResponse()
	if err != nil { // Its one error is that the handler wrote nothing.
		reply = events.APIGatewayProxyResponse{StatusCode: http.StatusOK, MultiValueHeaders: w.Header()}
	}
	if method == http.MethodHead {
		reply.Body, reply.IsBase64Encoded = "", false
	}
	// Iceberg's Java client finds the header under this spelling alone.
	if tag, ok := reply.MultiValueHeaders["Etag"]; ok {
		delete(reply.MultiValueHeaders, "Etag")
		reply.MultiValueHeaders["ETag"] = tag
	}
	return reply
}

// deliverable lets the catalog refuse a commit before the swap, when its reply
// would be lost after it.
func (g *Gateway) deliverable(event events.APIGatewayProxyRequest, document []byte) error {
	const room = maxReplyBytes - envelopeBytes
	// A stream takes 200 MiB, which is more than the largest metadata.
	if g.settings.Streaming || len(document)*longEscape <= room {
		return nil
	}
	size := escapedSize(document)
	if size > room && g.mayGzip(event) {
		// What precedes the document moves gzip's blocks, and so its size by a little.
		size = base64.StdEncoding.EncodedLen(compressedSize(document)) * 101 / 100
	}
	if size > room {
		return fmt.Errorf("the metadata would take %d bytes of a reply, and Lambda can deliver %d: %s", size, room, shrinkAdvice)
	}
	return nil
}

func checkReplySize(reply events.APIGatewayProxyResponse, method string) *rest.Error {
	size := replySize(reply)
	if size <= maxReplyBytes {
		return nil
	}
	cause := fmt.Sprintf("takes %d bytes, and Lambda can deliver %d", size, maxReplyBytes)
	switch {
	case reply.StatusCode >= http.StatusBadRequest:
		return &rest.Error{Status: reply.StatusCode, Type: "RESTException", Message: "The request failed, with an error that " + cause}
	case method == http.MethodGet:
		return badRequest("The reply " + cause + ": page a listing with pageToken and pageSize, load a table with snapshots=refs, or " + shrinkAdvice)
	default:
		return unknownOutcome("The request succeeded, but its reply " + cause)
	}
}

// replySize is the length of what the Lambda runtime sends for reply.
func replySize(reply events.APIGatewayProxyResponse) int {
	body := reply.Body
	reply.Body = ""
	var envelope bytes.Buffer
	encoder := json.NewEncoder(&envelope)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(reply) // Strings and numbers always encode.
	return envelope.Len() + escapedSize(body)
}

// escapedSize is the length of UTF-8 text inside a JSON string, found without
// making a copy of megabytes.
func escapedSize[T string | []byte](text T) int {
	size := len(text)
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"', c == '\\', c == '\b', c == '\f', c == '\n', c == '\r', c == '\t':
			size += shortEscape - 1
		case c < ' ':
			size += longEscape - 1
		case c == 0xE2 && i+2 < len(text) && text[i+1] == 0x80 && text[i+2]|1 == 0xA9: // U+2028 and U+2029
			size += longEscape - len("\u2028")
		}
	}
	return size
}
