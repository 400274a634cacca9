//go:build integration

package bench

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	awslambda "github.com/aws/aws-lambda-go/lambda"
	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/gzip"

	"github.com/serac-catalog/serac/internal/aws/awsconfig"
	"github.com/serac-catalog/serac/internal/server/wiring/env"
	"github.com/serac-catalog/serac/test/lambda"
	"github.com/serac-catalog/serac/test/ministack"
)

const (
	administratorARN = "arn:aws:iam::123456789012:user/administrator"
	writerARN        = "arn:aws:iam::123456789012:user/writer"
)

// deployment is the functions of template.yaml, on MiniStack behind a cloud. Its caller
// is no administrator: it has a role, with a grant on one namespace.
type deployment struct {
	*cloud
	config lambda.Config
	// elapsed is how far the clock of the functions in this process is ahead.
	elapsed   atomic.Int64
	namespace namespace
}

func deploy(t *testing.T) *deployment {
	backend := ministack.Get(t)
	d := &deployment{cloud: newCloud(t, backend)}
	d.config = lambda.Config{
		Table: backend.Table(t), Bucket: backend.Bucket(t), UserARN: administratorARN,
		StorageRole: "arn:aws:iam::123456789012:role/storage",
		Env:         append(backend.Env(), "AWS_ENDPOINT_URL_DYNAMODB="+d.URL, "AWS_ENDPOINT_URL_S3="+d.URL, "AWS_ENDPOINT_URL_SECRETS_MANAGER="+d.URL),
	}
	d.namespace = writersNamespace(t, func(operation string) *client { return d.instance(t, operation).as(administratorARN) })
	d.wait(time.Minute)
	return d
}

// writersNamespace makes a namespace, and a role that lets the writer write in it.
func writersNamespace(t *testing.T, administrator func(operation string) *client) namespace {
	n, err := administrator("CreateNamespace").newNamespace()
	must(t, err)
	administrator("Administer").manage(t, "catalog/roles", fmt.Sprintf(`{"name":"writers","members":[%q]}`, writerARN))
	administrator("ManageGrants").manage(t, "default/grants", fmt.Sprintf(`{"role":"writers","privilege":"write","on":{"namespace":[%q]}}`, n.name))
	return n
}

// manage sends a function a request of the management API.
func (c client) manage(t *testing.T, path, body string) {
	c.base = "/management/v1/"
	_, err := c.call(http.MethodPost, path, body, nil)
	must(t, err)
}

func (d *deployment) wait(span time.Duration) { d.elapsed.Add(int64(span)) }

// newTable makes a table through instances of its own, so that no other has it cached.
func (d *deployment) newTable(t *testing.T, snapshots int) *table {
	n := d.namespace
	n.client = d.instance(t, "CreateTable").as(administratorARN)
	table, err := n.newTable(0)
	must(t, err)
	must(t, table.through(d.instance(t, "UpdateTable")).grow(snapshots))
	return table
}

// through sends the table's next requests to a function, from the writer.
func (t *table) through(f function) *table {
	t.client = f.as(writerARN)
	return t
}

func (d *deployment) environment(t *testing.T, operation string) []string {
	return lambda.Environment(t, operation+"Function", d.config)
}

// function is one instance: it takes an event and returns a result, both as JSON.
type function func(event []byte) ([]byte, error)

// instance runs a function in this process, where its clock can be moved.
func (d *deployment) instance(t *testing.T, operation string) function {
	for _, variable := range d.environment(t, operation) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	now := func() time.Time { return time.Now().Add(time.Duration(d.elapsed.Load())) }
	cloud, err := awsconfig.Load(t.Context())
	must(t, err)
	door, err := env.API(cloud, slog.New(slog.NewJSONHandler(io.Discard, nil)), now)
	must(t, err)
	handler := awslambda.NewHandler(door.Entry())
	return func(event []byte) ([]byte, error) { return handler.Invoke(t.Context(), event) }
}

func (f function) as(arn string) *client { return proxy(f.handle).as(arn) }

func (f function) handle(_ context.Context, event events.APIGatewayProxyRequest) (result events.APIGatewayProxyResponse, _ error) {
	payload, err := json.Marshal(event)
	if err != nil {
		return result, err
	}
	payload, err = f(payload)
	return result, cmp.Or(err, json.Unmarshal(payload, &result))
}

// proxy is a function without the JSON of Lambda's runtime.
type proxy func(context.Context, events.APIGatewayProxyRequest) (events.APIGatewayProxyResponse, error)

func (p proxy) as(arn string) *client {
	return &client{name: "Lambda", base: "/v1/default", transport: gateway{p, arn}}
}

// gateway does API Gateway's part for a caller who accepts gzip, as Java and PyIceberg do.
type gateway struct {
	function proxy
	arn      string
}

func (g gateway) RoundTrip(r *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	header := r.Header.Clone()
	header.Set("Accept-Encoding", "gzip")
	result, err := g.function(r.Context(), events.APIGatewayProxyRequest{
		HTTPMethod: r.Method, Path: r.URL.EscapedPath(), MultiValueHeaders: header,
		Body: base64.StdEncoding.EncodeToString(body), IsBase64Encoded: true, StageVariables: lambda.StageVariables(),
		RequestContext: events.APIGatewayProxyRequestContext{Identity: events.APIGatewayRequestIdentity{UserArn: g.arn}},
	})
	if err != nil {
		return nil, err
	}
	if !result.IsBase64Encoded {
		return &http.Response{StatusCode: result.StatusCode, Body: io.NopCloser(strings.NewReader(result.Body))}, nil
	}
	zipped, err := base64.StdEncoding.DecodeString(result.Body)
	if err != nil {
		return nil, err
	}
	content, err := gzip.NewReader(bytes.NewReader(zipped))
	return &http.Response{StatusCode: result.StatusCode, Body: content}, err
}

// timed returns f, and adds the time of each invocation to s.
func (f function) timed(s *samples) function {
	return func(event []byte) ([]byte, error) {
		started := time.Now()
		result, err := f(event)
		*s = append(*s, time.Since(started))
		return result, err
	}
}
