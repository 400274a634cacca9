package datafile

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"golang.org/x/sync/errgroup"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

const (
	// maxDecodedGroupBytes ends a row group whose values compress very well. Some readers decode a group at once.
	maxDecodedGroupBytes = 128 << 20
	minDecodedGroupBytes = 64 << 10
	// maxPieceBytes is the most that the encoder is given at once, unless one row is wider. It ends pages only between pieces.
	maxPieceBytes = 4 << 20
	// parquetMagic ends a file, after its footer and the footer's length.
	parquetMagic = "PAR1"
)

// Writer writes one Parquet file. It holds one row group in memory, and any bloom filters. After an error it is of no use.
type Writer struct {
	format  *Format
	out     *sink
	encoder *file.Writer
	// group is the row group in memory, or nil.
	group file.BufferedRowGroupWriter
	// groups has the statistics of each row group's columns.
	groups [][]columnStats
	// groupRows and groupBytes measure the last row group, decoded.
	groupRows, groupBytes int64
	// levels are kept for each column, to be filled again.
	levels []columnLevels
}

// sink counts a file's bytes.
type sink struct {
	to      io.Writer
	written int64
}

func (s *sink) Write(p []byte) (int, error) {
	n, err := s.to.Write(p)
	s.written += int64(n)
	return n, err
}

// NewWriter begins a file. It never closes out.
func (f *Format) NewWriter(out io.Writer) (*Writer, error) {
	counted := &sink{to: out}
	encoder, err := file.NewParquetWriterWithError(counted, f.stored.Root(), file.WithWriterProps(f.encoding))
	if err != nil {
		return nil, err
	}
	return &Writer{format: f, out: counted, encoder: encoder, levels: make([]columnLevels, len(f.columns))}, nil
}

// Size is about how long the file is so far. It counts the finished pages of the row group in memory.
func (w *Writer) Size() int64 {
	if w.group == nil {
		return w.out.written
	}
	return w.out.written + w.group.TotalBytesWritten()
}

// Write adds rows that have the ArrowSchema of the format's schema. It does not keep the batch.
func (w *Writer) Write(batch arrow.RecordBatch) (err error) {
	defer encoderPanic(&err)
	var paths []leafPath
	for i, column := range knownColumns(batch.Columns(), w.format.inFile.NumFields()) {
		paths = leafPaths(paths, nil, w.format.inFile.Field(i), column)
	}
	for from := int64(0); from < batch.NumRows(); {
		if err := w.makeRoom(); err != nil {
			return err
		}
		rows, size := w.nextPiece(batch, from)
		var columns errgroup.Group
		columns.SetLimit(runtime.GOMAXPROCS(0))
		for i, path := range paths {
			columns.Go(func() error { return w.writeColumn(i, path, int(from), int(from+rows)) })
		}
		if err := columns.Wait(); err != nil {
			return err
		}
		from, w.groupRows, w.groupBytes = from+rows, w.groupRows+rows, w.groupBytes+size
	}
	return nil
}

// writeColumn is safe beside that of another column: until a row group ends, each has its own buffer.
func (w *Writer) writeColumn(i int, path leafPath, from, to int) (err error) {
	defer encoderPanic(&err)
	chunk, err := w.group.Column(i)
	if err != nil {
		return err
	}
	path.observe(from, to, &w.groups[len(w.groups)-1][i])
	values, levels := path.leafValues(from, to), &w.levels[i]
	defer values.Release()
	levels.of(path, from, to)
	ctx := pqarrow.NewArrowWriteContext(context.Background(), nil)
	return pqarrow.WriteArrowToColumn(ctx, chunk, values, levels.definitions, levels.repetitions, path[len(path)-1].nullable)
}

// makeRoom begins a row group, unless the last one has room.
func (w *Writer) makeRoom() (err error) {
	if w.group != nil && w.groupRows < w.format.encoding.MaxRowGroupLength() &&
		w.groupBytes < w.format.decodedGroupBytes && w.group.TotalBytesWritten() < w.format.groupBytes {
		return nil
	}
	w.groups, w.groupRows, w.groupBytes = append(w.groups, make([]columnStats, len(w.format.columns))), 0, 0
	w.group, err = w.encoder.AppendBufferedRowGroupChecked()
	return err
}

// nextPiece returns how many rows to encode next, and their decoded size.
func (w *Writer) nextPiece(batch arrow.RecordBatch, from int64) (rows, size int64) {
	for rows = min(batch.NumRows()-from, w.format.encoding.MaxRowGroupLength()-w.groupRows); ; rows /= 2 {
		size = 0
		for _, column := range batch.Columns() {
			size += sizeOfRows(column, int(from), int(from+rows))
		}
		if rows == 1 || size <= maxPieceBytes {
			return rows, size
		}
	}
}

// Close ends the file and describes it. The caller gives it its path and its partition. It claims no sort order.
func (w *Writer) Close() (_ manifest.File, err error) {
	defer encoderPanic(&err)
	// The encoder's footer has no statistics, so it is held back and replaced.
	var tail bytes.Buffer
	out := w.out.to
	w.out.to = &tail
	if err := w.encoder.Close(); err != nil {
		return manifest.File{}, err
	}
	footer, err := w.encoder.FileMetadata()
	if err != nil {
		return manifest.File{}, err
	}
	if err := w.format.annotate(footer); err != nil {
		return manifest.File{}, err
	}
	described := w.describe(footer)
	flushed, end := w.out.written-int64(tail.Len()), tail.Len()-len(parquetMagic)-4
	tail.Truncate(end - int(binary.LittleEndian.Uint32(tail.Bytes()[end:])))
	length, err := footer.WriteTo(&tail, nil)
	if err != nil {
		return manifest.File{}, err
	}
	tail.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(length)), parquetMagic...)) //nolint:gosec // Parquet gives the length 32 bits
	described.Size = flushed + int64(tail.Len())
	_, err = tail.WriteTo(out)
	return described, err
}

// encoderPanic turns a panic into an error, since that is how arrow-go reports some.
func encoderPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("encode Parquet: %v", cause)
	}
}

// sizeOfRows is about how many bytes some values take in memory.
func sizeOfRows(values arrow.Array, from, to int) int64 {
	if from == to {
		return 0
	}
	const offsetBytes = 4
	size := int64(to-from) * offsetBytes
	switch a := values.(type) {
	case *array.Null:
	case *array.Struct:
		size = 0
		for i := range a.NumField() {
			size += sizeOfRows(a.Field(i), from, to)
		}
	case array.ListLike:
		first, end := elementsOf(a, from, to)
		size += sizeOfRows(a.ListValues(), first, end)
	case array.BinaryLike:
		size += a.ValueOffset64(to-1) + int64(a.ValueLen(to-1)) - a.ValueOffset64(from)
	case array.ExtensionArray:
		return sizeOfRows(a.Storage(), from, to)
	default:
		return int64(to-from) * int64(max(1, a.DataType().(arrow.FixedWidthDataType).BitWidth()/8))
	}
	return size
}

// elementsOf returns where the elements of one or more lists or maps lie.
func elementsOf(lists array.ListLike, from, to int) (first, end int) {
	start, _ := lists.ValueOffsets(from)
	_, stop := lists.ValueOffsets(to - 1)
	return int(start), int(stop)
}
