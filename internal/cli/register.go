package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/objects"
)

var registrable = []string{"table", "view"}

// registerReport is the result of a registration.
type registerReport struct {
	entity           `json:",inline"`
	MetadataLocation string `json:"metadata-location"`
	// WhyKeepFiles is the catalog's reason to delete none of a table's files, if it has one.
	WhyKeepFiles string `json:"why-keep-files,omitzero"`
}

func newRegisterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "register [KIND] NAME FILE",
		Short: "Give a name to a table's or view's metadata file",
		Long: "Give a name to a table's or view's metadata file. No file is changed or copied.\n" +
			"FILE is an s3:// or file:// URL, or a path, that the catalog can read. The file says whether it is a table or a view.\n" +
			"Serac deletes none of a new table's files until someone with manage sets " + property.OwnsFiles.Name + "=true on it here.",
		Example: "  serac register sales.orders s3://lake/orders/metadata/00042-9f2c.metadata.json\n" +
			"  serac register sales.orders ./orders/metadata/00041-41ab.metadata.json --overwrite",
		Args: takes(2, 3),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, begun string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 && slices.Contains(registrable, args[0]) {
				args = args[1:]
			}
			return inTurn(liveNames("table"), completeFiles)(cmd, args, begun)
		},
	}
	overwrite := cmd.Flags().Bool("overwrite", false, "if the table exists, point it at the file")
	return managing(confirming(cmd), func(ctx context.Context, s *session, args []string) error {
		kinds := registrable
		if len(args) == 3 {
			kinds, args = args[:1], args[1:]
			if !slices.Contains(registrable, kinds[0]) {
				return misuse("%.40q is not a kind that this command takes: use table or view, or give the name alone", kinds[0])
			}
		}
		file, err := metadataLocation(args[1])
		if err != nil {
			return misused(err)
		}
		o, err := s.find(ctx, kinds[0], args[0])
		if err != nil {
			return err
		}
		if *overwrite {
			if err := s.confirm("Point %s at %s? If the table exists, its readers lose what that file lacks.", args[0], file); err != nil {
				return err
			}
		}
		e, err := s.register(ctx, kinds, levelsOf(o), file, *overwrite)
		if client.StatusOf(err) == http.StatusConflict {
			return s.explainTaken(ctx, levelsOf(o), *overwrite, err)
		}
		if err != nil {
			return err
		}
		return s.showRegistered(ctx, registerReport{entity: e, MetadataLocation: file}, *overwrite)
	})
}

// metadataLocation turns a path into a URL. A URL keeps its spelling, such as s3a://, since engines choose a reader by it.
func metadataLocation(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	if typed == "" {
		return "", errors.New("FILE is empty: give the path or URL of a metadata file")
	}
	scheme, rest, _ := strings.Cut(typed, ":")
	if !strings.HasPrefix(rest, "//") && !strings.EqualFold(scheme, objects.SchemeFile) {
		at, err := objects.FromPath(typed)
		return at.String(), err
	}
	_, err := objects.Parse(typed)
	return strings.ToLower(scheme) + ":" + rest, err
}

// register offers the file as each kind in turn, since only the catalog may be able to read it.
func (s *session) register(ctx context.Context, kinds, levels []string, file string, overwrite bool) (entity, error) {
	namespace, leaf := splitLevels(levels)
	var unfit []error
	for _, kind := range kinds {
		route, body := "/register-view", api.Register{Name: leaf, MetadataLocation: file}
		if kind == "table" {
			route, body.Overwrite = "/register", overwrite
		}
		err := s.Post(ctx, client.NamespacePath(namespace)+route, body, nil)
		if client.StatusOf(err) == http.StatusConflict && len(unfit) > 0 {
			break // the table that was to be overwritten has the name
		}
		if client.StatusOf(err) != http.StatusBadRequest || !strings.Contains(err.Error(), " as a "+kind+": ") {
			return entityAt(kind, levels), err
		}
		unfit = append(unfit, err)
	}
	return entity{}, unfit[0]
}

// explainTaken adds what to do to the refusal of a name that is in use.
func (s *session) explainTaken(ctx context.Context, levels []string, overwrite bool, err error) error {
	switch found, _ := s.named(ctx, levels, registrable); {
	case len(found) == 0:
	case found[0].Kind == "view":
		return fmt.Errorf("%w; a view cannot be overwritten, so drop it first", err)
	case !overwrite:
		return fmt.Errorf("%w; --overwrite points it at the file", err)
	}
	return err
}

func (s *session) showRegistered(ctx context.Context, r registerReport, overwrite bool) error {
	var lines prose
	lines.say("Registered the %s at %s.", r.entity, r.MetadataLocation)
	if r.Kind != "table" {
		return s.show(r, lines...)
	}
	// The table is registered, so a failure to learn more about it is not the command's.
	status, err := s.Maintenance(ctx, r.path())
	r.WhyKeepFiles = status.FilesStay
	if r.WhyKeepFiles != "" {
		lines.say("Serac deletes none of its files: %s.", r.WhyKeepFiles)
	}
	if !strings.Contains(r.WhyKeepFiles, property.OwnsFiles.Name) && (err != nil || r.WhyKeepFiles != "" && !overwrite) {
		lines.say("If no other catalog uses the table, someone with manage can allow deletion with `serac own`, or by setting %s=true here.", property.OwnsFiles.Name)
	}
	return s.show(r, lines...)
}
