//go:build integration

package bench

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/serac-catalog/serac/internal/catalog/journal/feed"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/server/lambda"
	"github.com/serac-catalog/serac/internal/server/rest"
	"github.com/serac-catalog/serac/internal/server/wiring"
	"github.com/serac-catalog/serac/test/awsmodel"
)

// instanceCacheBytes holds a few versions of one table, so that 200 instances fit in one process.
const instanceCacheBytes = 8 << 20

// model is a stack on the model of AWS, which has no delays but while it is measured. As on a
// deployment, the writer has a role, with a grant on one namespace.
type model struct {
	table *awsmodel.Table
	// bucket and clientBucket are the same files, as the catalog and the writers reach them.
	bucket, clientBucket *awsmodel.Bucket
	namespace            namespace

	mu          sync.Mutex
	invocations []invocation
}

type invocation struct {
	ended      time.Time
	took       time.Duration
	replyBytes int
}

func newModel(t *testing.T) *model {
	m := &model{table: awsmodel.NewTable(), bucket: awsmodel.NewBucket()}
	m.clientBucket = m.bucket.Client()
	m.setInstant(true)
	administrator := m.instance(t, "").as(administratorARN)
	m.namespace = writersNamespace(t, func(string) *client { return administrator })
	return m
}

func (m *model) setInstant(instant bool) {
	m.table.SetInstant(instant)
	m.bucket.SetInstant(instant)
	m.clientBucket.SetInstant(instant)
}

// assemble returns a catalog that shares nothing with another but the stores.
func (m *model) assemble(t *testing.T, log *slog.Logger) rest.Config {
	routes, err := wiring.Settings{Config: state.Config{
		Store: m.table, GetTogether: m.table.GetTogether, Feed: feed.Indexed(m.table), Objects: m.bucket,
		Warehouse:      objects.Location{Scheme: objects.SchemeS3, Bucket: "lake", Path: "warehouse"},
		Administrators: []string{administratorARN}, CacheBytes: instanceCacheBytes, Log: log,
	}}.Assemble()
	must(t, err)
	return routes
}

// instance returns an instance of an operation's function, or for "" one that serves them all.
func (m *model) instance(t *testing.T, operation string) proxy {
	log := slog.New(slog.NewJSONHandler(failuresOnly{}, nil))
	routes := m.assemble(t, log)
	routes.Operation = operation
	handler, err := rest.New(routes)
	must(t, err)
	door := lambda.New(handler, lambda.Settings{Gzip: true}, nil, log)
	return func(ctx context.Context, event events.APIGatewayProxyRequest) (events.APIGatewayProxyResponse, error) {
		started := time.Now()
		reply, err := door.Handle(ctx, event)
		m.mu.Lock()
		defer m.mu.Unlock()
		m.invocations = append(m.invocations, invocation{time.Now(), time.Since(started), len(reply.Body)})
		return reply, err
	}
}

// failuresOnly is a log that costs what a function's does, and shows only its errors.
type failuresOnly struct{}

func (failuresOnly) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte(`"level":"ERROR"`)) {
		return os.Stderr.Write(line)
	}
	return len(line), nil
}

// appenders returns copies of an appender, each with instances of its own.
func (m *model) appenders(t *testing.T, writers int, a appender) (all []appender) {
	if a.files == nil {
		a.files = m.clientBucket
	}
	for range writers {
		a.loads, a.commits = m.instance(t, "loadTable").as(writerARN), m.instance(t, "updateTable").as(writerARN)
		all = append(all, a)
	}
	return all
}

// usage is what the catalog used of the model.
type usage struct {
	table, bucket awsmodel.Usage
	invocations   []invocation
	// running adds up the time of the invocations.
	running time.Duration
}

// overrun is the mean of the calls.
func (u usage) overrun() time.Duration {
	return (u.table.Overrun + u.bucket.Overrun) / time.Duration(max(1, u.table.TotalCalls()+u.bucket.TotalCalls()))
}

func (m *model) startMeasuring() {
	m.stopMeasuring()
	m.setInstant(false)
}

func (m *model) stopMeasuring() usage {
	m.setInstant(true)
	m.mu.Lock()
	defer m.mu.Unlock()
	u := usage{table: m.table.ResetUsage(), bucket: m.bucket.ResetUsage(), invocations: m.invocations}
	m.invocations = nil
	for _, i := range u.invocations {
		u.running += i.took
	}
	return u
}
