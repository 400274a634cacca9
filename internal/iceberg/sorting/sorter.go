// Package sorting puts a table's rows in its sort order or in a z-order, in memory that does not depend on their number.
//
// Each row becomes a record: a key whose bytes sort as the row should, and the row's own bytes. Records are sorted a
// buffer at a time. Full buffers go to a temporary file as runs, which are merged at the end.
//
// It may import the ground.
package sorting

import (
	"context"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"golang.org/x/sync/errgroup"
)

// limits are what tests lower.
type limits struct {
	// bufferBytes is the size of one of the two buffers. One is filled and sorted while the other is written.
	bufferBytes int
	// mergeBytes bounds what the runs of one merge hold.
	mergeBytes int
	// diskBytes is where a sorter is Full. It leaves a function, which has 10 GB, room for an input and an output.
	diskBytes int64
}

var usual = limits{bufferBytes: 32 << 20, mergeBytes: 64 << 20, diskBytes: 6 << 30}

// Sorter takes rows, and gives them back in order. Rows with equal keys stay in the order in which they came.
type Sorter struct {
	limits
	schema *arrow.Schema
	key    *Key
	// ranks is nil unless the key is a z-order.
	ranks *ranks

	filling, spare *buffer
	spilling       errgroup.Group
	spill          spill
	onDisk         atomic.Int64
}

// New returns a sorter of batches with a schema. The caller closes it.
func New(schema *arrow.Schema, key *Key) *Sorter {
	s := &Sorter{limits: usual, schema: schema, key: key, filling: &buffer{}, spare: &buffer{}}
	if key.interleaved {
		s.ranks = newRanks(len(key.fields))
	}
	return s
}

// Add takes more rows. It does not keep the batch.
func (s *Sorter) Add(batch arrow.RecordBatch) error {
	appendKey, rows := s.key.Of(batch), viewOfRows(batch)
	var key, row []byte
	for i := range int(batch.NumRows()) {
		key, row = appendKey(key[:0], i), rows.appendFields(row[:0], i)
		if s.ranks != nil {
			s.ranks.sample(key)
		}
		if err := s.add(key, row); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sorter) add(key, row []byte) error {
	s.filling.add(key, row)
	if s.filling.size() < s.bufferBytes {
		return nil
	}
	return s.spillBuffer()
}

// spillBuffer begins to write the buffer as a run. A z-order's first runs stay unsorted, since its keys take all rows to work out.
func (s *Sorter) spillBuffer() error {
	full := s.filling
	if s.ranks == nil {
		full.sort()
	}
	if err := s.spilling.Wait(); err != nil {
		return err
	}
	s.filling, s.spare = s.spare, full
	s.spilling.Go(func() error {
		defer full.reset()
		err := s.spill.write(full.each)
		s.onDisk.Store(s.spill.size())
		return err
	})
	return nil
}

// Full says that the sorter should be given no further file. It is safe beside Add.
func (s *Sorter) Full() bool {
	if s.key.interleaved { // Its rows are written twice.
		return 2*s.onDisk.Load() >= s.diskBytes
	}
	return s.onDisk.Load() >= s.diskBytes
}

// Batch is some rows in order.
type Batch struct {
	arrow.RecordBatch
	// Continues says that its first key is the last one of the batch before.
	Continues bool
}

// Sorted emits all rows, in batches of about batchBytes or less. It can be called once.
func (s *Sorter) Sorted(ctx context.Context, batchBytes int64, emit func(Batch) error) error {
	if err := s.spilling.Wait(); err != nil {
		return err
	}
	if s.ranks != nil {
		if err := s.interleave(ctx); err != nil {
			return err
		}
	}
	batches := newBatcher(s.schema, batchBytes, emit)
	if err := s.eachSorted(ctx, batches.add); err != nil {
		return err
	}
	return batches.flush()
}

// interleave adds every record again, under its z-value.
func (s *Sorter) interleave(ctx context.Context) error {
	zValue, runs, last := s.ranks.zValues(), s.spill.runs, s.filling
	s.ranks, s.spill.runs, s.filling = nil, nil, &buffer{}
	again := func(key, row []byte) error { return s.add(zValue(key), row) }
	for _, r := range runs {
		if err := merge(ctx, []run{r}, again); err != nil {
			return err
		}
	}
	if err := last.each(again); err != nil {
		return err
	}
	return s.spilling.Wait()
}

func (s *Sorter) eachSorted(ctx context.Context, visit visitor) error {
	s.filling.sort()
	if len(s.spill.runs) == 0 {
		return s.filling.each(visit)
	}
	err := s.spill.write(s.filling.each)
	s.filling, s.spare = nil, nil // The writer of the rows needs their memory.
	if err != nil {
		return err
	}
	if err := s.spill.reduce(ctx, s.mergeBytes); err != nil {
		return err
	}
	return merge(ctx, s.spill.runs, visit)
}

// Close frees the sorter's room on disk.
func (s *Sorter) Close() {
	_ = s.spilling.Wait() // Sorted has reported any error that matters.
	s.spill.close()
}
