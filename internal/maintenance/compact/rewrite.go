package compact

import (
	"context"
	"errors"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/objects"
)

// rewriter turns slices' inputs into outputs.
type rewriter struct {
	files  objects.Store
	layout *layout
	// withDefaults is the layout's schema as data files are read with it.
	withDefaults *iceberg.Schema
	mapping      iceberg.NameMapping
	writer       *parquetWriter
	left         *leftAlone
	// named has the data files that each position delete file names.
	named map[string][]string
	// step is called for each input.
	step func()
}

func filePath(f *file) string { return f.path }

// rewrite stores the slice's outputs once they have been read back. It takes inputs that
// cannot be opened out of the slice, and stores nothing unless the rest still gains.
func (r *rewriter) rewrite(ctx context.Context, s *slice, c *liveFiles) error {
	m, err := r.readDeletes(ctx, s)
	if err != nil {
		return err
	}
	var taken []*file
	read := newDigest(r.layout.schema)
	outputs, written, err := r.writer.write(ctx, func(emit func(arrow.RecordBatch) error) error {
		return readInOrder(ctx, r.files, s.inputs, filePath, fileSize, func(input *file, content []byte, err error) error {
			defer r.step()
			var in *parquetInput
			if err == nil {
				in, err = openParquet(input.path, input.rows, content, r.mapping)
			}
			if err == nil {
				err = in.checkHolds(input.partition, r.withDefaults)
			}
			begun := false
			if err == nil {
				err = in.each(ctx, r.withDefaults, func(batch arrow.RecordBatch, first int64) error {
					begun = true
					return emitRuns(batch, m.kept(input, batch, first), read, emit)
				})
			}
			if reason, ok := errors.AsType[unfit](err); ok && !begun {
				r.left.add(1, string(reason))
				return nil
			}
			taken = append(taken, input)
			return err
		})
	})
	if err != nil {
		return err
	}
	if read.rows != written.rows || read.hash.Sum64() != written.hash.Sum64() {
		return unfitf("the %d rows that were written differ from the %d that were read", written.rows, read.rows)
	}
	s.inputs = taken
	if len(taken) > 0 {
		s.deletes = c.deletesOf(taken)
	}
	if !s.gains() {
		return nil
	}
	for _, o := range outputs {
		path := r.layout.dataFolder(taken[0].path) + "serac-" + uuid.NewString() + ".parquet"
		if err := writeFile(ctx, r.files, path, o.content); err != nil {
			return err
		}
		s.outputs = append(s.outputs, o.describe(path, taken[0].partition))
	}
	return nil
}

func (r *rewriter) readDeletes(ctx context.Context, s *slice) (*mask, error) {
	m := newMask(s.inputs)
	return m, readInOrder(ctx, r.files, s.deletes, filePath, fileSize, func(d *file, content []byte, err error) error {
		if err != nil {
			return err
		}
		in, err := openParquet(d.path, d.rows, content, r.mapping)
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
