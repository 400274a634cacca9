package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // The driver.

	"github.com/serac-catalog/serac/internal/migrate/source"
)

// connectTimeout bounds connecting, and the wait for another writer's lock on a file.
const connectTimeout = 30 * time.Second

type access string

// The values are SQLite's modes.
const (
	reading access = "ro"
	writing access = "rwc"
	// previewing is reading, except that a missing file is an empty database.
	previewing access = "memory"
)

func connect(ctx context.Context, u *url.URL, o source.Options, mode access) (*catalog, error) {
	if strings.HasPrefix(u.Scheme, "sqlite") {
		return connectSQLite(u, mode)
	}
	return connectPostgreSQL(ctx, u, o)
}

func connectSQLite(u *url.URL, mode access) (*catalog, error) {
	path, err := sqlitePath(u)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); err != nil && mode == reading {
		return nil, err
	} else if err == nil && mode == previewing {
		mode = reading
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, err
	}
	settings := url.Values{"mode": {string(mode)}, "_pragma": {fmt.Sprintf("busy_timeout(%d)", connectTimeout.Milliseconds())}}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: settings.Encode()}).String())
	if err != nil {
		return nil, err
	}
	// Connections to one file only wait for each other.
	db.SetMaxOpenConns(1)
	address := url.URL{Scheme: "sqlite", Path: "/" + filepath.ToSlash(path)}
	return &catalog{db: db, address: address, name: u.Query().Get(catalogParameter), columns: "SELECT name FROM pragma_table_info($1)"}, nil
}

// sqlitePath returns the absolute path that a URL means. To SQLAlchemy three slashes
// start a relative path, and to most people an absolute one, so what exists decides.
func sqlitePath(u *url.URL) (string, error) {
	written := strings.TrimPrefix(u.Path, "/")
	if u.Host != "" || u.User != nil || written == "" {
		return "", errors.New("name the file as sqlite:////absolute/catalog.db or sqlite:///relative/catalog.db")
	}
	for name := range u.Query() {
		if name != catalogParameter {
			return "", fmt.Errorf("sqlite:// has no parameter %q, only %s", name, catalogParameter)
		}
	}
	relative, err := filepath.Abs(written)
	if err != nil || filepath.IsAbs(written) {
		return relative, err
	}
	absolute := filepath.Clean(u.Path)
	switch {
	case relative == absolute:
	case exists(relative) && exists(absolute):
		return "", fmt.Errorf("both %s and %s exist: give the whole path, after four slashes", relative, absolute)
	case exists(absolute), !exists(filepath.Dir(relative)):
		return absolute, nil
	}
	return relative, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func connectPostgreSQL(ctx context.Context, u *url.URL, o source.Options) (*catalog, error) {
	// Part of a password with a bare / or ? in it would be taken for a name, and shown.
	if u.User == nil && strings.Contains(u.EscapedPath()+u.RawQuery, "@") {
		return nil, errors.New("the PostgreSQL URL is not valid: percent-encode any /, ? or @ within a name or a password")
	}
	plain, query := *u, u.Query()
	query.Del(catalogParameter)
	if schema := query.Get("currentSchema"); schema != "" { // JDBC's spelling.
		query.Del("currentSchema")
		query.Set("search_path", schema)
	}
	// The driver quotes the URL in its errors, so the password goes round it.
	password, _ := u.User.Password()
	password = cmp.Or(password, query.Get("password"), o.Password)
	query.Del("password")
	if u.User != nil {
		plain.User = url.User(u.User.Username())
	}
	plain.Scheme, plain.RawQuery = "postgresql", strings.ReplaceAll(query.Encode(), "+", "%20")
	config, err := pgx.ParseConfig(plain.String())
	if err != nil {
		// Other settings can be secrets too.
		return nil, fmt.Errorf("the PostgreSQL URL is not valid: %w", cmp.Or(errors.Unwrap(err), errors.New("check its parameters")))
	}
	// PGPASSWORD and .pgpass are ignored: adopt connects to an address that someone else stored.
	config.Password = password
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	// Prepared statements do not survive a pooler such as PgBouncer.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(min(max(o.Parallel, 1), maxConnections))
	db.SetMaxIdleConns(maxConnections)

	var name, schema string
	if err := db.QueryRowContext(ctx, `SELECT current_database(), COALESCE(
		(SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = to_regclass('iceberg_tables')),
		quote_ident(current_schema()), 'public')`).Scan(&name, &schema); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	port, settings := strconv.Itoa(int(config.Port)), url.Values{}
	address := url.URL{Scheme: "postgresql", Path: "/" + name}
	if filepath.IsAbs(config.Host) {
		settings = url.Values{"host": {config.Host}, "port": {port}}
	} else {
		address.Host = net.JoinHostPort(strings.ToLower(config.Host), port)
	}
	if schema != "public" {
		settings.Set("search_path", schema)
	}
	address.RawQuery = settings.Encode()
	const columns = "SELECT attname::text FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0"
	return &catalog{db: db, address: address, name: u.Query().Get(catalogParameter), columns: columns}, nil
}

// texts returns a query's rows, whose columns are all text. It holds no connection
// afterwards, so that its caller may ask more.
func (c *catalog) texts(ctx context.Context, width int, query string, args ...any) ([][]string, error) {
	rows, err := c.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all [][]string
	for rows.Next() {
		row, into := make([]string, width), make([]any, width)
		for i := range row {
			into[i] = &row[i]
		}
		if err := rows.Scan(into...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}
