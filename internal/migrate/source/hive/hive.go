// Package hive reads a Hive Metastore of version 2, 3 or 4 over Thrift. It makes
// four calls, and knows their fields by the numbers in hive_metastore.thrift.
//
// Apache Thrift does the protocol. The generated client in github.com/beltran/gohive is not used:
// it declares no exceptions for get_table_objects_by_name, so when Hive 2 cannot read one
// table, it returns an empty batch and no error, and an import would silently miss tables.
//
// It may import other packages of migrate, catalog and the ground.
package hive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/migrate/source"
	"github.com/serac-catalog/serac/internal/migrate/source/metastore"
)

const (
	defaultPort = "9083"
	// batchSize keeps a reply small even when tables have thousands of columns.
	batchSize = 100
	// insertOnlyTables is the capability without which Hive 3 refuses a whole batch
	// that has such a table in it.
	insertOnlyTables = 2
)

// Fields of Database and of Table.
const (
	databaseDescription, databaseLocation, databaseParameters, databaseOwner, databaseOwnerType = 2, 3, 4, 6, 7

	tableName, tableParameters, tableType = 1, 9, 12
)

var ownerTypes = map[int32]string{1: "USER", 2: "ROLE", 3: "GROUP"}

type catalog struct {
	address string
	// old is set for a metastore before 2.3, which lacks the calls that Hive 4 insists on.
	old atomic.Bool

	mu   sync.Mutex
	idle []*connection
}

// Open opens thrift://HOST[:PORT].
func Open(ctx context.Context, u *url.URL, _ source.Options) (source.Catalog, error) {
	if u.Hostname() == "" || u.User != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" {
		return nil, errors.New("name one metastore, as thrift://HOST:PORT; SASL, Kerberos and TLS are not supported")
	}
	c := &catalog{address: net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), defaultPort))}
	first, err := dial(ctx, c.address)
	if err != nil {
		return nil, fmt.Errorf("reach the metastore: %w", err)
	}
	c.idle = append(c.idle, first)
	// A server that wants a handshake hangs up on a plain call, or answers in other words.
	_, err = c.call(ctx, "get_all_databases", nil)
	if _, refused := errors.AsType[refusal](err); err != nil && !refused && ctx.Err() == nil && !errors.Is(err, errTooLarge) {
		err = fmt.Errorf("%w; the server may want SASL, Kerberos, TLS or framed transport, none of which is supported: "+
			"import from a metastore on the same database that has metastore.sasl.enabled=false", err)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (c *catalog) ID() string { return "thrift://" + c.address }

func (c *catalog) Close() (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.idle {
		err = errors.Join(err, conn.socket.Close())
	}
	c.idle = nil
	return err
}

func (c *catalog) call(ctx context.Context, method string, arguments record) (result any, err error) {
	var conn *connection
	c.mu.Lock()
	if last := len(c.idle) - 1; last >= 0 {
		conn, c.idle = c.idle[last], c.idle[:last]
	}
	c.mu.Unlock()
	if conn == nil {
		conn, err = dial(ctx, c.address)
		if err != nil {
			return nil, err
		}
	}
	result, err = conn.call(ctx, method, arguments)
	if err != nil {
		_ = conn.socket.Close()
		return nil, fmt.Errorf("%s at %s: %w", method, c.ID(), err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = append(c.idle, conn)
	return result, nil
}

func elements[T any](list any) (typed []T) {
	values, _ := list.([]any)
	for _, value := range values {
		if value, ok := value.(T); ok {
			typed = append(typed, value)
		}
	}
	return typed
}

func (c *catalog) Namespaces(ctx context.Context) ([]source.Namespace, error) {
	names, err := c.call(ctx, "get_all_databases", nil)
	if err != nil {
		return nil, err
	}
	var all []source.Namespace
	for _, name := range elements[string](names) {
		reply, err := c.call(ctx, "get_database", record{1: name})
		if _, refused := errors.AsType[refusal](err); err != nil && !refused {
			return nil, err
		}
		database, _ := reply.(record)
		all = append(all, source.Namespace{Levels: []string{name}, Properties: properties(database), Err: err})
	}
	return all, nil
}

// properties uses the names that Java's HiveCatalog does.
func properties(database record) map[string]string {
	found := map[string]string{
		"location":                           field[string](database, databaseLocation),
		"comment":                            field[string](database, databaseDescription),
		"hive.metastore.database.owner":      field[string](database, databaseOwner),
		"hive.metastore.database.owner-type": ownerTypes[field[int32](database, databaseOwnerType)],
	}
	maps.DeleteFunc(found, func(_, value string) bool { return value == "" })
	all := map[string]string{}
	maps.Copy(all, field[map[string]string](database, databaseParameters))
	maps.Copy(all, found)
	return all
}

func (c *catalog) Entries(ctx context.Context, namespace []string) (all []source.Entry, _ error) {
	if len(namespace) != 1 {
		return nil, nil
	}
	names, err := c.call(ctx, "get_all_tables", record{1: namespace[0]})
	if err != nil {
		return nil, err
	}
	for batch := range slices.Chunk(elements[string](names), batchSize) {
		entries, err := c.tables(ctx, namespace, batch)
		if _, refused := errors.AsType[refusal](err); refused || errors.Is(err, errTooLarge) {
			// One table can spoil a batch. Left without locations, each is asked for alone.
			for _, name := range batch {
				entries = append(entries, c.alone(ctx, namespace, name))
			}
		} else if err != nil {
			return all, err
		}
		all = append(all, entries...)
	}
	return all, nil
}

// alone leaves an entry that it cannot read without a location, so that Pointer reports why.
func (c *catalog) alone(ctx context.Context, namespace []string, name string) source.Entry {
	if found, _ := c.tables(ctx, namespace, []string{name}); len(found) == 1 {
		return found[0]
	}
	return source.Entry{Namespace: namespace, Name: name, Kind: journal.Table}
}

func (c *catalog) Pointer(ctx context.Context, e source.Entry) (string, error) {
	found, err := c.tables(ctx, e.Namespace, []string{e.Name})
	if err != nil {
		return "", err
	}
	return metastore.Pointer(e, found...)
}

// tables leaves out the names that no table has.
func (c *catalog) tables(ctx context.Context, namespace, names []string) (entries []source.Entry, err error) {
	var list any
	database := strings.Join(namespace, ".")
	if !c.old.Load() {
		list, err = c.call(ctx, "get_table_objects_by_name_req", record{1: record{1: database, 2: names, 3: record{1: []int32{insertOnlyTables}}}})
		if exception, ok := errors.AsType[thrift.TApplicationException](err); ok && exception.TypeId() == thrift.UNKNOWN_METHOD {
			c.old.Store(true)
		}
		result, _ := list.(record)
		list = result[1]
	}
	if c.old.Load() {
		list, err = c.call(ctx, "get_table_objects_by_name", record{1: database, 2: names})
	}
	for _, table := range elements[record](list) {
		entries = append(entries, metastore.Entry(namespace, field[string](table, tableName), field[string](table, tableType),
			field[map[string]string](table, tableParameters)))
	}
	return entries, err
}
