package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/recovery/backup"
	"github.com/serac-catalog/serac/internal/recovery/integrity"
	"github.com/serac-catalog/serac/internal/store"
	"github.com/serac-catalog/serac/internal/store/dynamo"
)

// standardStream stands for standard input or output where a file is named.
const standardStream = "-"

type backupFlags struct {
	stateFlags
	force bool
}

func newBackupCommand() *cobra.Command {
	var flags backupFlags
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the whole catalog's state as it is at one instant",
		Long: "Copy the whole catalog's state as it is at one instant, while writers go on. FILE can be - for standard output.\n" +
			"It holds pointers, access rules and history, and none of the tables' own files.",
		Example: "  serac backup monday.serac --dynamodb-table serac\n" +
			"  serac backup monday.serac --uri http://127.0.0.1:8181   # a running serac serve\n" +
			"  serac backup monday.serac --data serac-data             # a stopped one",
		Args:              takes(1, 1),
		ValidArgsFunction: inTurn(completeFiles),
		RunE:              func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) },
	}
	flags.register(cmd.Flags())
	switchFlag(cmd.Flags(), &flags.force, "force", "replace FILE if it is an earlier backup")
	return cmd
}

func (f *backupFlags) run(cmd *cobra.Command, path string) (err error) {
	if err := f.choose(cmd.Flags()); err != nil {
		return err
	}
	folder, out := filepath.Dir(path), printerOf(cmd)
	if path == standardStream {
		folder, out.out = "", cmd.ErrOrStderr()
		if isTerminal(cmd.OutOrStdout()) {
			return misuse("a backup is not for a terminal; name a file, or redirect the output")
		}
	} else if err := checkDestination(path, f.force); err != nil {
		return err
	}
	file, err := backup.NewSpool(folder)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	bar := newProgress(cmd.ErrOrStderr())
	summary, report, err := f.writeBackup(cmd.Context(), file.File, bar)
	bar.finish()
	if err != nil {
		return err
	}
	if path == standardStream {
		_, err = io.Copy(cmd.OutOrStdout(), io.NewSectionReader(file, 0, math.MaxInt64))
	} else {
		err = publish(file.File, path, f.force)
	}
	if err != nil {
		return err
	}
	var said prose
	said.say("Backed up %d items to %s.", summary.Items, path)
	said.violations(report)
	if err := out.show(map[string]any{"file": path, "items": summary.Items, "began": summary.Began, "check": report}, said...); err != nil {
		return err
	}
	if n := violations(report); n > 0 {
		return unsound("the backup was written, but the catalog in it has %d violations; keep the backup before it too", n)
	}
	return nil
}

var errDeployed = errors.New("only `serac serve` hands out backups; for a deployed stack, use --dynamodb-table with its output DynamoDBTableName")

// stateFlags name a catalog whose whole state is wanted: its store, or a running `serac serve`.
type stateFlags struct {
	place  placeFlags
	remote remoteFlags
	// served says which of the two counts.
	served bool
}

func (f *stateFlags) register(flags *pflag.FlagSet) {
	f.place.register(flags)
	f.remote.register(flags)
	uri := flags.Lookup("uri")
	uri.DefValue, uri.Usage = "", "`URL` of a running serac serve, to ask as an administrator"
	flags.Lookup("warehouse-name").Hidden = true // the state has them all
}

// choose lets a profile stand for --uri. The current one counts only if nothing else is given.
func (f *stateFlags) choose(flags *pflag.FlagSet) error {
	server := "uri"
	if f.remote.profile != "" && !typed(flags.Lookup("uri")) && flags.Changed("profile") {
		server = "profile"
	}
	winner, err := f.place.choose(flags, server)
	f.served = winner == server || winner == "" && f.remote.profile != ""
	if err == nil && !f.served && typed(flags.Lookup("aws-profile")) {
		return misuse("--aws-profile goes with --uri; a store is opened with your usual AWS settings, such as AWS_PROFILE")
	}
	return err
}

func (f *stateFlags) writeBackup(ctx context.Context, file *os.File, bar *progress) (_ backup.Summary, _ integrity.Report, err error) {
	if f.served {
		return fetchBackup(ctx, &f.remote, file, bar)
	}
	p, err := f.place.open(ctx, false)
	if err != nil {
		return backup.Summary{}, integrity.Report{}, err
	}
	defer func() { err = errors.Join(err, p.close()) }()
	options, err := copyOptions(ctx, p.store)
	if err != nil {
		return backup.Summary{}, integrity.Report{}, err
	}
	options.Progress = bar.update
	return backup.Take(ctx, p.store, file, options)
}

// copyOptions takes the time from DynamoDB, whose writers may be on other machines.
func copyOptions(ctx context.Context, s store.Scanner) (options backup.Options, err error) {
	if table, ok := s.(*dynamo.Store); ok {
		options.Now, err = table.Clock(ctx)
	}
	return options, err
}

func fetchBackup(ctx context.Context, remote *remoteFlags, file *os.File, bar *progress) (summary backup.Summary, report integrity.Report, err error) {
	if err := downloadBackup(ctx, remote, file); err != nil {
		return summary, report, err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return summary, report, err
	}
	summary, err = backup.Verify(file)
	if err != nil {
		return summary, report, err
	}
	report, err = backup.Check(ctx, file, summary, bar.update)
	return summary, report, err
}

// downloadBackup copies a backup from a running `serac serve`.
func downloadBackup(ctx context.Context, remote *remoteFlags, w io.Writer) error {
	if strings.Contains(remote.options.URI, ".execute-api.") {
		return errDeployed
	}
	c, err := remote.open(ctx)
	if err != nil {
		return err
	}
	err = c.Download(ctx, http.MethodPost, api.BackupPath, w)
	// A gateway refuses a route that it does not have, in its own words or in ours.
	refusal, _ := errors.AsType[*client.Error](err)
	if refusal != nil && (refusal.Status == http.StatusNotFound || (refusal.Status == http.StatusForbidden && refusal.Type == "")) {
		return fmt.Errorf("%w (%w)", errDeployed, err)
	}
	return advise(err)
}

// spoolBackup takes a backup for a download. It goes to a file first, since commits to
// bbolt can have to wait for a scan, and must not wait for a reader.
func (s *storage) spoolBackup(ctx context.Context) (io.ReadCloser, error) {
	folder := ""
	if s.bolt != nil {
		folder = filepath.Dir(s.state)
	}
	source := s.config.Store.(store.Scanner)
	options, err := copyOptions(ctx, source)
	if err != nil {
		return nil, err
	}
	return spool(folder, func(file *os.File) (err error) {
		if s.bolt != nil {
			_, err = backup.Copy(ctx, source, file, options) // it cannot come out torn
		} else {
			_, _, err = backup.Take(ctx, source, file, options)
		}
		return err
	})
}
