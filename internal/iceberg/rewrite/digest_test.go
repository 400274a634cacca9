package rewrite

import (
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/test/rig"
	"github.com/serac-catalog/serac/test/stream"
)

func TestDigestNoticesAnyChangeButThatOfTheOrder(t *testing.T) {
	var schema iceberg.Schema
	rig.Must(t, schema.UnmarshalJSON([]byte(`{"type":"struct","fields":[
		{"id":1,"name":"a","type":"int","required":false},{"id":2,"name":"b","type":"long","required":false},
		{"id":3,"name":"t","type":"string","required":false},{"id":4,"name":"f","type":"boolean","required":false},
		{"id":5,"name":"d","type":"decimal(30,0)","required":false},{"id":6,"name":"x","type":"double","required":false},
		{"id":7,"name":"s","required":false,"type":{"type":"struct","fields":[{"id":8,"name":"l","required":false,
			"type":{"type":"list","element-id":9,"element":"int","element-required":false}}]}}]}`)))
	of := func(rows ...string) (d digest) {
		d.add(stream.Batch(t, &schema, true, rows...))
		return d
	}
	rows := []string{
		`{}`, `{"a":0}`, `{"b":0}`, `{"a":1,"b":2}`, `{"a":2,"b":1}`, `{"t":""}`, `{"t":"a"}`, `{"f":false}`, `{"f":true}`,
		`{"d":"1"}`, `{"d":"18446744073709551616"}`, `{"x":0.0}`, `{"x":1.0}`,
		`{"s":{}}`, `{"s":{"l":[]}}`, `{"s":{"l":[null]}}`, `{"s":{"l":[0]}}`, `{"s":{"l":[0,0]}}`, `{"s":{"l":[1,2]}}`, `{"s":{"l":[2,1]}}`,
	}
	seen, apart := map[digest]string{}, digest{}
	for _, row := range rows {
		d := of(row)
		if other, found := seen[d]; found {
			t.Errorf("%s and %s have one digest", row, other)
		}
		seen[d], apart = row, digest{apart.rows + 1, apart.sum + d.sum}
	}
	rig.Must(t, apart.check(of(rows...)))
	if swapped := of(`{"a":1,"t":"y"}`, `{"a":2,"t":"x"}`); swapped.check(of(`{"a":1,"t":"x"}`, `{"a":2,"t":"y"}`)) == nil {
		t.Error("values that changed rows went unnoticed")
	}
}
