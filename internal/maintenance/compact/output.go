package compact

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"
	iceio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"
	"github.com/go-json-experiment/json/v1"
	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/iceberg/icebergio"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
	"github.com/serac-catalog/serac/internal/objects"
)

// parquetWriter writes rows into memory, with a table's schema and write properties.
//
// iceberg-go is shown a stand-in for the table, without partitions or a sort order. The
// rows of a slice then stay in their partition and in their order.
type parquetWriter struct {
	standIn table.Metadata
	schema  *iceberg.Schema
	columns *arrow.Schema
}

func newParquetWriter(l *layout, targetBytes int64) (w *parquetWriter, err error) {
	defer recovered(&err)
	inFile, err := iceberg.SanitizeColumnNames(l.schema)
	if err != nil {
		return nil, unfitf("the schema cannot be written: %v", err)
	}
	properties, err := writeProperties(l, inFile)
	if err != nil {
		return nil, err
	}
	// An output that compresses worse than its inputs should still be one file.
	properties["write.target-file-size-bytes"] = strconv.FormatInt(targetBytes+targetBytes/2, 10)
	document, err := json.Marshal(map[string]any{
		"format-version": 2, "table-uuid": uuid.New(), "location": "s3://in-memory/table", "properties": properties,
		"last-sequence-number": 0, "last-updated-ms": 1, "last-column-id": l.schema.HighestFieldID(),
		"schemas": []*iceberg.Schema{inFile}, "current-schema-id": inFile.ID,
		"partition-specs": []any{iceberg.UnpartitionedSpec}, "default-spec-id": 0, "last-partition-id": 999,
		"sort-orders": []any{table.UnsortedSortOrder}, "default-sort-order-id": 0,
	})
	if err != nil {
		return nil, err
	}
	w = &parquetWriter{schema: l.schema}
	w.standIn, err = table.ParseMetadataBytes(document)
	if err == nil {
		w.columns, err = table.SchemaToArrowSchema(inFile, nil, true, false)
	}
	if err != nil {
		return nil, unfitf("the schema cannot be written: %v", err)
	}
	return w, nil
}

// write returns the files, and the digest of reading them back.
func (w *parquetWriter) write(ctx context.Context, produce func(emit func(arrow.RecordBatch) error) error) ([]*output, *digest, error) {
	held := &scratch{files: map[objects.Location][]byte{}}
	files := icebergio.New(ctx, held, 0)
	standIn := table.New(nil, w.standIn, "", func(context.Context) (iceio.IO, error) { return files, nil }, nil)
	errStopped := errors.New("the writer has stopped")
	var failure error
	batches := func(yield func(arrow.RecordBatch, error) bool) {
		err := produce(func(batch arrow.RecordBatch) error {
			columns := make([]arrow.Array, batch.NumCols())
			for i, column := range batch.Columns() {
				columns[i] = array.MakeFromData(relabel(column.Data(), w.columns.Field(i).Type))
			}
			if !yield(array.NewRecordBatch(w.columns, columns, batch.NumRows()), nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			failure = err
			yield(nil, err)
		}
	}
	var outputs []*output
	var refusal error
	for described, err := range table.WriteRecords(ctx, standIn, w.columns, batches, table.WithRecordBatchBufferSize(2)) {
		refusal = err
		if err != nil {
			break
		}
		outputs = append(outputs, &output{metrics: described})
	}
	switch {
	case ctx.Err() != nil:
		return nil, nil, ctx.Err()
	case failure != nil:
		return nil, nil, failure
	case refusal != nil:
		return nil, nil, unfitf("the rows cannot be written: %.300s", refusal.Error())
	}
	written := newDigest(w.schema)
	for _, o := range outputs {
		at, err := objects.ParseFile(o.metrics.FilePath())
		if err != nil {
			return nil, nil, err
		}
		o.content = held.files[at]
		if err := o.readBack(ctx, w.schema, written); err != nil {
			return nil, nil, err
		}
	}
	return outputs, written, nil
}

// relabel gives nested data the file's own names and nullability. iceberg-go's projection
// makes every map's values optional, which its writer then refuses.
func relabel(data arrow.ArrayData, as arrow.DataType) arrow.ArrayData {
	nested, ok := as.(arrow.NestedType)
	if !ok || as.ID() != data.DataType().ID() {
		return data
	}
	children := make([]arrow.ArrayData, len(data.Children()))
	for i, child := range data.Children() {
		children[i] = relabel(child, nested.Fields()[i].Type)
	}
	return array.NewData(as, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}

// scratch is the storage of the stand-in, which only writes, from one goroutine.
type scratch struct {
	objects.Store
	files map[objects.Location][]byte
}

func (s *scratch) Create(_ context.Context, at objects.Location, content []byte) error {
	s.files[at] = content
	return nil
}

// maxRowGroupBytes is half of Iceberg's default, as a row group is held beside the whole output.
const maxRowGroupBytes = 64 << 20

// writeProperties returns those of the stand-in, whose schema is inFile.
func writeProperties(l *layout, inFile *iceberg.Schema) (map[string]string, error) {
	if why := policy.WhyNotEncode(l.Properties); why != "" {
		return nil, unfit(why)
	}
	// Version 1 pages are Java's default, and what every engine reads.
	properties := map[string]string{"write.parquet.page-version": "1", "write.parquet.compression-codec": "zstd"}
	for name, value := range l.Properties {
		if strings.HasPrefix(name, "write.parquet.") || strings.HasPrefix(name, "write.metadata.metrics.") {
			properties[name] = value
		}
	}
	properties["write.parquet.compression-codec"] = strings.ToLower(properties["write.parquet.compression-codec"])
	const rowGroup = "write.parquet.row-group-size-bytes"
	if size, err := strconv.ParseInt(properties[rowGroup], 10, 64); err != nil || size > maxRowGroupBytes {
		properties[rowGroup] = strconv.Itoa(maxRowGroupBytes)
	}
	// iceberg-go looks for a column's settings under the name that it has in the file.
	for name, value := range maps.Clone(properties) {
		if setting, column, ok := strings.Cut(name, ".column."); ok {
			if field, ok := l.schema.FindFieldByName(column); ok {
				column, _ = inFile.FindColumnName(field.ID)
				properties[setting+".column."+column] = value
			}
		}
	}
	return properties, nil
}

// output is a Parquet file that is still in memory.
type output struct {
	content []byte
	// metrics are iceberg-go's, which describe corrects by columns.
	metrics iceberg.DataFile
	columns map[int]*columnFacts
}

// readBack settles the file's statistics, and then adds its rows to written.
func (o *output) readBack(ctx context.Context, schema *iceberg.Schema, written *digest) (err error) {
	o.content, o.columns, err = checkStatistics(o.content)
	if err != nil {
		return err
	}
	in, err := openParquet("the new file", o.metrics.Count(), o.content, nil)
	if err != nil {
		return err
	}
	return in.each(ctx, schema, func(batch arrow.RecordBatch, _ int64) error {
		written.add(batch, 0, int(batch.NumRows()))
		return nil
	})
}

// describe returns the manifest's view of the file. It claims no sort order.
func (o *output) describe(path string, p *partition) (manifest.File, error) {
	m := o.metrics
	f := manifest.File{Path: path, Format: "parquet", Partition: p.values, Rows: m.Count(), Size: int64(len(o.content)), SplitOffsets: m.SplitOffsets()}
	for _, id := range slices.Sorted(maps.Keys(m.ColumnSizes())) {
		f.ColumnSizes = append(f.ColumnSizes, manifest.Metric[int64]{Key: id, Value: m.ColumnSizes()[id]})
	}
	for _, id := range slices.Sorted(maps.Keys(m.ValueCounts())) {
		facts := o.columns[id]
		f.ValueCounts = append(f.ValueCounts, manifest.Metric[int64]{Key: id, Value: m.ValueCounts()[id]})
		f.NullCounts = append(f.NullCounts, manifest.Metric[int64]{Key: id, Value: facts.nulls})
		// Without a count of NaNs, Java takes the bounds for all there is, and deletes whole files by them.
		if facts.isFloat {
			f.NaNCounts = append(f.NaNCounts, manifest.Metric[int64]{Key: id, Value: facts.nans})
		}
		if lower, ok := m.LowerBoundValues()[id]; ok && !facts.unbounded {
			f.LowerBounds = append(f.LowerBounds, manifest.Metric[string]{Key: id, Value: string(lower)})
		}
		if upper, ok := m.UpperBoundValues()[id]; ok && !facts.unbounded {
			f.UpperBounds = append(f.UpperBounds, manifest.Metric[string]{Key: id, Value: string(upper)})
		}
	}
	return f, nil
}
