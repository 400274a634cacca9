package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/recovery/backup"
	"github.com/serac-catalog/serac/internal/recovery/rollforward"
	"github.com/serac-catalog/serac/internal/store/dynamo"
)

// ballastBytes of memory that is never touched space out the garbage collections of a load,
// which allocates gigabytes and keeps almost nothing.
const ballastBytes = 40 << 20

// restoration is one run of `serac restore`.
type restoration struct {
	flags                              placeFlags
	inPlace, checkFiles, resume, force bool
	republish                          time.Duration
	forward                            rollForwardFlags

	// forgotten is what forgottenGuards says.
	forgotten string
	// behind has the entities that may have later metadata, to which their missing files no longer matter.
	// It is nil until a search for later commits has ended.
	behind map[entityName]bool
	// ballast is held while a backup is loaded.
	ballast []byte
	out     printer
	bar     *progress
	result  restoreResult
	*place
}

func newRestoreCommand() *cobra.Command {
	var r restoration
	cmd := &cobra.Command{
		Use:   "restore [FILE]",
		Short: "Load a backup, and take back what came after it",
		Long: "Load a backup into a new or empty table or data folder. FILE can be - for standard input.\n" +
			"The catalog starts a new epoch, every table's files are looked for, and maintenance is paused.\n" +
			"--roll-forward takes back the later commits and tables. With no backup, it rebuilds the catalog from its warehouse.",
		Example: "  serac restore monday.serac --dynamodb-table serac-2\n" +
			"  serac restore --roll-forward --dynamodb-table serac-2\n" +
			"  serac restore --in-place --dynamodb-table serac-recovered\n" +
			"  serac restore --resume-maintenance --dynamodb-table serac-2",
		Args:              takes(0, 1),
		ValidArgsFunction: inTurn(completeFiles),
		RunE:              r.run,
	}
	r.flags.register(cmd.Flags())
	r.forward.register(cmd.Flags())
	switchFlag(cmd.Flags(), &r.inPlace, "in-place", "take over a table that point-in-time recovery has made, or a copied data folder")
	switchFlag(cmd.Flags(), &r.force, "force", "let --in-place take a table that has a stream, which nothing may be serving; let --resume-maintenance go on without looking for later commits")
	switchFlag(cmd.Flags(), &r.checkFiles, "check-files", "only look for every table's files again")
	switchFlag(cmd.Flags(), &r.resume, "resume-maintenance", "only lift the pause that a restore left, once every later commit is taken back or given up")
	cmd.Flags().DurationVar(&r.republish, "republish", backup.DefaultRepublish, "how much of the backup's last history a stack publishes again")
	return confirming(cmd)
}

func (r *restoration) checkModes(files int) error {
	modes := files
	for _, on := range []bool{r.inPlace, r.checkFiles, r.resume} {
		if on {
			modes++
		}
	}
	switch {
	case modes > 1, modes == 0 && !r.forward.on, r.forward.on && (r.checkFiles || r.resume):
		return misuse("give one of a backup FILE, --in-place, --roll-forward, --check-files and --resume-maintenance; only the first two go with --roll-forward")
	case r.force && !r.inPlace && !r.resume:
		return misuse("--force goes with --in-place and --resume-maintenance; a backup is never loaded over a catalog")
	case r.forward.dryRun && modes > 0:
		return misuse("--dry-run goes with --roll-forward alone; a restore says by itself what that would do")
	case r.republish < 0:
		return misuse("--republish cannot be negative")
	}
	return r.forward.parse()
}

func (r *restoration) run(cmd *cobra.Command, args []string) (err error) {
	ctx := cmd.Context()
	if err := r.checkModes(len(args)); err != nil {
		return err
	}
	if _, err := r.flags.choose(cmd.Flags()); err != nil {
		return err
	}
	r.out, r.bar = printerOf(cmd), newProgress(cmd.ErrOrStderr())
	defer r.bar.finish()

	var source *backup.Source
	if len(args) == 1 {
		file, err := openBackup(args[0], cmd.InOrStdin())
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }() // it was only read
		r.ballast = make([]byte, ballastBytes)
		source, err = backup.Open(file)
		if err != nil {
			return fmt.Errorf("%w; nothing was written", err)
		}
	}
	if r.forward.on && source == nil && !r.inPlace {
		err = r.openToRollForward(ctx)
	} else {
		r.place, err = r.flags.open(ctx, source != nil)
	}
	if r.place != nil {
		defer func() { err = errors.Join(err, r.close()) }()
	}
	if err != nil {
		return err
	}
	if err := r.confirm(cmd); err != nil {
		return err
	}
	err = r.work(cmd, source)
	if r.out.json && len(r.result.Notes) > 0 {
		err = errors.Join(err, r.out.show(r.result))
	}
	return err
}

// confirm has no question for a backup, which is loaded only where there is nothing to lose.
func (r *restoration) confirm(cmd *cobra.Command) (err error) {
	if r.inPlace {
		return confirm(cmd, r.String(), "Start a new epoch in this catalog? Nothing may be serving it.")
	}
	if !r.resume {
		return nil
	}
	r.forgotten, err = r.forgottenGuards(cmd.Context())
	if err != nil {
		return err
	}
	commits := "were given up"
	if r.force {
		commits = "came after the backup"
	}
	return confirm(cmd, r.String(), "Resume maintenance? It can delete the files of commits that "+commits+". "+r.forgotten)
}

// forgottenGuards names what no roll-forward can take back, and where that can cost files.
func (r *restoration) forgottenGuards(ctx context.Context) (string, error) {
	const forgotten = "A gc.enabled=false or a longer retention that was set on a namespace or a warehouse after the backup is forgotten, and holds only if it is set again."
	places, err := rollforward.Deleting(ctx, r.store)
	if len(places) == 0 {
		return forgotten, err
	}
	names := make([]string, len(places))
	for i, p := range places {
		names[i] = "the warehouse " + p.Warehouse
		if len(p.Levels) > 0 {
			names[i] = "the namespace " + event.Path(p.Levels) + " of " + names[i]
		}
	}
	return forgotten + " Expiry or orphan removal is on in: " + list(names) + ".", nil
}

func (r *restoration) work(cmd *cobra.Command, source *backup.Source) error {
	ctx := cmd.Context()
	switch {
	case r.resume:
		return r.resumeMaintenance(ctx)
	case r.checkFiles:
		return cmp.Or(r.reportLater(ctx), r.reportFiles(ctx))
	case source == nil && !r.inPlace:
		return r.rollForward(ctx, cmd)
	}
	restored, err := r.restore(ctx, source)
	r.ballast = nil
	if err != nil {
		return fmt.Errorf("cannot restore into %s: %w", r.place, err)
	}
	if err := r.operator().Admin().RecordRecovery(ctx, journal.Restored); err != nil {
		r.say("The audit trail does not show this restore: %v", err)
	}
	return r.report(cmd, source, restored)
}

func (r *restoration) restore(ctx context.Context, source *backup.Source) (restored backup.Restored, err error) {
	options := backup.RestoreOptions{Republish: r.republish}
	if r.dynamo != nil && source != nil {
		err = r.prepareTable(ctx)
	} else if r.dynamo != nil {
		err, options.Ready = r.checkIdle(ctx), r.dynamo.Equip
	}
	if err == nil {
		options.Options, err = copyOptions(ctx, r.store)
	}
	options.Progress = r.bar.update
	if err != nil {
		return restored, err
	}
	if source == nil {
		restored, err = backup.RestoreInPlace(ctx, r.store, options)
	} else {
		restored, err = backup.Restore(ctx, source, r.store, options)
	}
	if err != nil && restored.Epoch != 0 {
		err = fmt.Errorf("%w; it will not be served until the same command has run to its end", err)
	}
	return restored, err
}

// prepareTable creates or configures the DynamoDB table, and refuses one that holds items.
func (r *restoration) prepareTable(ctx context.Context) error {
	if err := backup.CheckEmpty(ctx, r.store); err != nil && !errors.Is(err, dynamo.ErrNoTable) {
		return err
	}
	return r.dynamo.Equip(ctx)
}

// checkIdle refuses a table that may be in use, so that a mistyped name cannot shut a live catalog.
func (r *restoration) checkIdle(ctx context.Context) error {
	stream, err := r.dynamo.Stream(ctx)
	if err != nil || stream == "" || r.force {
		return err
	}
	if again, err := backup.Interrupted(ctx, r.store); again || err != nil {
		return err
	}
	return errors.New("it has a stream, so it is not fresh from point-in-time recovery and may be in use; if nothing serves it, add --force")
}

// checkSettled refuses while a job could delete what a roll-forward would take back, or commit past it.
func (r *restoration) checkSettled(ctx context.Context) error {
	if paused, err := r.operator().DB.MaintenancePaused(ctx); !paused || r.force || err != nil {
		return err
	}
	plan, err := r.search(ctx)
	if err != nil {
		return fmt.Errorf("%w; maintenance stays paused, unless you add --force", err)
	}
	r.sayPlan(plan)
	if len(plan.Findings) == 0 {
		return nil
	}
	return ruledOut("maintenance stays paused, since %d tables, views or functions have metadata that the catalog lacks. "+
		"Take it back with serac restore --roll-forward %s, or give it up by adding --leave all", len(plan.Findings), r.arguments())
}

func (r *restoration) resumeMaintenance(ctx context.Context) error {
	if err := r.checkSettled(ctx); err != nil {
		return err
	}
	resumed, err := r.operator().Admin().ResumeMaintenance(ctx)
	r.result.Resumed = resumed
	if resumed {
		r.say("Maintenance has resumed.")
		r.say("%s", r.forgotten)
	} else if err == nil {
		r.say("Maintenance was not paused.")
	}
	return err
}
