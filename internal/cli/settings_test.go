package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/serac-catalog/serac/test/rig"
)

func TestEveryFlagOfATypeReadsAlike(t *testing.T) {
	spellings := map[string]struct{ typed, clean string }{
		"duration": {" 1W\n", "168h0m0s"}, "days": {" 1W\n", "7"}, "int": {" 010\n", "10"}, "int64": {" 010\n", "10"},
		"time": {" 2026-01-31t14:00:00+02:00\n", "2026-01-31T12:00:00Z"},
	}
	tried := map[string]bool{}
	eachCommand(newRootCommand(), func(cmd *cobra.Command) {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if s, ok := spellings[f.Value.Type()]; ok {
				tried[f.Value.Type()] = true
				if err := f.Value.Set(s.typed); err != nil || f.Value.String() != s.clean {
					t.Errorf("%s --%s %q is %s, %v", cmd.CommandPath(), f.Name, s.typed, f.Value, err)
				}
			}
		})
	})
	if len(tried) != len(spellings) {
		t.Errorf("found only flags of the types %v", tried)
	}
}

func TestAVariableIsReadLikeItsFlag(t *testing.T) {
	read := func() (*pflag.FlagSet, error) {
		cmd, _, err := newRootCommand().Find([]string{"serve"})
		rig.Must(t, err)
		return cmd.Flags(), readVariables(cmd.Flags())
	}
	t.Setenv("SERAC_TOKEN_LIFETIME", "1D\r\n")
	t.Setenv("SERAC_AUTH", "tRue ")
	flags, err := read()
	if err != nil || flags.Lookup("token-lifetime").Value.String() != "24h0m0s" || flags.Lookup("auth").Value.String() != "true" {
		t.Errorf("the variables were not taken: %v", err)
	}
	t.Setenv("SERAC_DROP_RETENTION_DAYS", "36h")
	if _, err := read(); err == nil || !strings.Contains(err.Error(), "SERAC_DROP_RETENTION_DAYS") || !strings.Contains(err.Error(), "whole days") {
		t.Errorf("a day and a half gave %v", err)
	}
}

func TestValuesAsPeopleTypeThemReachTheCatalog(t *testing.T) {
	_, admin := guarded(t)
	dash := admin.becomes("principal create dash")
	admin.does("role create analysts")
	admin.does("role add analysts Client:Dash", "Added client:dash")
	admin.ends(exitRefused, "role add analysts client:dash@example.com", "a principal's name is")
	admin.does("grant READ --to analysts warehouse default")
	admin.does("access explain Read warehouse default --principal client:Dash", "Yes: client:dash")
	dash.ends(exitRefused, "role list")
	admin.does("audit --catalog --since 1W --principal client:DASH", "denied")

	admin.does("principal rotate dash --grace 7d --yes")
	dash.does("whoami", "analysts")
	admin.ends(exitUsage, "principal rotate dash --grace 5w --yes", "from 0 to 30d")

	c := admin.rest()
	c.CreateNamespace("db").Is(200)
	c.CreateTable("db", "t", nil).Is(200)
	admin.ends(exitUsage, "maintain db.t --job Expire", "--yes")
	admin.does("maintain db.t --job Expire --yes", "expire")
	for query, want := range map[string]bool{"since=1W": true, "since=7+days": true, "until=7d": false} {
		if body := string(c.Get(rig.Management + "events?" + query).Is(200).Body); strings.Contains(body, `"db"`) != want {
			t.Errorf("%s gave %s", query, body)
		}
	}
}

func TestAnAdministratorWhoCouldNeverSignInIsRefused(t *testing.T) {
	for member, cause := range map[string]string{
		"client:a b": "a principal's name is", "group:ops": "--oidc-issuer", "arn:aws:iam::111122223333:role/ops": "only a stack",
	} {
		if _, err := (&authFlags{on: true, administrators: []string{member}}).door(); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gave %v", member, err)
		}
	}
	flags := authFlags{on: true, administrators: []string{" client:Dash"}}
	if _, err := flags.door(); err != nil || flags.administrators[0] != "client:dash" {
		t.Errorf("got %q, %v", flags.administrators, err)
	}
}
