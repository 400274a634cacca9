// Package glue reads Iceberg's tables from an AWS Glue Data Catalog, and writes them there.
//
// It may import other packages of migrate, glue, catalog and the ground.
package glue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"

	"github.com/serac-catalog/serac/internal/glue/mirror"
	"github.com/serac-catalog/serac/internal/migrate/source"
	"github.com/serac-catalog/serac/internal/migrate/source/metastore"
)

// The properties that Glue keeps in fields of a database, as Java names them.
const (
	locationProperty = "location"
	commentProperty  = "comment"
)

// region also keeps an account's number from being taken for one.
var region = regexp.MustCompile(`^([a-z]+(-[a-z0-9]+)+)?$`)

type catalog struct {
	client *glue.Client
	// id is nil for the caller's own account.
	id *string
}

// Open opens glue://[REGION][/CATALOG-ID]. The defaults are the AWS settings' region and account.
func Open(ctx context.Context, u *url.URL, o source.Options) (source.Catalog, error) {
	if !region.MatchString(u.Host) || u.User != nil || u.RawQuery != "" || u.Opaque != "" {
		return nil, errors.New("name the catalog as glue://, glue://REGION or glue://REGION/CATALOG-ID")
	}
	cfg, err := o.AWS(ctx)
	if err != nil {
		return nil, err
	}
	cfg.Region = cmp.Or(u.Host, cfg.Region)
	c := &catalog{client: glue.NewFromConfig(cfg)}
	if id := strings.Trim(u.Path, "/"); id != "" {
		c.id = &id
	}
	return c, nil
}

func (c *catalog) ID() string {
	id := "glue://" + c.client.Options().Region
	if c.id != nil {
		id += "/" + *c.id
	}
	return id
}

func (c *catalog) Close() error { return nil }

func (c *catalog) Namespaces(ctx context.Context) (all []source.Namespace, _ error) {
	for pages := glue.NewGetDatabasesPaginator(c.client, &glue.GetDatabasesInput{CatalogId: c.id}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("list the databases, which needs glue:GetDatabases: %w", err)
		}
		for _, database := range page.DatabaseList {
			all = append(all, source.Namespace{Levels: []string{aws.ToString(database.Name)}, Properties: properties(&database)})
		}
	}
	return all, nil
}

func properties(database *types.Database) map[string]string {
	all := mirror.Unmarked(database.Parameters)
	if location := aws.ToString(database.LocationUri); location != "" {
		all[locationProperty] = location
	}
	if comment := aws.ToString(database.Description); comment != "" {
		all[commentProperty] = comment
	}
	return all
}

func (c *catalog) Entries(ctx context.Context, namespace []string) (all []source.Entry, _ error) {
	if len(namespace) != 1 {
		return nil, nil
	}
	for pages := glue.NewGetTablesPaginator(c.client, &glue.GetTablesInput{CatalogId: c.id, DatabaseName: &namespace[0]}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return all, fmt.Errorf("list its tables, which needs glue:GetTables: %w", err)
		}
		for _, table := range page.TableList {
			e := entry(namespace, &table)
			if mirror.Mirrors(mirror.Place{Database: namespace[0], Table: e.Name}, &table) {
				e.Skip = "the mirror of a Serac table"
			}
			all = append(all, e)
		}
	}
	return all, nil
}

func entry(namespace []string, table *types.Table) source.Entry {
	e := metastore.Entry(namespace, aws.ToString(table.Name), aws.ToString(table.TableType), table.Parameters)
	if table.TargetTable != nil {
		e.Skip = "a link to a table of another database"
	}
	return e
}

// Pointer answers for a mirror too, so that an adoption can be repeated.
func (c *catalog) Pointer(ctx context.Context, e source.Entry) (string, error) {
	table, err := c.table(ctx, strings.Join(e.Namespace, "."), e.Name)
	if err != nil || table == nil {
		return "", cmp.Or(err, metastore.ErrGone)
	}
	return metastore.Pointer(e, entry(e.Namespace, table))
}

// table returns nil if there is none.
func (c *catalog) table(ctx context.Context, database, name string) (*types.Table, error) {
	reply, err := c.client.GetTable(ctx, &glue.GetTableInput{CatalogId: c.id, DatabaseName: &database, Name: &name})
	if is[*types.EntityNotFoundException](err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return reply.Table, nil
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
