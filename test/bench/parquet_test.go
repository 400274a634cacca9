//go:build integration

package bench

import (
	"bytes"
	"encoding/binary"
	"errors"
	"sync"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	parquetschema "github.com/apache/arrow-go/v18/parquet/schema"
)

// placeholderID stands in the template for a row's id.
const placeholderID = 0x0123456789abcdef

// parquetTemplate is a file with one row, in the table's one required column. It has neither
// compression nor statistics, so that the row's id is in it once, as it is.
var parquetTemplate = sync.OnceValues(func() ([]byte, error) {
	id := parquetschema.NewInt64Node("id", parquet.Repetitions.Required, 1)
	root := parquetschema.MustGroup(parquetschema.NewGroupNode("table", parquet.Repetitions.Required, parquetschema.FieldList{id}, -1))
	var content bytes.Buffer
	w := file.NewParquetWriter(&content, root, file.WithWriterProps(parquet.NewWriterProperties(parquet.WithDictionaryDefault(false), parquet.WithStats(false))))
	group, err := w.AppendRowGroupChecked()
	if err != nil {
		return nil, err
	}
	column, err := group.NextColumn()
	if err != nil {
		return nil, err
	}
	_, err = column.(*file.Int64ColumnChunkWriter).WriteBatch([]int64{placeholderID}, nil, nil)
	err = errors.Join(err, w.Close())
	return content.Bytes(), err
})

// parquetOf returns a data file whose one row has an id.
func parquetOf(id int64) ([]byte, error) {
	template, err := parquetTemplate()
	return bytes.Replace(template, binary.LittleEndian.AppendUint64(nil, placeholderID), binary.LittleEndian.AppendUint64(nil, uint64(id)), 1), err
}
