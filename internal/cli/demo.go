package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/cli/demo"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/parallel"
	"github.com/serac-catalog/serac/internal/server/identity"
	"github.com/serac-catalog/serac/internal/server/local"
	"github.com/serac-catalog/serac/internal/server/rest"
	"github.com/serac-catalog/serac/internal/server/wiring"
)

const anyLoopbackPort = "127.0.0.1:0"

func newDemoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run a throwaway catalog with tables and history to explore",
		Long: "Run a catalog in a temporary folder, which is removed at the end. It holds an invented glacier observatory's tables,\n" +
			"with real rows and four weeks of history. It reads no storage setting, and reaches neither another catalog nor AWS.",
		Example: "  serac demo\n" +
			"  serac demo --listen 127.0.0.1:0 --append-every 0 --json   # for a script",
		Args: takes(0, 0),
	}
	listen := cmd.Flags().String("listen", "", "loopback `address` to listen on (default "+defaultAddress+", or a free port if that is taken)")
	appendEvery := cmd.Flags().Duration("append-every", 5*time.Second, "`interval` between commits to "+demo.Stream+"; 0 for none")
	// A SERAC_LISTEN is meant for a real catalog, whose clients must not find this one there.
	cmd.Flags().VisitAll(func(f *pflag.Flag) { mark(f, noVariable) })
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return runDemo(cmd, *listen, *appendEvery) }
	return cmd
}

func runDemo(cmd *cobra.Command, listen string, appendEvery time.Duration) (err error) {
	if (local.Door{}).CheckAddress(cmp.Or(listen, defaultAddress)) != nil {
		return misuse("--listen %q: the demo has no authentication, so give a loopback host and a port, as in %s", listen, defaultAddress)
	}
	// Closing the terminal is as likely an end as Ctrl-C, and must remove the folder too.
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP)
	defer stop()
	folder, err := os.MkdirTemp("", "serac-demo-")
	if err != nil {
		return fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	warehouse, err := objects.FromPath(filepath.Join(folder, "warehouse"))
	if err != nil {
		return err
	}
	// It has no S3 client, so that nothing done in the demo can reach a bucket.
	s := onDisk(warehouse)
	if err := s.openFolder(folder); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	s.config.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	i, err := newInstance(ctx, s, local.Door{}, true)
	if err != nil {
		return err
	}
	defer i.close()
	staff, err := staffEntrance(i)
	if err != nil {
		return err
	}
	listener, err := listenForDemo(ctx, listen, defaultAddress)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }() // The server has closed it, unless it never ran.
	staffListener, err := staff.door.Listen(ctx, anyLoopbackPort)
	if err != nil {
		return err
	}

	var running sync.WaitGroup
	var served, staffServed error
	running.Go(func() { served = i.run(ctx, listener); stop() })
	running.Go(func() { staffServed = staff.run(ctx, staffListener); stop() })
	err = playDemo(ctx, cmd, bannerOf(s, i.door.URL(listener)), staff.door.URL(staffListener), appendEvery)
	stop()
	running.Wait()
	return errors.Join(err, served, staffServed)
}

// listenForDemo listens on address or, if that is empty, on the usual one or a free port.
func listenForDemo(ctx context.Context, address, usual string) (net.Listener, error) {
	var door local.Door
	listener, err := door.Listen(ctx, cmp.Or(address, usual))
	if err != nil && address == "" {
		return door.Listen(ctx, anyLoopbackPort)
	}
	return listener, err
}

// staffEntrance is a second door to the same catalog, which demands a token. The demo's
// principals come in by it, so the history names them because they proved who they are.
func staffEntrance(i *instance) (*instance, error) {
	tokens, err := wiring.TokenService(i.routes.Catalog, identity.Config{})
	if err != nil {
		return nil, err
	}
	staff := &instance{door: local.Door{Authenticates: true}, routes: i.routes}
	staff.routes.Identity = tokens
	staff.api, err = rest.New(staff.routes)
	return staff, err
}

// demoAppends bounds a forgotten demo's use of the disk, as each metadata file lists every snapshot.
const demoAppends = 360

// playDemo fills the catalog, announces it, and returns when ctx ends.
func playDemo(ctx context.Context, cmd *cobra.Command, b banner, staffURI string, appendEvery time.Duration) error {
	admin, err := client.Dial(ctx, client.Options{URI: b.URI})
	if err != nil {
		return err
	}
	observatory, err := demo.Fill(ctx, admin, staffURI)
	if err != nil {
		return fmt.Errorf("cannot fill the demo: %w", err)
	}
	if err := announceDemo(printerOf(cmd), b, appendEvery); err != nil {
		return err
	}
	if appendEvery > 0 {
		if err := keepAppending(ctx, observatory, appendEvery); ctx.Err() == nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "The appends have stopped: %v. The catalog goes on.\n", err)
		}
	}
	<-ctx.Done()
	return nil
}

// keepAppending returns why it stopped. The visitor may well have dropped the table, or revoked a grant.
func keepAppending(ctx context.Context, observatory *demo.Observatory, every time.Duration) error {
	for range demoAppends {
		parallel.Sleep(ctx, every)
		// A conflict means that the visitor or a compaction committed first.
		if err := observatory.Append(ctx); err != nil && client.StatusOf(err) != http.StatusConflict {
			return err
		}
	}
	return fmt.Errorf("%d are enough for a temporary folder", demoAppends)
}

func announceDemo(p printer, b banner, appendEvery time.Duration) error {
	if p.json {
		return p.show(b)
	}
	var appends, flag string
	// SERAC_URI sets a profile aside, unless that is for a catalog whose address the demo has taken.
	if name, _ := profileInUse(); name != "" {
		flag = " --profile="
	}
	if appendEvery > 0 {
		appends = fmt.Sprintf("%s gets a commit every %s. ", demo.Stream, appendEvery)
	}
	_, err := fmt.Fprintf(p.out, `The demo is listening on %[1]s, with the tables of an invented glacier observatory.

Open the console:
  %[2]s

Or try, in another terminal:
  export SERAC_URI=%[1]s
  serac ls weather%[4]s
  serac describe weather.readings%[4]s
  serac history weather.readings%[4]s
  serac connect pyiceberg%[4]s

%[3]sCtrl-C ends the demo and deletes all of it.
`, b.URI, b.Console, appends, flag)
	return err
}
