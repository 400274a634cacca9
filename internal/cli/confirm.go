package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api/client"
)

// confirming adds --yes to a command that calls confirm. No variable stands for it, so
// that a forgotten export cannot answer for every later command.
func confirming(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolP("yes", "y", false, "go ahead without asking")
	mark(cmd.Flags().Lookup("yes"), noVariable)
	return cmd
}

// confirm asks a question such as "Delete the role %s?", and names the catalog that it is about.
func (s *session) confirm(format string, args ...any) error {
	where := s.URI().String()
	if s.Prefix() != "" {
		where = "the warehouse " + s.Prefix() + " at " + where
	}
	return confirm(s.cmd, where, fmt.Sprintf(format, args...))
}

// confirm returns nil if the command has --yes, or if a person at a terminal agrees.
func confirm(cmd *cobra.Command, where, question string) error {
	if yes, err := cmd.Flags().GetBool("yes"); yes || err != nil {
		return err
	}
	if !isTerminal(cmd.InOrStdin()) || !isTerminal(cmd.ErrOrStderr()) {
		return misuse("%s\nThere is no terminal on which to ask, so nothing changed. To agree, add --yes", printable(question))
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "In %s:\n%s [y/N] ", printable(where), printable(question))
	// An interruption leaves the answer empty, which is a no.
	answer, _ := dialogue{bufio.NewReader(cmd.InOrStdin()), cmd.ErrOrStderr()}.readAnswer(cmd.Context())
	if slices.Contains([]string{"y", "yes"}, strings.ToLower(answer)) {
		return nil
	}
	return misuse("not confirmed, so nothing changed")
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && (isatty.IsTerminal(file.Fd()) || isatty.IsCygwinTerminal(file.Fd()))
}

// newDeleteCommand deletes a role, a principal or a warehouse, after asking a question that takes its name.
func newDeleteCommand(kind, example, short, question string, remove func(*client.Client, context.Context, string) error) *cobra.Command {
	return managing(confirming(&cobra.Command{
		Use: "delete NAME", Short: short, Example: "  serac " + kind + " delete " + example, Args: takes(1, 1),
		ValidArgsFunction: completeNames(kind),
	}), func(ctx context.Context, s *session, args []string) error {
		if err := s.confirm(question, args[0]); err != nil {
			return err
		}
		return s.doneUnless(remove(s.Client, ctx, args[0]), "Deleted the %s %s.", kind, args[0])
	})
}
