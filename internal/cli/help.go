package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// section adds commands to the root, under a heading of its help.
func section(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

func newHelpCommand() *cobra.Command {
	return &cobra.Command{
		Use: "help [COMMAND...]", Short: "Explain a command", Example: "  serac help role create", Args: cobra.ArbitraryArgs,
		ValidArgsFunction: func(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			if parent, _, err := cmd.Root().Find(args); err == nil {
				for _, child := range parent.Commands() {
					if child.IsAvailableCommand() {
						names = append(names, child.Name())
					}
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, rest, err := cmd.Root().Find(args)
			if err == nil {
				err = takesACommand(topic, rest)
			}
			if err != nil {
				return misused(err)
			}
			topic.InitDefaultHelpFlag()
			return topic.Help()
		},
	}
}

// printUsage is the part of a help text that follows the description. It sets the
// connection flags, which most commands share, apart from a command's own.
func printUsage(cmd *cobra.Command) error {
	var text strings.Builder
	part := func(title, body string) {
		if body != "" {
			fmt.Fprintf(&text, "%s:\n%s\n\n", title, strings.TrimRight(body, "\n"))
		}
	}
	use := ""
	if !isGroup(cmd) {
		use = "  " + cmd.UseLine() + "\n"
	}
	if cmd.HasAvailableSubCommands() {
		use += "  " + cmd.CommandPath() + " COMMAND"
	}
	part("Usage", use)
	part("Examples", cmd.Example)
	for _, g := range cmd.Groups() {
		part(g.Title, commandList(cmd, g.ID))
	}
	part("Commands", commandList(cmd, ""))

	own, shared := pflag.NewFlagSet("", pflag.ContinueOnError), pflag.NewFlagSet("", pflag.ContinueOnError)
	own.AddFlagSet(cmd.InheritedFlags())
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if marked(f, connection) {
			shared.AddFlag(f)
		} else {
			own.AddFlag(f)
		}
	})
	part("Flags", own.FlagUsages())
	part("Connection flags", shared.FlagUsages())
	_, err := fmt.Fprintln(cmd.OutOrStdout(), strings.TrimSpace(text.String()))
	return err
}

func commandList(parent *cobra.Command, groupID string) string {
	var lines strings.Builder
	for _, cmd := range parent.Commands() {
		if cmd.GroupID == groupID && cmd.IsAvailableCommand() {
			fmt.Fprintf(&lines, "  %-*s %s\n", cmd.NamePadding(), cmd.Name(), cmd.Short)
		}
	}
	return lines.String()
}

// group returns a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Example: commands[0].Example, Args: takesACommand, RunE: listCommands}
	cmd.AddCommand(commands...)
	return cmd
}

// isGroup is false for a command such as grant, which holds another and has arguments of its own.
func isGroup(cmd *cobra.Command) bool { return cmd.HasSubCommands() && cmd.Use == cmd.Name() }

func listCommands(cmd *cobra.Command, _ []string) error {
	if printerOf(cmd).json {
		return misuse("name a command; see %s --help", cmd.CommandPath())
	}
	return cmd.Help()
}

// takes accepts from least to most arguments, and otherwise shows how to use the command.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return misuse("use it as %s, for example:\n%s", cmd.UseLine(), cmd.Example)
		}
		return nil
	}
}

// takesACommand refuses any argument, which would have led to another command had it been spelt right.
func takesACommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	alike := cmd.SuggestionsFor(args[0])
	// A short word is within two slips of many.
	if begun := beginning(args[0], alike); len(begun) > 0 {
		alike = begun
	}
	return misuse("unknown command %.40q for %s%s", args[0], cmd.CommandPath(), hint(cmd, alike))
}

// explainFlagError blames a mistyped command first, since its flags are then unknown too.
func explainFlagError(cmd *cobra.Command, err error) error {
	if isGroup(cmd) {
		if err := takesACommand(cmd, cmd.Flags().Args()); err != nil {
			return err
		}
	}
	var alike []string
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && len(unknown.GetSpecifiedName()) > 1 {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if name := unknown.GetSpecifiedName(); !f.Hidden && (strings.Contains(f.Name, name) || strings.HasPrefix(name, f.Name)) {
				alike = append(alike, "--"+f.Name)
			}
		})
	}
	return misuse("%w%s", err, hint(cmd, alike))
}

func hint(cmd *cobra.Command, alike []string) string {
	if len(alike) == 0 {
		return fmt.Sprintf("; see %s --help", cmd.CommandPath())
	}
	return "; did you mean " + strings.Join(alike, " or ") + "?"
}
