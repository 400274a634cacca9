package objects

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// S3 is the Store of S3 and of storage that speaks its protocol.
type S3 struct {
	client *s3.Client
	// region is the client's, and amazon says that no endpoint is set.
	region string
	amazon bool
	// regions maps a bucket that has answered to its region.
	regions *sync.Map
}

// NewS3 returns a store for every bucket that client can reach, in any region.
func NewS3(client *s3.Client) *S3 {
	options := client.Options()
	return &S3{client: client, region: options.Region, amazon: options.BaseEndpoint == nil, regions: &sync.Map{}}
}

// Get implements Store.
func (s *S3) Get(ctx context.Context, at Location, limit int64) ([]byte, error) {
	content, err := s.get(ctx, at, limit)
	return content, failure("read", at, err)
}

// open begins to read a file, or the span that an HTTP range names.
func (s *S3) open(ctx context.Context, at Location, byteRange *string) (*s3.GetObjectOutput, error) {
	if !at.isObject() {
		return nil, ErrNotFound
	}
	out, err := inRegion(ctx, s, at.Bucket, func(region func(*s3.Options)) (*s3.GetObjectOutput, error) {
		return s.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &at.Bucket, Key: &at.Path, Range: byteRange}, region, withoutChecksums)
	})
	switch status(err) {
	case http.StatusNotFound:
		return nil, fmt.Errorf("%w (%s)", ErrNotFound, code(err))
	case http.StatusForbidden:
		return nil, fmt.Errorf("%w: %w", fs.ErrPermission, err)
	}
	return out, err
}

func (s *S3) get(ctx context.Context, at Location, limit int64) ([]byte, error) {
	out, err := s.open(ctx, at, nil)
	if err != nil {
		return nil, err
	}
	defer out.Body.Close()
	size := aws.ToInt64(out.ContentLength)
	if size > limit {
		return nil, tooLarge(limit)
	}
	// A reply need not state its length. The spare room lets ReadFrom meet the end without growing.
	content := bytes.NewBuffer(make([]byte, 0, max(size, 0)+bytes.MinRead))
	n, err := content.ReadFrom(io.LimitReader(out.Body, max(limit, limit+1)))
	switch {
	case err != nil:
		return nil, err
	case n > limit:
		return nil, tooLarge(limit)
	}
	return content.Bytes(), nil
}

// Download implements Store.
func (s *S3) Download(ctx context.Context, at Location, span Span, to io.Writer) error {
	return failure("read", at, s.download(ctx, at, span, to))
}

func (s *S3) download(ctx context.Context, at Location, span Span, to io.Writer) error {
	var byteRange *string
	if span.Length > 0 {
		byteRange = new(fmt.Sprintf("bytes=%d-%d", span.Offset, span.Offset+span.Length-1))
	} else if span.Offset > 0 {
		byteRange = new(fmt.Sprintf("bytes=%d-", span.Offset))
	}
	out, err := s.open(ctx, at, byteRange)
	if status(err) == http.StatusRequestedRangeNotSatisfiable { // The span begins after the file's end.
		return nil
	}
	if err != nil {
		return err
	}
	defer out.Body.Close()
	_, err = io.Copy(to, out.Body)
	return err
}

// Create implements Store.
func (s *S3) Create(ctx context.Context, at Location, content []byte) error {
	return s.Upload(ctx, at, io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))))
}

// Upload implements Store. It makes one request, since an upload in parts that is cut off leaves them behind, unseen and billed.
func (s *S3) Upload(ctx context.Context, at Location, content *io.SectionReader) error {
	return failure("create", at, s.create(ctx, at, content))
}

func (s *S3) create(ctx context.Context, at Location, content *io.SectionReader) error {
	if !at.isObject() {
		return fmt.Errorf("%w: a key has 1 to %d bytes, and lies in a bucket", ErrUnusable, maxPathBytes)
	}
	var sent countingClient
	input := &s3.PutObjectInput{Bucket: &at.Bucket, Key: &at.Path, IfNoneMatch: aws.String("*")}
	if strings.HasSuffix(at.Path, ".json") {
		input.ContentType = aws.String("application/json")
	}
	digest := md5.New()
	if _, err := io.Copy(digest, fromStart(content)); err != nil {
		return err
	}
	// Object Lock demands a checksum, and every store takes this one, except in a directory bucket.
	if !at.InDirectoryBucket() {
		input.ContentMD5 = aws.String(base64.StdEncoding.EncodeToString(digest.Sum(nil)))
	}
	if content.Size() > maxBlindBytes {
		s.Region(ctx, at.Bucket)
	}
	_, err := inRegion(ctx, s, at.Bucket, func(region func(*s3.Options)) (*s3.PutObjectOutput, error) {
		input.Body = fromStart(content)
		return s.client.PutObject(ctx, input, region, withoutChecksums, func(o *s3.Options) {
			sent, o.HTTPClient = countingClient{HTTPClient: o.HTTPClient}, &sent
			// S3 answers so while another write to the key is under way, which may yet fail.
			o.Retryer = retry.AddWithErrorCodes(o.Retryer, "ConditionalRequestConflict")
			// The body is at hand, so asking first would only cost a round trip.
			o.ContinueHeaderThresholdBytes = -1
		})
	})
	if status(err) != http.StatusPreconditionFailed && status(err) != http.StatusConflict {
		return err
	}
	if sent.requests == 1 && status(err) == http.StatusPreconditionFailed {
		return ErrExists
	}
	// What is in the way may be our own earlier sending, whose reply was lost.
	found := md5.New()
	if readErr := s.download(ctx, at, Span{Length: content.Size() + 1}, found); readErr != nil {
		return fmt.Errorf("%w, and then the file could not be read: %s", err, readErr.Error())
	}
	if !bytes.Equal(found.Sum(nil), digest.Sum(nil)) {
		return ErrExists
	}
	return nil
}

// Exists implements Store.
func (s *S3) Exists(ctx context.Context, at Location) (bool, error) {
	if !at.isObject() {
		return false, nil
	}
	_, err := inRegion(ctx, s, at.Bucket, func(region func(*s3.Options)) (*s3.HeadObjectOutput, error) {
		return s.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &at.Bucket, Key: &at.Path}, region)
	})
	if status(err) == http.StatusNotFound {
		return false, nil
	}
	return err == nil, failure("look for", at, err)
}

// Delete implements Store. It names no version, so a bucket with versioning keeps the
// content behind a delete marker, and Object Lock has nothing to refuse.
func (s *S3) Delete(ctx context.Context, at Location) error {
	if !at.isObject() {
		return nil
	}
	_, err := inRegion(ctx, s, at.Bucket, func(region func(*s3.Options)) (*s3.DeleteObjectOutput, error) {
		return s.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &at.Bucket, Key: &at.Path}, region)
	})
	if status(err) == http.StatusNotFound {
		return nil
	}
	return failure("delete", at, err)
}

// isObject reports whether S3 could hold a file at l. Join can pass the limit that Parse checks.
func (l Location) isObject() bool {
	return l.Scheme == SchemeS3 && l.Path != "" && len(l.Path) <= maxPathBytes
}

// withoutChecksums leaves out the SDK's own, which come with the aws-chunked encoding
// that many stores other than S3 refuse.
func withoutChecksums(o *s3.Options) {
	o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
	o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
}

// countingClient counts the sendings of one call.
type countingClient struct {
	s3.HTTPClient
	requests int
}

func (c *countingClient) Do(request *http.Request) (*http.Response, error) {
	c.requests++
	return c.HTTPClient.Do(request)
}

// status returns the HTTP status behind an error of the SDK, or 0.
func status(err error) int {
	if reply, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		return reply.HTTPStatusCode()
	}
	return 0
}

// code returns S3's name for an error, or "".
func code(err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal.ErrorCode()
	}
	return ""
}
