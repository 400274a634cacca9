package sorting

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
)

// visitor is given a record. Its bytes are valid until the call returns.
type visitor func(key, row []byte) error

const (
	// chunkBytes is how much a buffer grows by, so that growing copies nothing.
	chunkBytes = 256 << 10
	entryBytes = 32
)

// buffer holds records in memory.
type buffer struct {
	chunks  [][]byte
	current int
	entries []entry
	bytes   int
	// touched only keeps the compiler from dropping the loads of each.
	touched byte
}

// entry locates a record. It has the start of the key too, which settles most comparisons.
type entry struct {
	high, low                    uint64
	chunk, start, keyEnd, rowEnd int32
}

func (b *buffer) size() int { return b.bytes }

//nolint:gosec // A row has at most 128 MiB.
func (b *buffer) add(key, row []byte) {
	length := len(key) + len(row)
	for b.current < len(b.chunks) && cap(b.chunks[b.current])-len(b.chunks[b.current]) < length {
		b.bytes += cap(b.chunks[b.current]) - len(b.chunks[b.current])
		b.current++
	}
	if b.current == len(b.chunks) {
		b.chunks = append(b.chunks, make([]byte, 0, max(chunkBytes, length)))
	}
	var prefix [16]byte
	copy(prefix[:], key)
	start := len(b.chunks[b.current])
	b.chunks[b.current] = append(append(b.chunks[b.current], key...), row...)
	b.entries = append(b.entries, entry{
		binary.BigEndian.Uint64(prefix[:]), binary.BigEndian.Uint64(prefix[8:]),
		int32(b.current), int32(start), int32(start + len(key)), int32(start + length),
	})
	b.bytes += length + entryBytes
}

func (b *buffer) key(e entry) []byte { return b.chunks[e.chunk][e.start:e.keyEnd] }

// bucketBits gives a full buffer a few records for each bucket.
const bucketBits = 16

// sort deals the records out to buckets by the first bits in which their keys differ, which spares most comparisons.
func (b *buffer) sort() {
	var differing [2]uint64
	for _, e := range b.entries {
		differing[0], differing[1] = differing[0]|(e.high^b.entries[0].high), differing[1]|(e.low^b.entries[0].low)
	}
	shared := bits.LeadingZeros64(differing[0])
	if shared == 64 {
		shared += bits.LeadingZeros64(differing[1])
	}
	bucketOf := func(e entry) uint64 {
		if shared >= 64 {
			return e.low << (shared - 64) >> (64 - bucketBits)
		}
		return (e.high<<shared | e.low>>(64-shared)) >> (64 - bucketBits)
	}
	places := make([]int32, 1<<bucketBits+1)
	for _, e := range b.entries {
		places[bucketOf(e)+1]++
	}
	for i := range 1 << bucketBits {
		places[i+1] += places[i]
	}
	dealt := make([]entry, len(b.entries), cap(b.entries))
	for _, e := range b.entries {
		dealt[places[bucketOf(e)]] = e
		places[bucketOf(e)]++
	}
	start := int32(0)
	for _, end := range places {
		slices.SortFunc(dealt[start:end], b.compare)
		start = end
	}
	b.entries = dealt
}

// compare needs no stable algorithm, as a record's place breaks a tie.
func (b *buffer) compare(x, y entry) int {
	if x.high != y.high {
		return cmp.Compare(x.high, y.high)
	}
	if x.low != y.low {
		return cmp.Compare(x.low, y.low)
	}
	// No key is the start of another, so short ones are equal by now.
	if x.keyEnd-x.start > 16 {
		if order := bytes.Compare(b.key(x), b.key(y)); order != 0 {
			return order
		}
	}
	return cmp.Or(cmp.Compare(x.chunk, y.chunk), cmp.Compare(x.start, y.start))
}

// touchedAhead is about how many loads from memory a core can wait for at once.
const touchedAhead = 16

// each first touches the next few records. Sorted ones lie far apart, and would otherwise be waited for one by one.
func (b *buffer) each(visit visitor) error {
	for next := range slices.Chunk(b.entries, touchedAhead) {
		for _, e := range next {
			b.touched += b.chunks[e.chunk][e.start] + b.chunks[e.chunk][e.rowEnd-1]
		}
		for _, e := range next {
			if err := visit(b.key(e), b.chunks[e.chunk][e.keyEnd:e.rowEnd]); err != nil {
				return err
			}
		}
	}
	return nil
}

// reset keeps the chunks for the next records, but for those that a wide row had to itself.
func (b *buffer) reset() {
	b.chunks = slices.DeleteFunc(b.chunks, func(chunk []byte) bool { return cap(chunk) > chunkBytes })
	for i := range b.chunks {
		b.chunks[i] = b.chunks[i][:0]
	}
	b.current, b.entries, b.bytes = 0, b.entries[:0], 0
}
