package main

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/export"
	"github.com/serac-catalog/serac/internal/importer"
	"github.com/serac-catalog/serac/internal/source/glue"
	"github.com/serac-catalog/serac/internal/source/sqldb"
)

const targetHelp = "A target is one of:\n" +
	"  glue://[REGION][/CATALOG-ID]\n" +
	"  sqlite:///PATH[?catalog=NAME], postgresql://USER@HOST/DATABASE[?catalog=NAME]\n" +
	"Give its password as SERAC_TARGET_PASSWORD."

var targets = map[string]export.Opener{
	"glue": glue.OpenTarget, "sqlite": sqldb.OpenTarget, "postgresql": sqldb.OpenTarget, "postgres": sqldb.OpenTarget,
}

func newExportCommand() *cobra.Command {
	var options importer.ExportOptions
	var selection selectionFlags
	cmd := &cobra.Command{
		Use:   "export TARGET",
		Short: "Write namespaces, tables and views to Glue or a SQL catalog",
		Long: "Write namespaces, tables and views to another catalog, without copying or changing a file.\n" +
			"Stop Serac's writers first: both catalogs then point at the same files. See docs/migrating.md.\n\n" + targetHelp,
		Example: "  serac export sqlite:///catalog.db --dry-run\n  serac export glue://eu-west-1 --namespace sales",
		Args:    takes(1, 1),
	}
	flags := cmd.Flags()
	registerRun(cmd, &options.Run)
	selection.register(flags)
	flags.BoolVar(&options.Overwrite, "overwrite", false, "replace a pointer in the target that is not an earlier version of ours")
	completeFlag(cmd, "namespace", liveNames("namespace"))
	completeFlag(cmd, "exclude", liveNames("namespace"))
	completeFlag(cmd, "table", liveNames("table", "view"))
	return managing(confirming(cmd), func(ctx context.Context, s *session, args []string) error {
		var names nameReader
		options.Selection = selection.read(&names)
		if err := cmp.Or(names.err, checkParallel(options.Parallel)); err != nil {
			return err
		}
		if err := s.enter(ctx); err != nil {
			return err
		}
		if options.Overwrite && !options.DryRun {
			if err := s.confirm("Replace the target's pointers, even those of tables that have been written there?"); err != nil {
				return err
			}
		}
		settings := export.Options{Options: s.sourceOptions(options.Parallel), Warehouse: s.warehouse, DryRun: options.DryRun}
		settings.Password = os.Getenv("SERAC_TARGET_PASSWORD")
		to, err := openTarget(ctx, args[0], settings)
		if err != nil {
			return err
		}
		bar := newProgress(cmd.ErrOrStderr())
		options.Progress = bar.update
		report, err := importer.Export(ctx, s.Client, to, options)
		if bar.finish(); err == nil {
			err = s.showRun(report)
		}
		return errors.Join(err, to.Close())
	})
}

// openTarget never repeats the text, which may hold a secret.
func openTarget(ctx context.Context, text string, o export.Options) (export.Target, error) {
	u, err := url.Parse(text)
	if err != nil || u.Fragment != "" {
		return nil, misuse("the target is not a URL: percent-encode any %%, #, /, ? or @ within a name or a secret")
	}
	open := targets[u.Scheme]
	if open == nil {
		return nil, misuse("unknown kind of target. %s", targetHelp)
	}
	return open(ctx, u, o)
}
