package bolt

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/serac-catalog/serac/internal/store"
)

// decodeRecord copies key and data out of bbolt's memory once, and cuts every
// string of the item from that copy.
func decodeRecord(key, data []byte) (record, error) {
	k, d := decoder{rest: string(key)}, decoder{rest: string(data)}
	r := record{sequence: d.number()}
	r.item = d.attributes(2)
	r.item[store.PartitionAttribute] = &types.AttributeValueMemberS{Value: k.text()}
	r.item[store.SortAttribute] = &types.AttributeValueMemberS{Value: k.rest}
	if k.damaged || d.damaged || d.rest != "" {
		return record{}, damagedAt(key)
	}
	return r, nil
}

func damagedAt(key []byte) error { return fmt.Errorf("the record at %.200q is damaged", key) }

// rowsPerBlock is how many rows share one allocation for their values, and about one for their text.
const rowsPerBlock, rowBytes = 64, 128

// rowDecoder reads a record in place until it has the named attributes, and copies only those out of bbolt's memory.
type rowDecoder struct {
	names []string
	// values and texts have room for the rows to come.
	values []string
	texts  strings.Builder
}

func (r *rowDecoder) decode(key, data []byte) (store.Row, error) {
	if len(r.values) == 0 {
		r.values = make([]string, rowsPerBlock*len(r.names))
	}
	k, d := inPlace(key), inPlace(data)
	k.text() // the partition
	row := store.Row{Sort: r.keep(k.rest), Values: slices.Clip(r.values[:len(r.names)])}
	r.values = r.values[len(r.names):]
	d.number() // the sequence number
	for left, missing := d.count(), len(r.names); left > 0 && missing > 0; left-- {
		i := slices.Index(r.names, d.text())
		if text := d.skip(); i >= 0 {
			row.Values[i] = r.keep(text)
			missing--
		}
	}
	if k.damaged || d.damaged {
		return store.Row{}, damagedAt(key)
	}
	return row, nil
}

// keep returns a copy of text that outlives the transaction.
func (r *rowDecoder) keep(text string) string {
	if r.texts.Cap()-r.texts.Len() < len(text) {
		r.texts.Reset()
		r.texts.Grow(max(len(text), rowsPerBlock*rowBytes))
	}
	start := r.texts.Len()
	r.texts.WriteString(text)
	return r.texts.String()[start:]
}

// inPlace returns a decoder whose strings are valid only until the transaction ends.
func inPlace(data []byte) decoder {
	return decoder{rest: unsafe.String(unsafe.SliceData(data), len(data))} //nolint:gosec // A transaction's pages never change.
}

// decoder yields zero values once it has met damage, so callers check only at the end.
type decoder struct {
	rest    string
	damaged bool
}

func (d *decoder) fail() { d.rest, d.damaged = "", true }

// varintContinues is set in every byte of a varint but the last.
const varintContinues = 0x80

func (d *decoder) number() uint64 {
	if rest := d.rest; rest != "" && rest[0] < varintContinues {
		d.rest = rest[1:]
		return uint64(rest[0])
	}
	n, width := binary.Uvarint([]byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]))
	if width <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[width:]
	return n
}

// count reads a number of things that take at least a byte each.
func (d *decoder) count() int {
	n := d.number()
	if n > uint64(len(d.rest)) {
		d.fail()
		return 0
	}
	return int(n)
}

func (d *decoder) text() string {
	// Nearly every length takes one byte.
	if rest := d.rest; rest != "" && rest[0] < varintContinues && int(rest[0]) < len(rest) {
		end := 1 + int(rest[0])
		d.rest = rest[end:]
		return rest[1:end]
	}
	n := d.count()
	text := d.rest[:n]
	d.rest = d.rest[n:]
	return text
}

func (d *decoder) bytes() []byte { return []byte(d.text()) }

// attributes leaves room for spare more.
func (d *decoder) attributes(spare int) store.Item {
	n := d.count()
	item := make(store.Item, n+spare)
	for range n {
		name := d.text()
		item[name] = d.value()
	}
	return item
}

func (d *decoder) value() types.AttributeValue {
	switch tag := d.number(); tag {
	case tagString:
		return &types.AttributeValueMemberS{Value: d.text()}
	case tagNumber:
		return &types.AttributeValueMemberN{Value: d.text()}
	case tagBinary:
		return &types.AttributeValueMemberB{Value: d.bytes()}
	case tagFalse, tagTrue:
		return &types.AttributeValueMemberBOOL{Value: tag == tagTrue}
	case tagNull:
		return &types.AttributeValueMemberNULL{Value: true}
	case tagList:
		return &types.AttributeValueMemberL{Value: list(d.count(), d.value)}
	case tagMap:
		return &types.AttributeValueMemberM{Value: d.attributes(0)}
	case tagStringSet:
		return &types.AttributeValueMemberSS{Value: list(d.count(), d.text)}
	case tagNumberSet:
		return &types.AttributeValueMemberNS{Value: list(d.count(), d.text)}
	case tagBinarySet:
		return &types.AttributeValueMemberBS{Value: list(d.count(), d.bytes)}
	}
	d.fail()
	return nil
}

func list[T any](n int, next func() T) []T {
	elements := make([]T, n)
	for i := range elements {
		elements[i] = next()
	}
	return elements
}

// skip passes over a value without allocating. It returns the text of a string or a number.
func (d *decoder) skip() string {
	switch d.number() {
	case tagString, tagNumber:
		return d.text()
	case tagBinary:
		d.text()
	case tagFalse, tagTrue, tagNull:
	case tagList:
		for range d.count() {
			d.skip()
		}
	case tagMap:
		for range d.count() {
			d.text()
			d.skip()
		}
	case tagStringSet, tagNumberSet, tagBinarySet:
		for range d.count() {
			d.text()
		}
	default:
		d.fail()
	}
	return ""
}
