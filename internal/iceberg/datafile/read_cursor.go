package datafile

import (
	"cmp"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// A cursor decodes up to maxAhead entries at a time. It starts with few, and doubles their number only
// while they stay under aheadBytes, as values that share prefixes take far more room than their page.
const (
	firstAhead = 8
	maxAhead   = 256
	// maxFlatAhead is for a flatColumn, whose values take less room.
	maxFlatAhead = 1024
	aheadBytes   = 256 << 10
)

// cursor steps through one column's entries. An entry has levels, and a value unless it stands for a null or an empty list.
type cursor struct {
	column *schema.Column
	index  int
	// chunk is nil between row groups.
	chunk file.ColumnChunkReader
	// decode reads up to n entries from the chunk, and counts their values' bytes. Those are valid until the next call.
	decode func(n int) (entries, values, bytes int, err error)

	definitions, repetitions []int16
	// values is nil for a flatColumn, which has them in their own type.
	values []scalar
	// Of the decoded entries, entry is the next one, and nextValue the index of its value.
	decoded, entry, nextValue   int
	decodedValues, decodedBytes int
	ahead                       int
}

// bareCursor returns one that has no decode yet.
func bareCursor(column *schema.Column, index int, rows, mostAhead int64) *cursor {
	room := int(min(max(rows, firstAhead), mostAhead))
	return &cursor{column: column, index: index, ahead: firstAhead, definitions: make([]int16, room), repetitions: make([]int16, room)}
}

func newCursor(column *schema.Column, index int, rows int64) *cursor {
	c := bareCursor(column, index, rows, maxAhead)
	switch column.PhysicalType() {
	case parquet.Types.Boolean:
		decodeScalars(c, func(v bool) scalar {
			if v {
				return scalar{number: 1}
			}
			return scalar{}
		})
	case parquet.Types.Int32:
		decodeScalars(c, func(v int32) scalar { return scalar{number: int64(v)} })
	case parquet.Types.Int64:
		decodeScalars(c, func(v int64) scalar { return scalar{number: v} })
	case parquet.Types.Int96:
		decodeScalars(c, func(v parquet.Int96) scalar {
			return scalar{number: fromLittleEndian(v[:8]), high: fromLittleEndian(v[8:])}
		})
	case parquet.Types.Float:
		decodeScalars(c, func(v float32) scalar { return scalar{number: int64(math.Float32bits(v))} })
	case parquet.Types.Double:
		decodeScalars(c, doubleScalar)
	case parquet.Types.ByteArray:
		decodeScalars(c, func(v parquet.ByteArray) scalar { return scalar{bytes: v} })
	default:
		decodeScalars(c, func(v parquet.FixedLenByteArray) scalar { return scalar{bytes: v} })
	}
	return c
}

// pageReader is a column chunk's reader for the physical type T. It does not copy values out of their page or dictionary.
type pageReader[T any] interface {
	ReadBatchInPage(n int64, values []T, definitions, repetitions []int16) (entries int64, read int, err error)
}

// decodeInto sets a cursor's decode, and returns where that puts the values. then is called with them, and counts their bytes.
func decodeInto[T any](c *cursor, then func([]T) (bytes int)) []T {
	typed := make([]T, len(c.definitions))
	c.decode = func(n int) (int, int, int, error) {
		entries, values, err := c.chunk.(pageReader[T]).ReadBatchInPage(int64(n), typed, c.definitions, c.repetitions)
		return int(entries), values, then(typed[:values]), err
	}
	return typed
}

func decodeScalars[T any](c *cursor, asScalar func(T) scalar) {
	c.values = make([]scalar, len(c.definitions))
	decodeInto(c, func(typed []T) (bytes int) {
		for i, v := range typed {
			c.values[i] = asScalar(v)
			bytes += len(c.values[i].bytes)
		}
		return bytes
	})
}

func (c *cursor) open(r *Reader, group *file.RowGroupReader) error {
	if group.NumRows() == 0 {
		return nil // Such a group's chunks may have no pages to point at.
	}
	chunk, err := r.openChunk(group, c.column, c.index)
	c.chunk = chunk
	return err
}

func (c *cursor) close() {
	if c.chunk != nil {
		_ = c.chunk.Close() // It only gives back buffers.
		c.chunk = nil
	}
}

// more reports whether the row group has another entry, and decodes it if need be.
func (c *cursor) more() (bool, error) {
	if c.entry < c.decoded || c.chunk == nil {
		return c.entry < c.decoded, nil
	}
	entries, values, bytes, err := c.decode(c.ahead)
	if err := cmp.Or(err, c.chunk.Err()); err != nil {
		return false, fmt.Errorf("the column %q cannot be decoded: %w", c.column.Path(), err)
	}
	c.decoded, c.decodedValues, c.decodedBytes, c.entry, c.nextValue = entries, values, bytes, 0, 0
	defined, least := 0, c.column.MaxDefinitionLevel()
	for _, definition := range c.definitions[:entries] {
		if definition >= least {
			defined++
		}
	}
	if defined != values {
		return false, fmt.Errorf("the column %q is damaged: a page lacks values", c.column.Path())
	}
	c.ahead = min(2*c.ahead, len(c.definitions), 1+c.ahead*aheadBytes/(1+bytes))
	return entries > 0, nil
}

// peek returns the levels of the next entry, which must exist.
func (c *cursor) peek() (levels, error) {
	if c.entry < c.decoded {
		return c.current(), nil
	}
	if more, err := c.more(); !more {
		return levels{}, cmp.Or(err, c.outOfStep())
	}
	return c.current(), nil
}

// peekWithin is peek for a value that must start at a repetition level, inside something that is defined up to parent.
func (c *cursor) peekWithin(repetition, parent int16) (levels, error) {
	next, err := c.peek()
	if err == nil && (next.repetition != repetition || next.definition < parent) {
		return next, c.outOfStep()
	}
	return next, err
}

// current, value and advance are for the entry that peek or more has found.
func (c *cursor) current() levels { return levels{c.definitions[c.entry], c.repetitions[c.entry]} }

func (c *cursor) value() scalar { return c.values[c.nextValue] }

func (c *cursor) advance() {
	if c.definitions[c.entry] >= c.column.MaxDefinitionLevel() {
		c.nextValue++
	}
	c.entry++
}

// repeats reports whether the next entry continues a list at this repetition level or a deeper one.
func (c *cursor) repeats(repetition int16) (bool, error) {
	more, err := c.more()
	return more && c.current().repetition >= repetition, err
}

// skipValue passes all entries of one value of a struct, which has the given levels and is not null.
func (c *cursor) skipValue(repetition int16, of levels) error {
	if _, err := c.peekWithin(repetition, of.definition); err != nil {
		return err
	}
	for {
		c.advance()
		if more, err := c.repeats(of.repetition + 1); !more {
			return err
		}
	}
}

// expectEnd fails if the column has entries beyond the row group's last row.
func (c *cursor) expectEnd() error {
	more, err := c.more()
	if more {
		return c.outOfStep()
	}
	return err
}

func (c *cursor) outOfStep() error {
	return fmt.Errorf("the column %q is damaged: its values do not line up with the file's rows", c.column.Path())
}
