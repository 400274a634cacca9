package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/api/client"
)

func newCompletionCommand() *cobra.Command {
	shells := map[string]func(*cobra.Command, *strings.Builder) error{
		"bash":       func(root *cobra.Command, w *strings.Builder) error { return root.GenBashCompletionV2(w, true) },
		"zsh":        func(root *cobra.Command, w *strings.Builder) error { return root.GenZshCompletion(w) },
		"fish":       func(root *cobra.Command, w *strings.Builder) error { return root.GenFishCompletion(w, true) },
		"powershell": func(root *cobra.Command, w *strings.Builder) error { return root.GenPowerShellCompletionWithDesc(w) },
	}
	names := slices.Sorted(maps.Keys(shells))
	return &cobra.Command{
		Use: "completion SHELL", Short: "Print a script that completes commands, flags and the catalog's names",
		Long: "Print a script that completes commands, flags and the catalog's names. Load it in your shell's start-up file:\n" +
			"  bash        source <(serac completion bash)   # needs the package bash-completion\n" +
			"  zsh         source <(serac completion zsh)    # after compinit\n" +
			"  fish        serac completion fish | source\n" +
			"  powershell  serac completion powershell | Out-String | Invoke-Expression",
		Example: "  serac completion bash", Args: takes(1, 1), ValidArgsFunction: inTurn(completeWords(names...)),
		RunE: func(cmd *cobra.Command, args []string) error {
			write := shells[args[0]]
			if write == nil {
				return misuse("unknown shell %.40q: use %s", args[0], list(names))
			}
			var script strings.Builder
			if err := write(cmd.Root(), &script); err != nil {
				return err
			}
			// Not for SERAC_JSON, which would break the start-up file of whoever sets it.
			if typed(cmd.Flags().Lookup("json")) && printerOf(cmd).json {
				return printerOf(cmd).show(map[string]string{"shell": args[0], "script": script.String()})
			}
			_, err := io.WriteString(cmd.OutOrStdout(), script.String())
			return err
		},
	}
}

// inTurn completes each argument in its own way, and any beyond those not at all.
func inTurn(each ...cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, begun string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(each) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return each[len(args)](cmd, args, begun)
	}
}

func completeWords(words ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, begun string) ([]string, cobra.ShellCompDirective) {
		return beginning(begun, words), cobra.ShellCompDirectiveNoFileComp
	}
}

func beginning(begun string, words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !strings.HasPrefix(word, begun) })
}

var (
	completeFiles     = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	completePrivilege = completeWords("describe", "read", "write", "create", "manage")
	completeKind      = completeWords("warehouse", "namespace", "table", "view", "function")
)

// completeObject completes the name that follows a kind.
func completeObject(cmd *cobra.Command, args []string, begun string) ([]string, cobra.ShellCompDirective) {
	return liveNames(args[len(args)-1])(cmd, args, begun)
}

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(name, complete); err != nil {
		panic(err) // a misspelt flag, which stops every test
	}
}

// addSharedCompletions gives a command the completions that all have. An argument is a file only where a command says so.
func addSharedCompletions(cmd *cobra.Command) {
	if cmd.ValidArgsFunction == nil && cmd.ValidArgs == nil {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	if f := cmd.Flags().Lookup("profile"); f != nil && marked(f, connection) {
		completeFlag(cmd, "profile", completeProfiles)
		completeFlag(cmd, "warehouse-name", liveNames("warehouse"))
	}
}

// completionWait allows for a cold function, and is about as long as a person waits for Tab.
const completionWait = 2 * time.Second

// unsafeInName matches what a shell might act on, and what parseObject would. Others chose these names.
var unsafeInName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\pL\pN_-]`) })

// completeNames completes a command's first argument with the catalog's names of some
// kinds: namespace, table, view, function, role, principal or warehouse.
func completeNames(kinds ...string) cobra.CompletionFunc { return inTurn(liveNames(kinds...)) }

// liveNames asks the catalog for names, and offers none if anything goes wrong.
func liveNames(kinds ...string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, begun string) ([]string, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(context.Background(), completionWait)
		defer cancel()
		names, err := askForNames(ctx, cmd, kinds, begun)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		names = beginning(begun, names)
		if slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, ".") }) {
			return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

func askForNames(ctx context.Context, cmd *cobra.Command, kinds []string, begun string) (names []string, err error) {
	cmd.SetErr(io.Discard)
	if err := readSettings(cmd); err != nil {
		return nil, err
	}
	var remote remoteFlags
	remote.settings().VisitAll(func(f *pflag.Flag) {
		if given := cmd.Flags().Lookup(f.Name); given != nil {
			_ = f.Value.Set(given.Value.String()) // It has been parsed once.
		}
	})
	c, err := remote.open(ctx)
	if err != nil {
		return nil, err
	}
	if !slices.Contains([]string{"role", "principal", "warehouse"}, kinds[0]) {
		c, err := c.Open(ctx, remote.options.Warehouse)
		if err != nil {
			return nil, err
		}
		return namesInWarehouse(ctx, c, kinds, begun)
	}
	entries, err := client.AllPages[struct{ Name string }](ctx, c, api.CatalogPath+"/"+kinds[0]+"s", nil, kinds[0]+"s")
	for _, e := range entries {
		if plainWord.MatchString(e.Name) {
			names = append(names, e.Name)
		}
	}
	return names, err
}

// namesInWarehouse lists one level: that after the last dot of what has been typed.
func namesInWarehouse(ctx context.Context, c *client.Client, kinds []string, begun string) (names []string, err error) {
	var parent api.Object
	stem, query := begun[:strings.LastIndex(begun, ".")+1], url.Values{}
	if stem != "" {
		parent, err = parseObject("namespace", strings.TrimSuffix(stem, "."))
		if err != nil {
			return nil, err
		}
		query.Set("parent", client.JoinNamespace(parent.Namespace))
	}
	children, err := client.AllPages[[]string](ctx, c, "/v1/{prefix}/namespaces", query, "namespaces")
	if err != nil {
		return nil, err
	}
	for _, levels := range children {
		name := stem + spell(levels[len(levels)-1])
		if slices.Contains(kinds, "namespace") {
			names = append(names, name)
		}
		if !slices.Equal(kinds, []string{"namespace"}) {
			names = append(names, name+".")
		}
	}
	for _, kind := range kinds {
		if _, inNamespace := parent.Names()[kind]; !inNamespace || stem == "" {
			continue
		}
		members, err := namesOfKind(ctx, c, parent.Namespace, kind)
		if err != nil {
			return nil, err
		}
		for _, name := range members {
			names = append(names, stem+spell(name))
		}
	}
	return names, nil
}

func namesOfKind(ctx context.Context, c *client.Client, namespace []string, kind string) (names []string, err error) {
	path := client.NamespacePath(namespace) + "/" + kind + "s"
	// The protocol gives a function as a list of levels, and a table or a view as an object.
	if kind == "function" {
		functions, err := client.AllPages[[]string](ctx, c, path, nil, "identifiers")
		for _, levels := range functions {
			names = append(names, levels[len(levels)-1])
		}
		return names, err
	}
	members, err := client.AllPages[struct{ Name string }](ctx, c, path, nil, "identifiers")
	for _, m := range members {
		names = append(names, m.Name)
	}
	return names, err
}

// spell writes one level of a name so that any shell passes it on as it is.
func spell(level string) string {
	return unsafeInName().ReplaceAllStringFunc(level, func(character string) (escaped string) {
		for _, b := range []byte(character) {
			escaped += fmt.Sprintf("%%%02X", b)
		}
		return escaped
	})
}
