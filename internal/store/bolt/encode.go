package bolt

import (
	"encoding/binary"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/serac-catalog/serac/internal/store"
)

// record is what the file holds for an item: its sequence number, a count, and as
// many pairs of a name and a tagged value. Counts and lengths are varints. The key
// attributes are left out, since the record's key has them.
type record struct {
	// sequence is 0 for an item outside the commit sequence.
	sequence uint64
	item     store.Item
}

// The tags are part of the layout: their values are on disk.
const (
	tagString = iota + 1
	tagNumber
	tagBinary
	tagFalse
	tagTrue
	tagNull
	tagList
	tagMap
	tagStringSet
	tagNumberSet
	tagBinarySet
)

// encodeKey puts the partition's length first, so that a partition's items lie
// together, in the order of their sort keys, whatever bytes either part holds.
func encodeKey(key store.Key) []byte {
	b := make([]byte, 0, binary.MaxVarintLen16+len(key.Partition)+len(key.Sort))
	return append(appendText(b, key.Partition), key.Sort...)
}

// encode takes an item that has its key and has passed validation.
func (r record) encode() []byte {
	b := binary.AppendUvarint(make([]byte, 0, r.item.Size()+2*len(r.item)), r.sequence)
	b = binary.AppendUvarint(b, uint64(len(r.item)-2))
	// Readers take any order. With the short values first, a listing reads only the start of each record.
	for _, short := range []bool{true, false} {
		for name, value := range r.item {
			if isShort(value) == short && !store.IsKeyAttribute(name) {
				b = appendValue(appendText(b, name), value)
			}
		}
	}
	return b
}

// isShort holds for a number, and for a string about as long as an id or a name.
func isShort(value types.AttributeValue) bool {
	const shortBytes = 64
	switch v := value.(type) {
	case *types.AttributeValueMemberS:
		return len(v.Value) <= shortBytes
	case *types.AttributeValueMemberN:
		return true
	}
	return false
}

func appendValue(b []byte, value types.AttributeValue) []byte {
	switch v := value.(type) {
	case *types.AttributeValueMemberS:
		return appendText(append(b, tagString), v.Value)
	case *types.AttributeValueMemberN:
		return appendText(append(b, tagNumber), v.Value)
	case *types.AttributeValueMemberB:
		return appendText(append(b, tagBinary), v.Value)
	case *types.AttributeValueMemberBOOL:
		if v.Value {
			return append(b, tagTrue)
		}
		return append(b, tagFalse)
	case *types.AttributeValueMemberL:
		return appendList(append(b, tagList), v.Value, appendValue)
	case *types.AttributeValueMemberM:
		b = binary.AppendUvarint(append(b, tagMap), uint64(len(v.Value)))
		for name, element := range v.Value {
			b = appendValue(appendText(b, name), element)
		}
		return b
	case *types.AttributeValueMemberSS:
		return appendList(append(b, tagStringSet), v.Value, appendText)
	case *types.AttributeValueMemberNS:
		return appendList(append(b, tagNumberSet), v.Value, appendText)
	case *types.AttributeValueMemberBS:
		return appendList(append(b, tagBinarySet), v.Value, appendText)
	}
	return append(b, tagNull)
}

func appendText[T string | []byte](b []byte, text T) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

func appendList[T any](b []byte, elements []T, appendOne func([]byte, T) []byte) []byte {
	b = binary.AppendUvarint(b, uint64(len(elements)))
	for _, element := range elements {
		b = appendOne(b, element)
	}
	return b
}
