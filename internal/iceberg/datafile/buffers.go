package datafile

import (
	"math/bits"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

// spareBuffers holds, by the bits of their capacity, the buffers of batches that have been released.
// Making and collecting new ones would take a fifth of a compaction's time.
var spareBuffers [bits.UintSize]sync.Pool

// withRoom returns a buffer's content with room for more bytes. The caller must not use the buffer again.
func withRoom(buffer []byte, more int) []byte {
	if len(buffer)+more <= cap(buffer) {
		return buffer
	}
	class := bits.Len(uint(len(buffer) + more - 1)) //nolint:gosec // It is above the capacity, so not negative.
	larger, found := spareBuffers[class].Get().(*[]byte)
	if !found {
		larger = new(make([]byte, 0, 1<<class))
	}
	defer recycler{}.Free(buffer)
	return append((*larger)[:0], buffer...)
}

// recycler takes back the buffers of withRoom. Arrow asks nothing else of it.
type recycler struct{ memory.Allocator }

func (recycler) Free(buffer []byte) {
	if cap(buffer) > 0 && cap(buffer) <= maxBatchBytes {
		spareBuffers[bits.Len(uint(cap(buffer)))-1].Put(&buffer)
	}
}
