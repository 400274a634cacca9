package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/history"
)

func newRollbackCommand() *cobra.Command {
	request := api.Rollback{To: new(int64)}
	cmd := &cobra.Command{
		Use:   "rollback TABLE --to VERSION",
		Short: "Commit a table's earlier state as its next version",
		Long: "Commit a table's earlier state as its next version, after checking that its files are there.\n" +
			"The branch main, the schema, partitioning, sort order and properties return, and so do removed tags and branches.\n" +
			"What guards the table stays as it is: other tags and branches, serac.*, gc.enabled and history.expire.*.\n" +
			"No file is deleted, so another rollback undoes it. `serac history` lists the versions.",
		Example:           "  serac rollback sales.orders --to 41 --dry-run\n  serac rollback sales.orders --to 41 --from 44",
		Args:              takes(1, 1),
		ValidArgsFunction: completeNames("table"),
	}
	cmd.Flags().Int64Var(request.To, "to", 0, "the `version` to return to")
	cmd.Flags().Int64Var(&request.From, "from", 0, "refuse unless the table is at this `version`")
	cmd.Flags().BoolVar(&request.DropDamagedRefs, "drop-damaged-refs", false, "give up tags, and branches other than main, whose files are gone")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "check the files and say what would change")
	return managing(confirming(cmd), func(ctx context.Context, s *session, args []string) error {
		if !cmd.Flags().Changed("to") {
			return misuse("name the version to return to with --to")
		}
		table, err := s.find(ctx, "table", args[0])
		if err != nil {
			return err
		}
		path := "/management" + client.TablePath(table.Namespace, *table.Table) + "/rollback"
		if !request.DryRun {
			request.From, err = s.confirmRollback(ctx, path, args[0], request)
			if err != nil {
				return err
			}
		}
		var report history.RollbackReport
		if err := s.Post(ctx, path, request, &report); err != nil {
			return err
		}
		return s.show(report, s.rollbackLines(args[0], request, report)...)
	})
}

// confirmRollback shows a person a dry run before it asks, and returns the version that the answer is about.
func (s *session) confirmRollback(ctx context.Context, path, table string, request api.Rollback) (from int64, _ error) {
	if yes, _ := s.cmd.Flags().GetBool("yes"); !yes && isTerminal(s.cmd.InOrStdin()) {
		var plan history.RollbackReport
		request.DryRun = true
		if err := s.Post(ctx, path, request, &plan); err != nil || !plan.Changes {
			return plan.From, err
		}
		if err := (printer{out: s.cmd.ErrOrStderr()}).show(nil, s.rollbackLines(table, request, plan)...); err != nil {
			return 0, err
		}
		request.From = plan.From
	}
	return request.From, s.confirm("Roll %s back to the state of version %d? Its readers lose the later commits.", table, *request.To)
}

func (s *session) rollbackLines(table string, request api.Rollback, r history.RollbackReport) (lines prose) {
	switch {
	case !r.Changes:
		lines.say("%s has nothing to roll back to version %d. Nothing changed.", table, *request.To)
	case request.DryRun:
		lines.say("Would roll %s back from version %d to the state of version %d.", table, r.From, *request.To)
	default:
		lines.say("Rolled %s back to the state of version %d, as version %d.", table, *request.To, r.Version)
	}
	for _, c := range r.Differences {
		lines = append(lines, []string{c.Sign + " " + c.Area, c.Text})
	}
	for _, text := range r.Kept {
		lines = append(lines, []string{"= kept", text})
	}
	lines.say("Snapshots: %d removed, %d restored, %d left out because their files are gone.", r.Removed, r.Restored, r.Omitted)
	lines.say("Files: %d checked, %d not checked because they are encrypted or outside the table's locations.", r.Checked, r.Unchecked)
	if r.Version != r.From {
		lines.say("To undo: %s", s.suggest("rollback %s --to %d", shellWord(table), r.From))
	}
	return lines
}
