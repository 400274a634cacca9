// Package cli is the command line of serac: a file for each command, and root.go to list them.
// It may import every other floor: server, the features, catalog and the ground.
package cli

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/cli/headroom"
)

// Main runs the command that os.Args names, and returns its exit status. The version is the release's, or "".
func Main(version string) int {
	releaseVersion = version
	headroom.Release()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	if cmd, err := newRootCommand().ExecuteContextC(ctx); err != nil {
		return fail(ctx, cmd, os.Args[1:], err)
	}
	return 0
}

// Help lists commands in the order in which a newcomer needs them.
func init() { cobra.EnableCommandSorting = false }

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "serac",
		Short: "An Apache Iceberg REST catalog with no server to run",
		Long: "Serac is an Apache Iceberg REST catalog.\n\n" +
			"A setting can be given as a variable instead: --dynamodb-table is SERAC_DYNAMODB_TABLE.",
		Example:       "  serac serve   # run a catalog on this machine\n  serac help grant",
		Args:          takesACommand,
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			return misused(cmp.Or(readSettings(cmd), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()))
		},
	}
	var askedVersion bool
	switchFlag(root.Flags(), &askedVersion, "version", "show which build of Serac this is")
	root.PersistentFlags().Bool("json", false, "print the result, and any error, as JSON")
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if askedVersion {
			return showVersion(printerOf(cmd))
		}
		return listCommands(cmd, args)
	}
	root.SetFlagErrorFunc(explainFlagError)
	root.SetUsageFunc(printUsage)
	root.SetHelpCommand(newHelpCommand())

	section(root, "Get started", newDemoCommand(), newUICommand(), newServeCommand(), newConnectCommand(), newProfileCommand(),
		newInitCommand())
	section(root, "Tables", newLsCommand(), newDescribeCommand(), newHistoryCommand(), newDiffCommand(), newCreateCommand(),
		newRegisterCommand(), newRenameCommand(), newDropCommand(), newUndropCommand(), newRollbackCommand(), newMaintainCommand(), newOwnCommand(), newEventsCommand())
	section(root, "Access", newWhoAmICommand(), newPrincipalCommand(), newRoleCommand(), newGrantCommand(),
		newRevokeCommand(), newAccessCommand(), newAuditCommand(), newAdminCommand())
	section(root, "Migration", newImportCommand(), newAdoptCommand(), newExportCommand(), newGlueCommand())
	section(root, "Operations", newWarehouseCommand(), newDoctorCommand(), newCheckCommand(), newBackupCommand(),
		newRestoreCommand())
	section(root, "This tool", newVersionCommand(), newCompletionCommand())
	eachCommand(root, respellFlags)
	eachCommand(root, addSharedCompletions)
	return root
}

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, child := range cmd.Commands() {
		eachCommand(child, visit)
	}
}
