package planner

import (
	"encoding/binary"
	"math"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

func long(n int64) string { return string(binary.LittleEndian.AppendUint64(nil, uint64(n))) }

func double(f float64) string { return long(int64(math.Float64bits(f))) }

func TestStatisticsThatCannotBeTruePruneNothingAndAreNotPassedOn(t *testing.T) {
	const none = uncounted
	for _, c := range []struct {
		name, typeName, filter string
		lower, upper           string
		values, nulls          int64
		inOptional, pruned     bool
		// passed has a letter for each of the value count, the null count and the bounds that a client gets.
		passed string
	}{
		{"sound bounds", "long", `'eq','value':9`, long(1), long(5), 10, 0, false, true, "vnb"},
		{"a widened int", "long", `'eq','value':9`, long(1)[:4], long(5)[:4], 10, 0, false, true, "vnb"},
		{"inverted", "long", `'eq','value':9`, long(5), long(1), 10, 0, false, false, "vn"},
		{"too wide", "int", `'eq','value':9`, long(1), long(5), 10, 0, false, false, "vn"},
		{"too narrow", "long", `'eq','value':0`, long(1), "\x05", 10, 0, false, false, "vn"},
		{"beyond the precision", "decimal(2,0)", `'eq','value':1`, "\x01\x00", "\x02\x00", 10, 0, false, false, "vn"},
		{"cut inside a character", "string", `'eq','value':'é'`, "a", "\xc3", 10, 0, false, false, "vn"},
		{"NaN", "double", `'eq','value':0`, double(1), double(math.NaN()), 10, 0, false, false, "vn"},
		{"all null", "long", `'not-null'`, "", "", 10, 10, false, true, "vn"},
		{"counts above the rows", "long", `'not-null'`, "", "", 30, 30, false, false, ""},
		{"counts below the rows", "long", `'not-null'`, "", "", 0, 0, false, false, "vn"},
		{"all null beside bounds", "long", `'eq','value':3`, long(1), long(5), 10, 10, false, false, "vb"},
		{"no counts", "long", `'is-null'`, "", "", none, none, false, false, ""},
		{"no nulls", "double", `'is-null'`, "", "", 10, 0, false, true, "vn"},
		{"no nulls in an optional struct", "double", `'is-null'`, "", "", 10, 0, true, false, "v"},
		{"within the millisecond", "timestamptz", `'eq','value':2999`, long(1000), long(2000), 10, 0, false, false, "vnb"},
		{"after the millisecond", "timestamptz", `'eq','value':3000`, long(1000), long(2000), 10, 0, false, true, "vnb"},
		{"once a date", "timestamp", `'eq','value':'1970-01-02T00:00:00'`, long(1)[:4], long(1)[:4], 10, 0, false, false, "vnb"},
	} {
		filter, err := parse(t, c.typeName, `{'term':'a','type':`+c.filter+`}`)
		if err != nil {
			t.Fatal(err)
		}
		_, kind := typeNamed(t, c.typeName)
		f := entry(manifest.Data, "a", 1, unpartitioned)
		if c.lower != "" {
			bounded(1, c.lower, c.upper)(f)
		}
		f.Rows, f.schemas.latest[1] = 10, column{t: kind, inOptional: c.inOptional}
		f.ValueCounts, f.NullCounts = manifest.ByColumn[int64]{{Key: 1, Value: c.values}}, manifest.ByColumn[int64]{{Key: 1, Value: c.nulls}}
		described, err := f.describe([]int{1})
		passed := ""
		for i, present := range []bool{described.ValueCounts != nil, described.NullCounts != nil, described.LowerBounds != nil || described.UpperBounds != nil} {
			if present {
				passed += "vnb"[i : i+1]
			}
		}
		if pruned := !filter.mayMatch(f.span); err != nil || pruned != c.pruned || passed != c.passed {
			t.Errorf("%s: pruned is %v, and %q was passed on (%v)", c.name, pruned, passed, err)
		}
	}
}

func TestASummaryThatCannotBeTruePrunesNothing(t *testing.T) {
	cut := strings.Repeat("a", cutSummaryBytes)
	between := func(lower, upper string) manifest.Summary {
		return manifest.Summary{Lower: new([]byte(lower)), Upper: new([]byte(upper))}
	}
	for _, c := range []struct {
		typeName, filter string
		summary          manifest.Summary
		pruned           bool
	}{
		{"long", `'eq','value':9`, between(long(1), long(5)), true},
		{"long", `'eq','value':3`, between(long(5), long(1)), false},
		{"int", `'eq','value':9`, between(long(1), long(5)), false},
		{"int", `'is-null'`, manifest.Summary{}, false},
		{"string", `'eq','value':'` + cut + `z'`, between(cut, cut), false},
		{"string", `'not-eq','value':'` + cut + `'`, between(cut, cut), false},
		{"string", `'eq','value':'b'`, between(cut, cut), true},
		{"string", `'eq','value':'az'`, between("a", "a"), true},
	} {
		filter, err := parse(t, c.typeName, `{'term':'a','type':`+c.filter+`}`)
		if err != nil {
			t.Fatal(err)
		}
		l := &layout{fields: make([]partitionField, 1), filter: filter}
		l.fields[0].FieldID = 1
		if l.admitsManifest(manifest.Listed{Partitions: &[]manifest.Summary{c.summary}}) == c.pruned {
			t.Errorf("%s %s: pruned should be %v", c.typeName, c.filter, c.pruned)
		}
	}
}
