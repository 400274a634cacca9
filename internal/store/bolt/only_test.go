package bolt

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/serac-catalog/serac/internal/store"
)

func TestAListingStepsOverEveryKindOfValue(t *testing.T) {
	key := store.Key{Partition: "p", Sort: "s"}
	item, err := store.Marshal(map[string]any{
		"name": "wanted", "text": "x", "number": 1, "bytes": []byte{1}, "yes": true, "no": false, "null": nil,
		"nested": []any{map[string]any{"a": []any{1, "b"}}, 2},
	})
	if err != nil {
		t.Fatal(err)
	}
	item["texts"] = &types.AttributeValueMemberSS{Value: []string{"a", "b"}}
	item["numbers"] = &types.AttributeValueMemberNS{Value: []string{"1", "2"}}
	item["blobs"] = &types.AttributeValueMemberBS{Value: [][]byte{{1}, {2}}}
	data := record{item: item.WithKey(key)}.encode()

	found, err := decodeRecord(encodeKey(key), data, "name")
	name, _ := found.item["name"].(*types.AttributeValueMemberS)
	if err != nil || len(found.item) != 3 || found.item.Key() != key || name == nil || name.Value != "wanted" {
		t.Errorf("got %v, %v", found.item, err)
	}
	if _, err := decodeRecord(encodeKey(key), data[:len(data)-1], "name"); err == nil {
		t.Error("a record that is cut short passed")
	}
}
