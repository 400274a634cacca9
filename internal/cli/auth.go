package cli

import (
	"context"
	"crypto/tls"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/server/identity"
	"github.com/serac-catalog/serac/internal/server/local"
)

// firstAdministrator is the client that `serac serve --auth` creates.
const firstAdministrator = "admin"

// authFlags say who may call `serac serve`, and how.
type authFlags struct {
	on             bool
	administrators []string
	tokenLife      time.Duration
	oidc           identity.OIDC
	certFile       string
	keyFile        string
}

func (f *authFlags) register(flags *pflag.FlagSet) {
	flags.BoolVar(&f.on, "auth", false, "demand a bearer token of every caller, and allow only what its roles grant")
	flags.StringSliceVar(&f.administrators, "administrators", nil, "`members` that may do everything: client:NAME, oidc:SUBJECT or group:NAME")
	flags.DurationVar(&f.tokenLife, "token-lifetime", identity.DefaultTokenLife, "how long a token of Serac's own lasts")
	flags.StringVar(&f.oidc.Issuer, "oidc-issuer", "", "`URL` of an OpenID Connect provider whose tokens to accept")
	flags.StringVar(&f.oidc.Audience, "oidc-audience", "", "`audience` that the provider's tokens must have")
	flags.StringVar(&f.oidc.GroupsClaim, "oidc-groups-claim", "groups", "`claim` that lists a caller's groups, with dots if it is nested")
	flags.StringVar(&f.certFile, "tls-cert", "", "serve HTTPS with the certificate chain in this PEM `file`")
	flags.StringVar(&f.keyFile, "tls-key", "", "PEM `file` of the certificate's private key")
}

func (f *authFlags) door() (local.Door, error) {
	door := local.Door{Authenticates: f.on}
	if !f.on && (f.oidc.Issuer != "" || f.oidc.Audience != "" || len(f.administrators) > 0) {
		return door, misuse("--administrators and the --oidc flags need --auth; without it everyone on this machine is an administrator")
	}
	for i, member := range f.administrators {
		subject, err := access.ParseSubject(member)
		switch {
		case err != nil:
			return door, misuse("--administrators: %w", err)
		case strings.HasPrefix(subject, "arn:"):
			return door, misuse("--administrators: %s could never sign in, since only a stack knows IAM callers", subject)
		case !strings.HasPrefix(subject, access.ClientPrefix) && f.oidc.Issuer == "":
			return door, misuse("--administrators: %s could never sign in without --oidc-issuer", subject)
		}
		f.administrators[i] = subject
	}
	if (f.certFile == "") != (f.keyFile == "") {
		return door, misuse("--tls-cert and --tls-key go together")
	}
	if f.certFile != "" {
		certificate, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
		if err != nil {
			return door, fmt.Errorf("cannot load the TLS certificate: %w", err)
		}
		door.Certificate = &certificate
	}
	return door, nil
}

// bootstrap gives a catalog that has no administrator one, and returns its credential.
func (f *authFlags) bootstrap(ctx context.Context, c *catalog.Catalog) (string, error) {
	if !f.on || len(f.administrators) > 0 {
		return "", nil
	}
	operator := c.Operator(local.LocalPrincipal)
	role, _, err := operator.Admin().LoadRole(ctx, item.AdministratorRole)
	if len(role.Members) > 0 || (err != nil && refusal.ReasonOf(err) != refusal.NoSuchRole) {
		return "", err
	}
	secret, err := operator.Admin().CreateClient(ctx, firstAdministrator, []string{item.AdministratorRole})
	if err != nil {
		return "", fmt.Errorf("cannot create the first administrator: %w", err)
	}
	return firstAdministrator + ":" + secret, nil
}
