package objects

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// InDirectoryBucket reports whether l is in S3 Express One Zone, which reserves these endings.
func (l Location) InDirectoryBucket() bool {
	return strings.HasSuffix(l.Bucket, "--x-s3") || strings.HasSuffix(l.Bucket, "--xa-s3")
}

// CheckRoot refuses a place where no new warehouse or root may be.
func (l Location) CheckRoot() error {
	if l.InDirectoryBucket() {
		return fmt.Errorf("%s is a directory bucket, where keys cannot be confined to a table and listings take no part of a name; use a general purpose bucket", l.Bucket)
	}
	return nil
}

// HeadBucket returns S3's error about a bucket, from the bucket's own region.
func (s *S3) HeadBucket(ctx context.Context, bucket string) error {
	_, err := inRegion(ctx, s, bucket, func(region func(*s3.Options)) (*s3.HeadBucketOutput, error) {
		return s.client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &bucket}, region)
	})
	return err
}

// CreateBucket creates a bucket in the client's region, unless it exists. S3
// makes a new bucket private and encrypted.
func CreateBucket(ctx context.Context, client *s3.Client, bucket string) (created bool, err error) {
	// In us-east-1, creating a bucket again succeeds and resets its access lists.
	err = NewS3(client).HeadBucket(ctx, bucket)
	switch {
	case err == nil:
		return false, nil
	case status(err) == http.StatusForbidden:
		return false, fmt.Errorf("bucket %s is another account's, or these keys may not list it: %w", bucket, err)
	case status(err) != http.StatusNotFound:
		return false, fmt.Errorf("look for bucket %s: %w", bucket, err)
	}

	input := &s3.CreateBucketInput{Bucket: &bucket}
	// S3 refuses to be told its default region.
	if region := client.Options().Region; region != "us-east-1" {
		input.CreateBucketConfiguration = &types.CreateBucketConfiguration{LocationConstraint: types.BucketLocationConstraint(region)}
	}
	_, err = client.CreateBucket(ctx, input)
	if err != nil && code(err) != "BucketAlreadyOwnedByYou" {
		return false, fmt.Errorf("create bucket %s: %w", bucket, err)
	}
	return err == nil, nil
}

const (
	// regionTimeout bounds the wait for an answer that a request can do without.
	regionTimeout = 2 * time.Second
	// maxBlindBytes is the most that is sent to a region on trial. S3 hangs up on a large body
	// that it refuses, and its answer is then lost.
	maxBlindBytes = 64 << 10
)

// Region returns a bucket's region, or the client's if S3 does not say. It asks Amazon's S3 about a
// bucket that no call has reached yet, which needs no permission. Another store has one region,
// unless it has redirected a call.
func (s *S3) Region(ctx context.Context, bucket string) string {
	if _, known := s.regions.Load(bucket); !known && s.amazon {
		ctx, cancel := context.WithTimeout(ctx, regionTimeout)
		defer cancel()
		// S3 redirects before it checks rights, and names the region in a denial too.
		if err := s.HeadBucket(ctx, bucket); status(err) == http.StatusForbidden {
			s.regions.LoadOrStore(bucket, cmp.Or(regionNamedBy(err), s.region))
		}
	}
	return s.knownRegion(bucket)
}

func (s *S3) knownRegion(bucket string) string {
	if region, ok := s.regions.Load(bucket); ok {
		return region.(string)
	}
	return s.region
}

// inRegion makes a call in its bucket's region, which it learns from S3's first refusal.
func inRegion[T any](ctx context.Context, s *S3, bucket string, call func(region func(*s3.Options)) (T, error)) (T, error) {
	region := s.knownRegion(bucket)
	out, err := call(in(region))
	if err == nil {
		s.regions.LoadOrStore(bucket, region)
	}
	if !misdirected(err) {
		return out, err
	}
	actual := regionNamedBy(err)
	if actual == "" {
		// Only the answer about the bucket itself is sure to name it.
		_, refusal := s.client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &bucket}, in(region))
		actual = cmp.Or(regionNamedBy(refusal), region)
	}
	if actual == region {
		return out, err
	}
	s.regions.Store(bucket, actual)
	out, err = call(in(actual))
	if status(err) == http.StatusMovedPermanently {
		return out, fmt.Errorf("the bucket is in %s, which the S3 endpoint that is set does not serve: %w", actual, err)
	}
	return out, err
}

func in(region string) func(*s3.Options) { return func(o *s3.Options) { o.Region = region } }

// misdirected reports whether S3 may have refused a call for its region. Nothing was done then.
func misdirected(err error) bool {
	switch code(err) {
	// The answer to HEAD has no body, so the SDK names it after its status.
	case "AuthorizationHeaderMalformed", "IllegalLocationConstraintException", "BadRequest":
		return true
	}
	return status(err) == http.StatusMovedPermanently
}

func regionNamedBy(err error) string {
	if reply, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		return reply.Response.Header.Get("X-Amz-Bucket-Region")
	}
	return ""
}

// As returns a copy of the store that uses other credentials. Both share the cache of bucket regions.
func (s *S3) As(keys aws.CredentialsProvider) *S3 {
	other := *s
	other.client = s3.New(s.client.Options(), func(o *s3.Options) {
		// A directory bucket's sessions belong to the keys that made them.
		o.Credentials, o.ExpressCredentials = keys, nil
	})
	return &other
}
