package compact

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"
)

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
func (o *output) describe(path string, p *partition) (iceberg.DataFile, error) {
	m := o.metrics
	b, err := iceberg.NewDataFileBuilder(p.spec, iceberg.EntryContentData, path, iceberg.ParquetFile, p.values, nil, nil, m.Count(), int64(len(o.content)))
	if err != nil {
		return nil, err
	}
	lower, upper := m.LowerBoundValues(), m.UpperBoundValues()
	nulls, nans := map[int]int64{}, map[int]int64{}
	for id := range m.ValueCounts() {
		facts := o.columns[id]
		nulls[id] = facts.nulls
		// Without a count of NaNs, Java takes the bounds for all there is, and deletes whole files by them.
		if facts.isFloat {
			nans[id] = facts.nans
		}
		if facts.unbounded {
			delete(lower, id)
			delete(upper, id)
		}
	}
	const blockSize = 64 << 20 // Format 1 requires the field, and Java writes this.
	return b.BlockSizeInBytes(blockSize).ColumnSizes(m.ColumnSizes()).ValueCounts(m.ValueCounts()).
		NullValueCounts(nulls).NaNValueCounts(nans).
		LowerBoundValues(lower).UpperBoundValues(upper).SplitOffsets(m.SplitOffsets()).Build(), nil
}
