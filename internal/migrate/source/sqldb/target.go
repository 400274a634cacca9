package sqldb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/migrate/export"
	"github.com/serac-catalog/serac/internal/migrate/source"
)

const (
	// The widths of the clients' columns. SQLite would take more, PostgreSQL not.
	maxName, maxValue = 255, 1000
	// defaultName is the catalog that PyIceberg loads when it is given no name.
	defaultName = "default"

	createPointers = `CREATE TABLE IF NOT EXISTS iceberg_tables (
		catalog_name VARCHAR(255) NOT NULL, table_namespace VARCHAR(255) NOT NULL, table_name VARCHAR(255) NOT NULL,
		metadata_location VARCHAR(1000), previous_metadata_location VARCHAR(1000), iceberg_type VARCHAR(5),
		PRIMARY KEY (catalog_name, table_namespace, table_name))`
	createProperties = `CREATE TABLE IF NOT EXISTS iceberg_namespace_properties (
		catalog_name VARCHAR(255) NOT NULL, namespace VARCHAR(255) NOT NULL,
		property_key VARCHAR(255) NOT NULL, property_value VARCHAR(1000) NOT NULL,
		PRIMARY KEY (catalog_name, namespace, property_key))`
)

type target struct {
	*catalog
	dryRun bool
}

// OpenTarget opens a catalog for export, and creates the file and tables that it lacks.
// Unless the URL names it, it is the database's only catalog, or else "default".
func OpenTarget(ctx context.Context, u *url.URL, o export.Options) (export.Target, error) {
	mode := writing
	if o.DryRun {
		mode = previewing
	}
	c, err := connect(ctx, u, o.Options, mode)
	if err != nil {
		return nil, err
	}
	t := &target{c, o.DryRun}
	if err := t.prepare(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", &c.address, err), c.Close())
	}
	return t, nil
}

func (t *target) prepare(ctx context.Context) error {
	names, err := t.inspect(ctx)
	if err == nil && t.name == "" && len(names) > 0 {
		err = t.chooseFrom(names)
	}
	t.name = cmp.Or(t.name, defaultName)
	if err := cmp.Or(err, fits("the catalog's name", t.name, maxName)); err != nil || t.dryRun {
		return err
	}
	for statement, has := range map[string]bool{createPointers: t.hasPointers, createProperties: t.hasProperties} {
		if !has {
			if _, err := t.db.ExecContext(ctx, statement); err != nil {
				return err
			}
		}
	}
	_, err = t.inspect(ctx)
	return err
}

func fits(what, text string, limit int) error {
	if utf8.RuneCountInString(text) > limit {
		return fmt.Errorf("%s is longer than the %d characters that a SQL catalog holds", what, limit)
	}
	if strings.ContainsRune(text, 0) {
		return fmt.Errorf("%s has a NUL, which a SQL catalog cannot hold", what)
	}
	return nil
}

func joined(levels []string) (string, error) {
	name := strings.Join(levels, ".")
	if strings.Count(name, ".") >= len(levels) {
		return "", errors.New("a level of the namespace has a dot, which a SQL catalog reads as the start of another level")
	}
	return name, fits("the namespace", name, maxName)
}

// PutNamespace writes every property that fits, and reports those that do not.
func (t *target) PutNamespace(ctx context.Context, n source.Namespace) error {
	name, err := joined(n.Levels)
	if err != nil {
		return err
	}
	var unfit error
	rows := map[string]string{}
	for key, value := range n.Properties {
		if err := cmp.Or(fits("the name of a property", key, maxName), fits(fmt.Sprintf("the property %q", key), value, maxValue)); err != nil {
			unfit = err
		} else {
			rows[key] = value
		}
	}
	if len(rows) == 0 {
		rows[marker] = "true"
	}
	if t.dryRun {
		return unfit
	}
	for key, value := range rows {
		if _, err := t.db.ExecContext(ctx, "INSERT INTO "+propertiesTable+
			" (catalog_name, namespace, property_key, property_value) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING", t.name, name, key, value); err != nil {
			return err
		}
	}
	return unfit
}

func (t *target) Find(ctx context.Context, e source.Entry) (slot export.Slot, _ error) {
	namespace, err := joined(e.Namespace)
	if err := cmp.Or(err, fits("the name", e.Name, maxName), fits("the metadata location", e.MetadataLocation, maxValue)); err != nil {
		return slot, err
	}
	if e.Kind == journal.View && t.hasPointers && !t.hasTypes {
		return slot, fmt.Errorf("%w until its %s has the column iceberg_type", export.ErrNoViews, pointersTable)
	}
	var found []source.Entry
	if t.hasPointers {
		found, err = t.find(ctx, e.Namespace, "AND table_name = $3", e.Name)
		if err != nil {
			return slot, err
		}
	}
	args := []any{t.name, namespace, e.Name, e.MetadataLocation}
	columns, values := "catalog_name, table_namespace, table_name, metadata_location", "$1, $2, $3, $4"
	if t.hasTypes {
		columns, values = columns+", iceberg_type", values+", '"+strings.ToUpper(string(e.Kind))+"'"
	}
	statement := "INSERT INTO " + pointersTable + " (" + columns + ") VALUES (" + values + ") ON CONFLICT DO NOTHING"
	if len(found) > 0 {
		if found[0].Skip != "" || found[0].Kind != e.Kind {
			return slot, fmt.Errorf("the target has something other than an Iceberg %s under this name", e.Kind)
		}
		slot.MetadataLocation = found[0].MetadataLocation
		args = append(args, slot.MetadataLocation)
		statement = "UPDATE " + pointersTable + ` SET previous_metadata_location = metadata_location, metadata_location = $4
			WHERE catalog_name = $1 AND table_namespace = $2 AND table_name = $3 AND metadata_location = $5`
	}
	slot.Write = func(ctx context.Context, _ []byte) error {
		if t.dryRun {
			return nil
		}
		result, err := t.db.ExecContext(ctx, statement, args...)
		if err != nil {
			return err
		}
		if written, err := result.RowsAffected(); err != nil || written == 0 {
			return cmp.Or(err, export.ErrRaced)
		}
		return nil
	}
	return slot, nil
}
