package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/catalog/admin"
	"github.com/serac-catalog/serac/internal/text/duration"
)

// credential prints a new credential.
func (p printer) credential(c api.Credential) error {
	return p.show(c,
		[]string{"This is the credential of " + c.Subject + ". It is not kept, and is shown only once:"},
		[]string{"  export SERAC_CREDENTIAL=" + shellWord(c.ID+":"+c.Secret)})
}

func newPrincipalCommand() *cobra.Command {
	return group("principal", "Manage the clients that log in with a secret",
		newPrincipalCreate(),
		managing(&cobra.Command{
			Use: "list", Short: "List the principals", Example: "  serac principal list", Args: takes(0, 0),
		}, listPrincipals),
		newPrincipalRotate(),
		newDeleteCommand("principal", "etl", "Delete a principal, and end its tokens", "Delete the principal %s, and end its secret and its tokens?", (*client.Client).DeletePrincipal))
}

func newPrincipalCreate() *cobra.Command {
	cmd := &cobra.Command{
		Use: "create NAME", Short: "Create a principal, and print its credential once",
		Example: "  serac principal create etl --role writers", Args: takes(1, 1),
	}
	roles := cmd.Flags().StringSlice("role", nil, "make it a member of this `role`; can be repeated")
	completeFlag(cmd, "role", liveNames("role"))
	return managing(cmd, func(ctx context.Context, s *session, args []string) error {
		issued, err := s.CreatePrincipal(ctx, api.CreatePrincipal{Name: args[0], Roles: *roles})
		if err != nil {
			return err
		}
		return s.credential(issued)
	})
}

func newPrincipalRotate() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rotate NAME", Short: "Give a principal a new secret", Example: "  serac principal rotate etl --grace 7d", Args: takes(1, 1),
		ValidArgsFunction: completeNames("principal"),
	}
	grace := cmd.Flags().Duration("grace", 0, "how long the old secret and its tokens go on working (default not at all)")
	return managing(confirming(cmd), func(ctx context.Context, s *session, args []string) error {
		if *grace > admin.MaxSecretGrace {
			return misuse("invalid --grace %s: it must be from 0 to %s", duration.Format(*grace), duration.Format(admin.MaxSecretGrace))
		}
		when := "now"
		if *grace > 0 {
			when = "in " + duration.Format(*grace)
		}
		if err := s.confirm("Give the principal %s a new secret, and end its old one %s?", args[0], when); err != nil {
			return err
		}
		request := api.RotateSecret{GraceSeconds: int32((*grace + time.Second - 1) / time.Second)}
		issued, err := s.RotateSecret(ctx, args[0], request)
		if err != nil {
			return err
		}
		return s.credential(issued)
	})
}

func listPrincipals(ctx context.Context, s *session, _ []string) error {
	principals, err := s.Principals(ctx)
	if err != nil {
		return err
	}
	rows := [][]string{{"NAME", "CREATED", "BY"}}
	for _, p := range principals {
		rows = append(rows, []string{p.Name, p.CreatedAt.Format(time.RFC3339), p.CreatedBy})
	}
	return s.show(principals, rows...)
}
