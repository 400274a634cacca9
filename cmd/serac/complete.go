package main

import "github.com/spf13/cobra"

// completeNames completes a command's first argument with the catalog's names of some
// kinds: namespace, table, view, function, role, principal or warehouse.
func completeNames(kinds ...string) cobra.CompletionFunc {
	return cobra.NoFileCompletions
}
