package backup

import (
	"reflect"
	"testing"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"

	"github.com/serac-catalog/serac/internal/store"
)

const everyType = `{"s":{"S":"a\n\u96ea\""},"\u003c":{"N":"1e9"},"b":{"B":"AP8="},"no":{"B":""},"l":{"L":[{"NULL":true},{"L":[]},{"M":{}}]},` +
	`"m":{"M":{"S":{"BOOL":false},"":{"BOOL":true}}}, "ss" : {"SS":["a",""]},"ns":{"NS":["1"]},"bs":{"BS":["AQ=="]}}`

func TestAnItemIsDecodedAsTheSDKDecodesIt(t *testing.T) {
	want, err := attributevalue.UnmarshalMapJSON([]byte(everyType))
	if err != nil {
		t.Fatal(err)
	}
	var d itemDecoder
	for range 2 { // the second time, it knows the names
		if got, err := d.decode([]byte(everyType)); err != nil || !reflect.DeepEqual(got, store.Item(want)) {
			t.Errorf("got %v and %v, want %v", got, err, want)
		}
	}
}

func TestALineThatIsNoItemIsRefused(t *testing.T) {
	lines := []string{
		`[]`, `null`, `{}{}`, `{} x`, `{"a":1}`, `{"a":null}`, `{"a":{}}`, `{"a":{"X":"1"}}`, `{"a":{"S":1}}`, `{"a":{"N":1}}`, `{"a":{"S":"a","N":"1"}}`,
		`{"a":{"B":"!"}}`, `{"a":{"BOOL":"true"}}`, `{"a":{"L":{}}}`, `{"a":{"L":["a"]}}`, `{"a":{"M":[]}}`, `{"a":{"SS":[1]}}`,
	}
	for n := range everyType {
		lines = append(lines, everyType[:n])
	}
	var d itemDecoder
	for _, line := range lines {
		if item, err := d.decode([]byte(line)); err == nil {
			t.Errorf("%s was read as %v", line, item)
		}
	}
}
