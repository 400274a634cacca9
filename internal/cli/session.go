package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/aws/awsconfig"
)

// session is one run of a command that calls a catalog. Its client has asked for no
// warehouse, so that it serves a caller who has no grant.
type session struct {
	*client.Client
	printer
	cmd    *cobra.Command
	remote *remoteFlags
	// warehouse is what --warehouse-name says.
	warehouse string
}

// managing gives a command the connection flags, and runs it in a session. Its own flags take no variable: a
// SERAC_STORAGE_ROLE that is meant for the server must not end up in a new warehouse.
func managing(cmd *cobra.Command, run func(ctx context.Context, s *session, args []string) error) *cobra.Command {
	cmd.Flags().VisitAll(func(f *pflag.Flag) { mark(f, noVariable) })
	return calling(cmd, run)
}

// calling is managing for a command whose own flags are settings, such as SERAC_EVENT_BUS.
func calling(cmd *cobra.Command, run func(ctx context.Context, s *session, args []string) error) *cobra.Command {
	var remote remoteFlags
	remote.register(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := remote.open(cmd.Context())
		if err != nil {
			return err
		}
		s := &session{Client: c, printer: printerOf(cmd), cmd: cmd, remote: &remote, warehouse: remote.options.Warehouse}
		return advise(run(cmd.Context(), s, args))
	}
	return cmd
}

// enter points the session's client at its warehouse, in which the caller needs a grant.
func (s *session) enter(ctx context.Context) error {
	c, err := s.Open(ctx, s.warehouse)
	if err == nil {
		s.Client = c
	}
	return err
}

// cloud returns the user's AWS settings, in the catalog's region if it has one.
func (s *session) cloud(ctx context.Context) (aws.Config, error) {
	return awsconfig.LoadFor(ctx, s.remote.options.Profile, cmp.Or(s.Region(), s.remote.options.Region))
}

// suggest writes a command for the user to paste, given what follows "serac". It repeats the connection flags that
// were typed, so that the command cannot reach another catalog's table of the same name. Secrets are left out.
func (s *session) suggest(format string, args ...any) string {
	command := "serac " + fmt.Sprintf(format, args...)
	s.cmd.Flags().VisitAll(func(f *pflag.Flag) {
		switch {
		case !marked(f, connection) || !typed(f) || f.Name == "credential" || f.Name == "token":
		case f.Value.Type() == "bool":
			command += " --" + f.Name + "=" + f.Value.String()
		default:
			command += " --" + f.Name + " " + shellWord(f.Value.String())
		}
	})
	return command
}

// remoteFlags say which running catalog a command calls, and as whom.
type remoteFlags struct {
	options client.Options
	// profile names the profile that has filled the options, if one has.
	profile string
}

func (f *remoteFlags) register(flags *pflag.FlagSet) {
	own := f.settings()
	own.StringVar(&f.profile, "profile", "", "take the other connection flags from the profile of this `name` (default the current one)")
	own.VisitAll(func(flag *pflag.Flag) { mark(flag, connection) })
	flags.AddFlagSet(own)
}

// settings returns the flags that a profile can hold.
func (f *remoteFlags) settings() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.StringVar(&f.options.URI, "uri", "http://"+defaultAddress, "the catalog's `URL`, as Iceberg clients are given it")
	flags.StringVar(&f.options.Warehouse, "warehouse-name", "", "`name` of the warehouse (default the catalog's own)")
	flags.StringVar(&f.options.Credential, "credential", "", "a principal's `ID:SECRET`; SERAC_CREDENTIAL keeps it out of the list of processes")
	flags.StringVar(&f.options.Token, "token", "", "a bearer `token`, such as your identity provider's; or set SERAC_TOKEN")
	flags.StringVar(&f.options.CAFile, "ca-file", "", "trust the certificates in this PEM `file` instead of the system's")
	flags.BoolVar(&f.options.AllowHTTP, "allow-http", false, "send the credential or token unencrypted to another machine")
	flags.BoolVar(&f.options.SigV4, "sigv4", false, "sign with AWS credentials, for a custom domain; an execute-api host implies it")
	flags.StringVar(&f.options.Region, "region", "", "AWS `region` of the catalog (default the host's, then your AWS settings')")
	flags.StringVar(&f.options.Profile, "aws-profile", "", "sign, and call AWS, with the AWS profile of this `name`")
	return flags
}

// open returns a client that has sent nothing, and has no warehouse yet.
func (f *remoteFlags) open(ctx context.Context) (*client.Client, error) {
	c, err := client.New(ctx, f.options)
	return c, misused(err)
}

// aws returns the AWS settings of --aws-profile, or else the usual ones.
func (f *remoteFlags) aws(ctx context.Context) (aws.Config, error) {
	return awsconfig.LoadFor(ctx, f.options.Profile, "")
}

// advise adds what to check to a refusal that does not say so itself.
func advise(err error) error {
	switch refusal, ok := errors.AsType[*client.Error](err); {
	case !ok:
	case refusal.Type == "" && (refusal.Status == http.StatusUnauthorized || refusal.Status == http.StatusForbidden):
		return fmt.Errorf("%w; check that the URI ends in the stage, that you may call execute-api:Invoke, and that a custom domain has --sigv4", err)
	case refusal.Status == http.StatusUnauthorized:
		return fmt.Errorf("%w; check SERAC_CREDENTIAL or SERAC_TOKEN, or your profile's", err)
	}
	return err
}

// adviseUnreachable says which catalog a command could not reach, and what to do. It leaves
// the errors of other servers, such as an import's source, as they are.
func adviseUnreachable(flags *pflag.FlagSet, err error) error {
	unsent, ok := errors.AsType[*client.Unreachable](err)
	text, _ := flags.GetString("uri")
	uri, bad := client.ParseURI(text)
	if !ok || bad != nil || unsent.URI != uri.String() {
		return err
	}
	place, advice := unsent.URI, "Check the address and your network"
	if name, _ := flags.GetString("profile"); name != "" {
		place += " (profile " + name + ")"
	}
	cause := unsent.Err
	if request, ok := errors.AsType[*url.Error](cause); ok {
		cause = request.Err
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](cause); untrusted {
		advice = "Give its certificate's authority with --ca-file"
	} else if client.OnThisMachine(uri) {
		advice = "Start one with `serac serve` or `serac demo`"
	}
	advice += ", or name another catalog with --uri, SERAC_URI or --profile."
	if _, underWay := errors.AsType[exitError](err); underWay || client.MayHaveLanded(err) {
		return fmt.Errorf("%w\nThe catalog at %s can no longer be reached", err, place)
	}
	return fmt.Errorf("cannot reach a catalog at %s: %w\n%s", place, cause, advice)
}
