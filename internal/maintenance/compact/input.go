package compact

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	parquetfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/go-json-experiment/json/v1"
)

// batchRows is low because a few bytes of Parquet can stand for a very wide row.
const batchRows = 2048

// parquetInput is a Parquet file in memory.
type parquetInput struct {
	path   string
	reader *pqarrow.FileReader
	// schema is the file's own, with ids from the name mapping if it has none.
	schema *iceberg.Schema
}

func readNameMapping(l *layout) (mapping iceberg.NameMapping, err error) {
	if text, ok := l.Properties[table.DefaultNameMappingKey]; ok {
		if err := json.Unmarshal([]byte(text), &mapping); err != nil {
			return nil, unfitf("the property %s is not a name mapping: %v", table.DefaultNameMappingKey, err)
		}
	}
	return mapping, nil
}

// openParquet checks that a file has as many rows as its manifest entry says.
func openParquet(path string, rows int64, content []byte, mapping iceberg.NameMapping) (in *parquetInput, err error) {
	defer blame(path, &err)
	defer recovered(&err)
	raw, err := parquetfile.NewParquetReader(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	if raw.NumRows() != rows {
		return nil, unfitf("it has %d rows, and its manifest says %d", raw.NumRows(), rows)
	}
	if err := checkChunks(raw, int64(len(content))); err != nil {
		return nil, err
	}
	in = &parquetInput{path: path}
	in.reader, err = pqarrow.NewFileReader(raw, pqarrow.ArrowReadProperties{BatchSize: batchRows}, memory.DefaultAllocator)
	if err != nil {
		return nil, err
	}
	columns, err := in.reader.Schema()
	if err == nil {
		in.schema, err = table.ArrowSchemaToIceberg(columns, false, mapping)
	}
	return in, err
}

// checkChunks keeps a damaged footer from ending the process. Arrow allocates what the footer
// says, and opens a struct's columns in goroutines where no panic can be recovered.
func checkChunks(raw *parquetfile.Reader, size int64) error {
	for group := range raw.NumRowGroups() {
		total := int64(0)
		for column := range raw.MetaData().Schema.NumColumns() {
			chunk, err := raw.MetaData().RowGroup(group).ColumnChunk(column)
			if err != nil {
				return err
			}
			length := chunk.TotalCompressedSize()
			total += length
			if length < 0 || length > size || total > size {
				return errors.New("a column chunk does not fit in the file")
			}
			if group > 0 {
				continue // Later groups are opened by the caller's goroutine.
			}
			pages, err := raw.RowGroup(group).GetColumnPageReader(column)
			if err == nil {
				err = pages.Close()
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func blame(path string, err *error) {
	if *err != nil {
		*err = unfitf("%q cannot be read: %.300s", path, (*err).Error())
	}
}

// each visits the file's rows, with the columns and types of wanted. first is the position
// of a batch's first row. The batch is only lent.
func (in *parquetInput) each(ctx context.Context, wanted *iceberg.Schema, visit func(batch arrow.RecordBatch, first int64) error) (err error) {
	defer recovered(&err)
	var position int64
	if rows := in.reader.ParquetReader().NumRows(); rows == 0 {
		return nil
	}
	records, err := in.reader.GetRecordReader(ctx, nil, nil)
	blame(in.path, &err)
	if err != nil {
		return err
	}
	defer records.Release()
	for {
		batch, err := in.next(ctx, records, wanted)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return err
		} else if batch == nil {
			break
		}
		if err := visit(batch, position); err != nil {
			return err
		}
		position += batch.NumRows()
		batch.Release()
	}
	if rows := in.reader.ParquetReader().NumRows(); position != rows {
		return unfitf("%q gave %d of its %d rows", in.path, position, rows)
	}
	return nil
}

// next returns nil at the end.
func (in *parquetInput) next(ctx context.Context, records pqarrow.RecordReader, wanted *iceberg.Schema) (_ arrow.RecordBatch, err error) {
	defer blame(in.path, &err)
	defer recovered(&err)
	batch, err := records.Read()
	if errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return table.ToRequestedSchema(ctx, wanted, in.schema, batch, table.SchemaOptions{IncludeFieldIDs: true})
}

// checkHolds refuses a file that leaves a column to its partition value, as Hive's do.
func (in *parquetInput) checkHolds(p *partition, current *iceberg.Schema) error {
	for i, field := range p.spec.Fields {
		column, wanted := current.FindFieldByID(field.SourceID)
		_, held := in.schema.FindFieldByID(field.SourceID)
		if field.Transform == "identity" && wanted && !held && (!p.values[i].Null || column.InitialDefault != nil) {
			return unfitf("%q does not hold the partition column %q", in.path, column.Name)
		}
	}
	return nil
}
