package datafile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/iceberg-go"
)

const (
	// A batch ends once it has maxBatchBytes of decoded values, or maxBatchRows.
	maxBatchBytes = 4 << 20
	maxBatchRows  = 20_000
	// maxRowBytes refuses a row that could exhaust memory: a few bytes of Parquet can stand for a list of any length.
	maxRowBytes = 128 << 20
	// maxPageBytes takes the pages that pyarrow makes of 1,024 values of half a megabyte. A dictionary's must be held whole.
	maxPageBytes = 512 << 20
	// minStreamedBytes is the size of a chunk from which its pages are unpacked as they are read. That holds a few MB for each column.
	minStreamedBytes = 16 << 20
	// bytesPerValue is what a value counts for beside its text, or more.
	bytesPerValue = 16
)

// Reader reads one Parquet file. It goes by the Parquet schema alone, and ignores a stored Arrow schema.
//
// It assembles rows from the columns' levels itself. arrow-go's pqarrow cannot end a batch by its size,
// overflows on INT96 dates after 2262, and decodes in goroutines where no panic can be recovered.
type Reader struct {
	parquet *file.Reader
	// properties are those that parquet goes by whenever it opens a chunk.
	properties   *parquet.ReaderProperties
	streamsPages bool
	root         *storedField
	mapped       bool
	// The reader has the row groups from firstGroup on, with so many others between them.
	firstGroup, skippedGroups int
}

// Projection says what to read from a file. Its values are by field id, in Iceberg's binary form for single values.
type Projection struct {
	Schema *iceberg.Schema
	// Identity has the values of the file's identity partition fields, by source id, with nil for null.
	// They fill a column that the file lacks. A column that it has must agree with them.
	Identity map[int][]byte
	// Defaults has the initial defaults, which fill any other column that the file lacks. Those in Schema are ignored.
	Defaults map[int][]byte
}

// Open reads a file's footer. The mapping, which may be nil, gives ids to the fields that have none.
func Open(source io.ReaderAt, size int64, mapping iceberg.NameMapping) (*Reader, error) {
	return open(source, size, mapping, true)
}

// OpenShare opens a file that a Writer wrote, to read the i-th of n shares of its row groups.
// Its pages are known to be short, so each is unpacked at once, which is faster.
func OpenShare(source io.ReaderAt, size int64, i, n int) (*Reader, error) {
	r, err := open(source, size, nil, false)
	if err != nil {
		return nil, err
	}
	r.firstGroup, r.skippedGroups = i, n-1
	return r, nil
}

func open(source io.ReaderAt, size int64, mapping iceberg.NameMapping, streamsPages bool) (_ *Reader, err error) {
	defer recoverDamage(&err)
	properties := parquet.NewReaderProperties(memory.DefaultAllocator)
	properties.BufferedStreamEnabled, properties.MaxCompressedPageSize, properties.MaxUncompressedPageSize = true, maxPageBytes, maxPageBytes
	opened, err := file.NewParquetReader(io.NewSectionReader(source, 0, size), file.WithReadProps(properties))
	if err != nil {
		return nil, err
	}
	if err := checkFooter(opened, size); err != nil {
		return nil, err
	}
	root, err := storedFields(opened.MetaData().Schema, mapping)
	if err != nil {
		return nil, err
	}
	return &Reader{parquet: opened, root: root, mapped: len(mapping) > 0, properties: properties, streamsPages: streamsPages}, nil
}

// recoverDamage turns a panic, which is how arrow-go meets much damage, into an error.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the file is damaged: %v", cause)
	}
}

// checkFooter refuses sizes and counts that cannot be true, before anything is allocated by them.
func checkFooter(opened *file.Reader, size int64) error {
	footer, rows := opened.MetaData(), int64(0)
	for i := range opened.NumRowGroups() {
		group, total := footer.RowGroup(i), int64(0)
		rows += group.NumRows()
		if group.NumRows() < 0 || rows < 0 {
			return errors.New("a row group has an impossible number of rows")
		}
		for column := range footer.Schema.NumColumns() {
			chunk, err := group.ColumnChunk(column)
			if err != nil {
				return err
			}
			length := chunk.TotalCompressedSize()
			total += length
			if length < 0 || length > size || total > size {
				return errors.New("a column chunk does not fit in the file")
			}
		}
	}
	if rows != opened.NumRows() {
		return fmt.Errorf("its footer counts %d rows, and its row groups %d", opened.NumRows(), rows)
	}
	return nil
}

// Rows returns the footer's count of rows. Batches gives exactly so many, or fails.
func (r *Reader) Rows() int64 { return r.parquet.NumRows() }

// Has reports whether the file stores a field, at any depth.
func (r *Reader) Has(id int) bool { return r.root.has(id) }

// Batches yields the file's rows in order, with the schema ArrowSchema(p.Schema). An error comes last.
// The batches are the caller's to keep. Releasing one only saves time.
func (r *Reader) Batches(p Projection) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		s, err := newScan(r, p)
		if err != nil {
			yield(nil, err)
			return
		}
		defer s.closeRowGroup()
		for {
			batch, err := s.nextBatch()
			if batch == nil && err == nil {
				return
			}
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}
}

// PositionDeletes yields batches of a position delete file's paths (strings) and positions (int64s), none of them null.
// It finds each column by its id or else by its name, as some writers use other ids or none. Open the file without a mapping.
func (r *Reader) PositionDeletes() iter.Seq2[arrow.RecordBatch, error] {
	for _, wanted := range iceberg.PositionalDeleteSchema.Fields() {
		named := slices.IndexFunc(r.root.children, func(f *storedField) bool { return f.name == wanted.Name })
		if named >= 0 && !r.Has(wanted.ID) {
			r.root.children[named].id = wanted.ID
		}
	}
	return r.Batches(Projection{Schema: iceberg.PositionalDeleteSchema})
}

// scan is one pass over a file.
type scan struct {
	*Reader
	Projection
	columns *arrow.Schema
	// Each column has either a place in flats or a builder.
	flats    []*flatColumn
	builders []array.Builder
	// readRow appends a row to the builders, and moves their cursors past it. It is nil if there are none.
	readRow readFunc
	cursors []*cursor

	nextGroup   int
	leftInGroup int64
	// batchBytes is the decoded size of the batch so far.
	batchBytes int
	// bytesBefore is what that was before the rows that are being read, which only a wide one takes past maxBatchBytes.
	bytesBefore int
}

func newScan(r *Reader, p Projection) (_ *scan, err error) {
	defer recoverDamage(&err)
	columns, err := ArrowSchema(p.Schema)
	if err != nil {
		return nil, err
	}
	s := &scan{Reader: r, Projection: p, nextGroup: r.firstGroup, columns: columns}
	byID, err := r.root.childrenByID()
	if err != nil {
		return nil, err
	}
	var others []iceberg.NestedField
	for i, field := range p.Schema.Fields() {
		f := s.flatColumn(field, byID[field.ID])
		s.flats = append(s.flats, f)
		if f == nil {
			others, s.builders = append(others, field), append(s.builders, array.NewBuilder(memory.DefaultAllocator, columns.Field(i).Type))
		} else {
			s.cursors = append(s.cursors, f.cursor)
		}
	}
	if len(others) == 0 && len(s.flats) > 0 {
		return s, nil
	}
	s.readRow, err = s.fieldsReader(others, r.root, func(i int) array.Builder { return s.builders[i] })
	return s, err
}

// nextBatch returns nil after the last row.
func (s *scan) nextBatch() (_ arrow.RecordBatch, err error) {
	defer recoverDamage(&err)
	rows := 0
	for s.batchBytes = 0; rows < maxBatchRows && s.batchBytes < maxBatchBytes; {
		if err := s.seekRow(); errors.Is(err, errNoMoreRows) {
			break
		} else if err != nil {
			return nil, err
		}
		read, err := s.readRows(int(min(s.leftInGroup, int64(maxBatchRows-rows))))
		if err != nil {
			return nil, err
		}
		rows, s.leftInGroup = rows+read, s.leftInGroup-int64(read)
	}
	if rows == 0 {
		return nil, nil
	}
	columns, builders := make([]arrow.Array, len(s.flats)), s.builders
	for i, f := range s.flats {
		if f == nil {
			columns[i], builders = builders[0].NewArray(), builders[1:]
		} else {
			columns[i] = f.finish(s.columns.Field(i).Type)
		}
		defer columns[i].Release()
	}
	return array.NewRecordBatch(s.columns, columns, int64(rows)), nil
}

// readRows reads from 1 to most rows of the row group, and fewer once the batch is full.
func (s *scan) readRows(most int) (rows int, err error) {
	s.bytesBefore = s.batchBytes
	share := (maxBatchBytes - s.batchBytes) / max(1, len(s.flats))
	rows = min(most, 1+share/bytesPerValue)
	for _, f := range s.flats {
		if f != nil {
			rows, err = f.ready(rows, share)
		}
		if err != nil {
			return 0, err
		}
	}
	for row := 0; s.readRow != nil && row < rows; row++ {
		if err := s.readRow(0); err != nil {
			return 0, err
		}
		if s.batchBytes >= maxBatchBytes {
			rows = row + 1
		}
	}
	for _, f := range s.flats {
		if f == nil {
			continue
		}
		bytes, err := f.take(rows)
		if err := cmp.Or(err, s.count(bytes+bytesPerValue*(rows-1))); err != nil {
			return 0, err
		}
	}
	return rows, nil
}

var errNoMoreRows = errors.New("no more rows")

// seekRow moves on to the next row group that has rows, if the current one has none left.
func (s *scan) seekRow() error {
	for s.leftInGroup == 0 {
		for _, c := range s.cursors {
			if err := c.expectEnd(); err != nil {
				return err
			}
		}
		s.closeRowGroup()
		if s.nextGroup >= s.parquet.NumRowGroups() {
			return errNoMoreRows
		}
		group := s.parquet.RowGroup(s.nextGroup)
		s.nextGroup, s.leftInGroup = s.nextGroup+1+s.skippedGroups, group.NumRows()
		for _, c := range s.cursors {
			if err := c.open(s.Reader, group); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *scan) closeRowGroup() {
	for _, c := range s.cursors {
		c.close()
	}
}

// count adds a value with so many bytes of text to the batch's size.
func (s *scan) count(bytes int) error {
	s.batchBytes += bytesPerValue + bytes
	if s.batchBytes-s.bytesBefore > maxRowBytes {
		return fmt.Errorf("a row has more than %d MiB of values", maxRowBytes>>20)
	}
	return nil
}
