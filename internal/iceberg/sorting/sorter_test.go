package sorting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/iceberg/datafile"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects/scratch"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// everyShape has two columns to sort by, and one of each of Arrow's layouts.
func everyShape() *iceberg.Schema {
	var schema iceberg.Schema
	must(0, schema.UnmarshalJSON([]byte(`{"type":"struct","fields":[
		{"id":1,"name":"n","type":"long","required":true},
		{"id":2,"name":"text","type":"string","required":true},
		{"id":3,"name":"flag","type":"boolean","required":false},
		{"id":4,"name":"price","type":"decimal(20,2)","required":false},
		{"id":5,"name":"uuid","type":"uuid","required":false},
		{"id":6,"name":"none","type":"unknown","required":false},
		{"id":7,"name":"nest","required":false,"type":{"type":"struct","fields":[
			{"id":8,"name":"day","type":"date","required":false},
			{"id":9,"name":"tags","required":false,"type":{"type":"map","key-id":10,"key":"string","value-id":11,"value-required":false,
				"value":{"type":"list","element-id":12,"element":"boolean","element-required":false}}}]}}]}`)))
	return &schema
}

type sample struct {
	n    int
	text string
	json string
}

func samples(count, distinct int) []sample {
	dice, all := rand.New(rand.NewPCG(1, 2)), make([]sample, count)
	oneOf := func(choices ...string) string { return choices[dice.IntN(len(choices))] }
	for i := range all {
		s := sample{n: dice.IntN(distinct) - distinct/2, text: strings.Repeat("long start ", dice.IntN(3)) + oneOf("", "a", "ab", "b")}
		s.json = fmt.Sprintf(`{"n":%d,"text":%q,"flag":%s,"price":"%d.25","uuid":%s,"nest":%s}`, s.n, s.text, oneOf("true", "false", "null"), i,
			oneOf("null", `"00000000-0000-4000-8000-00000000abcd"`),
			oneOf("null", `{"day":"2026-01-02"}`, `{"tags":[]}`, `{"tags":[{"key":"a","value":[true,null,false]},{"key":"b","value":null},{"key":"c","value":[]}]}`))
		all[i] = s
	}
	return all
}

func batchOf(columns *arrow.Schema, rows []sample) arrow.RecordBatch {
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = row.json
	}
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, columns, strings.NewReader("["+strings.Join(texts, ",")+"]"))
	return must(batch, err)
}

// sorterOf gives it slices of one batch, which do not begin at their buffers' starts.
func sorterOf(t *testing.T, key *Key, within limits, rows []sample) (*Sorter, error) {
	columns := must(datafile.ArrowSchema(everyShape()))
	s, whole := New(columns, key), batchOf(columns, rows)
	s.limits = within
	t.Cleanup(s.Close)
	for from := int64(0); from < whole.NumRows(); from += 77 {
		if err := s.Add(whole.NewSlice(from, min(from+77, whole.NumRows()))); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func batchesOf(t *testing.T, s *Sorter, batchBytes int64) (batches []Batch) {
	must(0, s.Sorted(t.Context(), batchBytes, func(b Batch) error {
		batches = append(batches, b)
		return nil
	}))
	return batches
}

var (
	byN, byTextDown = metadata.Term{SourceID: 1}, metadata.Term{SourceID: 2, Direction: "desc"}
	spilling        = limits{bufferBytes: 20_000, mergeBytes: 64 << 20, diskBytes: 1 << 30}
)

func TestRowsComeBackWholeAndInOrderHoweverLittleMemoryThereIs(t *testing.T) {
	rows := samples(3000, 50)
	want := slices.Clone(rows)
	slices.SortStableFunc(want, func(a, b sample) int { return cmp.Or(cmp.Compare(b.text, a.text), cmp.Compare(a.n, b.n)) })
	for name, within := range map[string]limits{"in memory": usual, "one merge": spilling, "many merges": {bufferBytes: 20_000, mergeBytes: 2 * blockBytes}} {
		s := must(sorterOf(t, must(NewKey(everyShape(), []metadata.Term{byTextDown, byN})), within, rows))
		done := 0
		for _, batch := range batchesOf(t, s, 10_000) {
			if expected := batchOf(s.schema, want[done:][:batch.NumRows()]); !array.RecordEqual(expected, batch.RecordBatch) {
				t.Fatalf("%s: from row %d, got %v, want %v", name, done, batch.RecordBatch, expected)
			}
			done += int(batch.NumRows())
		}
		if spilled := s.spill.size() > 0; done != len(rows) || spilled != (within != usual) {
			t.Errorf("%s: %d rows came back, and %d bytes were spilled", name, done, s.spill.size())
		}
	}
}

func TestBatchSaysWhetherItContinuesAKeyAndOneBeginsWithEachCommonKey(t *testing.T) {
	s := must(sorterOf(t, must(NewKey(everyShape(), []metadata.Term{byN})), usual, samples(3000, 5)))
	starts, last := 0, int64(-99)
	for _, batch := range batchesOf(t, s, 5000) {
		keys := batch.Column(0).(*array.Int64).Int64Values()
		if batch.Continues != (keys[0] == last) {
			t.Errorf("after %d comes %d, and Continues is %v", last, keys[0], batch.Continues)
		}
		if !batch.Continues {
			starts++
		}
		last = keys[len(keys)-1]
	}
	if starts != 5 {
		t.Errorf("a file could begin at %d places, want one for each of the 5 keys", starts)
	}
}

// The prices span thousands and the numbers a few dozen, so an order of the values' own bits would follow one column alone.
func TestZOrderNarrowsEveryColumnAlike(t *testing.T) {
	for _, within := range []limits{usual, spilling} {
		rows := samples(4096, 64)
		s := must(sorterOf(t, must(NewZOrder(everyShape(), []metadata.Term{byN, {SourceID: 4}})), within, rows))
		var numbers, prices []int64
		for _, batch := range batchesOf(t, s, 1<<20) {
			numbers = append(numbers, batch.Column(0).(*array.Int64).Int64Values()...)
			for _, price := range batch.Column(3).(*array.Decimal128).Values() {
				prices = append(prices, price.BigInt().Int64()/100)
			}
		}
		for name, values := range map[string][]int64{"numbers": numbers, "prices": prices} {
			var covered float64
			for file := range slices.Chunk(values, 64) {
				covered += float64(slices.Max(file)-slices.Min(file)) / float64(slices.Max(values)-slices.Min(values)) / 64
			}
			if covered > 0.3 {
				t.Errorf("a 64th of the rows spans %.2f of the %s on average", covered, name)
			}
		}
		if slices.Sort(prices); len(slices.Compact(prices)) != len(rows) {
			t.Error("rows were lost")
		}
	}
}

func TestSorterIsFullAtItsShareOfTheDisk(t *testing.T) {
	key := must(NewKey(everyShape(), []metadata.Term{byN}))
	for disk, want := range map[int64]bool{10_000: true, 1 << 30: false} {
		if s := must(sorterOf(t, key, limits{bufferBytes: 20_000, diskBytes: disk}, samples(3000, 50))); s.Full() != want {
			t.Errorf("with %d bytes of disk, Full is %v", disk, !want)
		}
	}
}

func TestMergeEndsWithItsContextAndAMissingFolderIsNamed(t *testing.T) {
	key, rows := must(NewKey(everyShape(), []metadata.Term{byN})), samples(3000, 50)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := must(sorterOf(t, key, spilling, rows)).Sorted(ctx, 1000, func(Batch) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	t.Setenv("TMPDIR", t.TempDir()+"/missing")
	if _, err := sorterOf(t, key, spilling, rows); !errors.Is(err, scratch.ErrDisk) {
		t.Errorf("got %v", err)
	}
}
