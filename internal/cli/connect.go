package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/server/connect"
)

func newConnectCommand() *cobra.Command {
	cmd := managing(&cobra.Command{
		Use:   "connect [ENGINE]",
		Short: "Print the settings with which an engine reaches the catalog",
		Long: "Ask the catalog how it authenticates and where its files are, and print an engine's settings for that.\n" +
			"They hold no secret. Notes go to standard error, so the output can be saved as it is.\n" +
			"The engines are " + strings.Join(connect.Engines(), ", ") + ".",
		Example: "  serac connect pyiceberg\n" +
			"  serac connect trino > etc/catalog/serac.properties",
		Args:      takes(0, 1),
		ValidArgs: connect.Engines(),
	}, runConnect)
	// The list of engines needs no catalog, and so no credentials either.
	withCatalog := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch engines := connect.Engines(); {
		case len(args) == 0:
			rows := slices.Collect(slices.Chunk(engines, 1))
			return printerOf(cmd).show(map[string][]string{"engines": engines}, rows...)
		case !slices.Contains(engines, strings.ToLower(args[0])):
			return misuse("there are no settings for %q; choose one of %s", args[0], list(engines))
		}
		return withCatalog(cmd, args)
	}
	return cmd
}

func runConnect(ctx context.Context, s *session, args []string) error {
	target, err := discoverTarget(ctx, s)
	if err != nil {
		return err
	}
	settings, err := connect.For(strings.ToLower(args[0]), target)
	if err != nil {
		return err
	}
	if authority, _ := s.cmd.Flags().GetString("ca-file"); authority != "" {
		settings.Notes = append(settings.Notes, "The engine must also trust the certificates in "+printable(authority)+".")
	}
	if s.json {
		return s.show(settings)
	}
	if _, err := io.WriteString(s.out, settings.Text); err != nil {
		return err
	}
	_, err = fmt.Fprintf(s.cmd.ErrOrStderr(), "\n%s\n", strings.Join(settings.Notes, "\n"))
	return err
}

// discoverTarget describes the catalog as an engine would find it, given the command's own way of authenticating.
func discoverTarget(ctx context.Context, s *session) (connect.Target, error) {
	target, c := connect.Target{URI: s.URI().String(), Region: s.Region()}, s.Client
	switch token, _ := s.cmd.Flags().GetString("token"); {
	case target.Region != "":
		target.Auth = connect.SigV4
	case !c.Authenticates():
		target.Auth = connect.None
	case c.Anonymous().Get(ctx, api.CatalogPath+"/whoami", nil, nil) == nil:
		// The secret at hand is for another catalog.
		target.Auth, c = connect.None, c.Anonymous()
	case token != "":
		target.Auth = connect.Token
	default:
		target.Auth = connect.Credential
	}

	config, err := c.Config(ctx, s.warehouse)
	if err != nil {
		return target, err
	}
	warehouses, err := c.Warehouses(ctx)
	if err != nil {
		return target, err
	}
	name := config.Overrides["prefix"]
	i := slices.IndexFunc(warehouses, func(w api.Warehouse) bool { return w.Name == name })
	if i < 0 {
		return target, ruledOut("the catalog lists no warehouse %q in which you have a grant", name)
	}
	if name != item.DefaultWarehouse {
		target.Warehouse = name
	}
	target.Storage = connect.StorageOf(warehouses[i].Location, config.Defaults)
	return target, nil
}
