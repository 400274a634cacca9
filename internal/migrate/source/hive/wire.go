package hive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
)

const (
	// maxReplyBytes is the metastore's own default limit on a message.
	maxReplyBytes = 100 << 20
	// callTimeout allows for a busy metastore that fetches a whole batch.
	callTimeout = 2 * time.Minute
	dialTimeout = 30 * time.Second
	// maxDepth is several times the nesting of a table, and bounds the stack.
	maxDepth = 32
)

var errTooLarge = fmt.Errorf("the reply is larger than %d MiB", maxReplyBytes>>20)

// record is a Thrift struct, by field number. It holds strings, records, lists ([]any),
// and maps of strings; of the numbers, only 32-bit ones, which is what enums are.
type record map[int16]any

func field[T any](r record, number int16) T {
	value, _ := r[number].(T)
	return value
}

// refusal is an exception that the metastore declares, such as NoSuchObjectException.
type refusal struct{ message string }

func (r refusal) Error() string { return "the metastore answered: " + r.message }

// connection carries one call at a time, in the unframed binary protocol.
type connection struct {
	socket net.Conn
	budget *io.LimitedReader
	client thrift.TClient
}

func dial(ctx context.Context, address string) (*connection, error) {
	socket, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	budget := &io.LimitedReader{R: socket}
	config := &thrift.TConfiguration{MaxMessageSize: maxReplyBytes, TBinaryStrictRead: new(true)}
	protocol := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransport(budget, socket), config)
	return &connection{socket, budget, thrift.NewTStandardClient(protocol, protocol)}, nil
}

// call returns a method's result. After an error the connection is of no more use.
func (c *connection) call(ctx context.Context, method string, arguments record) (any, error) {
	if err := c.socket.SetDeadline(time.Now().Add(callTimeout)); err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = c.socket.Close() })()
	c.budget.N = maxReplyBytes
	reply := record{}
	_, err := c.client.Call(context.WithoutCancel(ctx), method, arguments, reply)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && c.budget.N <= 0:
		return nil, errTooLarge
	case err != nil:
		return nil, err
	}
	// The result is field 0, and any other is an exception whose first field is its message.
	if result, ok := reply[0]; ok {
		return result, nil
	}
	for number := range reply {
		return nil, refusal{field[string](field[record](reply, number), 1)}
	}
	return nil, refusal{"nothing"}
}

// Write implements thrift.TStruct.
func (r record) Write(ctx context.Context, p thrift.TProtocol) (err error) {
	for number, value := range r {
		switch value := value.(type) {
		case string:
			err = errors.Join(err, p.WriteFieldBegin(ctx, "", thrift.STRING, number), p.WriteString(ctx, value))
		case record:
			err = errors.Join(err, p.WriteFieldBegin(ctx, "", thrift.STRUCT, number), value.Write(ctx, p))
		case []string:
			err = errors.Join(err, p.WriteFieldBegin(ctx, "", thrift.LIST, number), p.WriteListBegin(ctx, thrift.STRING, len(value)))
			for _, s := range value {
				err = errors.Join(err, p.WriteString(ctx, s))
			}
		case []int32:
			err = errors.Join(err, p.WriteFieldBegin(ctx, "", thrift.LIST, number), p.WriteListBegin(ctx, thrift.I32, len(value)))
			for _, n := range value {
				err = errors.Join(err, p.WriteI32(ctx, n))
			}
		}
	}
	return errors.Join(err, p.WriteFieldStop(ctx))
}

// Read implements thrift.TStruct.
func (r record) Read(ctx context.Context, p thrift.TProtocol) error { return r.readFields(ctx, p, 0) }

func (r record) readFields(ctx context.Context, p thrift.TProtocol, depth int) error {
	for {
		_, kind, number, err := p.ReadFieldBegin(ctx)
		if err != nil || kind == thrift.STOP {
			return err
		}
		r[number], err = read(ctx, p, kind, depth+1)
		if err != nil {
			return err
		}
	}
}

// read allocates for what arrives, never for a size that the other side only claims.
func read(ctx context.Context, p thrift.TProtocol, kind thrift.TType, depth int) (any, error) {
	if depth > maxDepth {
		return nil, errors.New("the reply is nested too deeply")
	}
	switch kind {
	case thrift.STRING:
		return p.ReadString(ctx)
	case thrift.I32:
		return p.ReadI32(ctx)
	case thrift.STRUCT:
		nested := record{}
		return nested, nested.readFields(ctx, p, depth)
	case thrift.LIST:
		element, size, err := p.ReadListBegin(ctx)
		var list []any
		for ; size > 0 && err == nil; size-- {
			var value any
			value, err = read(ctx, p, element, depth+1)
			list = append(list, value)
		}
		return list, err
	case thrift.MAP:
		keyKind, valueKind, size, err := p.ReadMapBegin(ctx)
		texts := map[string]string{}
		for ; size > 0 && err == nil; size-- {
			var key, value any
			key, err = read(ctx, p, keyKind, depth+1)
			if err == nil {
				value, err = read(ctx, p, valueKind, depth+1)
			}
			if key, ok := key.(string); ok {
				texts[key], _ = value.(string)
			}
		}
		return texts, err
	}
	return nil, thrift.Skip(ctx, p, kind, maxDepth)
}
