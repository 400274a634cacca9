package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog/access"
)

const privilegeHelp = "The privileges are describe, read, write, create and manage. Each includes those before it."

func grantRows(grants []api.Grant) [][]string {
	rows := [][]string{{"ROLE", "PRIVILEGE", "WAREHOUSE", "ON"}}
	for _, g := range grants {
		rows = append(rows, []string{g.Role, g.Privilege, g.Warehouse, objectName(g.On, g.Warehouse)})
	}
	return rows
}

func newGrantCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "grant PRIVILEGE --to ROLE KIND NAME",
		Short: "Give a role a privilege on an object and all that is in it",
		Long: "Give a role a privilege on an object and all that is in it, in place of any that it has on the object itself.\n" +
			privilegeHelp + "\n\n" + objectHelp,
		Example:           "  serac grant read --to analysts table sales.orders\n  serac grant create --to writers warehouse default",
		Args:              takes(3, 3),
		ValidArgsFunction: inTurn(completePrivilege, completeKind, completeObject),
	}
	to := cmd.Flags().String("to", "", "the `role` that gets it")
	completeFlag(cmd, "to", liveNames("role"))
	cmd.AddCommand(managing(&cobra.Command{
		Use: "list KIND NAME", Short: "List the grants on an object itself",
		Long:    "List the grants on an object itself. Those on what holds it apply too.\n\n" + objectHelp,
		Example: "  serac grant list namespace sales", Args: takes(2, 2),
		ValidArgsFunction: inTurn(completeKind, completeObject),
	}, listGrants))
	return managing(cmd, func(ctx context.Context, s *session, args []string) error {
		if _, err := access.ParsePrivilege(args[0]); err != nil {
			return misused(err)
		}
		if *to == "" {
			return misuse("name the role with --to")
		}
		on, err := s.find(ctx, args[1], args[2])
		if err != nil {
			return err
		}
		return s.doneUnless(s.SetGrant(ctx, api.SetGrant{Role: *to, Privilege: args[0], On: &on}),
			"Granted %s on the %s to the role %s.", args[0], objectName(on, s.Prefix()), *to)
	})
}

func listGrants(ctx context.Context, s *session, args []string) error {
	on, err := s.find(ctx, args[0], args[1])
	if err != nil {
		return err
	}
	grants, err := s.Grants(ctx, on)
	if err != nil {
		return err
	}
	return s.show(grants, grantRows(grants)...)
}

func newRevokeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "revoke --from ROLE KIND NAME",
		Short:             "Take away a role's grant on an object",
		Long:              "Take away a role's grant on an object. Its grants on what holds the object, or is in it, stay.\n\n" + objectHelp,
		Example:           "  serac revoke --from analysts table sales.orders",
		Args:              takes(2, 2),
		ValidArgsFunction: inTurn(completeKind, completeObject),
	}
	from := cmd.Flags().String("from", "", "the `role` that loses it")
	completeFlag(cmd, "from", liveNames("role"))
	return managing(cmd, func(ctx context.Context, s *session, args []string) error {
		if *from == "" {
			return misuse("name the role with --from")
		}
		on, err := s.find(ctx, args[0], args[1])
		if err != nil {
			return err
		}
		return s.doneUnless(s.RevokeGrant(ctx, api.RevokeGrant{Role: *from, On: &on}),
			"Revoked the grant of the role %s on the %s.", *from, objectName(on, s.Prefix()))
	})
}
