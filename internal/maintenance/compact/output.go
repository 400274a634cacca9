package compact

import (
	"bytes"
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/iceberg/datafile"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
)

// parquetWriter writes rows into memory, in their order, with a table's schema and write properties.
type parquetWriter struct {
	format *datafile.Format
	schema *iceberg.Schema
	// splitBytes is the size at which one output ends and the next begins.
	splitBytes int64
}

func newParquetWriter(l *layout, targetBytes int64) (*parquetWriter, error) {
	if why := policy.WhyNotEncode(l.Properties); why != "" {
		return nil, unfit(why)
	}
	format, err := datafile.NewFormat(l.schema, l.Properties)
	if err != nil {
		return nil, unfitf("data files cannot be written: %.300s", err.Error())
	}
	// An output that compresses worse than its inputs should still be one file.
	return &parquetWriter{format: format, schema: l.schema, splitBytes: targetBytes + targetBytes/2}, nil
}

// write returns the files, and the digest of reading them back.
func (w *parquetWriter) write(ctx context.Context, produce func(emit func(arrow.RecordBatch) error) error) ([]*output, *digest, error) {
	var outputs []*output
	err := produce(func(batch arrow.RecordBatch) error {
		if len(outputs) == 0 || outputs[len(outputs)-1].writer == nil {
			next, err := newOutput(w.format)
			if err != nil {
				return err
			}
			outputs = append(outputs, next)
		}
		return outputs[len(outputs)-1].add(batch, w.splitBytes)
	})
	if err != nil {
		return nil, nil, err
	}
	written := newDigest(w.schema)
	for _, o := range outputs {
		if err := o.finish(); err != nil {
			return nil, nil, err
		}
		if err := o.readBack(ctx, w.schema, written); err != nil {
			return nil, nil, err
		}
	}
	return outputs, written, nil
}

// output is a Parquet file that is still in memory.
type output struct {
	// writer fills buffer. It is nil once the file is finished, and content and file are set.
	writer  *datafile.Writer
	buffer  bytes.Buffer
	content []byte
	file    manifest.File
}

func newOutput(format *datafile.Format) (o *output, err error) {
	o = &output{}
	o.writer, err = format.NewWriter(&o.buffer)
	return o, unwritable(err)
}

// add writes rows, and finishes the file once it has splitBytes.
func (o *output) add(batch arrow.RecordBatch, splitBytes int64) error {
	if err := o.writer.Write(batch); err != nil {
		return unwritable(err)
	}
	if o.writer.Size() < splitBytes {
		return nil
	}
	return o.finish()
}

// finish ends the file, if it is still open.
func (o *output) finish() error {
	if o.writer == nil {
		return nil
	}
	file, err := o.writer.Close()
	o.writer, o.content, o.file = nil, o.buffer.Bytes(), file
	return unwritable(err)
}

// unwritable blames the rows for an error of the writer, since a write to memory cannot fail.
func unwritable(err error) error {
	if err == nil {
		return nil
	}
	return unfitf("the rows cannot be written: %.300s", err.Error())
}

// readBack adds the file's rows to written.
func (o *output) readBack(ctx context.Context, schema *iceberg.Schema, written *digest) error {
	in, err := openParquet("the new file", o.file.Rows, o.content, nil)
	if err != nil {
		return err
	}
	return in.each(ctx, schema, func(batch arrow.RecordBatch, _ int64) error {
		written.add(batch, 0, int(batch.NumRows()))
		return nil
	})
}

// describe returns the manifest's view of the file.
func (o *output) describe(path string, p *partition) manifest.File {
	file := o.file
	file.Path, file.Partition = path, p.values
	return file
}
