package vending

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

var (
	// amazonHost captures the bucket of a virtual-host URL. It fits no access point,
	// website or control endpoint, where a path means something else.
	amazonHost = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:([a-z0-9._-]+)\.)?s3(?:-fips)?(?:\.dualstack)?(?:\.[a-z]{2,4}(?:-[a-z]+)+-\d+)?\.amazonaws\.com(?:\.cn)?$`)
	})
	regionName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w-]{1,64}$`) })
)

// address returns what a URL of the warehouse's storage names. The key is empty for a bucket.
func (s *Service) address(u *url.URL, region string) (bucket, key string, err error) {
	if !regionName().MatchString(region) {
		return "", "", fmt.Errorf("%.70q is not a region", region)
	}
	path := u.Path
	if s.endpoint == nil {
		host := amazonHost().FindStringSubmatch(hostOf(u))
		if host == nil || u.Scheme != "https" {
			return "", "", errors.New("it is not an https URL of Amazon S3")
		}
		if host[1] != "" {
			return host[1], strings.TrimPrefix(path, "/"), nil
		}
	} else {
		// A store that is not set up for virtual hosts ignores the bucket in the host, and
		// takes the key's first folder for one. So only the path style is safe to sign.
		var below bool
		path, below = strings.CutPrefix(path, strings.TrimSuffix(s.endpoint.Path, "/")+"/")
		if !below || u.Scheme != s.endpoint.Scheme || hostOf(u) != hostOf(s.endpoint) {
			return "", "", fmt.Errorf("it is not a path-style URL of %s", s.endpoint.Redacted())
		}
		path = "/" + path
	}
	bucket, key, _ = strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return bucket, key, nil
}

func hostOf(u *url.URL) string {
	return strings.TrimSuffix(u.Host, map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
}

// decodedAgain shows the shape of a key to a store that decodes it once too often.
var decodedAgain = strings.NewReplacer("%2e", ".", "%2E", ".", "%2f", "/", "%2F", "/", "%5c", "/", "%5C", "/")

// checkSpelling refuses keys that a store on a file system could resolve to another
// place. It is laxer than objects.Parse, since data files have escaped partition values.
func checkSpelling(key string) error {
	if !utf8.ValidString(key) || strings.ContainsFunc(key, unicode.IsControl) || strings.Contains(key, `\`) || strings.Contains("/"+key, "//") {
		return errors.New("a key has a control character, a backslash or an empty segment")
	}
	for segment := range strings.SplitSeq(decodedAgain.Replace(key), "/") {
		if segment := strings.TrimSpace(segment); segment == "." || segment == ".." {
			return errors.New(`a key has a "." or ".." segment`)
		}
	}
	return nil
}
