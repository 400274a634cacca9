package lambda

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/aws/aws-lambda-go/events"
	"github.com/awslabs/aws-lambda-go-api-proxy/core"
	"github.com/klauspost/compress/gzip"
)

// minGzipBytes is where the time saved on the wire outweighs the time to compress.
const minGzipBytes = 16 << 10

// mayGzip reports whether a gzipped reply would reach the client intact. A buffered
// one travels as base64, which the gateway decodes only for a request with Accept.
func (g *Gateway) mayGzip(event events.APIGatewayProxyRequest) bool {
	header := http.Header{}
	for name, values := range mergeValues(event.MultiValueHeaders, event.Headers) {
		header[http.CanonicalHeaderKey(name)] = values
	}
	if !g.settings.Gzip || (header.Get("Accept") == "" && !g.settings.Streaming) {
		return false
	}
	for coding := range strings.SplitSeq(strings.Join(header.Values("Accept-Encoding"), ","), ",") {
		name, weight, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(coding, " ", "")), ";q=")
		if q, err := strconv.ParseFloat(weight, 64); name == "gzip" && (err != nil || q > 0) {
			return true
		}
	}
	return false
}

// compressors are kept because making one takes longer than compressing a short history.
// The quick ones take half the time, and serve the replies that are far from Lambda's limit.
var (
	compressors      = &sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
	quickCompressors = &sync.Pool{New: func() any { w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed); return w }} // the level is valid
)

func compressedSize(body []byte) int {
	z := zipper{pool: compressors}
	z.start()
	_, _ = z.Write(body) // A buffer takes every write.
	return len(z.finish())
}

// zipper compresses a large reply as it is written, so that megabytes of metadata are
// never copied. It holds a small one back, to pass it on as it is.
type zipper struct {
	http.ResponseWriter
	small      []byte
	pool       *sync.Pool
	compressor *gzip.Writer
	compressed bytes.Buffer
}

func (z *zipper) start() {
	z.compressor = z.pool.Get().(*gzip.Writer)
	z.compressor.Reset(&z.compressed)
	_, _ = z.compressor.Write(z.small)
}

func (z *zipper) Write(part []byte) (int, error) {
	if z.compressor == nil {
		if len(z.small)+len(part) < minGzipBytes {
			z.small = append(z.small, part...)
			return len(part), nil
		}
		z.pool = compressors
		if length, err := strconv.Atoi(z.Header().Get("Content-Length")); err == nil && length < maxReplyBytes/2 {
			z.pool = quickCompressors
		}
		z.start()
	}
	return z.compressor.Write(part)
}

func (z *zipper) finish() []byte {
	_ = z.compressor.Close()
	z.compressor.Reset(nil)
	z.pool.Put(z.compressor)
	return z.compressed.Bytes()
}

// respond runs the handler, and gzips a large body. Only a stream can carry those bytes as they are.
func (g *Gateway) respond(req *http.Request, mayGzip bool) events.APIGatewayProxyResponse {
	w := core.NewProxyResponseWriter()
	if !mayGzip || req.Method == http.MethodHead {
		g.handler.ServeHTTP(w, req)
		return collect(w, req.Method)
	}
	z := &zipper{ResponseWriter: w}
	g.handler.ServeHTTP(z, req)
	if z.compressor == nil {
		if len(z.small) > 0 {
			_, _ = w.Write(z.small)
		}
		return collect(w, req.Method)
	}
	reply := collect(w, req.Method)
	reply.IsBase64Encoded = !g.settings.Streaming
	if g.settings.Streaming {
		reply.Body = string(z.finish())
	} else {
		reply.Body = base64.StdEncoding.EncodeToString(z.finish())
	}
	header := http.Header(reply.MultiValueHeaders)
	header.Set("Content-Encoding", "gzip")
	header.Add("Vary", "Accept-Encoding")
	header.Del("Content-Length")
	return reply
}
