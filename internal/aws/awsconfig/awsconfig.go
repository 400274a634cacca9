// Package awsconfig builds AWS clients from the SDK's usual settings, and tells
// Iceberg's clients how to reach the same storage.
//
// It may import nothing else of Serac.
package awsconfig

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

const (
	// idlePerHost spares 64 parallel callers new handshakes even when one host
	// stands in for both S3 and DynamoDB. The SDK keeps 10.
	idlePerHost = 128
	// standInRegion is what stand-ins for AWS expect when nobody names a region.
	standInRegion = "us-east-1"
)

// Load reads the environment and the shared configuration files.
func Load(ctx context.Context) (aws.Config, error) { return LoadFor(ctx, "", "") }

// LoadFor is Load with a profile and a region, either of which may be empty, in place of the environment's.
func LoadFor(ctx context.Context, profile, region string) (aws.Config, error) {
	cfg, err := config.LoadDefaultConfig(ctx, config.WithHTTPClient(HTTPClient()), config.WithAPIOptions(APIOptions()),
		config.WithSharedConfigProfile(profile), config.WithRegion(region))
	if err != nil {
		return aws.Config{}, fmt.Errorf("read the AWS settings: %w", err)
	}
	if cfg.Region == "" {
		// Only a client knows the endpoint that is set for its service alone.
		if S3(cfg).Options().BaseEndpoint == nil && dynamodb.NewFromConfig(cfg).Options().BaseEndpoint == nil {
			return aws.Config{}, errors.New("no AWS region is set: set AWS_REGION, or a region in your AWS profile")
		}
		cfg.Region = standInRegion
	}
	return cfg, nil
}

// HTTPClient returns the SDK's HTTP client with a connection pool fit for a server.
func HTTPClient() aws.HTTPClient {
	return awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConnsPerHost = idlePerHost
		t.MaxIdleConns = 4 * idlePerHost
	})
}

// S3 returns an S3 client. With an endpoint other than AWS's it names buckets in
// the path, since such a host seldom has a subdomain for each.
func S3(cfg aws.Config) *s3.Client {
	return s3.NewFromConfig(cfg, func(o *s3.Options) { o.UsePathStyle = o.BaseEndpoint != nil })
}

// ClientProperties returns the settings, never keys, with which Iceberg's clients
// reach the storage that client does. endpointForClients, if set, replaces the
// endpoint, for when clients know the storage by another address than the server.
func ClientProperties(client *s3.Client, endpointForClients string) map[string]string {
	options := client.Options()
	properties := map[string]string{}
	if options.Region != "" {
		// Java reads only the first.
		properties["client.region"] = options.Region
		properties["s3.region"] = options.Region
	}
	endpoint, pathStyle := aws.ToString(options.BaseEndpoint), options.UsePathStyle
	if endpointForClients != "" {
		endpoint, pathStyle = endpointForClients, true
	}
	if endpoint != "" {
		properties["s3.endpoint"] = endpoint
	}
	if pathStyle {
		// Java and DuckDB read the first, PyIceberg and iceberg-go the second.
		properties["s3.path-style-access"] = "true"
		properties["s3.force-virtual-addressing"] = "false"
	}
	return properties
}

// APIOptions returns the middleware that Load gives every client.
func APIOptions() []func(*middleware.Stack) error {
	return []func(*middleware.Stack) error{func(stack *middleware.Stack) error {
		return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("HideWriteTo", hideWriteTo), middleware.After)
	}}
}

// hideWriteTo keeps a quick reply from being lost. The SDK closes a request's body
// when the reply's headers arrive, which can be before net/http has looked for
// bytes past the body's end. The closed body's WriteTo then fails with io.EOF, and
// net/http drops the connection with the reply unread. Read has no such fault.
func hideWriteTo(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
	if request, ok := in.Request.(*smithyhttp.Request); ok {
		if body, ok := request.GetStream().(io.ReadSeeker); ok {
			hidden, err := request.SetStream(struct{ io.ReadSeeker }{body})
			if err != nil {
				return middleware.DeserializeOutput{}, middleware.Metadata{}, err
			}
			in.Request = hidden
		}
	}
	return next.HandleDeserialize(ctx, in)
}
