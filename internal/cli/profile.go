package cli

import (
	"cmp"
	"errors"
	"maps"
	"os"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/cli/profile"
)

// shownProfile is a profile as it is printed, without its secret.
type shownProfile struct {
	Name     string           `json:"name"`
	Current  bool             `json:"current"`
	Settings profile.Settings `json:"settings"`
}

func shownAs(file *profile.File, name string) shownProfile {
	return shownProfile{name, name == file.Current, file.Profiles[name].Hidden()}
}

func newProfileCommand() *cobra.Command {
	return group("profile", "Keep the connection flags of your catalogs under names",
		newProfileSet(), newProfileUse(),
		withProfiles(&cobra.Command{
			Use: "list", Short: "List the profiles", Example: "  serac profile list", Args: takes(0, 0),
		}, listProfiles),
		withProfiles(&cobra.Command{
			Use: "show [NAME]", Short: "Show a profile, or the current one, without its secret",
			Example: "  serac profile show prod", Args: takes(0, 1), ValidArgsFunction: inTurn(completeProfiles),
		}, showProfile),
		withProfiles(confirming(&cobra.Command{
			Use: "delete NAME", Short: "Delete a profile, and nothing in its catalog",
			Example: "  serac profile delete prod", Args: takes(1, 1), ValidArgsFunction: inTurn(completeProfiles),
		}), deleteProfile))
}

// withProfiles makes a command load the file of profiles before it runs.
func withProfiles(cmd *cobra.Command, run func(*cobra.Command, *profile.File, []string) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		file, err := profile.Load()
		if err != nil {
			return misused(err)
		}
		return run(cmd, file, args)
	}
	return cmd
}

func updateProfiles(cmd *cobra.Command, change func(*profile.File) error) error {
	err := profile.Update(cmd.Context(), change)
	if errors.Is(err, profile.ErrUnreadable) {
		return misused(err)
	}
	return err
}

// profileInUse is the one that a command without flags would take. The name is empty if there is none.
func profileInUse() (name, uri string) {
	file, err := profile.Load()
	if err != nil {
		return "", ""
	}
	name = cmp.Or(os.Getenv("SERAC_PROFILE"), file.Current)
	return name, file.Profiles[name]["uri"]
}

func completeProfiles(_ *cobra.Command, _ []string, begun string) (names []string, _ cobra.ShellCompDirective) {
	if file, err := profile.Load(); err == nil {
		names = beginning(begun, file.Names())
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func newProfileUse() *cobra.Command {
	cmd := &cobra.Command{
		Use: "use {NAME | --none}", Short: "Make a profile the current one, for commands that name none",
		Example: "  serac profile use prod\n  serac profile use --none", Args: takes(0, 1), ValidArgsFunction: inTurn(completeProfiles),
	}
	var none bool
	switchFlag(cmd.Flags(), &none, "none", "have no current profile, so that commands call this machine")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if none == (len(args) == 1) {
			return misuse("give either a profile's name or --none")
		}
		message := "No profile is current."
		err := updateProfiles(cmd, func(file *profile.File) error {
			if none {
				file.Use("")
				return nil
			}
			settings, err := file.Get(args[0])
			if err != nil {
				return misused(err)
			}
			message = "Commands now call " + settings["uri"] + ", with the profile " + args[0] + "."
			file.Use(args[0])
			return nil
		})
		for _, variable := range []string{"SERAC_URI", "SERAC_PROFILE"} {
			if os.Getenv(variable) != "" {
				message += " But in this shell " + variable + " is set, and comes first."
			}
		}
		return printerOf(cmd).doneUnless(err, "%s", message)
	}
	return cmd
}

func listProfiles(cmd *cobra.Command, file *profile.File, _ []string) error {
	var all []shownProfile
	rows := [][]string{{"NAME", "CURRENT", "URI"}}
	for _, name := range file.Names() {
		p, current := shownAs(file, name), ""
		if p.Current {
			current = "yes"
		}
		all, rows = append(all, p), append(rows, []string{name, current, p.Settings["uri"]})
	}
	if len(all) == 0 {
		rows = [][]string{{"There are no profiles. Make one with: serac profile set NAME --uri URL"}}
	}
	return printerOf(cmd).show(all, rows...)
}

func showProfile(cmd *cobra.Command, file *profile.File, args []string) error {
	name := cmp.Or(os.Getenv("SERAC_PROFILE"), file.Current)
	if len(args) == 1 {
		name = args[0]
	} else if name == "" {
		return misuse("no profile is current; name one")
	}
	if _, err := file.Get(name); err != nil {
		return misused(err)
	}
	p := shownAs(file, name)
	rows := [][]string{{"Profile", name}, {"File", file.Path}}
	for _, key := range profile.Keys {
		if value := p.Settings[key]; value != "" {
			rows = append(rows, []string{"--" + key, value})
		}
	}
	return printerOf(cmd).show(p, rows...)
}

func deleteProfile(cmd *cobra.Command, file *profile.File, args []string) error {
	if _, err := file.Get(args[0]); err != nil {
		return misused(err)
	}
	if err := confirm(cmd, file.Path, "Delete the profile "+args[0]+", with any secret that it holds?"); err != nil {
		return err
	}
	err := updateProfiles(cmd, func(now *profile.File) error {
		if settings, ok := now.Profiles[args[0]]; ok && !maps.Equal(settings, file.Profiles[args[0]]) {
			return ruledOut("the profile %s has changed while the question stood, so it was kept", args[0])
		}
		now.Delete(args[0])
		return nil
	})
	return printerOf(cmd).doneUnless(err, "Deleted the profile %s.", args[0])
}
