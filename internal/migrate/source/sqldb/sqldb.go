// Package sqldb reads and writes the two tables in which PyIceberg's SqlCatalog
// and Java's JdbcCatalog keep their pointers, on SQLite or PostgreSQL.
//
// It may import other packages of migrate, catalog and the ground.
package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/migrate/source"
	"github.com/serac-catalog/serac/internal/migrate/source/metastore"
)

const (
	// catalogParameter picks one of the catalogs that share a database.
	catalogParameter = "catalog"
	// marker is the property with which both clients keep an empty namespace alive.
	marker = "exists"
	// maxConnections leaves most of PostgreSQL's default 100 to its other users.
	maxConnections = 8

	pointersTable   = "iceberg_tables"
	propertiesTable = "iceberg_namespace_properties"
)

// catalog is one catalog of a database.
type catalog struct {
	db *sql.DB
	// address names the database without a secret.
	address url.URL
	// columns is a query for the names of the columns of the table $1.
	columns string
	name    string
	// What the database has. Early clients made no table of properties, and no iceberg_type.
	hasPointers, hasProperties, hasTypes bool
}

// Open opens the catalog at sqlite:///PATH or postgresql://HOST/DATABASE. The
// parameter catalog names it, and can be left out if the database has only one.
func Open(ctx context.Context, u *url.URL, o source.Options) (source.Catalog, error) {
	c, err := connect(ctx, u, o, reading)
	if err != nil {
		return nil, err
	}
	names, err := c.inspect(ctx)
	switch {
	case err != nil:
	case !c.hasPointers:
		err = fmt.Errorf("it has no table %s, so it is not a SQL catalog", pointersTable)
	case len(names) == 0:
		err = errors.New("it holds no namespace or table")
	case c.name == "":
		err = c.chooseFrom(names)
	case !slices.Contains(names, c.name):
		err = fmt.Errorf("it has no catalog %q, only %q", c.name, names)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", &c.address, err), c.Close())
	}
	return c, nil
}

func (c *catalog) chooseFrom(names []string) error {
	if len(names) > 1 {
		return fmt.Errorf("it holds the catalogs %q: name one with the parameter %s=%s", names, catalogParameter, url.QueryEscape(names[0]))
	}
	c.name = names[0]
	return nil
}

// inspect learns the layout, and returns the names of the catalogs.
func (c *catalog) inspect(ctx context.Context) ([]string, error) {
	var names []string
	for table, has := range map[string]*bool{pointersTable: &c.hasPointers, propertiesTable: &c.hasProperties} {
		columns, err := c.texts(ctx, 1, c.columns, table)
		if err != nil {
			return nil, err
		}
		*has = len(columns) > 0
		if !*has {
			continue
		}
		c.hasTypes = c.hasTypes || slices.Contains(slices.Concat(columns...), "iceberg_type")
		rows, err := c.texts(ctx, 1, "SELECT DISTINCT catalog_name FROM "+table)
		if err != nil {
			return nil, err
		}
		names = append(names, slices.Concat(rows...)...)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// ID always names the catalog, so that it stays the same when the database gains another.
func (c *catalog) ID() string {
	address, query := c.address, c.address.Query()
	query.Set(catalogParameter, c.name)
	address.RawQuery = query.Encode()
	return address.String()
}

// Namespaces includes those that only their tables imply.
func (c *catalog) Namespaces(ctx context.Context) ([]source.Namespace, error) {
	query := "SELECT DISTINCT table_namespace, '" + marker + "', 'true' FROM " + pointersTable + " WHERE catalog_name = $1"
	if c.hasProperties {
		query += " UNION ALL SELECT namespace, COALESCE(property_key, ''), COALESCE(property_value, '') FROM " + propertiesTable + " WHERE catalog_name = $1"
	}
	rows, err := c.texts(ctx, 3, query, c.name)
	if err != nil {
		return nil, err
	}
	var all []source.Namespace
	properties := map[string]map[string]string{}
	for _, row := range rows {
		name, key, value := row[0], row[1], row[2]
		if properties[name] == nil {
			properties[name] = map[string]string{}
			all = append(all, source.Namespace{Levels: metastore.Levels(name), Properties: properties[name]})
		}
		if key != "" && (key != marker || value != "true") {
			properties[name][key] = value
		}
	}
	return all, nil
}

func (c *catalog) Entries(ctx context.Context, namespace []string) ([]source.Entry, error) {
	return c.find(ctx, namespace, "ORDER BY table_name")
}

func (c *catalog) Pointer(ctx context.Context, e source.Entry) (string, error) {
	found, err := c.find(ctx, e.Namespace, "AND table_name = $3", e.Name)
	if err != nil {
		return "", err
	}
	return metastore.Pointer(e, found...)
}

func (c *catalog) find(ctx context.Context, namespace []string, clause string, args ...any) ([]source.Entry, error) {
	kind := "'TABLE'"
	if c.hasTypes {
		kind = "COALESCE(iceberg_type, 'TABLE')"
	}
	rows, err := c.texts(ctx, 3, "SELECT table_name, COALESCE(metadata_location, ''), "+kind+" FROM "+pointersTable+
		" WHERE catalog_name = $1 AND table_namespace = $2 "+clause, append([]any{c.name, strings.Join(namespace, ".")}, args...)...)
	if err != nil {
		return nil, err
	}
	entries := make([]source.Entry, len(rows))
	for i, row := range rows {
		e := source.Entry{Namespace: namespace, Name: row[0], MetadataLocation: row[1], Kind: journal.Kind(strings.ToLower(row[2]))}
		if e.Kind != journal.Table && e.Kind != journal.View {
			e.Kind, e.Skip = journal.Table, "its iceberg_type is neither TABLE nor VIEW"
		} else if e.MetadataLocation == "" {
			e.Skip = "has no " + metastore.MetadataLocation
		}
		entries[i] = e
	}
	return entries, nil
}

func (c *catalog) Close() error { return c.db.Close() }
