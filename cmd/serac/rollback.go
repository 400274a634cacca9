package main

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/client"
)

type rollbackRequest struct {
	To              int64 `json:"to-version"`
	From            int64 `json:"from-version,omitzero"`
	DropDamagedRefs bool  `json:"drop-damaged-refs"`
	DryRun          bool  `json:"dry-run"`
}

func newRollbackCommand() *cobra.Command {
	var request rollbackRequest
	cmd := &cobra.Command{
		Use:   "rollback TABLE --to VERSION",
		Short: "Commit a table's earlier state as its next version",
		Long: "Commit a table's earlier state as its next version, after checking that its files are there.\n" +
			"Snapshots, refs, schema, partitioning and properties return. No file is deleted, so another rollback undoes it.\n" +
			"`serac history` lists the versions.",
		Example:           "  serac rollback sales.orders --to 41 --dry-run\n  serac rollback sales.orders --to 41 --from 44",
		Args:              takes(1, 1),
		ValidArgsFunction: completeNames("table"),
	}
	cmd.Flags().Int64Var(&request.To, "to", 0, "the `version` to return to")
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
		if !request.DryRun {
			if err := s.confirm("Roll %s back to the state of version %d? Its readers lose the later commits.", args[0], request.To); err != nil {
				return err
			}
		}
		var report catalog.RollbackReport
		if err := s.Do(ctx, http.MethodPost, "/management"+client.TablePath(table.Namespace, table.Table)+"/rollback", nil, request, &report); err != nil {
			return err
		}
		return s.show(report, s.rollbackLines(args[0], request, report)...)
	})
}

func (s *session) rollbackLines(table string, request rollbackRequest, r catalog.RollbackReport) (lines prose) {
	switch {
	case !r.Changes:
		lines.say("%s is as it was at version %d already. Nothing changed.", table, request.To)
	case request.DryRun:
		lines.say("Would roll %s back from version %d to the state of version %d.", table, r.From, request.To)
	default:
		lines.say("Rolled %s back to the state of version %d, as version %d.", table, request.To, r.Version)
	}
	lines.say("Snapshots: %d removed, %d restored, %d left out because their files are gone.", r.Removed, r.Restored, r.Omitted)
	lines.say("Files: %d checked, %d not checked because they are encrypted or outside the table's locations.", r.Checked, r.Unchecked)
	if r.Version != r.From {
		lines.say("To undo: %s", s.suggest("rollback %s --to %d", shellWord(table), r.From))
	}
	return lines
}
