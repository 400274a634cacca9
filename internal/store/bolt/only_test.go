package bolt

import (
	"slices"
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

	rows := rowDecoder{names: []string{"name", "missing"}} // so it reads to the end
	for n := range data {
		if _, err := rows.decode(encodeKey(key), data[:n]); err == nil {
			t.Errorf("the first %d of %d bytes decoded", n, len(data))
		}
	}
	stored := encodeKey(key)
	row, err := rows.decode(stored, data)
	// bbolt reuses its pages once a transaction has ended.
	clear(stored)
	clear(data)
	if err != nil || row.Sort != key.Sort || !slices.Equal(row.Values, []string{"wanted", ""}) {
		t.Errorf("got %q, %v", row, err)
	}
}
