// Command serac runs and looks after an Apache Iceberg REST catalog.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	if err := newRootCommand().ExecuteContext(ctx); errors.Is(err, errNotAllowed) {
		os.Exit(notAllowedStatus)
	} else if errors.Is(err, errUnsound) {
		os.Exit(unsoundStatus)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "serac:", err)
		os.Exit(1)
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "serac",
		Short: "An Apache Iceberg REST catalog with no server to run",
		Long: "Serac is an Apache Iceberg REST catalog.\n\n" +
			"A setting can be given as a variable instead: --dynamodb-table is SERAC_DYNAMODB_TABLE.",
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return readVariables(cmd.Flags()) },
	}
	root.PersistentFlags().Bool("json", false, "print the result, and any error, as JSON")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(newServeCommand(), newDemoCommand(), newConnectCommand(), newInitCommand(), newDoctorCommand(), newCheckCommand(), newEventsCommand(), newWhoAmICommand(), newPrincipalCommand(),
		newRoleCommand(), newGrantCommand(), newRevokeCommand(), newAccessCommand(), newWarehouseCommand(), newAuditCommand(), newAdminCommand(),
		newRollbackCommand(), newMaintainCommand(), newUndropCommand(), newBackupCommand(), newRestoreCommand(), newImportCommand(), newAdoptCommand(), newExportCommand(), newGlueCommand())
	return root
}

// noVariable annotates a flag that only the command line can give.
const noVariable = "no-variable"

// readVariables fills each flag that was not given from its SERAC_* variable.
func readVariables(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		if _, skip := f.Annotations[noVariable]; skip {
			return
		}
		name := "SERAC_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !f.Changed && err == nil {
			if err = flags.Set(f.Name, value); err != nil {
				err = fmt.Errorf("%s: %w", name, err)
			}
		}
	})
	return err
}
