package sorting

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/objects/scratch"
)

// blockBytes is how much of a run is compressed together. Its reader holds a block twice.
const blockBytes = 64 << 10

// run is records on disk. Each has the lengths of its key and row, and then those.
type run struct {
	content *io.SectionReader
	// widest is the length of its longest record.
	widest int
}

// memory is what it takes to read the run.
func (r run) memory() int64 { return int64(2*blockBytes + r.widest) }

// spill has all runs in one file, as a function may open only 1,024.
type spill struct {
	file *scratch.File
	runs []run
}

func (s *spill) size() int64 {
	if s.file == nil {
		return 0
	}
	return s.file.Size()
}

func (s *spill) close() {
	if s.file != nil {
		s.file.Close()
	}
}

// write adds the run of the records that each visits.
func (s *spill) write(each func(visitor) error) (err error) {
	if s.file == nil {
		s.file, err = scratch.New()
		if err != nil {
			return err
		}
	}
	start, widest := s.file.Size(), 0
	out := s2.NewWriter(s.file, s2.WriterBlockSize(blockBytes), s2.WriterConcurrency(1))
	var block []byte
	err = each(func(key, row []byte) error {
		widest = max(widest, len(key)+len(row))
		block = append(append(appendLength(appendLength(block, len(key)), len(row)), key...), row...)
		if len(block) < blockBytes {
			return nil
		}
		_, err := out.Write(block)
		block = block[:0]
		return err
	})
	_, lastErr := out.Write(block)
	if err := cmp.Or(err, lastErr, out.Close()); err != nil {
		return err
	}
	s.runs = append(s.runs, run{s.file.From(start), widest})
	return nil
}

// reduce merges neighbours until all runs can be read at once, or two are left.
func (s *spill) reduce(ctx context.Context, memory int) error {
	for {
		groups := live.Pack(s.runs, func(r run) int64 { return min(r.memory(), int64(memory/2)) }, int64(memory), math.MaxInt)
		if len(groups) == 1 {
			return nil
		}
		s.runs = nil
		for _, group := range groups {
			if err := s.write(func(visit visitor) error { return merge(ctx, group, visit) }); err != nil {
				return err
			}
		}
	}
}

// cursor is at one of a run's records.
type cursor struct {
	in *s2.Reader
	// place is the run's, which breaks ties.
	place            int
	record, key, row []byte
	lengths          [8]byte
}

// next returns io.EOF after the last record.
func (c *cursor) next() error {
	if _, err := io.ReadFull(c.in, c.lengths[:]); err != nil {
		return err
	}
	keyLength := int(binary.LittleEndian.Uint32(c.lengths[:]))
	length := keyLength + int(binary.LittleEndian.Uint32(c.lengths[4:]))
	c.record = slices.Grow(c.record[:0], length)[:length]
	c.key, c.row = c.record[:keyLength], c.record[keyLength:]
	_, err := io.ReadFull(c.in, c.record)
	return err
}

func (c *cursor) before(other *cursor) bool {
	order := bytes.Compare(c.key, other.key)
	return order < 0 || order == 0 && c.place < other.place
}

// cursors is a heap. It is container/heap's without the calls through an interface, which would be most of a merge.
type cursors []*cursor

func (h cursors) siftDown(at int) {
	for child := 2*at + 1; child < len(h); at, child = child, 2*child+1 {
		if child+1 < len(h) && h[child+1].before(h[child]) {
			child++
		}
		if !h[child].before(h[at]) {
			return
		}
		h[at], h[child] = h[child], h[at]
	}
}

// merge visits the records of sorted runs in order.
func merge(ctx context.Context, runs []run, visit visitor) error {
	var heap cursors
	for place, r := range runs {
		c := &cursor{in: s2.NewReader(r.content, s2.ReaderMaxBlockSize(blockBytes)), place: place}
		if err := c.next(); err == nil {
			heap = append(heap, c)
		} else if !errors.Is(err, io.EOF) {
			return err
		}
	}
	for at := len(heap) / 2; at >= 0; at-- {
		heap.siftDown(at)
	}
	for len(heap) > 0 && ctx.Err() == nil {
		if err := visit(heap[0].key, heap[0].row); err != nil {
			return err
		}
		if err := heap[0].next(); errors.Is(err, io.EOF) {
			heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
		} else if err != nil {
			return err
		}
		heap.siftDown(0)
	}
	return ctx.Err()
}
