package cli

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/text/phrase"
)

func addWarehouseFlags(cmd *cobra.Command, w *api.Warehouse) {
	cmd.Flags().StringSliceVar(&w.Roots, "allow-root", nil, "further `location` that its tables may lie in; can be repeated")
	cmd.Flags().StringVar(&w.StorageRole, "storage-role", "", "`ARN` of the IAM role through which its files are reached")
}

func newWarehouseCommand() *cobra.Command {
	return group("warehouse", "Manage the catalog's warehouses",
		newWarehouseCreate(),
		managing(&cobra.Command{
			Use: "list", Short: "List the warehouses in which you have a grant", Example: "  serac warehouse list", Args: takes(0, 0),
		}, listWarehouses),
		newWarehouseUpdate(), newWarehouseProperties(), newWarehouseSet(), newWarehouseUnset(),
		newDeleteCommand("warehouse", "finance", "Delete an empty warehouse, and none of its files", "Delete the warehouse %s?", (*client.Client).DeleteWarehouse))
}

func newWarehouseCreate() *cobra.Command {
	cmd := &cobra.Command{
		Use: "create NAME LOCATION", Short: "Create a warehouse at s3://bucket/prefix, or at file:///folder on the server",
		Example: "  serac warehouse create finance s3://finance-lake/tables", Args: takes(2, 2),
	}
	var w api.Warehouse
	addWarehouseFlags(cmd, &w)
	return managing(cmd, func(ctx context.Context, s *session, args []string) error {
		w.Name, w.Location = args[0], args[1]
		return s.doneUnless(s.CreateWarehouse(ctx, w), "Created the warehouse %s.", w.Name)
	})
}

func newWarehouseUpdate() *cobra.Command {
	cmd := &cobra.Command{
		Use: "update NAME", Short: "Change a warehouse's further roots or its storage role",
		Long:    "Replace a warehouse's further roots, or its storage role. What you leave out stays, and an empty value removes.",
		Example: "  serac warehouse update finance --allow-root s3://finance-archive/tables", Args: takes(1, 1),
		ValidArgsFunction: completeNames("warehouse"),
	}
	var wanted api.Warehouse
	addWarehouseFlags(cmd, &wanted)
	return managing(cmd, func(ctx context.Context, s *session, args []string) error {
		var update api.UpdateWarehouse
		if cmd.Flags().Changed("allow-root") {
			update.Roots = &wanted.Roots
		}
		if cmd.Flags().Changed("storage-role") {
			update.StorageRole = &wanted.StorageRole
		}
		if update == (api.UpdateWarehouse{}) {
			return misuse("say what to change, with --allow-root or --storage-role")
		}
		err := s.UpdateWarehouse(ctx, args[0], update)
		return s.doneUnless(err, "Updated the warehouse %s.", args[0])
	})
}

func listWarehouses(ctx context.Context, s *session, _ []string) error {
	all, err := s.Warehouses(ctx)
	if err != nil {
		return err
	}
	rows := [][]string{{"NAME", "LOCATION", "FURTHER ROOTS", "STORAGE ROLE"}}
	for _, w := range all {
		rows = append(rows, []string{w.Name, w.Location, list(w.Roots), cmp.Or(w.StorageRole, "-")})
	}
	return s.show(all, rows...)
}

// parseProperties reads KEY=VALUE arguments.
func parseProperties(args []string) (api.Properties, error) {
	properties := api.Properties{}
	for _, arg := range args {
		key, value, ok := strings.Cut(arg, "=")
		if !ok || key == "" {
			return nil, misuse("%.80q is not a property: write KEY=VALUE", arg)
		}
		if earlier, given := properties[key]; given && *earlier != value {
			return nil, misuse("the property %.80q is given twice", key)
		}
		properties[key] = &value
	}
	return properties, nil
}

func newWarehouseProperties() *cobra.Command {
	return managing(&cobra.Command{
		Use: "properties NAME", Short: "Show the properties that a warehouse's tables inherit",
		Example: "  serac warehouse properties default", Args: takes(1, 1),
		ValidArgsFunction: completeNames("warehouse"),
	}, func(ctx context.Context, s *session, args []string) error {
		properties, err := s.In(args[0]).Properties(ctx)
		if err != nil {
			return err
		}
		rows := [][]string{{"PROPERTY", "VALUE"}}
		for _, key := range slices.Sorted(maps.Keys(properties)) {
			rows = append(rows, []string{key, properties[key]})
		}
		return s.show(properties, rows...)
	})
}

func newWarehouseSet() *cobra.Command {
	return managing(&cobra.Command{
		Use: "set NAME KEY=VALUE...", Short: "Set properties of a warehouse, such as a maintenance policy",
		Example: "  serac warehouse set default serac.maintenance.expire=true", Args: takes(2, math.MaxInt),
		ValidArgsFunction: completeNames("warehouse"),
	}, func(ctx context.Context, s *session, args []string) error {
		updates, err := parseProperties(args[1:])
		if err != nil {
			return err
		}
		err = s.In(args[0]).UpdateProperties(ctx, api.UpdateProperties{Updates: updates})
		return s.doneUnless(err, "Updated the warehouse %s.", args[0])
	})
}

func newWarehouseUnset() *cobra.Command {
	return managing(&cobra.Command{
		Use: "unset NAME KEY...", Short: "Remove properties of a warehouse",
		Example: "  serac warehouse unset default serac.maintenance.expire", Args: takes(2, math.MaxInt),
		ValidArgsFunction: completeNames("warehouse"),
	}, func(ctx context.Context, s *session, args []string) error {
		stored, err := s.In(args[0]).Properties(ctx)
		if err != nil {
			return err
		}
		// A repeat is fine. But after a misspelling, the property that was meant would stay in force.
		for _, key := range args[1:] {
			_, exists := stored[key]
			nearest, edits := phrase.Nearest(key, slices.Sorted(maps.Keys(stored)))
			if !exists && property.Named(key) == nil && property.Named(nearest) != nil && edits <= len(nearest)/4 {
				return ruledOut("the warehouse %s has no property %s, so nothing changed; the nearest is %s", args[0], phrase.Name(key), nearest)
			}
		}
		err = s.In(args[0]).UpdateProperties(ctx, api.UpdateProperties{Removals: args[1:]})
		return s.doneUnless(err, "Updated the warehouse %s.", args[0])
	})
}
