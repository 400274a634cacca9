package compact

import (
	"bytes"
	"context"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"
	"github.com/go-json-experiment/json/v1"

	"github.com/serac-catalog/serac/internal/iceberg/datafile"
)

const nameMappingProperty = "schema.name-mapping.default"

// parquetInput is a Parquet file in memory.
type parquetInput struct {
	path   string
	reader *datafile.Reader
	// identity and defaults fill the columns that a data file lacks, as in a datafile.Projection.
	identity, defaults map[int][]byte
}

// batchVisitor is given a batch, and the position of its first row in the file.
type batchVisitor func(batch arrow.RecordBatch, first int64) error

func readNameMapping(l *layout) (iceberg.NameMapping, error) {
	text, ok := l.Properties[nameMappingProperty]
	if !ok {
		return nil, nil
	}
	var mapping iceberg.NameMapping
	if err := json.Unmarshal([]byte(text), &mapping); err != nil {
		return nil, unfitf("the property %s is not a name mapping: %v", nameMappingProperty, err)
	}
	return mapping, nil
}

// openParquet reads a file's footer, whose count of rows is the true one: some writers list a wrong one in
// the manifest. But Java does not open a file that is listed with no rows, and other engines do.
func openParquet(path string, listedRows int64, content []byte, mapping iceberg.NameMapping) (*parquetInput, error) {
	reader, err := datafile.Open(bytes.NewReader(content), int64(len(content)), mapping)
	if err != nil {
		return nil, unreadable(path, err)
	}
	if listedRows == 0 && reader.Rows() > 0 {
		return nil, unfitf("%q has rows, and its manifest says that it has none", path)
	}
	return &parquetInput{path: path, reader: reader}, nil
}

func unreadable(path string, err error) error {
	return unfitf("%q cannot be read: %.300s", path, err.Error())
}

// each visits the file's rows, with the columns and types of wanted.
func (in *parquetInput) each(ctx context.Context, wanted *iceberg.Schema, visit batchVisitor) error {
	return in.eachOf(ctx, in.reader.Batches(datafile.Projection{Schema: wanted, Identity: in.identity, Defaults: in.defaults}), visit)
}

// eachOf visits batches that come from the file.
func (in *parquetInput) eachOf(ctx context.Context, batches iter.Seq2[arrow.RecordBatch, error], visit batchVisitor) (err error) {
	defer recovered(&err)
	var position int64
	for batch, err := range batches {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return unreadable(in.path, err)
		}
		if err := visit(batch, position); err != nil {
			return err
		}
		position += batch.NumRows()
	}
	return nil
}

// identityValues returns the values of a partition's identity fields, by source id, with nil for null.
func identityValues(p *partition) map[int][]byte {
	values := map[int][]byte{}
	for i, field := range p.spec.Fields {
		switch {
		case field.Transform != "identity":
		case p.values[i].Null:
			values[field.SourceID] = nil
		default:
			values[field.SourceID] = []byte(p.values[i].Bytes)
		}
	}
	return values
}
