package glue

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/glue/gluetable"
	"github.com/serac-catalog/serac/internal/glue/mirror"
	"github.com/serac-catalog/serac/internal/migrate/export"
	"github.com/serac-catalog/serac/internal/migrate/source"
)

// validInGlue is a name that Glue keeps as it is, though Athena may not read it.
var validInGlue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[ -@\[-~]{1,255}$`) })

type target struct {
	*catalog
	options export.Options
}

// OpenTarget opens a catalog for export. Names become the mirror's, except that a
// database or table which is there under its own name, as after an import, keeps it.
func OpenTarget(ctx context.Context, u *url.URL, o export.Options) (export.Target, error) {
	opened, err := Open(ctx, u, o.Options)
	if err != nil {
		return nil, err
	}
	c := opened.(*catalog)
	if _, err := c.client.GetDatabases(ctx, &glue.GetDatabasesInput{CatalogId: c.id, MaxResults: aws.Int32(1)}); err != nil {
		return nil, fmt.Errorf("open %s, which needs glue:GetDatabases: %w", c.ID(), err)
	}
	return &target{c, o}, nil
}

// database returns nil if there is none.
func (t *target) database(ctx context.Context, name string) (*types.Database, error) {
	reply, err := t.client.GetDatabase(ctx, &glue.GetDatabaseInput{CatalogId: t.id, Name: &name})
	if is[*types.EntityNotFoundException](err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return reply.Database, nil
}

func (t *target) databaseName(ctx context.Context, levels []string) (string, error) {
	name := gluetable.Database(t.options.Warehouse, levels)
	if len(levels) == 1 && name != levels[0] && validInGlue().MatchString(levels[0]) {
		if own, err := t.database(ctx, levels[0]); own != nil || err != nil {
			return levels[0], err
		}
	}
	return name, nil
}

func (t *target) PutNamespace(ctx context.Context, n source.Namespace) error {
	name, err := t.databaseName(ctx, n.Levels)
	if err != nil {
		return err
	}
	existing, err := t.database(ctx, name)
	if err != nil || t.options.DryRun {
		return err
	}
	wanted := mirror.Unmarked(n.Properties)
	input := &types.DatabaseInput{Name: &name, Parameters: wanted}
	if existing != nil {
		has := properties(existing)
		maps.Copy(wanted, has)
		if len(wanted) == len(has) {
			return nil
		}
		if existing.TargetDatabase != nil || existing.FederatedDatabase != nil {
			return errors.New("the database in Glue is a link to another")
		}
		maps.Copy(wanted, existing.Parameters)
		input.CreateTableDefaultPermissions = existing.CreateTableDefaultPermissions
	}
	for property, field := range map[string]**string{locationProperty: &input.LocationUri, commentProperty: &input.Description} {
		if value := wanted[property]; value != "" {
			*field = &value
			delete(wanted, property)
		}
	}
	if existing == nil {
		_, err = t.client.CreateDatabase(ctx, &glue.CreateDatabaseInput{CatalogId: t.id, DatabaseInput: input})
	} else {
		_, err = t.client.UpdateDatabase(ctx, &glue.UpdateDatabaseInput{CatalogId: t.id, Name: &name, DatabaseInput: input})
	}
	return err
}

func (t *target) Find(ctx context.Context, e source.Entry) (slot export.Slot, _ error) {
	if e.Kind == journal.View {
		return slot, export.ErrNoViews
	}
	database, err := t.databaseName(ctx, e.Namespace)
	if err != nil {
		return slot, err
	}
	var existing *types.Table
	name := gluetable.Table(e.Name)
	if name != e.Name && validInGlue().MatchString(e.Name) {
		existing, err = t.table(ctx, database, e.Name)
		if existing != nil {
			name = e.Name
		}
	}
	if existing == nil && err == nil {
		existing, err = t.table(ctx, database, name)
	}
	if err != nil {
		return slot, err
	}
	if database != strings.Join(e.Namespace, ".") || name != e.Name {
		slot.Alias = database + "." + name
	}
	if existing != nil {
		found := entry(e.Namespace, existing)
		if found.Skip != "" || found.Kind != e.Kind {
			return slot, fmt.Errorf("%s.%s in Glue is something other than an Iceberg table", database, name)
		}
		slot.MetadataLocation = found.MetadataLocation
		slot.Mirrored = len(mirror.Unmarked(existing.Parameters)) != len(existing.Parameters)
	}
	slot.Write = func(ctx context.Context, metadata []byte) error {
		input, err := gluetable.Input(name, e.MetadataLocation, metadata)
		if err != nil || t.options.DryRun {
			return err
		}
		return t.write(ctx, database, existing, input)
	}
	return slot, nil
}

// write keeps the parameters and owner of the table that it replaces, and archives it.
func (t *target) write(ctx context.Context, database string, existing *types.Table, input *types.TableInput) (err error) {
	switch {
	case existing == nil:
		_, err = t.client.CreateTable(ctx, &glue.CreateTableInput{CatalogId: t.id, DatabaseName: &database, TableInput: input})
	case aws.ToString(existing.VersionId) == "":
		return errors.New("it has no VersionId in Glue, so it cannot be updated safely")
	default:
		parameters := mirror.Unmarked(existing.Parameters)
		if previous := parameters[gluetable.MetadataLocation]; previous != input.Parameters[gluetable.MetadataLocation] {
			parameters[gluetable.PreviousMetadataLocation] = previous
		}
		maps.Copy(parameters, input.Parameters)
		input.Parameters, input.Owner = parameters, existing.Owner
		if input.Description == nil {
			input.Description = existing.Description
		}
		_, err = t.client.UpdateTable(ctx, &glue.UpdateTableInput{CatalogId: t.id, DatabaseName: &database, TableInput: input, VersionId: existing.VersionId})
	}
	if is[*types.AlreadyExistsException](err) || is[*types.ConcurrentModificationException](err) {
		return export.ErrRaced
	}
	return err
}
