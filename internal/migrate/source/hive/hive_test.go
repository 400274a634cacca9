package hive

import (
	"context"
	"errors"
	"net"
	"net/url"
	"strings"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/serac-catalog/serac/internal/migrate/source"
	"github.com/serac-catalog/serac/internal/migrate/source/metastore"
)

// answer writes the reply to a call, or returns false to hang up.
type answer func(ctx context.Context, p thrift.TProtocol, method string, arguments record) bool

// openFake stands in for the metastores that test/migration's real one is not.
func openFake(ctx context.Context, t *testing.T, reply answer) (source.Catalog, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	converse := func(conn net.Conn) {
		defer conn.Close()
		ctx, p := context.Background(), thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportRW(conn), nil)
		for {
			method, _, sequence, err := p.ReadMessageBegin(ctx)
			if err != nil {
				return
			}
			arguments := record{}
			if arguments.Read(ctx, p) != nil || !reply(ctx, echo{p, method, sequence}, method, arguments) || p.Flush(ctx) != nil {
				return
			}
		}
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go converse(conn)
		}
	}()
	c, err := Open(ctx, &url.URL{Scheme: "thrift", Host: listener.Addr().String()}, source.Options{})
	if err == nil {
		t.Cleanup(func() { _ = c.Close() })
	}
	return c, err
}

// echo heads a reply with its call's name and number, as a server must.
type echo struct {
	thrift.TProtocol
	method   string
	sequence int32
}

func (e echo) WriteMessageBegin(ctx context.Context, _ string, kind thrift.TMessageType, _ int32) error {
	return e.TProtocol.WriteMessageBegin(ctx, e.method, kind, e.sequence)
}

func send(ctx context.Context, p thrift.TProtocol, r record) bool {
	return errors.Join(p.WriteMessageBegin(ctx, "", thrift.REPLY, 0), r.Write(ctx, p)) == nil
}

// hive22 has a table, a view, and a table that it cannot read.
func hive22(ctx context.Context, p thrift.TProtocol, method string, arguments record) bool {
	switch method {
	case "get_all_databases":
		return send(ctx, p, record{0: []string{"sales"}})
	case "get_all_tables":
		return send(ctx, p, record{0: []string{"orders", "broken", "recent"}})
	case "get_table_objects_by_name":
	default:
		return errors.Join(p.WriteMessageBegin(ctx, "", thrift.EXCEPTION, 0), thrift.NewTApplicationException(thrift.UNKNOWN_METHOD, method).Write(ctx, p)) == nil
	}
	names := elements[string](arguments[2])
	if len(names) > 1 || names[0] == "broken" {
		return send(ctx, p, record{1: record{1: "no such SerDe"}})
	}
	format := map[string]string{"orders": "Iceberg", "recent": "ICEBERG-VIEW"}[names[0]]
	return errors.Join(
		p.WriteMessageBegin(ctx, "", thrift.REPLY, 0), p.WriteFieldBegin(ctx, "", thrift.LIST, 0), p.WriteListBegin(ctx, thrift.STRUCT, 1),
		p.WriteFieldBegin(ctx, "", thrift.MAP, tableParameters), p.WriteMapBegin(ctx, thrift.STRING, thrift.STRING, 2),
		p.WriteString(ctx, "table_type"), p.WriteString(ctx, format),
		p.WriteString(ctx, metastore.MetadataLocation), p.WriteString(ctx, "s3a://lake/"+names[0]),
		record{tableName: names[0]}.Write(ctx, p), p.WriteFieldStop(ctx),
	) == nil
}

func TestAnOldMetastoreIsReadAroundABrokenTable(t *testing.T) {
	c, err := openFake(t.Context(), t, hive22)
	if err != nil {
		t.Fatal(err)
	}
	entries, err := c.Entries(t.Context(), []string{"sales"})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range entries {
		got = append(got, string(e.Kind)+" "+e.Name+"="+e.MetadataLocation)
	}
	if want := "table orders=s3a://lake/orders, table broken=, view recent=s3a://lake/recent"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
	if _, err := c.Pointer(t.Context(), source.Entry{Namespace: []string{"sales"}, Name: "broken"}); err == nil || !strings.Contains(err.Error(), "no such SerDe") {
		t.Errorf("the broken table gave %v", err)
	}
}

func TestAnUnusableServerIsExplained(t *testing.T) {
	for want, reply := range map[string]answer{
		"SASL, Kerberos": func(context.Context, thrift.TProtocol, string, record) bool { return false },
		"nested too deeply": func(ctx context.Context, p thrift.TProtocol, _ string, _ record) bool {
			r := record{}
			for range 2 * maxDepth {
				r = record{0: r}
			}
			return send(ctx, p, r)
		},
		"larger than 100 MiB": func(ctx context.Context, p thrift.TProtocol, _ string, _ record) bool {
			third := strings.Repeat("x", maxReplyBytes/3+1)
			return send(ctx, p, record{0: []string{third, third, third}})
		},
	} {
		if _, err := openFake(t.Context(), t, reply); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCancellingEndsTheWaitForASilentServer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := openFake(ctx, t, func(context.Context, thrift.TProtocol, string, record) bool {
		cancel()
		return true
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
