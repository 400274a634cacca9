package cli

import (
	"context"
	"math"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/api/client"
)

func newCreateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "namespace NAME [KEY=VALUE...]",
		Short:             "Create a namespace",
		Long:              "Create a namespace with some properties. Tables and views are created by an engine; see `serac connect`.",
		Example:           "  serac create namespace sales owner=finance\n  serac create namespace sales.eu.fr --parents --if-not-exists",
		Args:              takes(1, math.MaxInt),
		ValidArgsFunction: completeNames("namespace"),
	}
	parents := cmd.Flags().BoolP("parents", "p", false, "create the namespaces above it that are missing")
	ifNotExists := cmd.Flags().Bool("if-not-exists", false, "succeed if it exists, and leave its properties as they are")
	return group("create", "Create a namespace", managing(cmd, func(ctx context.Context, s *session, args []string) error {
		properties, err := parseProperties(args[1:])
		if err != nil {
			return err
		}
		o, err := s.find(ctx, "namespace", trimLevels(args[0]))
		if err != nil {
			return err
		}
		e := entityAt("namespace", o.Namespace)
		// The catalog would make the parents unasked, and so make a namespace of a typing mistake.
		if parent, _ := splitLevels(e.Levels); len(parent) > 0 && !*parents {
			if found, err := s.named(ctx, parent, []string{"namespace"}); err != nil {
				return err
			} else if len(found) == 0 {
				return ruledOut("the %s %w; --parents creates it", entityAt("namespace", parent), errAbsent)
			}
		}
		result := struct {
			entity  `json:",inline"`
			Created bool `json:"created"`
		}{e, true}
		err = s.Post(ctx, "/v1/{prefix}/namespaces", api.CreateNamespace{Namespace: e.Levels, Properties: properties}, nil)
		if err == nil {
			return s.show(result, []string{"Created the " + e.String() + "."})
		}
		if *ifNotExists && client.StatusOf(err) == http.StatusConflict {
			// A name can also conflict with another spelling of itself.
			if found, _ := s.named(ctx, e.Levels, []string{"namespace"}); len(found) > 0 {
				result.Created = false
				return s.show(result, []string{"The " + e.String() + " exists. Nothing changed."})
			}
		}
		return err
	}))
}
