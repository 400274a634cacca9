package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/glue/mirror"
)

func newGlueCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "sync NAMESPACES", Short: "Create, update and remove Glue tables to match the catalog",
		Long: "NAMESPACES is as the stack's GlueMirrorNamespaces: sales,marketing.eu or '*' or WAREHOUSE:sales.\n" +
			"Tables adopted from Glue are always included. Glue is written with your own AWS credentials.",
		Example: "  serac glue sync sales,marketing --uri URL --dry-run", Args: takes(1, 1),
	}
	var m mirror.Mirror
	var options mirror.SyncOptions
	cmd.Flags().BoolVar(&m.DryRun, "dry-run", false, "say what would be done, and write nothing")
	cmd.Flags().StringArrayVar(&m.Overwrite, "overwrite", nil, "take this Glue `DATABASE.TABLE` from another writer, after printing its pointer; can be repeated")
	cmd.Flags().BoolVar(&options.Prune, "prune", false, "also remove this catalog's mirrors that are outside NAMESPACES")
	busName := cmd.Flags().String("event-bus", "", "publish the mirror's event for each table on the bus of this `name`")
	managing(confirming(cmd), func(ctx context.Context, s *session, args []string) (err error) {
		if s.warehouse != "" {
			return misuse("name the warehouse in NAMESPACES, as WAREHOUSE:NAMESPACE or 'WAREHOUSE:*', and not with --warehouse-name")
		}
		m.Selection, err = mirror.ParseSelection(args[0])
		if err != nil {
			return misused(err)
		}
		if err := confirmGlueSync(s, m, options); err != nil {
			return err
		}
		cloud, err := s.cloud(ctx)
		if err != nil {
			return err
		}
		caller, err := sts.NewFromConfig(cloud).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
		if err != nil {
			return fmt.Errorf("find your AWS account: %w", err)
		}
		m.Glue, m.Account = mirror.NewGlue(cloud), aws.ToString(caller.Account)
		if *busName != "" {
			events, err := openBus(ctx, *busName, s.cloud)
			if err != nil {
				return err
			}
			m.Announce = mirror.AnnounceOn(events)
		}
		bar := newProgress(cmd.ErrOrStderr())
		options.Progress = bar.update
		m.Overwriting = func(at mirror.Place, location string) {
			bar.finish()
			fmt.Fprintf(cmd.ErrOrStderr(), "Overwriting %s, which points at %s\n", at, printable(location))
		}
		results, err := mirror.Sync(ctx, m, mirror.Remote{Client: s.Client}, options)
		bar.finish()
		if results == nil {
			return err
		}
		return errors.Join(err, reportGlueSync(s.printer, results, m.DryRun))
	})
	return group("glue", "Look after the mirror in Glue, which Athena and Redshift read", cmd)
}

func confirmGlueSync(s *session, m mirror.Mirror, options mirror.SyncOptions) error {
	var questions []string
	if len(m.Overwrite) > 0 {
		questions = append(questions, "Take "+list(m.Overwrite)+" from their writers in Glue?")
	}
	if options.Prune {
		questions = append(questions, "Remove this catalog's mirrors in all other namespaces from Glue?")
	}
	if m.DryRun || questions == nil {
		return nil
	}
	return s.confirm("%s", strings.Join(questions, " "))
}

func reportGlueSync(p printer, results []mirror.Result, dryRun bool) error {
	var rows [][]string
	counts, left := map[mirror.Outcome]int{}, 0
	for _, r := range results {
		counts[r.Outcome]++
		if r.Outcome == mirror.Current {
			continue
		}
		row := []string{string(r.Outcome), r.Database + "." + r.Table}
		if r.Reason != "" {
			row = append(row, r.Reason)
		}
		if r.Reason != "" && r.GlueLocation != "" {
			row = append(row, "Glue's pointer: "+r.GlueLocation)
		}
		rows = append(rows, row)
		if r.NeedsAttention() {
			left++
		}
	}
	var totals []string
	for _, o := range []mirror.Outcome{mirror.Created, mirror.Updated, mirror.Removed, mirror.Current, mirror.Skipped, mirror.Diverged, mirror.Blocked, mirror.Failed} {
		if counts[o] > 0 {
			totals = append(totals, fmt.Sprint(counts[o], " ", o))
		}
	}
	summary := strings.Join(totals, ", ") + "."
	if totals == nil {
		summary = "No table is in these namespaces."
	} else if dryRun {
		summary += " This was a dry run: nothing was written."
	}
	if err := p.show(map[string]any{"dry-run": dryRun, "counts": counts, "tables": results}, append(rows, []string{summary})...); err != nil || left == 0 {
		return err
	}
	return fmt.Errorf("tables out of step with Glue: %d; see docs/guides/athena.md", left)
}
