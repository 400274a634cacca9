package vending

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/aws/smithy-go/encoding/httpbinding"

	"github.com/serac-catalog/serac/internal/objects"
)

// operations lists what is signed, as the method, the target, and the query parameters
// in order, without neutralParameters. Any other parameter makes another operation,
// such as ?acl, or reaches an old version.
var operations = []string{
	"GET file", "HEAD file", "GET file partNumber", "HEAD file partNumber", "PUT file", "DELETE file",
	"POST file uploads", "PUT file partNumber uploadId", "GET file uploadId", "POST file uploadId", "DELETE file uploadId",
	"GET bucket prefix", "POST bucket delete",
}

// neutralParameters only page or label an operation.
var neutralParameters = []string{
	"x-id", "list-type", "delimiter", "encoding-type", "max-keys", "continuation-token", "start-after", "marker", "fetch-owner",
	"max-parts", "part-number-marker",
}

// examined is a request as it was understood. That is what gets signed, so a store
// that reads the client's spelling in another way finds the signature wrong.
type examined struct {
	*http.Request
	payloadHash string
}

// examine returns an error unless a request touches only the given locations.
func (s *Service) examine(r Request, within reach) (out examined, err error) {
	u, err := url.Parse(r.URI)
	if err != nil || u.User != nil || strings.Contains(r.URI, "#") {
		return out, errors.New("it is not a plain URL")
	}
	bucket, key, err := s.address(u, r.Region)
	if err != nil {
		return out, err
	}
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return out, errors.New("its query is malformed")
	}
	if err := checkOperation(r.Method, key, query); err != nil {
		return out, err
	}
	header, err := headersToSign(r.Headers)
	if err != nil {
		return out, err
	}
	u.RawPath = httpbinding.EscapePath(u.Path, false)
	out = examined{&http.Request{Method: r.Method, URL: u, Header: header}, "UNSIGNED-PAYLOAD"}

	if source, copies := header[copySourceHeader]; copies {
		if err := within.checkCopySource(source[0]); err != nil {
			return out, fmt.Errorf("its copy source: %w", err)
		}
	}
	switch {
	case key != "":
		return out, within.checkFile(bucket, key)
	case query.Has("prefix"):
		return out, within.checkPrefix(bucket, query.Get("prefix"))
	}
	digest := sha256.Sum256([]byte(r.Body))
	out.payloadHash = hex.EncodeToString(digest[:])
	if claimed, ok := header[payloadHeader]; ok && claimed[0] != out.payloadHash {
		return out, errors.New("a bulk delete's x-amz-content-sha256 must be that of its body")
	}
	return out, within.checkBulkDelete(bucket, r.Body)
}

func checkOperation(method, key string, query url.Values) error {
	operation := method + " file"
	if key == "" {
		operation = method + " bucket"
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if len(query[name]) > 1 || strings.Contains(name, " ") {
			return fmt.Errorf("its parameter %.40q is repeated or malformed", name)
		}
		if !slices.Contains(neutralParameters, name) {
			operation += " " + name
		}
	}
	if strings.Contains(method, " ") || !slices.Contains(operations, operation) {
		return errors.New("it does not read, write, list or delete the files of a table")
	}
	return nil
}

// reach is the locations that a request may touch.
type reach []objects.Location

func (r reach) checkFile(bucket, key string) error {
	if err := checkSpelling(key); err != nil {
		return err
	}
	file := objects.Location{Scheme: objects.SchemeS3, Bucket: bucket, Path: key}
	if !slices.ContainsFunc(r, func(at objects.Location) bool { return at.Contains(file) }) {
		return fmt.Errorf("%.300q lies outside the table", file.String())
	}
	return nil
}

// checkPrefix judges a listing by its folder: the prefix "t1" would also list "t10".
func (r reach) checkPrefix(bucket, prefix string) error {
	return errors.Join(checkSpelling(prefix), r.checkFile(bucket, prefix[:strings.LastIndexByte(prefix, '/')+1]))
}

func (r reach) checkCopySource(source string) error {
	path, err := url.PathUnescape(source)
	// Stores differ on whether a plus is a space.
	if err != nil || strings.ContainsAny(source, "?#+") {
		return errors.New("it must be a percent-encoded bucket and key, without a version")
	}
	bucket, key, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return r.checkFile(bucket, key)
}

const (
	payloadHeader    = "X-Amz-Content-Sha256"
	copySourceHeader = "X-Amz-Copy-Source"
)

// harmlessHeader fits the x-amz- headers that change neither who can reach a file nor
// how long it stays, as ACLs, grants, tags, locks and redirects do.
var harmlessHeader = regexp.MustCompile(`^x-amz-(` +
	`(checksum|meta|copy-source|server-side-encryption)(-[a-z0-9_-]+)?|` +
	`content-sha256|sdk-checksum-algorithm|trailer|decoded-content-length|te|mp-object-size|metadata-directive|` +
	`storage-class|request-payer|expected-bucket-owner|optional-object-attributes|user-agent|api-version)$`)

// headersToSign returns the headers that S3 wants signed. Range and the conditions are
// not among them: Java reuses a read's signature for other ranges.
func headersToSign(all map[string][]string) (http.Header, error) {
	signed := http.Header{}
	for name, values := range all {
		name = strings.ToLower(name)
		switch {
		case name == "x-amz-date", name == "x-amz-security-token":
			continue // left from an earlier attempt
		case name == "content-md5", name == "content-type", harmlessHeader.MatchString(name):
		case strings.HasPrefix(name, "x-amz-"):
			return nil, fmt.Errorf("the header %.60q is not allowed", name)
		default:
			continue
		}
		if len(values) != 1 || signed.Values(name) != nil || strings.ContainsFunc(values[0], unicode.IsControl) {
			return nil, fmt.Errorf("the header %.60q must have one value, without control characters", name)
		}
		signed.Set(name, values[0])
	}
	return signed, nil
}
