package bolt

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/serac-catalog/serac/internal/store"
)

// decodeRecord copies key and data out of bbolt's memory once, and cuts every
// string of the item from that copy. It keeps only some attributes, if any are named.
func decodeRecord(key, data []byte, only ...string) (record, error) {
	k, d := decoder{rest: string(key)}, decoder{rest: string(data)}
	r := record{sequence: d.number()}
	r.item = d.attributes(2, only)
	r.item[store.PartitionAttribute] = &types.AttributeValueMemberS{Value: k.text()}
	r.item[store.SortAttribute] = &types.AttributeValueMemberS{Value: k.rest}
	if k.damaged || d.damaged || d.rest != "" {
		return record{}, fmt.Errorf("the record at %.200q is damaged", key)
	}
	return r, nil
}

// decoder yields zero values once it has met damage, so callers check only at the end.
type decoder struct {
	rest    string
	damaged bool
}

func (d *decoder) fail() { d.rest, d.damaged = "", true }

func (d *decoder) number() uint64 {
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
	n := d.count()
	text := d.rest[:n]
	d.rest = d.rest[n:]
	return text
}

func (d *decoder) bytes() []byte { return []byte(d.text()) }

// attributes leaves room for spare more. It keeps only some, if any are named.
func (d *decoder) attributes(spare int, only []string) store.Item {
	n := d.count()
	item := make(store.Item, cmp.Or(len(only), n)+spare)
	for range n {
		if name := d.text(); only == nil || slices.Contains(only, name) {
			item[name] = d.value()
		} else {
			d.skip()
		}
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
		return &types.AttributeValueMemberM{Value: d.attributes(0, nil)}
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

// skip passes over a value, whose decoding would take most of the time of a listing.
func (d *decoder) skip() {
	switch d.number() {
	case tagString, tagNumber, tagBinary:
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
}
