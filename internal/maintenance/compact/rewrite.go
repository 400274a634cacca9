package compact

import (
	"cmp"
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/objects"
)

// rewriter turns slices' inputs into outputs.
type rewriter struct {
	files  objects.Store
	layout *layout
	// defaults has the initial defaults of the layout's schema, by field id.
	defaults map[int][]byte
	mapping  iceberg.NameMapping
	writer   *parquetWriter
	left     *leftAlone
	// named has the data files that each position delete file names.
	named map[string][]string
	// step is called for each input.
	step func()
}

func filePath(f *file) string { return f.path }

// rewrite stores the slice's outputs once they have been read back. It removes the inputs that
// cannot be read from the slice, and stores nothing unless the rest still gains.
func (r *rewriter) rewrite(ctx context.Context, s *slice, c *liveFiles) error {
	m, err := r.readDeletes(ctx, s)
	if err != nil {
		return err
	}
	outputs, merged, err := r.merge(ctx, s.inputs, m, r.step)
	if errors.Is(err, errPartlyCopied) {
		outputs, merged, err = r.merge(ctx, merged, m, func() {})
	}
	if err != nil {
		return err
	}
	s.inputs = merged
	if len(merged) > 0 {
		s.deletes = c.deletesOf(merged)
	}
	if !s.gains() {
		return nil
	}
	for _, o := range outputs {
		path := r.layout.dataFolder(merged[0].path) + "serac-" + uuid.NewString() + ".parquet"
		if err := writeFile(ctx, r.files, path, o.content); err != nil {
			return err
		}
		s.outputs = append(s.outputs, o.describe(path, merged[0].partition))
	}
	return nil
}

// errPartlyCopied says that a file was refused after some of its rows had been written.
var errPartlyCopied = errors.New("a data file could be read only in part")

// merge writes the rows of inputs that are not deleted, and returns the outputs and the inputs that could be read.
// With errPartlyCopied it returns only those inputs, which must be merged again.
func (r *rewriter) merge(ctx context.Context, inputs []*file, m *mask, step func()) ([]*output, []*file, error) {
	var readable []*file
	var spoiled error
	read := newDigest(r.layout.schema)
	outputs, written, err := r.writer.write(ctx, func(emit func(arrow.RecordBatch) error) error {
		err := readInOrder(ctx, r.files, inputs, filePath, fileSize, func(input *file, content []byte, err error) error {
			defer step()
			if err != nil {
				return r.leaveIfUnfit(err)
			}
			rowsBefore := read.rows
			var writeErr error
			err = r.readData(ctx, input, content, m, func(batch arrow.RecordBatch, first int64) error {
				if spoiled == nil { // Otherwise the rest is only checked, so that the second merge is the last.
					writeErr = emitRuns(batch, m.kept(input, batch, first), read, emit)
				}
				return writeErr
			})
			switch {
			case writeErr != nil:
				return writeErr
			case err == nil:
				readable = append(readable, input)
			case read.rows > rowsBefore:
				spoiled = errPartlyCopied
			}
			return r.leaveIfUnfit(err)
		})
		return cmp.Or(err, spoiled)
	})
	if err != nil {
		return nil, readable, err
	}
	if read.rows != written.rows || read.hash.Sum64() != written.hash.Sum64() {
		return nil, nil, unfitf("the %d rows that were written differ from the %d that were read", written.rows, read.rows)
	}
	return outputs, readable, nil
}

// leaveIfUnfit records why an input is left alone, and returns any other error.
func (r *rewriter) leaveIfUnfit(err error) error {
	reason, ok := errors.AsType[unfit](err)
	if !ok {
		return err
	}
	r.left.add(1, string(reason))
	return nil
}

// readData visits all rows of a data file, in the table's current schema.
func (r *rewriter) readData(ctx context.Context, input *file, content []byte, m *mask, visit batchVisitor) error {
	in, err := openParquet(input.path, input.rows, content, r.mapping)
	if err != nil {
		return err
	}
	if err := m.checkRows(in); err != nil {
		return err
	}
	in.identity, in.defaults = identityValues(input.partition), r.defaults
	return in.each(ctx, r.layout.schema, visit)
}

func (r *rewriter) readDeletes(ctx context.Context, s *slice) (*mask, error) {
	m := newMask(s.inputs)
	return m, readInOrder(ctx, r.files, s.deletes, filePath, fileSize, func(d *file, content []byte, err error) error {
		if err != nil {
			return err
		}
		mapping := r.mapping
		if d.content == manifest.PositionDeletes {
			mapping = nil // The table may have a column of its own named pos.
		}
		in, err := openParquet(d.path, d.rows, content, mapping)
		if err != nil {
			return err
		}
		if d.content == manifest.EqualityDeletes {
			return m.addEqualities(ctx, d, in, r.layout.schema)
		}
		named, err := m.addPositions(ctx, d, in)
		if err == nil && d.target == "" {
			r.named[d.path] = named
		}
		return err
	})
}

// readTargets finds out which data files position deletes name. One that cannot be read
// stays unknown, and so is taken to name any.
func (r *rewriter) readTargets(ctx context.Context, deletes []*file) error {
	for _, d := range deletes {
		if _, read := r.named[d.path]; read || d.content != manifest.PositionDeletes || d.target != "" || d.flaw != "" || d.size > readAheadBytes {
			continue
		}
		_, err := r.readDeletes(ctx, &slice{deletes: []*file{d}})
		if _, ok := errors.AsType[unfit](err); err != nil && !ok {
			return err
		}
	}
	return nil
}

// emitRuns joins the runs of a batch. Arrow's filters do not take every nested type.
func emitRuns(batch arrow.RecordBatch, runs [][2]int, read *digest, emit func(arrow.RecordBatch) error) error {
	rows := 0
	for _, run := range runs {
		read.add(batch, run[0], run[1])
		rows += run[1] - run[0]
	}
	if rows == 0 {
		return nil
	} else if rows == int(batch.NumRows()) {
		return emit(batch)
	}
	columns := make([]arrow.Array, batch.NumCols())
	for i, column := range batch.Columns() {
		pieces := make([]arrow.Array, len(runs))
		for j, run := range runs {
			pieces[j] = array.NewSlice(column, int64(run[0]), int64(run[1]))
		}
		var err error
		columns[i], err = array.Concatenate(pieces, memory.DefaultAllocator)
		if err != nil {
			return unfitf("deletes cannot be applied to the column %q: %v", batch.ColumnName(i), err)
		}
	}
	return emit(array.NewRecordBatch(batch.Schema(), columns, int64(rows)))
}
