package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/client"
)

const (
	catalogRoutes   = "/management/v1/" + catalog.WholeCatalog
	warehouseRoutes = "/management/v1/{prefix}"
)

// remoteFlags say which running catalog a command calls, and as whom.
type remoteFlags struct {
	options client.Options
}

func (f *remoteFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.options.URI, "uri", "http://127.0.0.1:8181", "the catalog's `URL`, as Iceberg clients are given it")
	flags.StringVar(&f.options.Warehouse, "warehouse-name", "", "`name` of the warehouse (default the catalog's own)")
	flags.StringVar(&f.options.Credential, "credential", "", "a principal's `ID:SECRET`; SERAC_CREDENTIAL keeps it out of the list of processes")
	flags.StringVar(&f.options.Token, "token", "", "a bearer `token`, such as your identity provider's; or set SERAC_TOKEN")
	flags.StringVar(&f.options.CAFile, "ca-file", "", "trust the certificates in this PEM `file` instead of the system's")
	flags.BoolVar(&f.options.AllowHTTP, "allow-http", false, "send the credential or token unencrypted to another machine")
	flags.BoolVar(&f.options.SigV4, "sigv4", false, "sign with AWS credentials, for a custom domain; an execute-api host implies it")
	flags.StringVar(&f.options.Region, "region", "", "AWS `region` of the catalog (default the host's, then your AWS settings')")
}

// dial returns a client of the warehouse that the flags name.
func (f *remoteFlags) dial(ctx context.Context) (*client.Client, error) {
	c, err := client.Dial(ctx, f.options)
	return c, advise(err)
}

// advise adds what to check to a refusal that does not say so itself.
func advise(err error) error {
	switch refusal, ok := errors.AsType[*client.Error](err); {
	case !ok:
	case refusal.Type == "" && (refusal.Status == http.StatusUnauthorized || refusal.Status == http.StatusForbidden):
		return fmt.Errorf("%w; check that the URI ends in the stage, that you may call execute-api:Invoke, and that a custom domain has --sigv4", err)
	case refusal.Status == http.StatusUnauthorized:
		return fmt.Errorf("%w; check SERAC_CREDENTIAL or SERAC_TOKEN", err)
	}
	return err
}

// session is one run of a command that manages a catalog. Its client has asked for no
// warehouse, so that it serves a caller who has no grant.
type session struct {
	*client.Client
	printer
	cmd *cobra.Command
	// warehouse is what --warehouse-name says.
	warehouse string
}

// managing completes a command that has its own flags. Those take no variable: a
// SERAC_STORAGE_ROLE that is meant for the server must not end up in a new warehouse.
func managing(cmd *cobra.Command, run func(ctx context.Context, s *session, args []string) error) *cobra.Command {
	cmd.Flags().VisitAll(func(f *pflag.Flag) { f.Annotations = map[string][]string{noVariable: nil} })
	var remote remoteFlags
	remote.register(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := client.New(cmd.Context(), remote.options)
		if err != nil {
			return err
		}
		return advise(run(cmd.Context(), &session{c, printerOf(cmd), cmd, remote.options.Warehouse}, args))
	}
	return cmd
}

// change sends a request that has no reply, and says what it did.
func (s *session) change(ctx context.Context, method, path string, body any, format string, args ...any) error {
	if err := s.Do(ctx, method, path, nil, body, nil); err != nil {
		return err
	}
	return s.done(format, args...)
}

// eachPage hands over the entries of a listing, which its pages hold under a member.
func eachPage[T any](ctx context.Context, c *client.Client, path string, query url.Values, member string, take func([]T) error) error {
	return c.Pages(ctx, path, query, member, func(decode func(any) error) error {
		var entries []T
		if err := decode(&entries); err != nil {
			return err
		}
		return take(entries)
	})
}

// listing returns all the entries of one of the whole catalog's listings.
func listing[T any](ctx context.Context, c *client.Client, name string) ([]T, error) {
	all := []T{}
	err := eachPage(ctx, c, catalogRoutes+"/"+name, url.Values{}, name, func(entries []T) error {
		all = append(all, entries...)
		return nil
	})
	return all, err
}

// group returns a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Example: commands[0].Example, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(commands...)
	return cmd
}

// takes accepts from least to most arguments, and otherwise shows how to use the command.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("use it as %s, for example:\n%s", cmd.UseLine(), cmd.Example)
		}
		return nil
	}
}
