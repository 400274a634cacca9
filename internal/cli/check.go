package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/aws/awsconfig"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/recovery/backup"
	"github.com/serac-catalog/serac/internal/recovery/integrity"
	"github.com/serac-catalog/serac/internal/server/vending"
	"github.com/serac-catalog/serac/internal/server/wiring"
	"github.com/serac-catalog/serac/internal/store"
)

type checkFlags struct {
	stateFlags
	skipFiles bool
}

func newCheckCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Verify that the catalog's state agrees with itself and with its files",
		Long: "Verify pointers, metadata files, partition bounds, history, namespaces, locations and grants, while writers go on. It repairs nothing.\n" +
			"The exit status is 2 if there are violations.",
		Example: "  serac check --dynamodb-table serac\n" +
			"  serac check --uri http://127.0.0.1:8181   # a running serac serve\n" +
			"  serac check --data serac-data             # a stopped one",
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return runCheck(cmd, &flags) },
	}
	flags.register(cmd.Flags())
	switchFlag(cmd.Flags(), &flags.skipFiles, "skip-files", "read no metadata file or manifest list")
	return cmd
}

func runCheck(cmd *cobra.Command, flags *checkFlags) error {
	if err := flags.choose(cmd.Flags()); err != nil {
		return err
	}
	bar := newProgress(cmd.ErrOrStderr())
	report, err := flags.check(cmd.Context(), bar)
	bar.finish()
	if errors.Is(err, integrity.ErrUnreadable) {
		return fmt.Errorf("%w; run the check where the warehouse can be read, with its AWS settings, or add --skip-files", err)
	}
	if err != nil {
		return err
	}
	var said prose
	said.say("Checked %d items: %d entities, %d records and %d metadata files.", report.Items, report.Entities, report.Records, report.Files)
	if violations(report) == 0 {
		said.say("The catalog is sound.")
		return printerOf(cmd).show(report, said...)
	}
	said.violations(report)
	said.say("Violations: %d.", violations(report))
	return cmp.Or(printerOf(cmd).show(report, said...), errNo)
}

func violations(report integrity.Report) int { return len(report.Violations) + report.Unlisted }

func (p *prose) violations(report integrity.Report) {
	for _, v := range report.Violations {
		p.say("  %s", v)
	}
}

func (f *checkFlags) check(ctx context.Context, bar *progress) (integrity.Report, error) {
	options := integrity.Options{Progress: bar.update, Properties: true}
	if !f.skipFiles {
		if err := f.reachFiles(ctx, &options); err != nil {
			return integrity.Report{}, err
		}
	}
	if f.served {
		return checkServer(ctx, &f.remote, options)
	}
	return checkPlace(ctx, f.place, options)
}

// reachFiles lets a check read files as a server with this process's settings would.
func (f *stateFlags) reachFiles(ctx context.Context, options *integrity.Options) error {
	files, load := objects.Router{}, awsconfig.Load
	if f.served {
		load = f.remote.aws
	}
	// A path on another machine means nothing on this one.
	options.Objects = files
	if !f.served || onThisMachine(f.remote.options.URI) {
		files[objects.SchemeFile] = objects.Files{}
	}
	cloud, err := load(ctx)
	if err != nil {
		return nil //nolint:nilerr // a catalog without files in S3 needs no AWS settings
	}
	settings := wiring.Settings{Config: state.Config{Objects: files}}
	err = settings.UseS3(cloud, vending.Options{Lifetime: vending.DefaultLifetime})
	options.ObjectsAs = settings.ObjectsAs
	return err
}

func onThisMachine(uri string) bool {
	u, err := client.ParseURI(uri)
	return err == nil && client.OnThisMachine(u)
}

// checkPlace checks the items of one instant. A scan of bbolt has those; of DynamoDB it takes a temporary backup.
func checkPlace(ctx context.Context, at placeFlags, options integrity.Options) (_ integrity.Report, err error) {
	p, err := at.open(ctx, false)
	if err != nil {
		return integrity.Report{}, err
	}
	defer func() { err = errors.Join(err, p.close()) }()
	copying, err := copyOptions(ctx, p.store)
	if err != nil {
		return integrity.Report{}, err
	}
	options.Now, options.Current = copying.Now, integrity.Reread(p.store)
	if p.dynamo == nil {
		return integrity.Check(ctx, backup.Items(ctx, p.store, copying), options)
	}
	copying.Progress = options.Progress
	return integrity.Check(ctx, spooled(func(file *os.File) error {
		_, _, err := backup.Take(ctx, p.store, file, copying)
		return err
	}), options)
}

func checkServer(ctx context.Context, server *remoteFlags, options integrity.Options) (integrity.Report, error) {
	items := spooled(func(file *os.File) error { return downloadBackup(ctx, server, file) })
	options.Current = func(_ context.Context, keys []store.Key) ([]store.Item, error) {
		wanted, current := map[store.Key]int{}, make([]store.Item, len(keys))
		for i, key := range keys {
			wanted[key] = i
		}
		for item, err := range items {
			if err != nil {
				return nil, err
			}
			if i, ok := wanted[item.Key()]; ok {
				current[i] = item
			}
		}
		return current, nil
	}
	return integrity.Check(ctx, items, options)
}

// spooled yields the items of a backup that write writes to a temporary file, anew for each loop.
func spooled(write func(*os.File) error) iter.Seq2[store.Item, error] {
	return func(yield func(store.Item, error) bool) {
		file, err := spool("", write)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		backup.Read(file)(yield)
	}
}
