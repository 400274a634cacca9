package cli

import (
	"context"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/history/diff"
)

func newDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff TABLE [FROM [TO]]",
		Short: "Say what changed between two versions of a table",
		Long: "Say what changed between two versions of a table, as `serac history` numbers them.\n" +
			"TO is the latest unless you give it, and FROM the one before. Version 0 is before the table existed.",
		Example:           "  serac diff sales.orders        # the latest change\n  serac diff sales.orders 41     # all since version 41\n  serac diff sales.orders 41 42",
		Args:              takes(1, 3),
		ValidArgsFunction: completeNames("table"),
	}
	return managing(cmd, func(ctx context.Context, s *session, args []string) error {
		query := url.Values{}
		for i, text := range args[1:] {
			version := strings.TrimPrefix(text, "v") // as `serac events tail` prints it
			if _, err := strconv.ParseUint(version, 10, 63); err != nil {
				return misuse("invalid version %.40q: give a number from `serac history`", text)
			}
			query.Set([]string{"from", "to"}[i], version)
		}
		table, err := s.find(ctx, "table", args[0])
		if err != nil {
			return err
		}
		var report diff.Report
		if err := s.Get(ctx, "/management"+client.TablePath(table.Namespace, *table.Table)+"/diff", query, &report); err != nil {
			return s.otherKind(ctx, table, []string{"table"}, err)
		}
		var lines prose
		lines.say("%s, from version %d to %d:", args[0], report.From, report.To)
		for _, c := range report.Changes {
			lines = append(lines, []string{c.Sign + " " + c.Area, c.Text})
		}
		if !report.Complete {
			lines.say("Incomplete. %s.", report.Note)
		} else if len(report.Changes) == 0 {
			lines.say("No difference.")
		}
		return s.show(report, lines...)
	})
}
