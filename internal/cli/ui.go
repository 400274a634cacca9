package cli

import (
	"context"
	"crypto/rand"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/server/connect"
	"github.com/serac-catalog/serac/internal/server/console"
	"github.com/serac-catalog/serac/internal/server/local"
)

func newUICommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Open the console of a catalog that runs elsewhere",
		Long: "Serve the console on this machine, and pass its requests to the catalog with your own rights.\n" +
			"It works only in a browser that has opened the link which this command prints.",
		Example: "  serac ui --uri https://abc123.execute-api.eu-west-1.amazonaws.com/catalog",
		Args:    takes(0, 0),
	}
	listen := cmd.Flags().String("listen", "127.0.0.1:8182", "loopback `address` to serve the console on")
	return managing(cmd, func(ctx context.Context, s *session, _ []string) error { return s.serveConsole(ctx, *listen) })
}

func (s *session) serveConsole(ctx context.Context, address string) error {
	var door local.Door
	if door.CheckAddress(address) != nil {
		return misuse("cannot listen on %q: the console acts with your rights, so give a loopback address and a port, as in 127.0.0.1:8182", address)
	}
	me, err := s.WhoAmI(ctx)
	if err != nil {
		return err
	}
	first := ""
	if s.warehouse != "" {
		opened, err := s.Open(ctx, s.warehouse)
		if err != nil {
			return err
		}
		first = opened.Prefix()
	}
	listener, err := door.Listen(ctx, address)
	if err != nil {
		return err
	}
	defer listener.Close()

	config := console.Config{SignIn: console.Key, URI: s.URI().String(), Warehouse: first, Version: buildVersion(), Region: s.Region()}
	if config.Region != "" {
		config.Auth = connect.SigV4
	} else if s.Authenticates() {
		config.Auth = connect.Credential
	}
	// A fragment reaches no server and no log.
	key := rand.Text()
	link := door.URL(listener) + console.Path + "#key=" + key
	err = s.show(map[string]string{"console": link, "uri": config.URI, "principal": me.Principal},
		[]string{"The console of " + config.URI + " is at"}, nil, []string{"  " + link}, nil,
		[]string{"Keep this link to yourself: it acts as " + me.Principal + " until you press Ctrl-C."})
	if err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(s.cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	return door.Serve(ctx, listener, console.Mount(console.Forward(s.Client, key), config), log)
}
