package cli

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/catalog/access"
)

const memberHelp = "A member is client:NAME for a principal, an IAM user's or role's ARN, oidc:SUBJECT or group:NAME."

func newRoleCommand() *cobra.Command {
	return group("role", "Manage the roles to which grants are given",
		managing(&cobra.Command{
			Use: "create NAME [MEMBER...]", Short: "Create a role", Long: "Create a role, which has no grant yet.\n" + memberHelp,
			Example: "  serac role create analysts group:finance client:dashboard", Args: takes(1, math.MaxInt),
		}, func(ctx context.Context, s *session, args []string) error {
			return s.doneUnless(s.CreateRole(ctx, api.CreateRole{Name: args[0], Members: args[1:]}), "Created the role %s.", args[0])
		}),
		managing(&cobra.Command{
			Use: "list", Short: "List the roles and their members", Example: "  serac role list", Args: takes(0, 0),
		}, listRoles),
		managing(&cobra.Command{
			Use: "show NAME", Short: "Show a role's members, and its grants in every warehouse", Example: "  serac role show analysts", Args: takes(1, 1),
			ValidArgsFunction: completeNames("role"),
		}, showRole),
		newMembersCommand("add", "Add members to a role", "Added %s to the role %s."),
		newMembersCommand("remove", "Remove members from a role", "Removed %s from the role %s."),
		newDeleteCommand("role", "analysts", "Delete a role and its grants", "Delete the role %s and all its grants?", (*client.Client).DeleteRole))
}

func newMembersCommand(verb, short, done string) *cobra.Command {
	return managing(&cobra.Command{
		Use: verb + " ROLE MEMBER...", Short: short, Long: short + ".\n" + memberHelp,
		Example: "  serac role " + verb + " analysts arn:aws:iam::111122223333:role/analyst", Args: takes(2, math.MaxInt),
		ValidArgsFunction: completeNames("role"),
	}, func(ctx context.Context, s *session, args []string) error {
		change := api.ChangeMembers{Remove: args[1:]}
		if verb == "add" {
			change = api.ChangeMembers{Add: asStored(args[1:])}
		}
		err := s.ChangeMembers(ctx, args[0], change)
		return s.doneUnless(err, done, list(slices.Concat(change.Add, change.Remove)), args[0])
	})
}

// asStored spells members as a role lists them. It leaves a bad one for the catalog to refuse.
func asStored(members []string) (stored []string) {
	for _, member := range members {
		subject, _ := access.ParseSubject(member)
		stored = append(stored, cmp.Or(subject, member))
	}
	return stored
}

func listRoles(ctx context.Context, s *session, _ []string) error {
	roles, err := s.Roles(ctx)
	if err != nil {
		return err
	}
	rows := [][]string{{"NAME", "MEMBERS"}}
	for _, r := range roles {
		rows = append(rows, []string{r.Name, list(r.Members)})
	}
	return s.show(roles, rows...)
}

func showRole(ctx context.Context, s *session, args []string) error {
	r, err := s.Role(ctx, args[0])
	if err != nil {
		return err
	}
	rows := [][]string{{"Role", r.Name}, {"Created", r.CreatedAt.Format(time.RFC3339) + " by " + r.CreatedBy}, {"Members", list(r.Members)}, {}}
	return s.show(r, append(rows, grantRows(r.Grants)...)...)
}
