package backup

import (
	"bufio"
	"cmp"
	"container/heap"
	"encoding/gob"
	"errors"
	"io"
	"slices"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"

	"github.com/serac-catalog/serac/internal/store"
)

// sorterBytes is how much a sorter holds in memory before it writes.
const sorterBytes = 4 << 20

// sorter puts more items in order than memory holds. It writes sorted runs to a temporary file, and merges them.
type sorter struct {
	spool   Spool
	pending []sortedItem
	bytes   int
	// ends holds the offset at which each run ends.
	ends []int64
}

// sortedItem is an item in a run. Its fields are exported for gob.
type sortedItem struct {
	Order string
	JSON  []byte
}

func newSorter() (*sorter, error) {
	spool, err := NewSpool("")
	return &sorter{spool: spool}, err
}

// add keeps items of the same order as they came.
func (s *sorter) add(order string, item store.Item) error {
	line, err := attributevalue.MarshalMapJSON(item)
	s.pending = append(s.pending, sortedItem{order, line})
	s.bytes += len(line)
	if err != nil || s.bytes < sorterBytes {
		return err
	}
	return s.writeRun()
}

func (s *sorter) writeRun() error {
	slices.SortStableFunc(s.pending, func(a, b sortedItem) int { return cmp.Compare(a.Order, b.Order) })
	buffer := bufio.NewWriter(s.spool)
	encoder := gob.NewEncoder(buffer)
	for _, item := range s.pending {
		if err := encoder.Encode(item); err != nil {
			return err
		}
	}
	if err := buffer.Flush(); err != nil {
		return err
	}
	end, err := s.spool.Seek(0, io.SeekCurrent)
	s.pending, s.bytes, s.ends = nil, 0, append(s.ends, end)
	return err
}

// each visits all the items, in order.
func (s *sorter) each(visit func(store.Item) error) error {
	if err := s.writeRun(); err != nil {
		return err
	}
	var open runs
	start := int64(0)
	for _, end := range s.ends {
		if err := open.advance(&run{start: start, items: gob.NewDecoder(io.NewSectionReader(s.spool, start, end-start))}); err != nil {
			return err
		}
		start = end
	}
	var decoder itemDecoder
	for len(open) > 0 {
		first := heap.Pop(&open).(*run)
		item, err := decoder.decode(first.next.JSON)
		if err != nil {
			return err
		}
		if err := visit(item); err != nil {
			return err
		}
		if err := open.advance(first); err != nil {
			return err
		}
	}
	return nil
}

func (s *sorter) close() error { return s.spool.Close() }

// run is a sorted part of a sorter's file that is being read.
type run struct {
	start int64
	items *gob.Decoder
	next  sortedItem
}

// runs is a heap, with the run on top whose next item comes first.
type runs []*run

// advance reads a run's next item and puts the run on the heap, unless it has ended.
func (h *runs) advance(r *run) error {
	r.next = sortedItem{} // gob leaves the old value in a field that is empty
	err := r.items.Decode(&r.next)
	if errors.Is(err, io.EOF) {
		return nil
	}
	heap.Push(h, r)
	return err
}

func (h runs) Len() int      { return len(h) }
func (h runs) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *runs) Push(r any)   { *h = append(*h, r.(*run)) }

func (h runs) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[i].next.Order, h[j].next.Order), cmp.Compare(h[i].start, h[j].start)) < 0
}

func (h *runs) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
