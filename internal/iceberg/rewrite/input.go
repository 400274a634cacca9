package rewrite

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/iceberg/datafile"
	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/objects/scratch"
)

// maxHeldBytes is the length past which a file waits on disk, and not in memory.
const maxHeldBytes = 16 << 20

// opener returns a file's content, or a deletion vector's. It is valid until the visit ends.
type opener func() (*io.SectionReader, error)

// eachFile visits files in order. It reads short ones ahead, and a long one when it is opened.
func (r *Rewriter) eachFile(ctx context.Context, files []*live.File, visit func(*live.File, opener) error) error {
	held := func(f *live.File) int64 { return min(f.Size, maxHeldBytes) }
	return live.ReadInOrder(ctx, files, held, r.readShort, func(f *live.File, content []byte, err error) error {
		if content != nil || err != nil {
			return visit(f, func() (*io.SectionReader, error) {
				return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), err
			})
		}
		long, err := scratch.New()
		if err != nil {
			return err
		}
		defer long.Close()
		return visit(f, func() (*io.SectionReader, error) {
			err := r.download(ctx, f, long)
			return long.From(0), err
		})
	})
}

// readShort returns nil for a long file, and for one that is longer than its manifest says.
func (r *Rewriter) readShort(ctx context.Context, f *live.File) (content []byte, err error) {
	if f.Size > maxHeldBytes {
		return nil, nil
	}
	if f.Vector != nil {
		var vector bytes.Buffer
		err := r.download(ctx, f, &vector)
		return vector.Bytes(), err
	}
	err = live.Reach(f.Path, func(at objects.Location) error {
		content, err = r.files.Get(ctx, at, f.Size)
		if errors.Is(err, objects.ErrTooLarge) {
			return nil
		}
		return err
	})
	return content, err
}

func (r *Rewriter) download(ctx context.Context, f *live.File, to io.Writer) error {
	var span objects.Span
	if f.Vector != nil {
		span = *f.Vector
	}
	return live.Reach(f.Path, func(at objects.Location) error { return r.files.Download(ctx, at, span, to) })
}

// parquetInput is a Parquet file whose failures are live.Unfit.
type parquetInput struct {
	path string
	*datafile.Reader
}

// batchVisitor is given a batch, and the position of its first row in the file.
type batchVisitor func(batch arrow.RecordBatch, first int64) error

// openParquet reads a file's footer, whose count of rows is the true one: some writers list a wrong one in
// the manifest. But Java does not open a file that is listed with no rows, and other engines do.
func openParquet(f *live.File, open opener, mapping iceberg.NameMapping) (*parquetInput, error) {
	content, err := open()
	if err != nil {
		return nil, err
	}
	reader, err := datafile.Open(content, content.Size(), mapping)
	if err != nil {
		return nil, unreadable(f.Path, err)
	}
	if f.Rows == 0 && reader.Rows() > 0 {
		return nil, live.Unfitf("%q has rows, and its manifest says that it has none", f.Path)
	}
	return &parquetInput{f.Path, reader}, nil
}

func unreadable(path string, err error) error {
	return live.Unfitf("%q cannot be read: %.300s", path, err.Error())
}

// each visits batches that come from the file.
func (in *parquetInput) each(ctx context.Context, batches iter.Seq2[arrow.RecordBatch, error], visit batchVisitor) (err error) {
	defer recovered(&err)
	var position int64
	for batch, err := range batches {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return unreadable(in.path, err)
		}
		first := position
		position += batch.NumRows()
		if err := visit(batch, first); err != nil {
			return err
		}
	}
	return nil
}

// readData visits the rows of a data file that are not deleted, as new files store them.
func (r *Rewriter) readData(ctx context.Context, input *live.File, open opener, m *mask, visit func(arrow.RecordBatch) error) error {
	in, err := openParquet(input, open, r.mapping)
	if err != nil {
		return err
	}
	if err := m.checkRows(in); err != nil {
		return err
	}
	batches := in.Batches(datafile.Projection{Schema: r.stored, Identity: identityValues(input.Partition), Defaults: r.defaults})
	return in.each(ctx, batches, func(batch arrow.RecordBatch, first int64) error {
		if r.hasLineage() {
			batch = withLineage(batch, input, first)
		}
		kept, err := m.apply(input, batch, first)
		if err != nil || kept == nil {
			return err
		}
		return visit(kept)
	})
}

// identityValues returns the values of a partition's identity fields, by source id, with nil for null.
func identityValues(p *live.Partition) map[int][]byte {
	values := map[int][]byte{}
	for i, field := range p.Spec.Fields {
		switch {
		case field.Transform != "identity":
		case p.Values[i].Null:
			values[field.SourceID] = nil
		default:
			values[field.SourceID] = []byte(p.Values[i].Bytes)
		}
	}
	return values
}
