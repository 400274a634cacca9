package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/iceberg/property"
)

func newOwnCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "own TABLE",
		Short: "Let Serac delete files of a table that came from another catalog, or went to one",
		Long: "Say that no other catalog uses a table, so that Serac may maintain it and delete the files that it no longer needs.\n" +
			"This commits the property " + property.OwnsFiles.Name + "=true, and needs manage. A table that was created here needs it only\n" +
			"after an export, or after another catalog has written to it. See docs/guides/custody.md.",
		Example:           "  serac own sales.orders\n  serac own sales.orders --switches",
		Args:              takes(1, 1),
		ValidArgsFunction: completeNames("table"),
	}
	switches := cmd.Flags().Bool("switches", false, "also switch on the jobs that are on in the metadata file that the table came with")
	return managing(confirming(cmd), func(ctx context.Context, s *session, args []string) error {
		table, err := s.find(ctx, "table", args[0])
		if err != nil {
			return err
		}
		path := client.TablePath(table.Namespace, *table.Table)
		before, err := s.Maintenance(ctx, path)
		if err != nil {
			return err
		}
		if err := s.confirm("Let Serac delete files of %s? Any other catalog that points at the table will break.", args[0]); err != nil {
			return err
		}
		updates := map[string]string{property.OwnsFiles.Name: "true"}
		if *switches {
			for _, name := range before.Ignored {
				updates[name] = property.OnValue(name)
			}
		}
		commit := map[string]any{"requirements": []any{}, "updates": []any{map[string]any{"action": "set-properties", "updates": updates}}}
		if err := s.Post(ctx, path, commit, nil); err != nil {
			return err
		}
		after, err := s.Maintenance(ctx, path)
		if err != nil {
			return err
		}
		return s.showOwned(args[0], after)
	})
}

func (s *session) showOwned(table string, status api.Maintenance) error {
	// A writer may send a property back as it is. That is no error, and gives no consent.
	if strings.Contains(status.FilesStay, "`serac own`") {
		return exitError{fmt.Errorf("nothing changed: this needs manage on %s", table), exitRefused}
	}
	var lines prose
	lines.say("The files of %s are this catalog's.", table)
	if status.FilesStay != "" {
		lines.say("Serac still deletes none of them: %s.", status.FilesStay)
	}
	if len(status.Ignored) > 0 {
		lines.say("These came with its metadata file, and stay off without --switches: %s.", list(status.Ignored))
	}
	return s.show(struct {
		FilesStay string   `json:"files-stay,omitzero"`
		Ignored   []string `json:"ignored-switches,omitempty"`
	}{status.FilesStay, status.Ignored}, lines...)
}
