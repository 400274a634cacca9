package backup

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/store"
)

// maxKnownNames is well above the number of attribute names that the catalog uses.
const maxKnownNames = 1000

var errNoItem = errors.New("it is not an item in DynamoDB's JSON")

// itemDecoder reads items in DynamoDB's JSON. The SDK's decoder builds a map for every
// value, which would take most of the time of a restore. The zero value is ready to use.
type itemDecoder struct {
	input  bytes.Buffer
	tokens jsontext.Decoder
	// names holds the names met so far, by their JSON, so that items share them.
	names map[string]string
	// failed stays set until the next item, so the methods need not return errors.
	failed bool
}

func (d *itemDecoder) decode(line []byte) (store.Item, error) {
	if d.names == nil {
		d.names = map[string]string{}
	}
	d.input, d.failed = *bytes.NewBuffer(line), false
	d.tokens.Reset(&d.input, jsontext.AllowDuplicateNames(true))
	// Every attribute has this once, so the map need not grow. Nested ones make it too large, which is harmless.
	item := d.attributes(bytes.Count(line, []byte(`":{"`)))
	if _, err := d.tokens.ReadToken(); d.failed || !errors.Is(err, io.EOF) {
		return nil, errNoItem
	}
	return item, nil
}

func (d *itemDecoder) attributes(room int) store.Item {
	item := make(store.Item, room)
	d.expect('{')
	for d.more('}') {
		name := d.name()
		item[name] = d.value()
	}
	return item
}

func (d *itemDecoder) value() types.AttributeValue {
	d.expect('{')
	defer d.expect('}')
	switch d.name() {
	case "S":
		return &types.AttributeValueMemberS{Value: d.text()}
	case "N":
		return &types.AttributeValueMemberN{Value: d.text()}
	case "B":
		return &types.AttributeValueMemberB{Value: d.binary()}
	case "BOOL":
		return &types.AttributeValueMemberBOOL{Value: d.boolean()}
	case "NULL":
		return &types.AttributeValueMemberNULL{Value: d.boolean()}
	case "M":
		return &types.AttributeValueMemberM{Value: d.attributes(0)}
	case "L":
		return &types.AttributeValueMemberL{Value: decodeList(d, d.value)}
	case "SS":
		return &types.AttributeValueMemberSS{Value: decodeList(d, d.text)}
	case "NS":
		return &types.AttributeValueMemberNS{Value: decodeList(d, d.text)}
	case "BS":
		return &types.AttributeValueMemberBS{Value: decodeList(d, d.binary)}
	}
	d.failed = true
	return nil
}

func decodeList[T any](d *itemDecoder, next func() T) []T {
	elements := []T{}
	d.expect('[')
	for d.more(']') {
		elements = append(elements, next())
	}
	return elements
}

// more reports whether an object or a list goes on, and passes its end if not.
func (d *itemDecoder) more(end jsontext.Kind) bool {
	if !d.failed && d.tokens.PeekKind() != end {
		return true
	}
	d.expect(end)
	return false
}

func (d *itemDecoder) expect(kind jsontext.Kind) {
	if token, err := d.tokens.ReadToken(); err != nil || token.Kind() != kind {
		d.failed = true
	}
}

func (d *itemDecoder) name() string {
	quoted, _ := d.tokens.ReadValue() // after an error it is empty, which fails below
	if name, known := d.names[string(quoted)]; known {
		return name
	}
	name, err := jsontext.AppendUnquote(nil, quoted)
	if err != nil {
		d.failed = true
	} else if len(d.names) < maxKnownNames {
		d.names[string(quoted)] = string(name)
	}
	return string(name)
}

func (d *itemDecoder) text() string {
	token, err := d.tokens.ReadToken()
	if err != nil || token.Kind() != '"' {
		d.failed = true
		return ""
	}
	return token.String()
}

func (d *itemDecoder) binary() []byte {
	content, err := base64.StdEncoding.DecodeString(d.text())
	d.failed = d.failed || err != nil
	return content
}

func (d *itemDecoder) boolean() bool {
	token, err := d.tokens.ReadToken()
	d.failed = d.failed || err != nil || (token.Kind() != 't' && token.Kind() != 'f')
	return token.Kind() == 't'
}
