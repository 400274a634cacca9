package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
)

func newAdminCommand() *cobra.Command {
	return group("admin", "Get an administrator by opening the catalog's store itself",
		operating(&cobra.Command{
			Use: "add MEMBER", Short: "Make someone an administrator", Long: "Add a member to the role admin.\n" + memberHelp,
			Example: "  serac admin add arn:aws:iam::111122223333:role/platform --dynamodb-table serac", Args: takes(1, 1),
		}, "", func(ctx context.Context, operator *catalog.Call, out printer, args []string) error {
			err := operator.Admin().ChangeMembers(ctx, item.AdministratorRole, args, nil)
			return out.doneUnless(err, "%s is an administrator.", list(asStored(args)))
		}),
		operating(confirming(&cobra.Command{
			Use: "reset-credential", Short: "Print a new credential for the principal admin",
			Long:    "Give the principal admin a new secret, which ends the old one. If need be, create it and make it an administrator.",
			Example: "  serac admin reset-credential --data serac-data", Args: takes(0, 0),
		}), "End the secret of the principal admin, and make a new one?", resetCredential))
}

func resetCredential(ctx context.Context, operator *catalog.Call, out printer, _ []string) error {
	const subject = access.ClientPrefix + firstAdministrator
	// The old secret ends before the principal can gain the role.
	secret, err := operator.Admin().RotateSecret(ctx, firstAdministrator, 0)
	if refusal.ReasonOf(err) == refusal.NoSuchPrincipal {
		secret, err = operator.Admin().CreateClient(ctx, firstAdministrator, []string{item.AdministratorRole})
	} else if err == nil {
		err = operator.Admin().ChangeMembers(ctx, item.AdministratorRole, []string{subject}, nil)
	}
	if err != nil {
		return err
	}
	return out.credential(api.Credential{ID: firstAdministrator, Secret: secret, Subject: subject})
}

// operating makes a command open the store itself and run as its operator, after asking the question if there is one.
func operating(cmd *cobra.Command, question string, run func(context.Context, *catalog.Call, printer, []string) error) *cobra.Command {
	var flags placeFlags
	flags.register(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if _, err := flags.choose(cmd.Flags()); err != nil {
			return err
		}
		p, err := flags.open(cmd.Context(), false)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, p.close()) }()
		if question != "" {
			if err := confirm(cmd, p.String(), question); err != nil {
				return err
			}
		}
		return run(cmd.Context(), p.operator(), printerOf(cmd), args)
	}
	return cmd
}
