package cli

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/cli/profile"
	"github.com/serac-catalog/serac/internal/server/identity"
	"github.com/serac-catalog/serac/internal/server/local"
)

// defaultAddress is where serve and demo listen, and where other commands look for a catalog.
const defaultAddress = "127.0.0.1:8181"

type serveFlags struct {
	storage       storageFlags
	log           logFlags
	auth          authFlags
	listen        string
	shutdownDelay time.Duration

	maintenance       bool
	destinations      destinationFlags
	retentionDays     int
	dropRetentionDays int
}

func newServeCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the catalog on this machine",
		Example: "  serac serve\n" +
			"  serac serve --webhook http://127.0.0.1:9000/events\n" +
			"  serac serve --dynamodb-table serac --warehouse s3://my-bucket/warehouse",
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return runServe(cmd, &flags) },
	}
	flags.storage.register(cmd.Flags())
	flags.log.register(cmd.Flags())
	flags.auth.register(cmd.Flags())
	flags.destinations.register(cmd.Flags())
	daysFlag(cmd.Flags(), &flags.retentionDays, "journal-retention-days", defaultRetentionDays, "`days` to keep the record of each change")
	daysFlag(cmd.Flags(), &flags.dropRetentionDays, "drop-retention-days", int(state.DefaultDropRetention/day), "`days` that a dropped table or view can be restored, and that its purge waits")
	cmd.Flags().BoolVar(&flags.maintenance, "maintenance", true, "run maintenance jobs and purges; turn it off where a stack or another server does")
	cmd.Flags().StringVar(&flags.listen, "listen", defaultAddress, "`address` to listen on; only loopback without --auth")
	cmd.Flags().DurationVar(&flags.shutdownDelay, "shutdown-delay", 0,
		fmt.Sprintf("how long to take requests after a signal, while /readyz fails (default %v if /readyz is being probed, else 0)", local.ProbedShutdownDelay))
	flags.storage.registerForClients(cmd.Flags())
	return cmd
}

func runServe(cmd *cobra.Command, flags *serveFlags) (err error) {
	ctx := cmd.Context()
	log, err := flags.log.logger(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	door, err := flags.auth.door()
	if err != nil {
		return err
	}
	if err := door.CheckAddress(flags.listen); err != nil {
		return misused(err)
	}
	// Further down, zero stands for the default.
	if flags.auth.tokenLife == 0 || flags.storage.vending.Lifetime == 0 {
		return misuse("--token-lifetime and --credential-lifetime must be above 0: tokens and keys always expire")
	}
	if cmd.Flags().Changed("shutdown-delay") {
		door.ShutdownDelay = &flags.shutdownDelay
	}
	kept, err := retention("journal-retention-days", flags.retentionDays)
	if err != nil {
		return err
	}
	restorable, err := retention("drop-retention-days", flags.dropRetentionDays)
	if err != nil {
		return err
	}
	s, err := flags.storage.open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	s.config.Log, s.config.JournalRetention, s.config.DropRetention = log, kept, restorable
	if auth := flags.auth; auth.on {
		s.config.Administrators, s.config.Tokens = auth.administrators, &identity.Config{TokenLife: auth.tokenLife, OIDC: auth.oidc}
	}
	i, err := newInstance(ctx, s, door, flags.maintenance)
	if err != nil {
		return err
	}
	defer i.close()
	// Before the listener opens, so that a new destination misses no change.
	d, err := flags.destinations.open(ctx, s, i.routes.Catalog, flags.storage.data)
	if err != nil {
		return err
	}
	for _, follower := range d.followers {
		i.background = append(i.background, follower.Run)
		i.metrics.WatchEvents(follower.Label(), follower.Lag)
	}
	listener, err := door.Listen(ctx, flags.listen)
	if err != nil {
		return err
	}
	b := bannerOf(s, door.URL(listener))
	b.Credential, err = flags.auth.bootstrap(ctx, i.routes.Catalog)
	if err == nil {
		err = announceServe(printerOf(cmd), b, d.summary.String(), flags.auth.on)
	}
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	return i.run(ctx, listener)
}

func announceServe(p printer, b banner, destinations string, authenticates bool) error {
	if p.json {
		return p.show(b)
	}
	var first, login, elsewhere string
	if b.Credential != "" {
		first = "This is the first administrator's credential. It is not kept, and is shown only once:\n  export SERAC_CREDENTIAL=" + b.Credential + "\n\n"
	}
	if authenticates {
		login = `, credential="CLIENT_ID:SECRET"`
	}
	if name, uri := profileInUse(); uri != "" && !profile.SameURI(uri, b.URI) {
		elsewhere = fmt.Sprintf("Other commands call %s, with the profile %s. To call this catalog, add --uri %s\n\n", printable(uri), name, b.URI)
	}
	_, err := fmt.Fprintf(p.out, `%[1]sSerac is listening on %[2]s
  Console    %[3]s
  State      %[4]s
  Warehouse  %[5]s
%[6]s
Connect from PyIceberg, or see serac connect for other engines:
  from pyiceberg.catalog import load_catalog; catalog = load_catalog("serac", uri=%[2]q%[7]s)

%[8]s`, first, b.URI, b.Console, b.State, b.Warehouse, destinations, login, elsewhere)
	return err
}

type logFlags struct {
	format string
	level  string
}

func (f *logFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.format, "log-format", "text", "`format` of the log: text or json")
	flags.StringVar(&f.level, "log-level", "info", "lowest `level` to log: debug, info, warn or error")
}

func (f *logFlags) logger(w io.Writer) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(strings.TrimSpace(f.level))) != nil {
		return nil, misuse("invalid --log-level %q: use debug, info, warn or error", f.level)
	}
	options := &slog.HandlerOptions{Level: level}
	switch strings.ToLower(strings.TrimSpace(f.format)) {
	case "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	}
	return nil, misuse("invalid --log-format %q: use text or json", f.format)
}
