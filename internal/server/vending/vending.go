// Package vending lets callers reach a table's files in S3, and nothing else there:
// with short-lived keys, or by signing each of their requests.
//
// The catalog decides what a caller may reach, as an auth.Scope, on every request.
// This package only turns a scope into a session policy or a signature.
//
// It may import catalog and the ground.
package vending

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/serac-catalog/serac/internal/aws/awsconfig"
	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/objects"
)

const (
	// DefaultLifetime is the longest that STS allows a function's own role to ask for.
	DefaultLifetime = time.Hour
	// These are STS's limits.
	minLifetime = 15 * time.Minute
	maxLifetime = 12 * time.Hour
	// maxRemembered bounds each cache. A session takes about 2 kB.
	maxRemembered = 4096
)

// Options say what a Service offers. With none, it serves only the warehouses that
// have a storage role of their own.
type Options struct {
	// StorageRole is that of the default warehouse. The catalog still reaches that
	// warehouse's metadata files with its own keys.
	StorageRole string
	// Lifetime is how long vended keys last.
	Lifetime time.Duration
	// SignRequests signs with the server's own keys where there is no storage role.
	SignRequests bool
	// ClientEndpoint is the S3 URL that clients use, if it is not the server's.
	ClientEndpoint string
	// Now is the clock.
	Now func() time.Time
}

// Service vends keys and signs requests. It is safe for concurrent use. A nil one offers nothing.
type Service struct {
	options Options
	cloud   aws.Config
	sts     *sts.Client
	files   *objects.S3
	// endpoint is nil for Amazon's S3.
	endpoint *url.URL

	sessions *lru.Cache[string, Keys]
	// signed holds when a caller's signatures were last put in the audit trail.
	signed  *lru.Cache[string, time.Time]
	flights singleflight.Group
	// roles maps an ARN to its *role. Only administrators can name one.
	roles sync.Map
}

// New checks the options. It does no I/O.
func New(cloud aws.Config, options Options) (*Service, error) {
	options.Lifetime = cmp.Or(options.Lifetime, DefaultLifetime)
	if options.Lifetime < minLifetime || options.Lifetime > maxLifetime {
		return nil, fmt.Errorf("invalid credential lifetime %s: STS allows 15m to 12h", options.Lifetime)
	}
	if name, err := arn.Parse(options.StorageRole); options.StorageRole != "" && (err != nil || !strings.HasPrefix(name.Resource, "role/")) {
		return nil, fmt.Errorf("invalid storage role %.100q: give an IAM role's ARN", options.StorageRole)
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	client := awsconfig.S3(cloud)
	s := &Service{options: options, cloud: cloud, sts: sts.NewFromConfig(cloud), files: objects.NewS3(client)}
	if text := cmp.Or(options.ClientEndpoint, aws.ToString(client.Options().BaseEndpoint)); text != "" {
		endpoint, err := url.Parse(text)
		if err != nil || endpoint.Host == "" {
			return nil, fmt.Errorf("invalid S3 endpoint %.100q: give a URL, as in http://localhost:9000", text)
		}
		if !amazonHost().MatchString(endpoint.Host) {
			s.endpoint = endpoint
		}
	}
	// Only a size below 1 is an error.
	s.sessions, _ = lru.New[string, Keys](maxRemembered)
	s.signed, _ = lru.New[string, time.Time](maxRemembered)
	return s, nil
}

// Files returns S3 with the server's own keys. A catalog that uses it shares its cache of bucket regions.
func (s *Service) Files() *objects.S3 { return s.files }

// Configure lets a catalog host warehouses in S3, and reach each through its storage
// role. config.Objects must serve S3.
func (s *Service) Configure(config *state.Config) {
	config.Schemes = append(config.Schemes, objects.SchemeS3)
	own := config.Objects
	config.ObjectsAs = func(name string) objects.Store {
		return objects.Router{objects.SchemeS3: s.role(name).files, objects.SchemeFile: own}
	}
}

// Vends reports whether keys are handed out in a warehouse.
func (s *Service) Vends(w state.Warehouse) bool { return s != nil && s.roleOf(w) != "" }

// Signs reports whether requests are signed in a warehouse.
func (s *Service) Signs(w state.Warehouse) bool {
	return s.Vends(w) || s != nil && s.options.SignRequests
}

func (s *Service) roleOf(w state.Warehouse) string {
	if w.ID == item.DefaultWarehouse {
		return s.options.StorageRole
	}
	return w.StorageRole
}

// InS3 returns the locations of a scope that keys and signatures can reach.
func InS3(scope auth.Scope) (locations []objects.Location) {
	for _, at := range scope.Locations {
		if at.Scheme == objects.SchemeS3 {
			locations = append(locations, at)
		}
	}
	return locations
}

// role is a storage role with all its rights. Its keys never leave the server.
type role struct {
	keys  aws.CredentialsProvider
	files objects.Store
}

func (s *Service) role(name string) *role {
	known, ok := s.roles.Load(name)
	if !ok {
		keys := aws.NewCredentialsCache(
			stscreds.NewAssumeRoleProvider(s.sts, name, func(o *stscreds.AssumeRoleOptions) {
				o.RoleSessionName, o.Duration = "serac", DefaultLifetime
			}),
			func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = minRemaining })
		known, _ = s.roles.LoadOrStore(name, &role{keys: keys, files: s.files.As(keys)})
	}
	return known.(*role)
}
