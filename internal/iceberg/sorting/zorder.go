package sorting

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"sort"
)

const (
	// sampleRows tells apart far more ranges of a column than a slice has row groups.
	sampleRows = 8192
	// maxSampleBytes is how much of a value counts towards its rank.
	maxSampleBytes = 128
	rankBits       = 16
)

// ranks estimates where a value lies among all of its column's, from a random sample.
//
// A z-value interleaves the bits of ranks. Those of the values themselves would give all weight to the column with the widest range.
type ranks struct {
	columns [][][]byte
	seen    int
	dice    *rand.Rand
}

func newRanks(columns int) *ranks {
	return &ranks{columns: make([][][]byte, columns), dice: rand.New(rand.NewPCG(0, 0))} //nolint:gosec // The same rows are to give the same files.
}

func cutValue(key []byte) (value, rest []byte) {
	length, key := cutLength(key)
	return key[:min(length, maxSampleBytes)], key[length:]
}

// sample gives every row the same chance.
func (r *ranks) sample(key []byte) {
	r.seen++
	at := r.seen - 1
	if at >= sampleRows {
		at = r.dice.IntN(r.seen)
	}
	for i := 0; at < sampleRows && i < len(r.columns); i++ {
		var value []byte
		value, key = cutValue(key)
		if at == len(r.columns[i]) {
			r.columns[i] = append(r.columns[i], nil)
		}
		r.columns[i][at] = append(r.columns[i][at][:0], value...)
	}
}

// zValues returns what turns a key into its z-value, which is valid until the next call.
func (r *ranks) zValues() func(key []byte) []byte {
	rankIn := make([]func([]byte) int, len(r.columns))
	for i, sampled := range r.columns {
		rankIn[i] = rankAmong(sampled)
	}
	z := make([]byte, len(rankIn)*rankBits/8)
	return func(key []byte) []byte {
		clear(z)
		for column, rankOf := range rankIn {
			var value []byte
			value, key = cutValue(key)
			rank := rankOf(value)
			for bit := range rankBits {
				at := bit*len(rankIn) + column
				z[at/8] |= byte(rank>>(rankBits-1-bit)&1) << (7 - at%8)
			}
		}
		return z
	}
}

// rankAmong gives a frequent value the middle of its ranks, so that two values differ in the first bit however they are shared out.
func rankAmong(sampled [][]byte) func(value []byte) int {
	slices.SortFunc(sampled, bytes.Compare)
	var distinct [][]byte
	var below []int
	for i, value := range sampled {
		if i == 0 || !bytes.Equal(value, sampled[i-1]) {
			distinct, below = append(distinct, value), append(below, i)
		}
	}
	below = append(below, len(sampled))
	return func(value []byte) int {
		at, found := sort.Find(len(distinct), func(i int) int { return bytes.Compare(value, distinct[i]) })
		twice := 2 * below[at]
		if found {
			twice = below[at] + below[at+1]
		}
		return min(twice<<(rankBits-1)/len(sampled), 1<<rankBits-1)
	}
}
