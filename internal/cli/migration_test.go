package cli

import (
	"testing"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/migrate"
)

func TestARunIsNarrowOnAWSUnlessItIsToldItsWidth(t *testing.T) {
	const deployed = "https://abc.execute-api.eu-west-1.amazonaws.com/catalog"
	for _, c := range []struct {
		uri   string
		flags []string
		want  int
	}{{deployed, nil, 4}, {deployed, []string{"--parallel", "32"}, 32}, {"https://serac.example.com", nil, 32}} {
		// It sends nothing.
		catalog, err := client.New(t.Context(), client.Options{URI: c.uri, Token: "t"})
		if err != nil {
			t.Fatal(err)
		}
		cmd, run := &cobra.Command{}, &migrate.Run{}
		registerRun(cmd, run)
		if err := cmd.ParseFlags(c.flags); err != nil {
			t.Fatal(err)
		}
		if fitRun(cmd, &session{Client: catalog}, run); run.Parallel != c.want {
			t.Errorf("%+v: got %d", c, run.Parallel)
		}
	}
}
