//go:build integration

package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/serac-catalog/serac/internal/aws/awsconfig"
	"github.com/serac-catalog/serac/internal/catalog/journal/feed"
	catalogstate "github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store/dynamo"
	"github.com/serac-catalog/serac/test/ministack"
	"github.com/serac-catalog/serac/test/rig"
)

func init() { backends = append(backends, backend{"dynamodb", 3, prepareAWS}) }

func prepareAWS(t *testing.T) func(*testing.T) stores {
	server := ministack.Get(t)
	table, bucket := server.Table(t), server.Bucket(t)
	return func(t *testing.T) stores {
		// The bubble's clock stands still while a goroutine waits for the network. So a real
		// call takes no time, and a connection that stayed open would stop the clock for good.
		network := &http.Transport{DisableKeepAlives: true, DisableCompression: true}
		config := server.Config()
		config.HTTPClient = &http.Client{Transport: network}
		items := dynamo.New(dynamodb.NewFromConfig(config), table)
		return stores{
			items: items, feed: feed.Indexed(items), files: objects.NewS3(awsconfig.S3(config)),
			warehouse: rig.Location(t, "s3://"+bucket+"/"+warehouseFolder),
			connect: func(in *instance, c *catalogstate.Config) {
				config := server.Config()
				config.HTTPClient = &http.Client{Transport: faultyWire{t, in, network}}
				seeded := func(r aws.Retryer) aws.Retryer { return seededRetryer{r.(aws.RetryerV2), in} }
				items := dynamo.New(dynamodb.NewFromConfig(config, func(o *dynamodb.Options) { o.Retryer = seeded(o.Retryer) }), table)
				c.Store, c.GetTogether, c.Feed = items, items.GetTogether, feed.Indexed(items)
				c.Objects = objects.NewS3(s3.New(awsconfig.S3(config).Options(), func(o *s3.Options) { o.Retryer = seeded(o.Retryer) }))
			},
		}
	}
}

// seededRetryer is the SDK's own in all but the length of its pauses.
type seededRetryer struct {
	aws.RetryerV2
	in *instance
}

func (r seededRetryer) RetryDelay(attempt int, _ error) (time.Duration, error) {
	return r.in.jitter(25 * time.Millisecond << attempt), nil
}

// faultyWire lies below the SDK, and fails in the words of DynamoDB and S3.
type faultyWire struct {
	t       *testing.T
	in      *instance
	network http.RoundTripper
}

func (f faultyWire) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		var err error
		body, err = io.ReadAll(request.Body)
		if err = errors.Join(err, request.Body.Close()); err != nil {
			return nil, err
		}
	}
	c, actions := describe(request, body)
	original := request.Clone(request.Context())
	reply, err := ask(request.Context(), f.in, c, func(ctx context.Context) (*http.Response, error) { //nolint:bodyclose // it is in memory
		return f.forward(original.WithContext(ctx), body)
	})
	if err == nil || request.Context().Err() != nil {
		return reply, err
	}
	isDynamo := c.class == itemRead || c.class == itemWrite
	r := dice(f.in.world.seed, "wire", time.Now().UnixNano())
	switch {
	case errors.Is(err, errConflict) && isDynamo:
		return cancellation(actions, r.IntN(actions), "TransactionConflict"), nil
	case errors.Is(err, errConflict):
		return s3Error(http.StatusConflict, "ConditionalRequestConflict"), nil
	case errors.Is(err, errThrottled) && actions > 0 && chance(r, 0.5):
		return cancellation(actions, r.IntN(actions), "ThrottlingError"), nil
	case errors.Is(err, errThrottled) && isDynamo:
		return dynamoError(http.StatusBadRequest, oneOf(r, "ThrottlingException", "ProvisionedThroughputExceededException", "RequestLimitExceeded"), ""), nil
	case errors.Is(err, errThrottled):
		return s3Error(http.StatusServiceUnavailable, "SlowDown"), nil
	case chance(r, 0.5):
		return nil, fmt.Errorf("read: %w", syscall.ECONNRESET)
	case actions > 0 && chance(r, 0.3):
		return dynamoError(http.StatusBadRequest, "TransactionInProgressException", ""), nil
	case isDynamo:
		return dynamoError(http.StatusInternalServerError, "InternalServerError", ""), nil
	}
	return s3Error(http.StatusInternalServerError, "InternalError"), nil
}

// forward makes the real call, and reads all of its reply.
func (f faultyWire) forward(request *http.Request, body []byte) (*http.Response, error) {
	if len(body) > 0 {
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	reply, err := f.network.RoundTrip(request)
	if err == nil {
		body, err = io.ReadAll(reply.Body)
		err = errors.Join(err, reply.Body.Close())
	}
	if err != nil {
		f.t.Errorf("MiniStack failed, which is not one of the seed's faults: %v", err)
		return nil, err
	}
	reply.Body = io.NopCloser(bytes.NewReader(body))
	reply.Header.Del("Date") // or the SDK would correct the bubble's clock by it
	return reply, nil
}

// describe names the call, and counts its actions if it is a transaction.
func describe(request *http.Request, body []byte) (_ call, actions int) {
	switch request.Method {
	case http.MethodPut:
		return call{class: fileWrite, subject: request.URL.Path, contested: true}, 0
	case http.MethodDelete:
		return call{class: fileErase, subject: request.URL.Path}, 0
	case http.MethodGet, http.MethodHead:
		if request.URL.Query().Has("list-type") {
			return call{class: fileRead, subject: listing}, 0
		}
		return call{class: fileRead, subject: request.URL.Path}, 0
	}
	var input struct {
		Key           struct{ PK, SK struct{ S string } }
		TransactItems []struct{}
		// Values tells apart the queries of a table's handed appends, which run side by side. The first is the partition.
		Values map[string]struct{ S string } `json:"ExpressionAttributeValues"`
	}
	_ = json.Unmarshal(body, &input) // the SDK wrote it
	if actions = len(input.TransactItems); actions > 0 {
		return call{class: itemWrite, subject: fmt.Sprint(actions, " actions"), contested: true}, actions
	}
	if partition := input.Values[":0"].S; strings.HasPrefix(partition, "line#") {
		return call{class: itemRead, subject: partition}, 0
	}
	return call{class: itemRead, subject: input.Key.PK.S + " " + input.Key.SK.S}, 0
}

func cancellation(actions, culprit int, code string) *http.Response {
	reasons := slices.Repeat([]string{`{"Code":"None"}`}, actions)
	reasons[culprit] = `{"Code":"` + code + `"}`
	return dynamoError(http.StatusBadRequest, "TransactionCanceledException", `,"CancellationReasons":[`+strings.Join(reasons, ",")+`]`)
}

func dynamoError(status int, code, more string) *http.Response {
	return wireReply(status, "application/x-amz-json-1.0", `{"__type":"com.amazonaws.dynamodb.v20120810#`+code+`","message":"injected"`+more+`}`)
}

func s3Error(status int, code string) *http.Response {
	return wireReply(status, "application/xml", "<Error><Code>"+code+"</Code><Message>injected</Message></Error>")
}

func wireReply(status int, contentType, body string) *http.Response {
	return &http.Response{
		StatusCode: status, Header: http.Header{"Content-Type": {contentType}},
		Body: io.NopCloser(strings.NewReader(body)), ContentLength: int64(len(body)),
	}
}
