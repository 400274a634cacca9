package store

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// Attributes that mean something to the store itself.
const (
	// PartitionAttribute and SortAttribute hold the key. The store sets them.
	PartitionAttribute = "pk"
	SortAttribute      = "sk"
	// ExpiryAttribute holds the Unix second after which the store may delete the
	// item. DynamoDB does so days late, so readers check it themselves.
	ExpiryAttribute = "expires"
	// FeedAttribute and FeedOrderAttribute are the key of the time index, which
	// holds the items that have both.
	FeedAttribute      = "feed"
	FeedOrderAttribute = "feed_order"
)

// Item is a set of attributes. One that was read includes its key.
type Item map[string]types.AttributeValue

// Marshal turns a struct with dynamodbav tags into an item.
func Marshal(v any) (Item, error) {
	item, err := attributevalue.MarshalMap(v)
	if err != nil {
		return nil, fmt.Errorf("marshal %T: %w", v, err)
	}
	return item, nil
}

// Unmarshal fills a struct with dynamodbav tags from the item.
func (i Item) Unmarshal(v any) error {
	if err := attributevalue.UnmarshalMap(i, v); err != nil {
		return fmt.Errorf("unmarshal %T: %w", v, err)
	}
	return nil
}

// Key returns the key of an item that was read.
func (i Item) Key() Key {
	return Key{Partition: i.Text(PartitionAttribute), Sort: i.Text(SortAttribute)}
}

// Text returns a string attribute, or "" if the item has none of that name.
func (i Item) Text(name string) string {
	if s, ok := i[name].(*types.AttributeValueMemberS); ok {
		return s.Value
	}
	return ""
}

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
	var format string
	if n, ok := i[formatAttribute].(*types.AttributeValueMemberN); ok {
		format = n.Value
	}
	if err := checkFormat(format); err != nil {
		return err
	}
	return i.Unmarshal(v)
}

func checkFormat(format string) error {
	if format == strconv.Itoa(Format) {
		return nil
	}
	return fmt.Errorf("%w: the catalog holds data in format %s, and this release of Serac reads format %d; upgrade Serac",
		ErrFormat, cmp.Or(format, "none"), Format)
}

// DecodeOnly is Decode for the named attributes, so that damage to any other stops nothing.
func (i Item) DecodeOnly(v any, names ...string) error {
	part := maps.Clone(i)
	maps.DeleteFunc(part, func(name string, _ types.AttributeValue) bool {
		return name != formatAttribute && !slices.Contains(names, name)
	})
	return part.Decode(v)
}
