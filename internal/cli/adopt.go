package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/glue/mirror"
	"github.com/serac-catalog/serac/internal/migrate"
	"github.com/serac-catalog/serac/internal/migrate/source"
)

// defaultWatch catches a commit that was under way, and does not hold up a script.
const defaultWatch = 2 * time.Second

func newAdoptCommand() *cobra.Command {
	var options migrate.AdoptOptions
	var namespaces []string
	var named string
	cmd := &cobra.Command{
		Use:   "adopt TABLE... | --namespace NAMESPACE",
		Short: "Make Serac the writer of imported tables and views",
		Long: "Make Serac the writer of imported tables and views. Stop their writers at the source first.\n" +
			"It catches up with the source's pointer, and reads it again afterwards to find a writer that is still at work.\n" +
			"A Glue table becomes the mirror of its Serac table. See docs/guides/migrating.md.\n\n" + sourceHelp,
		Example:           "  serac adopt sales.orders\n  serac adopt --namespace sales --source postgresql://etl@db.example.com/catalog",
		Args:              takes(0, math.MaxInt),
		ValidArgsFunction: liveNames("table", "view"),
	}
	registerRun(cmd, &options.Run)
	cmd.Flags().StringArrayVar(&namespaces, "namespace", nil, "adopt all that was imported into this `namespace` and those below it; can be repeated")
	cmd.Flags().StringVar(&named, "source", "", "the source's `URL`, if it needs a secret (default the one that was stored with each table)")
	cmd.Flags().DurationVar(&options.Watch, "watch", defaultWatch, "how long to wait before looking for a writer at the source")
	completeFlag(cmd, "namespace", liveNames("namespace"))
	return managing(cmd, func(ctx context.Context, s *session, args []string) error {
		if len(args)+len(namespaces) == 0 {
			return misuse("name the tables to adopt, or give --namespace")
		}
		var names nameReader
		options.Tables, options.Namespaces = names.all("table", args), names.all("namespace", namespaces)
		if err := errors.Join(names.err, checkParallel(options.Parallel)); err != nil {
			return err
		}
		if err := s.enter(ctx); err != nil {
			return err
		}
		fitRun(cmd, s, &options.Run)
		open := &origins{options: s.sourceOptions(options.Parallel)}
		defer open.close()
		options.Open = open.stored
		if named != "" {
			origin, err := open.open(ctx, named, withSourceSecrets(open.options))
			if err != nil {
				return err
			}
			options.Open = func(context.Context, string) (migrate.Origin, error) { return origin, nil }
		}
		bar := newProgress(cmd.ErrOrStderr())
		options.Progress = bar.update
		report := migrate.Adopt(ctx, s.Client, options)
		bar.finish()
		return s.showRun(report)
	})
}

// origins opens the sources of one run of adopt.
type origins struct {
	options source.Options
	opened  []source.Catalog
}

// stored sends no secret, because whoever imported the table chose the address.
func (o *origins) stored(ctx context.Context, id string) (migrate.Origin, error) {
	origin, err := o.open(ctx, id, o.options)
	if err != nil {
		err = fmt.Errorf("%w; if the source needs a secret or a setting, name it with --source %s", err, shellWord(id))
	}
	return origin, err
}

func (o *origins) open(ctx context.Context, text string, options source.Options) (origin migrate.Origin, err error) {
	origin.Catalog, err = openSource(ctx, text, options)
	if err != nil {
		return origin, err
	}
	o.opened = append(o.opened, origin.Catalog)
	id, err := url.Parse(origin.ID())
	if err != nil || id.Scheme != "glue" {
		return origin, err
	}
	cloud, err := options.AWS(ctx)
	cloud.Region = id.Host
	client := glue.NewFromConfig(cloud)
	origin.HandOver = func(ctx context.Context, e source.Entry, entityID string, dryRun bool) error {
		return mirror.HandOver(ctx, client, mirror.Handover{
			CatalogID: strings.Trim(id.Path, "/"), Database: strings.Join(e.Namespace, "."), Table: e.Name,
			EntityID: entityID, MetadataLocation: e.MetadataLocation, DryRun: dryRun,
		})
	}
	return origin, err
}

func (o *origins) close() {
	for _, c := range o.opened {
		_ = c.Close() // It was only read.
	}
}
