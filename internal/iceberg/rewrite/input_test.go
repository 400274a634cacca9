package rewrite

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/iceberg/datafile"
	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/test/rig"
	"github.com/serac-catalog/serac/test/stream"
)

// arrow-go meets much damage with a panic, or allocates what a footer says. Neither may end the process.
func TestDamageToAnyByteIsRefusedOrHarmless(t *testing.T) {
	schema := iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "s", Type: &iceberg.StructType{FieldList: []iceberg.NestedField{
		{ID: 2, Name: "n", Type: iceberg.PrimitiveTypes.Int32},
		{ID: 3, Name: "l", Type: &iceberg.ListType{ElementID: 4, Element: iceberg.PrimitiveTypes.String}},
	}}})
	batch := stream.Batch(t, schema, true, `{"s":{"n":1,"l":["a",null]}}`, `{}`)
	var whole bytes.Buffer
	w, err := pqarrow.NewFileWriter(batch.Schema(), &whole, nil, pqarrow.DefaultWriterProps())
	rig.Must(t, err)
	rig.Must(t, errors.Join(w.Write(batch), w.Close()))
	refused := 0
	for at := range whole.Len() {
		for _, flip := range []byte{1, 2, 0x10, 0x40, 0xff} {
			damaged := bytes.Clone(whole.Bytes())
			damaged[at] ^= flip
			var read digest
			open := func() (*io.SectionReader, error) {
				return io.NewSectionReader(bytes.NewReader(damaged), 0, int64(len(damaged))), nil
			}
			in, err := openParquet(&live.File{Rows: 2}, open, nil)
			if err == nil {
				err = in.each(t.Context(), in.Batches(datafile.Projection{Schema: schema}), func(batch arrow.RecordBatch, _ int64) error {
					read.add(batch)
					return nil
				})
			}
			if live.IsUnfit(err) {
				refused++
			} else if err != nil || read.rows != 2 {
				t.Fatalf("byte %d ^ %#x gave %d rows and %v", at, flip, read.rows, err)
			}
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}
