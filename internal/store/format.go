package store

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// Format is the storage format that this release writes. Every item carries its
// own, so that checking it costs no extra read. Functions are upgraded one by
// one, so adding an attribute does not raise it.
const Format = 1

const formatAttribute = "format"

// ErrFormat marks an item that this release cannot read.
var ErrFormat = errors.New("unknown storage format")

// Encode is Marshal for a whole item: it adds the storage format.
func Encode(v any) (Item, error) {
	item, err := Marshal(v)
	if err != nil {
		return nil, err
	}
	item[formatAttribute] = &types.AttributeValueMemberN{Value: strconv.Itoa(Format)}
	return item, nil
}

// Decode is Unmarshal for a whole item: it refuses an unknown storage format.
func (i Item) Decode(v any) error {
	format := "none"
	if n, ok := i[formatAttribute].(*types.AttributeValueMemberN); ok {
		format = n.Value
	}
	if format != strconv.Itoa(Format) {
		return fmt.Errorf("%w: the catalog holds data in format %s, and this release of Serac reads format %d; upgrade Serac",
			ErrFormat, format, Format)
	}
	return i.Unmarshal(v)
}

// DecodeOnly is Decode for the named attributes, so that damage to any other stops nothing.
func (i Item) DecodeOnly(v any, names ...string) error {
	part := maps.Clone(i)
	maps.DeleteFunc(part, func(name string, _ types.AttributeValue) bool {
		return name != formatAttribute && !slices.Contains(names, name)
	})
	return part.Decode(v)
}
